#include "facts/syntax/Fills.h"

#include "api/Optimizers.h"
#include "api/Storage.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/registry/States.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

namespace {

/// What the whole program does with the elements of one collection.
class Elements {
public:
  Elements(const UserCode &Code, const ValueDecl *Collection)
      : Code(Code), Uses(Code.references()) {
    for (const References::Reference &Each : Uses.to(Collection)) {
      MayBeReplaced |= Code.hasHoles(Each.In);
      readWhole(Each.Site);
    }
  }

  const Expr *Written = nullptr, *Registered = nullptr;
  bool MayBeReplaced = false;

private:
  void readWhole(const Expr *Whole);
  void readElement(const Expr *Element, bool IsCopy);
  void readVariable(const VarDecl *Variable, bool IsCopy);

  const UserCode &Code;
  const References &Uses;
};

} // namespace

/// The value in `vector<T>(n, x)`, `resize(n, x)` or `assign(n, x)`.
static const Expr *fillerOf(const UserCode &Code, const Expr *Fill) {
  ArrayRef<const Expr *> Given;
  const std::optional<api::Call> C = api::asCall(withoutCopies(Fill));
  if (const auto *Made = dyn_cast<CXXConstructExpr>(withoutCopies(Fill));
      Made && api::kindOf(Made->getType()) == TypeKind::Collection &&
      api::partsOf(Made->getType()).size() == 1)
    Given = {Made->getArgs(), Made->getNumArgs()};
  else if (C && api::fillsCollection(*C))
    Given = C->Arguments;
  if (C && Given.size() == 1 && api::isArray(C->Receiver->getType()))
    return withoutCopies(Given.front());
  if (Given.size() < 2 || !Given[0]->getType()->isIntegerType() ||
      Given[1]->isDefaultArgument() ||
      api::constantInteger(Given[0], Code.context()).value_or(2) < 2)
    return nullptr;
  // `resize(k + 1, x)` may add just one.
  if (const auto *Sum = dyn_cast<BinaryOperator>(api::unwrap(Given[0]));
      C && C->Name == "resize" && Sum && Sum->getOpcode() == BO_Add)
    return nullptr;
  return withoutCopies(Given[1]);
}

static bool isEmpty(const Expr *Filler) {
  const auto *Made = dyn_cast<CXXConstructExpr>(Filler);
  return Made && (Made->getNumArgs() == 0
                      ? api::kindOf(Made->getType()) == TypeKind::Tensor
                      : api::isNull(api::unwrap(Made->getArg(0))->getType()));
}

static bool isConstant(const UserCode &Code, const Expr *Number) {
  const auto *Boxed = dyn_cast<CXXConstructExpr>(api::unwrap(Number));
  return Boxed && Boxed->getNumArgs() == 1 &&
         api::constantNumber(Boxed->getArg(0), Code.context());
}

void Elements::readVariable(const VarDecl *Variable, bool IsCopy) {
  for (const References::Reference &Each : Uses.to(Variable))
    readElement(Each.Site, IsCopy || !Variable->getType()->isReferenceType());
}

/// With \p IsCopy it is another handle, or a view.
void Elements::readElement(const Expr *Element, bool IsCopy) {
  if (const VarDecl *Variable = Uses.variableFrom(Element))
    return readVariable(Variable, IsCopy);
  const std::optional<api::Call> C = Uses.callOn(Element);
  if (!C) {
    const std::optional<api::Call> User = api::asCall(Uses.userOf(Element));
    const Operation How = User ? api::operationOf(*User) : Operation::None;
    if (User &&
        (How == Operation::RegisterModule || How == Operation::AddChild))
      Registered = User->Site;
    else
      MayBeReplaced |= !IsCopy && Uses.isLent(Element);
    return;
  }
  const Operation How = api::operationOf(*C);
  if (C->Operator == OO_Equal && Element->isLValue())
    MayBeReplaced = true;
  // To give them all one value does no harm.
  else if ((How == Operation::InPlace || How == Operation::FillRandom) &&
           C->Name != "zero_" && !api::detachesInPlace(*C) &&
           !(C->Name == "fill_" && isConstant(Code, C->Arguments.front())))
    Written = Written ? Written : C->Site;
  else if (How == Operation::ListParameters)
    Registered = C->Site;
  else if (api::returnsView(How) || How == Operation::Same)
    readElement(C->Site, /*IsCopy=*/true);
}

void Elements::readWhole(const Expr *Whole) {
  if (const CXXForRangeStmt *Loop = Uses.loopOver(Whole))
    return readVariable(Loop->getLoopVariable(), /*IsCopy=*/false);
  const std::optional<api::Call> C = Uses.callOn(Whole);
  if (!C) {
    const VarDecl *Alias = Uses.variableFrom(Whole);
    MayBeReplaced |=
        Uses.isLent(Whole) || (Alias && Alias->getType()->isReferenceType());
  } else if (C->Operator == OO_Equal) {
    MayBeReplaced |= !fillerOf(Code, C->Arguments.front());
  } else if (api::operationOf(*C) == Operation::Element &&
             C->Site->isGLValue()) {
    readElement(C->Site, /*IsCopy=*/false);
  } else if (api::fillsCollection(*C)) {
    MayBeReplaced |= !fillerOf(Code, C->Site);
  } else {
    MayBeReplaced |= !llvm::is_contained({Operation::None, Operation::Clear},
                                         api::operationOf(*C));
  }
}

std::vector<SharedFill> findSharedFills(const Program &All) {
  const UserCode &Code = All.code();
  States Holds(All);
  std::vector<SharedFill> Found;
  const auto Read = [&](const ValueDecl *Collection, const Expr *Fill) {
    const Expr *Filler = Collection && Fill ? fillerOf(Code, Fill) : nullptr;
    if (!Filler || isEmpty(Filler) || !api::canHoldState(Filler->getType()) ||
        (isa<FieldDecl>(Collection) &&
         Code.isNamedInHole(cast<FieldDecl>(Collection))))
      return;
    const CXXRecordDecl *Class = api::classOf(api::pointee(Filler->getType()));
    const bool IsLayer = api::isModule(Class);
    if (IsLayer && !api::has(Holds.ofClass(Class), api::State::Parameters))
      return;
    const Elements Used(Code, Collection);
    if (const Expr *Use = IsLayer ? Used.Registered : Used.Written;
        Use && !Used.MayBeReplaced)
      Found.push_back({Filler, Collection, Use, IsLayer});
  };
  for (const FunctionDecl *Function : Code.functions()) {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Each : Constructor->inits())
        Read(Each->getMember(), Each->getInit());
    forEachStatement(Function, [&](const Stmt *S) {
      if (const auto *Declarations = dyn_cast<DeclStmt>(S))
        for (const Decl *Each : Declarations->decls())
          if (const auto *Variable = dyn_cast<VarDecl>(Each))
            Read(Variable, Variable->getInit());
      if (const std::optional<api::Call> C = api::asCall(S); C && C->Receiver)
        Read(declarationIn(C->Receiver),
             C->Operator == OO_Equal ? C->Arguments.front() : C->Site);
    });
  }
  return Found;
}

} // namespace clang::nntidy::facts
