// The engine's part that works out the term of an expression.
#include "api/Optimizers.h"
#include "api/Values.h"
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

using api::ValueOperation;

std::optional<double> Interpreter::number(const Operands &Given,
                                          size_t Index) const {
  const Term &Found =
      State.Table[State.Tests.valueOf(Given.Arguments[Index].Term)];
  if (Found.isNumber())
    return Found.Number;
  // A switch that is left open is a constant to Clang.
  if (Found.HasSymbol &&
      Given.Written[Index]->getType()->isIntegralOrEnumerationType())
    return std::nullopt;
  // Clang knows some that have no term: `optional<bool>(true)`, or `1e-2 / 10`.
  if (const auto Whole =
          api::constantInteger(Given.Written[Index], Code.context()))
    return *Whole;
  return api::constantNumber(Given.Written[Index], Code.context());
}

std::optional<StringRef> Interpreter::text(const Operands &Given,
                                           size_t Index) const {
  const Term &Found =
      State.Table[State.Tests.valueOf(Given.Arguments[Index].Term)];
  return Found.Kind == Term::Text ? std::optional(Found.Name) : std::nullopt;
}

std::optional<bool> Interpreter::flag(const Operands &Given,
                                      size_t Index) const {
  if (Index >= Given.Written.size())
    return true;
  const std::optional<double> Found = number(Given, Index);
  return Found ? std::optional(*Found != 0) : std::nullopt;
}

TermId Interpreter::termOfLiteral(const Expr *E) {
  if (const auto *Literal = dyn_cast<StringLiteral>(E))
    return Literal->isOrdinary() ? Table.text(Literal->getString()) : 0;
  const QualType Type = E->getType();
  if (Type.isNull() || E->isValueDependent() ||
      (!E->children().empty() && !isa<SubstNonTypeTemplateParmExpr>(E)))
    return 0;
  if (api::isNull(Type))
    return Table.pointer(/*IsNull=*/true);
  if (Type->isIntegralOrEnumerationType())
    if (const auto Whole = api::constantInteger(E, Code.context()))
      return Table.integer(*Whole);
  if (Type->isRealFloatingType())
    if (const auto Number = api::constantNumber(E, Code.context()))
      return Table.real(*Number);
  return 0;
}

/// \p Inner, the term of what \p Outer wraps, after the casts on the way out.
TermId Interpreter::termAfterCasts(TermId Inner, const Expr *Outer) {
  const Expr *Operand = api::wrappedOperand(Outer);
  if (!Operand)
    return Inner;
  Inner = termAfterCasts(Inner, Operand);
  const auto *Cast = dyn_cast<CastExpr>(Outer);
  switch (Cast ? Cast->getCastKind() : CK_NoOp) {
  case CK_NullToPointer:
    return Table.pointer(/*IsNull=*/true);
  case CK_NoOp:
  case CK_LValueToRValue:
  case CK_ArrayToPointerDecay:
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
    return Inner;
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingCast:
  case CK_FloatingToBoolean:
  case CK_PointerToBoolean:
    return Known.convert(Inner, Outer->getType());
  case CK_FloatingToIntegral:
    if (!isExact() || !Inner)
      return 0;
    if (!Table[Inner].isNumber())
      return Table.apply(BO_Comma, Inner, Table.text("int"));
    return std::abs(Table[Inner].Number) < 1e15
               ? Known.convert(
                     Table.integer(static_cast<int64_t>(Table[Inner].Number)),
                     Outer->getType())
               : 0;
  default:
    return 0;
  }
}

TermId Interpreter::termOfOperation(BinaryOperatorKind Operator,
                                    QualType Operands, TermId Left,
                                    TermId Right) {
  const bool Compares =
      BinaryOperator::isComparisonOp(Operator) && Operator != BO_Cmp;
  if (Operands->isIntegralOrEnumerationType() ||
      (Compares &&
       (Operands->isRealFloatingType() || Table[Left].Kind == Term::Null ||
        Table[Right].Kind == Term::Null)))
    return Table.apply(Operator, Left, Right);
  return isExact() && Operands->isRealFloatingType()
             ? termOfRealOperation(Operator, Left, Right)
             : 0;
}

/// For widths such as `int(64 * 0.75)`. With a symbol it is a pair, which is
/// only known to be the same each time.
TermId Interpreter::termOfRealOperation(BinaryOperatorKind Operator,
                                        TermId Left, TermId Right) {
  if (!Table[Left].isNumber() || !Table[Right].isNumber())
    return Table.apply(BO_Comma, Table.apply(BO_Comma, Left, Right),
                       Table.text(BinaryOperator::getOpcodeStr(Operator)));
  const double A = Table[Left].Number, B = Table[Right].Number;
  switch (Operator) {
  case BO_Add:
    return Table.real(A + B);
  case BO_Sub:
    return Table.real(A - B);
  case BO_Mul:
    return Table.real(A * B);
  default:
    return Operator == BO_Div && B != 0 ? Table.real(A / B) : 0;
  }
}

TermId Interpreter::termOfUnary(const UnaryOperator *Unary,
                                const Value &Operand) {
  const QualType Type = Unary->getType();
  if (Unary->isIncrementDecrementOp()) {
    const TermId New = termOfOperation(Unary->isIncrementOp() ? BO_Add : BO_Sub,
                                       Type, Operand.Term, Table.integer(1));
    if (!Type->isPointerType() ||
        !isa<DeclRefExpr>(api::unwrap(Unary->getSubExpr())))
      assignTerm(Operand, New, Type);
    return Unary->isPostfix() ? Operand.Term : Known.convert(New, Type);
  }
  switch (Unary->getOpcode()) {
  case UO_AddrOf:
    if (isMutable(Unary->getSubExpr()))
      Known.expose(Operand.Cells);
    return Table.pointer(/*IsNull=*/false);
  case UO_LNot:
    return Table.negation(Operand.Term);
  case UO_Minus:
    if (Table[Operand.Term].Kind == Term::Real)
      return Table.real(-Table[Operand.Term].Number);
    return Known.convert(
        termOfOperation(BO_Sub, Type, Table.integer(0), Operand.Term), Type);
  default:
    return 0;
  }
}

TermId Interpreter::termOfLibraryCall(const Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const TermId First = Call.subject().Term;
  const TermId Last = Call.Arguments.empty() ? 0 : Call.Arguments.back().Term;
  // In a constructor it is known whether a holder has been filled.
  if (const Ids &Held = Call.Receiver.Objects;
      Held.size() == 1 && C.Receiver && api::isHolder(C.Receiver->getType()) &&
      api::testsForEmpty(C) && !iteration() &&
      isa_and_nonnull<CXXConstructorDecl>(Frames.front()->Function))
    if (const Object &Module = Memory.object(Held.front());
        !Module.Escaped &&
        (Module.Origin == Birth::Empty || Module.Origin == Birth::Built))
      return Table.integer((Module.Origin == Birth::Built) ==
                           isa<CXXConversionDecl>(C.Callee));
  switch (api::valueOperationOf(C)) {
  case ValueOperation::Same:
    return First;
  case ValueOperation::Make:
    return Table.pointer(/*IsNull=*/false);
  case ValueOperation::Test:
    return Table.truth(First);
  case ValueOperation::Compare:
    return Table.apply(C.Operator == OO_EqualEqual ? BO_EQ : BO_NE, First,
                       Last);
  case ValueOperation::Concatenate:
    return Table[First].Kind == Term::Text && Table[Last].Kind == Term::Text
               ? Table.text((Table[First].Name + Table[Last].Name).str())
               : 0;
  case ValueOperation::Spell:
    // Only an exact run sees each value of a loop's counter.
    return isExact() && Table[Last].Kind == Term::Integer
               ? Table.text(std::to_string(Table[Last].Whole))
               : 0;
  case ValueOperation::IsEmptyText:
    return Table.apply(BO_EQ, First, Table.text(""));
  case ValueOperation::Measure: {
    const TermId Whole = Known.identityOf(Call.Receiver);
    if (!Whole)
      return 0;
    const TermId What = Table.apply(BO_Comma, Whole, Table.text(C.Name));
    return Call.Arguments.empty() ? What : Table.apply(BO_Comma, What, Last);
  }
  default:
    return 0;
  }
}

TermId Interpreter::termOfConstruction(const Creation &New) {
  const TermId First = New.Arguments.empty() ? 0 : New.Arguments.front().Term;
  if (!api::isScalar(New.Type))
    return 0;
  if (New.Written.empty() && !New.Type->isScalarType())
    return api::isText(New.Type) ? Table.text("")
                                 : Table.pointer(/*IsNull=*/true);
  if (New.Written.empty())
    return New.Site ? Known.convert(Table.integer(0), New.Type) : 0;
  // An `optional` that is given a null pointer has a value.
  if (api::isNullable(New.Type) && !New.IsCopy &&
      !api::isNull(New.Written.front()->getType()) &&
      Table[First].Kind == Term::Null)
    return 0;
  return New.Written.size() == 1 || New.Written[1]->isDefaultArgument()
             ? Known.convert(First, New.Type)
             : 0;
}

TermId Interpreter::identityOf(const Value &Place) {
  const TermId Own = Known.identityOf(Place);
  return Table[Own].HasSymbol ? Own : Table.symbol();
}

/// Of any operator but `=`, `&&` and `||`. One such as `+=` stores it too.
TermId Interpreter::termOfBinary(const BinaryOperator *Binary,
                                 const Value &Left, const Value &Right) {
  const auto *Compound = dyn_cast<CompoundAssignOperator>(Binary);
  if (Binary->isTypeDependent()) {
    if (Compound)
      Known.forget(Left.Cells);
    return 0;
  }
  const TermId Result = Known.convert(
      Compound
          ? termOfOperation(
                BinaryOperator::getOpForCompoundAssignment(Binary->getOpcode()),
                Compound->getComputationLHSType(), Left.Term, Right.Term)
          : termOfOperation(Binary->getOpcode(), Binary->getLHS()->getType(),
                            Left.Term, Right.Term),
      Binary->getType());
  if (Compound)
    assignTerm(Left, Result, Binary->getType());
  return Result;
}

} // namespace clang::nntidy::facts
