#include "facts/constants/Terms.h"

#include "facts/engine/Limits.h"
#include "clang/AST/Expr.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/Format.h"

namespace clang::nntidy::facts {

TermId Terms::intern(const Term &New) {
  const auto [Entry, IsNew] = Interned.try_emplace(
      {New.Kind, New.Operator, New.Left, New.Right, New.Whole}, All.size());
  if (IsNew)
    All.push_back(New);
  return Entry->second;
}

TermId Terms::integer(int64_t Value) {
  return intern({.Kind = Term::Integer,
                 .Whole = Value,
                 .Number = static_cast<double>(Value)});
}

TermId Terms::real(double Value) {
  return intern({.Kind = Term::Real,
                 .Whole = llvm::bit_cast<int64_t>(Value),
                 .Number = Value});
}

TermId Terms::text(StringRef Value) {
  if (Value.size() > limits::TextLength)
    return symbol();
  const auto [Entry, IsNew] = Texts.try_emplace(Value, All.size());
  if (IsNew)
    All.push_back({.Kind = Term::Text, .Name = Entry->first()});
  return Entry->second;
}

TermId Terms::pointer(bool IsNull) {
  return intern({IsNull ? Term::Null : Term::Address});
}

TermId Terms::symbol(const NamedDecl *Name) {
  return symbol(Name && Name->getIdentifier() ? Name->getName() : "");
}

TermId Terms::symbol(StringRef Name) {
  All.push_back({.Kind = Term::Symbol, .Name = Name, .HasSymbol = true});
  return All.size() - 1;
}

TermId Terms::operation(BinaryOperatorKind Operator, TermId Left,
                        TermId Right) {
  const unsigned Depth = std::max(All[Left].Depth, All[Right].Depth) + 1;
  if (Depth > limits::TermDepth)
    return BinaryOperator::isComparisonOp(Operator) || Operator == BO_LAnd
               ? truth(symbol())
               : symbol();
  return intern({.Kind = Term::Operation,
                 .Operator = Operator,
                 .Left = Left,
                 .Right = Right,
                 .Depth = Depth,
                 .HasSymbol = All[Left].HasSymbol || All[Right].HasSymbol});
}

TermId Terms::truth(TermId Value) {
  return All[Value].isTest() ? Value : negation(negation(Value));
}

TermId Terms::negation(TermId Value) {
  const Term &Each = All[Value];
  if (Each.Kind == Term::Not)
    return Each.Left;
  if (Each.Kind == Term::Integer)
    return integer(Each.Whole == 0);
  if (!Each.isTest())
    return apply(BO_EQ, Value, integer(0));
  return intern({.Kind = Term::Not,
                 .Left = Value,
                 .Depth = Each.Depth,
                 .HasSymbol = true});
}

std::optional<bool> Terms::compare(BinaryOperatorKind Operator, TermId Left,
                                   TermId Right) const {
  const Term &A = All[Left], &B = All[Right];
  if (A.Kind == Term::Integer && B.Kind == Term::Integer)
    return Operator == BO_EQ ? A.Whole == B.Whole : A.Whole < B.Whole;
  if (A.isNumber() && B.isNumber())
    return Operator == BO_EQ ? A.Number == B.Number : A.Number < B.Number;
  if (Operator != BO_EQ || !A.isConstant() || !B.isConstant())
    return std::nullopt;
  if (A.Kind == Term::Text && B.Kind == Term::Text)
    return Left == Right;
  if (B.Kind == Term::Integer && B.Whole == 0)
    return A.Kind == Term::Null;
  return std::nullopt;
}

TermId Terms::equality(TermId Left, TermId Right) {
  if (All[Left].Kind == Term::Null)
    std::swap(Left, Right);
  if (All[Right].Kind == Term::Null)
    Right = integer(0);
  if (const std::optional<bool> Same = compare(BO_EQ, Left, Right))
    return integer(*Same);
  if (All[Left].isConstant() && All[Right].isConstant())
    return truth(symbol());
  if (All[Left].isTest() && (Right == integer(0) || Right == integer(1)))
    return Right == integer(1) ? Left : negation(Left);
  return operation(BO_EQ, Left, Right);
}

TermId Terms::conjunction(TermId Left, TermId Right) {
  if (All[Right].Kind == Term::Integer)
    return All[Right].Whole ? Left : Right;
  if (All[Left].Kind == Term::Integer)
    return All[Left].Whole ? Right : Left;
  return Left == Right ? Left : operation(BO_LAnd, Left, Right);
}

static std::optional<int64_t> fold(BinaryOperatorKind Operator, int64_t A,
                                   int64_t B) {
  switch (Operator) {
  case BO_Add:
    return llvm::checkedAdd(A, B);
  case BO_Sub:
    return llvm::checkedSub(A, B);
  case BO_Mul:
    return llvm::checkedMul(A, B);
  case BO_Div:
    return B > 0 ? std::optional(A / B) : std::nullopt;
  case BO_Rem:
    return B > 0 ? std::optional(A % B) : std::nullopt;
  case BO_And:
    return A & B;
  case BO_Or:
    return A | B;
  case BO_Xor:
    return A ^ B;
  case BO_Shr:
    return B >= 0 && B < 63 ? std::optional(A >> B) : std::nullopt;
  case BO_Shl:
    return B >= 0 && B < 63 ? llvm::checkedMul(A, int64_t(1) << B)
                            : std::nullopt;
  default:
    return std::nullopt;
  }
}

TermId Terms::arithmetic(BinaryOperatorKind Operator, TermId Left,
                         TermId Right) {
  const Term &A = All[Left], &B = All[Right];
  if (A.Kind == Term::Integer && B.Kind == Term::Integer) {
    const std::optional<int64_t> Result = fold(Operator, A.Whole, B.Whole);
    return Result ? integer(*Result) : symbol();
  }
  if (B.Kind != Term::Integer)
    return operation(Operator, Left, Right);
  if (Operator == BO_Sub)
    return apply(BO_Add, Left, apply(BO_Sub, integer(0), Right));
  if ((Operator == BO_Add && B.Whole == 0) ||
      ((Operator == BO_Mul || Operator == BO_Div) && B.Whole == 1))
    return Left;
  if (Operator == BO_Rem && B.Whole == 1)
    return integer(0);
  // So that `(n + 1) + 1` is `n + 2`.
  if ((Operator == BO_Add || Operator == BO_Mul) && A.is(Operator) &&
      All[A.Right].Kind == Term::Integer)
    return apply(Operator, A.Left, apply(Operator, A.Right, Right));
  return operation(Operator, Left, Right);
}

TermId Terms::apply(BinaryOperatorKind Operator, TermId Left, TermId Right) {
  Left = Left ? Left : symbol();
  Right = Right ? Right : symbol();
  if (Operator == BO_LAnd) {
    Left = truth(Left);
    Right = truth(Right);
  }
  // Where the order makes no difference, a constant goes last.
  if (llvm::is_contained({BO_EQ, BO_Add, BO_Mul, BO_And, BO_Or, BO_LAnd},
                         Operator) &&
      std::pair(All[Right].isConstant(), Right) <
          std::pair(All[Left].isConstant(), Left) &&
      (!All[Right].isConstant() || All[Left].Kind == Term::Integer))
    std::swap(Left, Right);
  switch (Operator) {
  case BO_NE:
    return negation(apply(BO_EQ, Left, Right));
  case BO_GT:
    return apply(BO_LT, Right, Left);
  case BO_GE:
    return negation(apply(BO_LT, Left, Right));
  case BO_LE:
    return negation(apply(BO_LT, Right, Left));
  case BO_LOr: {
    const TermId NotLeft = negation(Left);
    return negation(apply(BO_LAnd, NotLeft, negation(Right)));
  }
  case BO_EQ:
    return equality(Left, Right);
  case BO_LT: {
    const std::optional<bool> Less = compare(BO_LT, Left, Right);
    return Less ? integer(*Less) : operation(BO_LT, Left, Right);
  }
  case BO_LAnd:
    return conjunction(Left, Right);
  case BO_Comma:
    return operation(BO_Comma, Left, Right);
  default:
    return arithmetic(Operator, Left, Right);
  }
}

bool Terms::any(TermId Root, llvm::function_ref<bool(TermId)> Test) const {
  return Root && (Test(Root) || any(All[Root].Left, Test) ||
                  any(All[Root].Right, Test));
}

void Terms::print(TermId Id, raw_ostream &Out) const {
  const Term &Each = All[Id];
  switch (Each.Kind) {
  case Term::Integer:
    Out << Each.Whole;
    return;
  case Term::Real:
    Out << llvm::format("%g", Each.Number);
    return;
  case Term::Text:
    (Out << '"').write_escaped(Each.Name) << '"';
    return;
  case Term::Null:
  case Term::Address:
    Out << (Each.Kind == Term::Null ? "null" : "not null");
    return;
  case Term::None:
  case Term::Symbol:
    Out << Each.Name << '$' << Id;
    return;
  case Term::Not:
    print(Each.Left, Out << '!');
    return;
  case Term::Operation:
    print(Each.Left, Out << '(');
    print(Each.Right,
          Out << ' ' << BinaryOperator::getOpcodeStr(Each.Operator) << ' ');
    Out << ')';
  }
}

} // namespace clang::nntidy::facts
