#include "checks/module/Rebinding.h"

#include "api/Autograd.h"
#include "api/Marks.h"
#include "api/Operations.h"
#include "api/Shapes.h"
#include "api/Storage.h"
#include "checks/module/Tying.h"
#include "facts/Walk.h"

namespace clang::nntidy::checks {

using api::Operation;
using api::TypeKind;

static bool involvesTensor(const Expr *E) {
  bool Found = false;
  facts::forEachStatement(E, [&](const Stmt *S) {
    const auto *Part = dyn_cast<Expr>(S);
    Found |= Part && api::canHoldState(Part->getType());
  });
  return Found;
}

/// Whether \p C may return its subject, or its subject's memory.
static bool mayShare(const api::Call &C) {
  return llvm::is_contained(
      {Operation::View, Operation::Detach, Operation::Same, Operation::Move,
       Operation::Transfer, Operation::InPlace, Operation::FillRandom,
       Operation::RequireGradients},
      api::operationOf(C));
}

/// Whether \p Value is certain to have no graph. \p Buffer, if not null, has
/// none.
static bool lacksGraph(const Expr *Value, const ValueDecl *Buffer) {
  Value = api::unwrap(Value->IgnoreUnlessSpelledInSource());
  const std::optional<api::Call> C = api::asCall(Value);
  if (!C)
    return Buffer && facts::declarationIn(Value) == Buffer;
  if (!api::isLibTorchs(*C) || api::runsModule(*C) ||
      api::operationOf(*C) == Operation::Element)
    return false;
  return api::operationOf(*C) == Operation::Detach || api::endsGraph(*C) ||
         llvm::all_of(llvm::concat<const Expr *const>(ArrayRef(C->Receiver),
                                                      C->Arguments),
                      [&](const Expr *Operand) {
                        return !Operand || Operand->isDefaultArgument() ||
                               !involvesTensor(Operand) ||
                               lacksGraph(Operand, Buffer);
                      });
}

/// Whether a guard that is declared on the way to \p At has turned gradients
/// off.
static bool isGuarded(const facts::Path &At, const ASTContext &Context) {
  bool Off = false;
  for (const Stmt *Block : At.nodes())
    for (const Stmt *S : Block->children())
      if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(S);
          Declarations && S->getBeginLoc() < At.statement()->getBeginLoc())
        for (const Decl *D : Declarations->decls())
          if (const auto *Guard = dyn_cast<VarDecl>(D);
              Guard && api::isGuard(Guard->getType()))
            Off = api::modeOfGuard(Guard->getInit(), Context) ==
                  api::GradMode::Off;
  return Off;
}

/// `set_data()` drops the value's graph, and changes every handle on the
/// target, also one that a graph has saved for `backward()`.
static bool canSetData(const facts::UserCode &Code, const facts::Rebinding &R,
                       const facts::Path &At, const api::Call &Assignment) {
  const ValueDecl *Target = facts::declarationIn(Assignment.Receiver);
  const Expr *Value = Assignment.Arguments.front();
  const Expr *Base = api::unwrap(Value->IgnoreUnlessSpelledInSource());
  for (auto C = api::asCall(Base); C && C->subject() && mayShare(*C);
       C = api::asCall(Base))
    Base = api::unwrap(C->subject()->IgnoreUnlessSpelledInSource());
  const std::optional<api::Call> Source = api::asCall(Base);
  const bool IsNew = Source && api::isLibTorchs(*Source) && Base->isPRValue() &&
                     api::operationOf(*Source) != Operation::Element;
  // Two parameters on one storage are not tied: each gets its own update.
  const bool IsOwn =
      R.IsBuffer && (facts::declarationIn(Base) == Target ||
                     isa_and_nonnull<VarDecl>(facts::declarationIn(Base)));
  if (!Target || (!IsNew && !IsOwn) ||
      (!lacksGraph(Value, R.IsBuffer ? Target : nullptr) &&
       !(IsNew && isGuarded(At, Code.context()))))
    return false;
  if (isa<CXXConstructorDecl>(At.function()) || api::isReset(At.function()))
    return true;
  // An optimizer's state has the old shape, which only arithmetic is sure to
  // keep.
  if (!R.IsBuffer && (!Source || Source->Operator == OO_None))
    return false;
  const auto Count = [&](const Stmt *Root) {
    size_t Found = 0;
    facts::forEachStatement(Root, [&](const Stmt *S) {
      Found +=
          isa<MemberExpr>(S) && cast<MemberExpr>(S)->getMemberDecl() == Target;
    });
    return Found;
  };
  return Count(At.function()->getBody()) == Count(At.statement());
}

static Fix keepReplacement(const facts::UserCode &Code,
                           const facts::Rebinding &R, const api::Call &C) {
  Fix Keep(Code, "keep what replace_module() returns");
  if (R.Key && R.Field &&
      api::isSameOrSubclass(api::classOf(api::pointee(C.Site->getType())),
                            api::classOf(api::pointee(R.Field->getType()))))
    Keep.insert(C.Site->getBeginLoc(), Keep.accessOf(C.Site->getCallee()) +
                                           R.Field->getName() + " = ");
  return Keep;
}

static Fix mendAssignment(facts::Unit &Facts, const facts::Rebinding &R,
                          const facts::Path &At, const api::Call &C) {
  const facts::UserCode &Code = Facts.code();
  const Expr *Value = C.Arguments.front();
  if (api::kindOf(C.Receiver->getType()) == TypeKind::Tensor) {
    Fix Write(Code, "write into the registered tensor with set_data()");
    if (!canSetData(Code, R, At, C))
      return tieInPlaceOf(Facts, At, C);
    return Write.replaceBetween(C.Receiver, Value, ".set_data(")
        .append(Value, ")");
  }
  Fix Replace(Code,
              "put the new module into the registry with replace_module()");
  const Expr *Written = Value->IgnoreUnlessSpelledInSource();
  // Another member's module would be in the registry twice.
  if (R.Key && facts::declarationIn(C.Receiver) &&
      !isa_and_nonnull<FieldDecl>(facts::declarationIn(Written)) &&
      api::isModule(cast<CXXRecordDecl>(R.Field->getParent())) &&
      api::shapeOf(C.Receiver->getType()).Depth == 0 &&
      api::kindOf(Written->getType()) == TypeKind::Handle &&
      api::kindOf(api::pointee(C.Receiver->getType())) == TypeKind::Module)
    Replace
        .insert(Value->getBeginLoc(), Replace.accessOf(C.Receiver) +
                                          "replace_module(" +
                                          api::stringLiteral(*R.Key) + ", ")
        .append(Value, ")");
  return Replace;
}

Fix mendRebinding(facts::Unit &Facts, const facts::Rebinding &R) {
  const facts::UserCode &Code = Facts.code();
  const facts::Path At(Code, R.Site);
  const std::optional<api::Call> C = At.call();
  const auto *Whole = dyn_cast_or_null<Expr>(At.statement());
  Fix Edit(Code, "");
  if (!C || !C->Receiver || !Whole || api::unwrap(Whole) != C->Site)
    return Edit;
  if (R.How == facts::Rebinding::Cause::ReplacedOutside)
    Edit = keepReplacement(Code, R, *C);
  else if (C->Operator == OO_Equal && R.IsAlwaysRegistered)
    Edit = mendAssignment(Facts, R, At, *C);
  return R.Field ? Edit.refuseIfConditional(R.Field) : Edit;
}

} // namespace clang::nntidy::checks
