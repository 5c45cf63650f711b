#include "api/tensors/Size.h"

#include "llvm/ADT/ArrayRef.h"
#include <gtest/gtest.h>
#include <random>

namespace clang::nntidy::api {
namespace {

const Size N({1, "n"}), M({2, "m"});

std::string textOf(const Size &Length) {
  SymbolNames Names;
  return Length.str(Names);
}

TEST(SizeTest, TwoSpellingsAreOneSize) {
  EXPECT_TRUE(same((N + 1) * (N - 1), N * N - 1));
  EXPECT_TRUE(same(N / 2 / 2, N / 4));
  EXPECT_EQ(textOf((N * M * 4).exactlyOver(M * 2)), "2*n");
}

TEST(SizeTest, DiffersOnlyWhereItMust) {
  EXPECT_TRUE(differ(N, N * 2));
  EXPECT_TRUE(differ(N, N + 1));
  EXPECT_FALSE(differ(N, M));
  EXPECT_FALSE(differ(N, N / 2 * 2));
  EXPECT_FALSE(differ(Size(), 3));
}

TEST(SizeTest, AnOverflowIsUnknown) {
  EXPECT_FALSE((Size(int64_t(1) << 50) * (int64_t(1) << 50)).isKnown());
  EXPECT_FALSE((N / 0).isKnown());
}

/// A formula, with its value for the values of the symbols.
struct Sample {
  Size Formula;
  int64_t Value;
};

Sample randomSample(std::mt19937 &Dice, ArrayRef<Sample> Symbols, int Depth) {
  if (Depth == 0) {
    const auto Number = static_cast<int64_t>(1 + Dice() % 6);
    return Dice() % 2 ? Symbols[Dice() % 2] : Sample{Number, Number};
  }
  const Sample A = randomSample(Dice, Symbols, Depth - 1),
               B = randomSample(Dice, Symbols,
                                static_cast<int>(Dice() % Depth));
  // Lengths are positive, so only such results are kept.
  switch (Dice() % 4) {
  case 0:
    return {A.Formula + B.Formula, A.Value + B.Value};
  case 1:
    return A.Value > B.Value ? Sample{A.Formula - B.Formula, A.Value - B.Value}
                             : A;
  case 2:
    return {A.Formula * B.Formula, A.Value * B.Value};
  default:
    return A.Value >= B.Value ? Sample{A.Formula / B.Formula, A.Value / B.Value}
                              : A;
  }
}

TEST(SizeTest, AgreesWithArithmetic) {
  std::mt19937 Dice(1); // NOLINT(bugprone-random-generator-seed): repeatable.
  for (int Round = 0; Round < 20'000; ++Round) {
    const Sample Symbols[] = {{N, static_cast<int64_t>(1 + Dice() % 9)},
                              {M, static_cast<int64_t>(1 + Dice() % 9)}};
    const Sample A = randomSample(Dice, Symbols, 3),
                 B = randomSample(Dice, Symbols, 2);
    SCOPED_TRACE(textOf(A.Formula) + " and " + textOf(B.Formula));
    const Size Computed = A.Formula.substitute(
        [&](const Symbol &Each) { return Size(Symbols[Each.Id - 1].Value); });
    ASSERT_EQ(Computed.constant().value_or(A.Value), A.Value);
    ASSERT_FALSE(A.Value == B.Value ? differ(A.Formula, B.Formula)
                                    : same(A.Formula, B.Formula));
    ASSERT_FALSE(A.Value % B.Value == 0 &&
                 A.Formula.isNeverMultipleOf(B.Formula));
  }
}

} // namespace
} // namespace clang::nntidy::api
