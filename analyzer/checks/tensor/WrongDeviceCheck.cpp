#include "api/tensors/Wrappers.h"
#include "checks/tensor/Faults.h"
#include "facts/Walk.h"

namespace clang::nntidy::checks {
namespace {

class WrongDeviceCheck : public TensorFaultCheck {
  using TensorFaultCheck::TensorFaultCheck;

  void checkUnit(facts::Unit &Facts) override {
    report(Facts, api::Aspect::Device);
  }

  /// Whether the tensor goes nowhere but to the statement of the \p Fault, and
  /// the input's name means the input.
  bool isOnlyUsedIn(const facts::TensorFault &Fault) const {
    const facts::Path Made = pathTo(Fault.Factory.Site->getExprLoc()),
                      Used = pathTo(Fault.At.Site);
    if (!Made.function() || Made.function() != Used.function())
      return false;
    const auto *Declarations = dyn_cast<DeclStmt>(Made.statement());
    const Decl *Variable = Declarations && Declarations->isSingleDecl()
                               ? Declarations->getSingleDecl()
                               : nullptr;
    unsigned Uses = 0, UsesInFault = 0;
    bool IsShadowed = false;
    const auto Names = [&](const Stmt *S) {
      return isa<DeclRefExpr>(S) && cast<DeclRefExpr>(S)->getDecl() == Variable;
    };
    facts::forEachStatement(Made.function(), [&](const Stmt *S) {
      Uses += Names(S);
      if (const auto *Others = dyn_cast<DeclStmt>(S))
        for (const Decl *Each : Others->decls())
          IsShadowed |=
              isa<VarDecl>(Each) && cast<VarDecl>(Each)->getDeclName() ==
                                        Fault.Factory.Input->getDeclName();
    });
    facts::forEachStatement(Used.statement(),
                            [&](const Stmt *S) { UsesInFault += Names(S); });
    const auto *Kept = dyn_cast_or_null<VarDecl>(Variable);
    return !IsShadowed &&
           (Made.statement() == Used.statement() ||
            (Kept && Kept->hasLocalStorage() && Uses == 1 && UsesInFault == 1));
  }

  Fix fixFor(ArrayRef<const facts::TensorFault *> Repeats) override {
    const auto &[Site, Input, HasInputsDtype] = Repeats.front()->Factory;
    Fix Edit = fix("make the tensor on the input's device");
    if (!Site || Site->getNumArgs() < 2 || Input->getName().empty() ||
        !isOnlyUsedIn(*Repeats.front()))
      return Edit;
    const Expr *Options = Site->getArg(Site->getNumArgs() - 1),
               *Before = Site->getArg(Site->getNumArgs() - 2);
    if (api::wrapperOf(Options->getType()) != api::Wrapper::Placement ||
        Site->getDirectCallee()->getName() == "from_blob" ||
        Before->isDefaultArgument())
      return Edit;
    const std::string Name = Input->getName().str();
    if (Options->isDefaultArgument()) {
      const bool KeepsDtype =
          llvm::all_of(Repeats, [](const facts::TensorFault *Each) {
            return Each->Factory.HasInputsDtype;
          });
      Edit.insert(Site->getRParenLoc(),
                  ", " + Name + (KeepsDtype ? ".options()" : ".device()"));
    } else if (const Expr *Written = Options->IgnoreUnlessSpelledInSource();
               api::isDtypeEnum(Written->getType())) {
      Edit.replace(Written->getSourceRange(),
                   Name + ".options().dtype(" + Edit.textOf(Written) + ")");
    }
    return Edit;
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(WrongDeviceCheck)

} // namespace clang::nntidy::checks
