// Each kind of expression, but for calls.
#include "codegen/migrate/Follower.h"

#include "api/Types.h"
#include "api/Values.h"
#include "codegen/migrate/Effects.h"
#include "facts/Syntax.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::migrate {

using Fill = Object::Fill;

/// \p How is `BO_Assign`, or the operation of a compound assignment.
Follower::Value Follower::assign(const Expr *Target, const Expr *Source,
                                 BinaryOperatorKind How) {
  const ValueDecl *Name = nameIn(Target);
  const QualType Type = Name ? Name->getType() : Target->getType();
  Value New = How == BO_Assign ? evaluateAs(Type, Source) : evaluate(Source);
  Value *Cell = placeOf(Target);
  if (!Cell) {
    if (const ValueDecl *Whole = wholeOf(Target);
        Whole && cellOf(Whole)->Is != Kind::Object)
      forget(Whole);
    else
      evaluate(Target);
    return New;
  }
  // `w += x` changes the tensor in place.
  if (How == BO_Assign || Cell->Is != Kind::Object)
    *Cell = How == BO_Assign ? New : combine(How, *Cell, New);
  return copyOf(*Cell);
}

Follower::Value Follower::capture(const LambdaExpr *Lambda) {
  const bool Registers = facts::anyCall(Lambda->getBody(), [](const auto &C) {
    return roleRegisteredBy(C).has_value();
  });
  auto Changed = changedIn(Code, Lambda->getBody());
  Changed.remove_if([&](const ValueDecl *Name) {
    return Name->getDeclContext() == Lambda->getCallOperator();
  });
  if (Registers || llvm::any_of(Changed, [](const ValueDecl *Name) {
        return api::canHoldState(Name->getType());
      }))
    refuse(Lambda->getBeginLoc(), "this lambda builds or registers members");
  skip(Lambda);
  for (const ValueDecl *Name : Changed)
    Volatile.insert(facts::keyOf(Name));
  LambdaObserves |= usesThis(Lambda->getBody());
  return unknown({});
}

Follower::Value Follower::evaluateUnary(const UnaryOperator *Unary) {
  const Expr *Operand = Unary->getSubExpr();
  if (Unary->getOpcode() == UO_LNot) {
    const Value Held = evaluate(Operand);
    if (Held.Is == Kind::Object || Held.Is == Kind::Integer)
      return integer(Held.Is == Kind::Object ? !isFull(Held) : !Held.Number);
    return {.Word = "!" + wordOf(Held)};
  }
  if (Unary->getOpcode() == UO_Minus)
    return combine(BO_Sub, integer(0), evaluate(Operand));
  if (Value *Cell =
          Unary->isIncrementDecrementOp() ? placeOf(Operand) : nullptr) {
    const Value Old =
        std::exchange(*Cell, combine(Unary->isIncrementOp() ? BO_Add : BO_Sub,
                                     *Cell, integer(1)));
    return Unary->isPrefix() ? *Cell : Old;
  }
  const Value Held = evaluate(Operand);
  if (const ValueDecl *Name = wholeOf(Operand);
      Name && !operandsChangedBy(Code, Unary).empty())
    Volatile.insert(facts::keyOf(Name));
  return Unary->getOpcode() == UO_Deref && Held.Is == Kind::Object
             ? Held
             : unknown(Unary->getType());
}

Follower::Value Follower::evaluateBinary(const BinaryOperator *Binary) {
  const BinaryOperatorKind Operator = Binary->getOpcode();
  if (Binary->isAssignmentOp())
    return assign(Binary->getLHS(), Binary->getRHS(),
                  Operator == BO_Assign
                      ? Operator
                      : BinaryOperator::getOpForCompoundAssignment(Operator));
  if (Binary->isLogicalOp() && (InBranchTest || matters(Binary)))
    return integer(holds(Binary->getLHS()) == (Operator == BO_LAnd)
                       ? holds(Binary->getRHS())
                       : Operator == BO_LOr);
  const Value Left = evaluate(Binary->getLHS());
  const Value Right = evaluate(Binary->getRHS());
  if (Binary->isRelationalOp() &&
      Binary->getLHS()->getType()->isIntegerType() &&
      std::minmax({Left.Is, Right.Is}) ==
          std::pair(Kind::Symbol, Kind::Integer))
    return compare(Operator, Left, Right);
  return Operator == BO_Comma ? Right : combine(Operator, Left, Right);
}

Follower::Value Follower::evaluate(const Expr *E) {
  E = api::unwrap(E);
  if (hasStopped())
    return unknown({});
  if (const std::optional<StringRef> Text = api::constantString(E))
    return {Kind::Text, 0, Text->str()};
  if (!E->getType().isNull() && E->getType()->isIntegralOrEnumerationType() &&
      !E->getType()->isAnyCharacterType())
    if (const auto Number = api::constantInteger(E, Code.context());
        Number && !E->HasSideEffects(Code.context()))
      return integer(*Number);
  if (const Value *Cell = placeOf(E)) {
    touch(*Cell);
    return copyOf(*Cell);
  }
  if (!E->getType().isNull() && api::isNull(E->getType()))
    return object(Fill::Empty);
  if (const std::optional<api::Call> C = api::asCall(E))
    return call(*C);
  if (const auto Arguments = constructionOf(E);
      Arguments && !E->getType().isNull())
    return build(E->getType(), *Arguments);
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return evaluateUnary(Unary);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return evaluateBinary(Binary);
  if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(E))
    return evaluate(Rewritten->getSemanticForm());
  if (const auto *Lambda = dyn_cast<LambdaExpr>(E))
    return capture(Lambda);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    if (!api::canHoldState(E->getType()) && !api::isText(E->getType()) &&
        !matters(E)) {
      skip(E);
      return unknown(E->getType());
    }
    const bool Holds = [&] {
      const llvm::SaveAndRestore Testing(InBranchTest, true);
      return holds(Choice->getCond());
    }();
    return evaluate(Holds ? Choice->getTrueExpr() : Choice->getFalseExpr());
  }
  if (isa<CXXThisExpr>(E))
    observe(E->getExprLoc());
  Value Last;
  for (const Stmt *Child : E->children())
    if (const auto *Operand = dyn_cast_or_null<Expr>(Child))
      Last = evaluate(Operand);
    else
      run(Child);
  Stopped |= isa<CXXThrowExpr>(E);
  if (isa<CXXNewExpr>(E))
    return object(Fill::Full);
  const auto *Field = dyn_cast_or_null<FieldDecl>(facts::declarationIn(E));
  if (Field && Last.Is == Kind::Symbol &&
      !api::canHoldState(Field->getType()) &&
      !Field->getType()->isDependentType())
    return {.Word = wordOf(Last) + "." + Field->getNameAsString()};
  return unknown(E->getType());
}

} // namespace clang::nntidy::migrate
