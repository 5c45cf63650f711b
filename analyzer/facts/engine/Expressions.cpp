#include "facts/engine/Interpreter.h"

#include "facts/engine/Limits.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::TypeKind;

Value Interpreter::evaluate(const Expr *E) {
  if (!E)
    return {};
  if (Frames.size() > 1 || isExact())
    ++Steps;
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  if (Nesting > limits::Nesting) {
    giveUp();
    return {materialize(E->getType(), Birth::Unknown, E)};
  }
  const Expr *Node = api::unwrap(E);
  Value Found = evaluateNode(Node);
  if (Found.IsElement && Found.Objects.size() > 1)
    keepOfType(Found.Objects, Node->getType());
  Found.Term = termAfterCasts(Found.Term ? Found.Term : termOfLiteral(Node), E);
  // An address that is kept in an integer does not point at that integer.
  if (Node != E && E->getType()->isPointerType() &&
      Node->getType()->isIntegerType())
    Found.Cells.clear();
  if (Options.TellsAll)
    tell(&Domain::evaluated, Node, Found);
  return Found;
}

SmallVector<Value, 4>
Interpreter::evaluateAll(ArrayRef<const Expr *> Expressions) {
  SmallVector<Value, 4> Values;
  for (const Expr *E : Expressions)
    Values.push_back(evaluate(E));
  return Values;
}

/// One half of a pair cannot be an object of the other half's type.
void Interpreter::keepOfType(Ids &Objects, QualType Type) const {
  if (Type.isNull() || Type->isDependentType())
    return;
  Type = api::pointee(Type);
  if (api::kindOf(Type) == TypeKind::Tensor) {
    Objects = Memory.only(Sort::Tensor, Objects);
    return;
  }
  const bool IsModule = api::kindOf(Type) == TypeKind::Module;
  if (!IsModule && !api::isOpaque(Type))
    return;
  const CXXRecordDecl *Wanted = api::classOf(Type);
  Objects = Memory.only(IsModule ? Sort::Module : Sort::Opaque, Objects);
  llvm::erase_if(Objects, [&](ObjectId Id) {
    const CXXRecordDecl *Class = Memory.object(Id).Class;
    return Class && !Class->isDependentContext() &&
           !api::isSameOrSubclass(Class, Wanted) &&
           !api::isSameOrSubclass(Wanted, Class);
  });
}

/// With no \p Index, it may be any element.
Value Interpreter::elementOf(Value Collection, TermId Index) {
  Collection.IsElement = true;
  Collection.Term = 0;
  if (!Collection.Objects.empty())
    Collection.Key = Table.apply(
        BO_Comma, Collection.Key ? Collection.Key : Table.integer(0), Index);
  return Collection;
}

Value Interpreter::evaluateBinary(const BinaryOperator *Binary) {
  if (Binary->isLogicalOp())
    return evaluateLogical(Binary);
  if (Binary->getOpcode() == BO_Assign)
    return assign(Binary, Binary->getLHS(), Binary->getRHS());
  Value Left = evaluate(Binary->getLHS());
  Value Right = evaluate(Binary->getRHS());
  tell(&Domain::operated, Binary, Left, Right);
  if (Binary->isCommaOp())
    return Right;
  if (Binary->isPtrMemOp()) {
    escapeMembers(Left.Objects);
    if (isExact())
      blurMembers(Left.Objects);
    unite(Left.Objects, materialize(Binary->getType(), Birth::Unknown, Binary));
    return {Left.Objects};
  }
  const QualType Type = Binary->getType();
  if (Type->isPointerType()) {
    Value Moved = Binary->getLHS()->getType()->isPointerType() ? Left : Right;
    Moved.Term = 0;
    Moved.Key = Table.symbol();
    return Moved;
  }
  return {.Term = termOfBinary(Binary, Left, Right)};
}

Value Interpreter::evaluateNode(const Expr *E) {
  if (const std::optional<api::Call> C = api::asCall(E))
    return call(*C);
  if (isa<CXXThisExpr>(E))
    return {.Objects = frame().Self, .Term = Table.pointer(/*IsNull=*/false)};
  if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
    const auto *Function = dyn_cast<FunctionDecl>(Name->getDecl());
    return Function ? closureOf(Function, Name) : variable(Name->getDecl());
  }
  if (const auto *Access = dyn_cast<MemberExpr>(E)) {
    const Value Base = evaluate(Access->getBase());
    const auto *Field = dyn_cast<FieldDecl>(Access->getMemberDecl());
    return Field ? member(Base, Field) : variable(Access->getMemberDecl());
  }
  if (const auto *Access = dyn_cast<CXXDependentScopeMemberExpr>(E)) {
    Value Base = Access->isImplicitAccess() ? Value{frame().Self}
                                            : evaluate(Access->getBase());
    if (const auto *Field =
            dyn_cast_or_null<FieldDecl>(api::resolveMember(Access)))
      return member(Base, Field);
    return {Base.Objects, Base.Cells, /*IsElement=*/true};
  }
  if (isa<CXXConstructExpr, InitListExpr, CXXParenListInitExpr>(E))
    return initialize(E->getType(), E);
  if (const auto *Dependent = dyn_cast<CXXUnresolvedConstructExpr>(E)) {
    const auto Written = argumentsOf(Dependent);
    return construct(Dependent->getTypeAsWritten(), nullptr,
                     {{}, evaluateAll(Written), Written}, E);
  }
  if (const auto *New = dyn_cast<CXXNewExpr>(E)) {
    const Value Made =
        initialize(New->getAllocatedType(), New->getInitializer());
    for (const ObjectId Id : Made.Objects)
      Memory.object(Id).Allocated = true;
    return {.Objects = Made.Objects, .Term = Table.pointer(/*IsNull=*/false)};
  }
  if (const auto *Lambda = dyn_cast<LambdaExpr>(E))
    return evaluateLambda(Lambda);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E)) {
    Value Operand = evaluate(Unary->getSubExpr());
    Operand.Term = termOfUnary(Unary, Operand);
    // A pointer to an empty holder may fill it from anywhere.
    if (Unary->getOpcode() == UO_AddrOf)
      for (const ObjectId Id : Operand.Objects)
        Memory.object(Id).Escaped |= Memory.object(Id).Origin == Birth::Empty;
    return Operand;
  }
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
    const Value Array = evaluate(Subscript->getBase());
    return partOf(Array, evaluate(Subscript->getIdx()).Term, E->getType());
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
    return evaluateChoice(Choice);
  if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(E))
    return evaluate(Rewritten->getSemanticForm());
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return evaluateBinary(Binary);
  if (isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(E))
    return {};
  Value Parts;
  for (const Stmt *Child : E->children()) {
    if (const auto *Operand = dyn_cast_or_null<Expr>(Child))
      unite(Parts.Objects, evaluate(Operand).Objects);
    else
      execute(Child);
  }
  if (isa<CXXThrowExpr>(E))
    Reachable = false;
  return isExact() ? Value() : Parts;
}

} // namespace clang::nntidy::facts
