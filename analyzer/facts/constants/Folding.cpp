// The engine's part: the terms of expressions, and the code that drops them.
#include "api/Optimizers.h"
#include "api/Values.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/engine/Interpreter.h"
#include "facts/engine/Reach.h"

namespace clang::nntidy::facts {

using api::ValueOperation;

std::optional<double> Interpreter::number(const Operands &Given,
                                          size_t Index) const {
  const Term &Found =
      State.Table[State.Tests.valueOf(Given.Arguments[Index].Term)];
  if (Found.isNumber())
    return Found.Number;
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
  return 0;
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

void Interpreter::assignTerm(const Value &Place, TermId New, QualType Type) {
  // Through a pointer or a reference that leads nowhere known, any variable
  // whose address was taken may change.
  if (api::isScalar(Type) && !Place.IsElement && !Known.read(Place, Type)) {
    Known.forgetExposed();
    New = 0;
  }
  Known.write(Place, api::isScalar(Type) ? New : 0);
}

TermId Interpreter::termOfLibraryCall(const Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const TermId First = Call.subject().Term;
  const TermId Last = Call.Arguments.empty() ? 0 : Call.Arguments.back().Term;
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

/// For a callee that is not followed.
void Interpreter::forgetOperands(const Operands &Given, bool KeepsModules) {
  for (const auto &[Written, Argument] :
       llvm::zip(Given.Written, Given.Arguments)) {
    if (!isMutable(Written))
      continue;
    if (Written->isGLValue() && !Written->getType().isConstQualified())
      Known.expose(Argument.Cells);
    Known.forgetMembers(KeepsModules
                            ? Memory.only(Sort::Struct, Argument.Objects)
                            : Argument.Objects);
  }
}

void Interpreter::forgetAfterLibraryCall(const Invocation &Call) {
  if (Call.Syntax.Receiver && api::changesReceiver(Call.Syntax))
    Known.forget(Call.Receiver.Cells);
  if (Call.How == api::Operation::Move &&
      !Call.Written.front()->getType()->isScalarType())
    Known.forget(Call.subject().Cells);
  else if (api::changesArguments(Call.Syntax))
    forgetOperands(Call, /*KeepsModules=*/true);
  if (Call.How == api::Operation::None)
    shareCopies(Call);
}

/// A library class holds the user's struct itself, in place of its copy.
void Interpreter::shareCopies(const Operands &Given) {
  for (const auto &[Written, Argument] :
       llvm::zip(Given.Written, Given.Arguments))
    if (Written->isLValue() &&
        isFollowed(Code, api::classOf(Written->getType())))
      Known.share(Argument.Objects);
}

void Interpreter::forgetChangesBy(const Stmt *Root) {
  const Changed &All = Code.changes().by(Root);
  for (const ValueDecl *Name : All.Names) {
    Known.forgetNamed(Name);
    if (const auto Bound = Variables.find(Name); Bound != Variables.end())
      Known.forget(Bound->second.Cells);
  }
  if (All.CallsUnseen)
    Known.forgetGlobals();
}

/// A lambda may run at any later time, and on any thread.
void Interpreter::exposeChangesBy(const LambdaExpr *Lambda) {
  for (const ValueDecl *Name : Code.changes().by(Lambda->getBody()).Names)
    if (const auto *Variable = dyn_cast<VarDecl>(Name);
        !Variable || Variable->hasGlobalStorage())
      Known.exposeNamed(Name);
    else if (const auto Bound = Variables.find(Name); Bound != Variables.end())
      Known.expose(Bound->second.Cells);
}

/// A struct of settings is really copied. One that holds tensors or modules
/// stands for its copy as well, since that holds the same ones.
Value Interpreter::copyOf(const Value &Source, QualType Type) {
  const CXXRecordDecl *Class = api::classOf(Type);
  if (Source.Objects.empty() || !isFollowed(Code, Class) ||
      api::kindOf(Type) != api::TypeKind::Other)
    return Source;
  if (Source.Objects.size() > 1 || Class->hasUserDeclaredCopyConstructor() ||
      Class->isUnion() || api::canHoldState(Type) ||
      reachOf(Code, Type).Optimizers) {
    Known.share(Source.Objects);
    return {Source.Objects};
  }
  const ObjectId Copy = Memory.add({Sort::Struct, Birth::Built, Class});
  api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    if (isFollowed(Code, Each))
      for (const FieldDecl *Field : Each->fields()) {
        const Value Held = member(Source, Field);
        initializeMember(Copy, Field,
                         Field->getType()->isReferenceType()
                             ? Value{Held.Objects}
                             : copyOf(Held, Field->getType()),
                         nullptr);
      }
    return false;
  });
  return {{Copy}};
}

/// A global that keeps its first value, if that needs no code to run.
std::optional<Value> Interpreter::fixedValueOf(const VarDecl *Global) {
  const QualType Type = Global->getType();
  const Expr *Initializer = Global->getAnyInitializer();
  const bool IsSettings = isFollowed(Code, api::classOf(Type)) &&
                          api::kindOf(Type) == api::TypeKind::Other &&
                          Type.isConstQualified() && !api::canHoldState(Type);
  if (!Initializer || !Global->hasGlobalStorage() ||
      Type.isVolatileQualified() || Type->isReferenceType() ||
      (!api::isScalar(Type) && !IsSettings) ||
      (!Type.isConstQualified() &&
       (Global->isExternallyVisible() || Code.changes().ever(Global))) ||
      anyCall(Initializer, [](const api::Call &) { return true; }) ||
      !Initializing.insert(Global).second)
    return std::nullopt;
  const Value Found = initialize(Type, Initializer);
  Initializing.erase(Global);
  return IsSettings || Table[Found.Term].isConstant() ? std::optional(Found)
                                                      : std::nullopt;
}

/// The objects that \p Root names, without running it.
Ids Interpreter::namedIn(const Stmt *Root) {
  Ids Found;
  llvm::SmallPtrSet<const Stmt *, 8> Bases;
  forEachStatement(Root, [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
      if (Variables.contains(Name->getDecl()))
        unite(Found, variable(Name->getDecl()).Objects);
    } else if (const auto *Access = dyn_cast<MemberExpr>(S)) {
      const Expr *Base = api::unwrap(Access->getBase());
      const auto *Field = dyn_cast<FieldDecl>(Access->getMemberDecl());
      if (isa<CXXThisExpr>(Base) &&
          (Field || !Code.isUsers(Access->getMemberDecl())))
        Bases.insert(Base);
      if (isa<CXXThisExpr>(Base) && Field)
        unite(Found, member({frame().Self}, Field).Objects);
    } else if (isa<CXXThisExpr>(S) && !Bases.contains(S)) {
      unite(Found, frame().Self);
    }
  });
  return Found;
}

} // namespace clang::nntidy::facts
