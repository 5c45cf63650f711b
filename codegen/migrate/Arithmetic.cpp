// Integers, texts and symbols.
#include "codegen/migrate/Follower.h"

namespace clang::nntidy::migrate {

using Fill = Object::Fill;

std::string Follower::wordOf(const Value &Held) {
  switch (Held.Is) {
  case Kind::Integer:
    return std::to_string(Held.Number);
  case Kind::Object:
    return "#" + std::to_string(Held.Number);
  case Kind::Text:
    return api::stringLiteral(Held.Word);
  default:
    return Held.Number == 0
               ? Held.Word
               : "(" + Held.Word + "+" + std::to_string(Held.Number) + ")";
  }
}

Follower::Value Follower::combine(BinaryOperatorKind Operator,
                                  const Value &Left, const Value &Right) {
  if (Left.Is == Kind::Object && Right.Is == Kind::Object &&
      BinaryOperator::isEqualityOp(Operator) &&
      Result.Objects[Right.Number].Holds == Fill::Empty)
    return integer(isFull(Left) == (Operator == BO_NE));
  if (Left.Is == Kind::Text && Right.Is == Kind::Text && Operator == BO_Add)
    return {Kind::Text, 0, Left.Word + Right.Word};
  if (Left.Is == Kind::Integer && Right.Is == Kind::Integer) {
    const int64_t A = Left.Number, B = Right.Number;
    if (Operator == BO_Add || Operator == BO_Sub)
      return integer(static_cast<int64_t>(static_cast<uint64_t>(A) +
                                          (Operator == BO_Add ? 1 : -1) *
                                              static_cast<uint64_t>(B)));
    if ((BinaryOperator::isEqualityOp(Operator) ||
         BinaryOperator::isRelationalOp(Operator)) &&
        !(HasOpenLoop && InBranchTest))
      return integer(
          A == B  ? llvm::is_contained({BO_EQ, BO_LE, BO_GE}, Operator)
          : A < B ? llvm::is_contained({BO_NE, BO_LT, BO_LE}, Operator)
                  : llvm::is_contained({BO_NE, BO_GT, BO_GE}, Operator));
  }
  if (Left.Is == Kind::Symbol && Right.Is == Kind::Integer &&
      BinaryOperator::isAdditiveOp(Operator))
    return {Kind::Symbol, combine(Operator, integer(Left.Number), Right).Number,
            Left.Word};
  const bool Negated = Operator == BO_NE;
  return {.Word = ((Negated ? "!(" : "(") + wordOf(Left) +
                   BinaryOperator::getOpcodeStr(Negated ? BO_EQ : Operator) +
                   wordOf(Right) + ")")
                      .str()};
}

/// Of a known and an unknown integer. Every such test becomes `3<n` or its
/// opposite, so that `i + 1 < n` and `i < n - 1` are one.
Follower::Value Follower::compare(BinaryOperatorKind Operator, Value Left,
                                  Value Right) {
  if (Left.Is != Kind::Integer) {
    std::swap(Left, Right);
    Operator = BinaryOperator::reverseComparisonOp(Operator);
  }
  const bool Negated = Operator == BO_GT || Operator == BO_GE;
  const uint64_t Below = static_cast<uint64_t>(Left.Number) - Right.Number -
                         (Operator == BO_LE || Operator == BO_GT);
  return {.Word = (Negated ? "!" : "") +
                  std::to_string(static_cast<int64_t>(Below)) + "<" +
                  Right.Word};
}

/// A symbol's value, where the tests of a loop have fixed it. A count and the
/// number in a key are taken to be no less than 0.
Follower::Value Follower::resolved(const Value &Held) const {
  const auto Exceeds = [&](int64_t Number) -> std::optional<bool> {
    const auto Known = Decided.find(std::to_string(Number) + "<" + Held.Word);
    return Known == Decided.end() ? std::nullopt : std::optional(Known->second);
  };
  const int64_t Least = std::max<int64_t>(0, -Held.Number);
  if (Held.Is == Kind::Symbol)
    for (int64_t Number = Least; Number < Least + MaxDepth; ++Number)
      if (Exceeds(Number) == false &&
          (Number == Least || Exceeds(Number - 1) == true))
        return integer(Number + Held.Number);
  return Held;
}

} // namespace clang::nntidy::migrate
