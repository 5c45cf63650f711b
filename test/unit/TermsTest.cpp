#include "facts/constants/Conditions.h"

#include <gtest/gtest.h>
#include <random>

namespace clang::nntidy::facts {
namespace {

class TermsTest : public testing::Test {
protected:
  TermId isDue(TermId Count) {
    return Table.apply(BO_EQ, Table.apply(BO_Rem, Count, K), Table.integer(0));
  }

  Terms Table;
  TermId N = Table.symbol(), K = Table.symbol(), One = Table.integer(1);
  Paths Branches;
  Conditions Tests{Branches, Table};
};

TEST_F(TermsTest, TwoSpellingsAreOneTest) {
  const TermId Due = isDue(Table.apply(BO_Add, N, One));
  EXPECT_EQ(
      Due, Table.negation(Table.apply(BO_Rem, Table.apply(BO_Add, One, N), K)));
  EXPECT_NE(Due, isDue(N));
}

TEST_F(TermsTest, AnOverflowIsUnknown) {
  EXPECT_FALSE(
      Table[Table.apply(BO_Add, Table.integer(INT64_MAX), One)].isConstant());
  EXPECT_FALSE(Table[Table.apply(BO_Div, One, Table.integer(0))].isConstant());
}

TEST_F(TermsTest, ASecondTestFindsTheSideOfTheFirst) {
  const TermId Due = isDue(N);
  PathValue<int> Held(Branches, sameOr<0>);
  const auto Side = [&](int New) {
    const Paths::Mark Start = Branches.mark();
    Held.set(New);
    Paths::Changes Changed = Branches.changesSince(Start);
    Branches.rollBack(Start);
    return Changed;
  };
  Branches.join({Side(1), Side(2)}, Due);
  EXPECT_EQ(*Held, 0);
  Tests.assume(Table.negation(Due));
  EXPECT_EQ(*Held, 2);
}

int64_t compute(BinaryOperatorKind Operator, int64_t A, int64_t B) {
  switch (Operator) {
  case BO_Add:
    return A + B;
  case BO_Sub:
    return A - B;
  case BO_Mul:
    return A * B;
  case BO_EQ:
    return A == B;
  case BO_NE:
    return A != B;
  case BO_LT:
    return A < B;
  case BO_GE:
    return A >= B;
  case BO_LAnd:
    return A && B;
  default:
    return A || B;
  }
}

TEST_F(TermsTest, SimplifyingKeepsTheValue) {
  static constexpr BinaryOperatorKind Operators[] = {
      BO_Add, BO_Sub, BO_Mul, BO_EQ, BO_NE, BO_LT, BO_GE, BO_LAnd, BO_LOr};
  std::seed_seq Seed{14};
  std::mt19937 Random(Seed);
  const auto Small = [&] { return static_cast<int64_t>(Random() % 5) - 2; };
  for (int Round = 0; Round < 2000; ++Round) {
    const int64_t ValueOfN = Small(), ValueOfK = Small(), Constant = Small();
    const std::function<int64_t(TermId)> Evaluate = [&](TermId Id) -> int64_t {
      const Term &Each = Table[Id];
      if (Each.Kind == Term::Operation)
        return compute(Each.Operator, Evaluate(Each.Left),
                       Evaluate(Each.Right));
      if (Each.Kind == Term::Symbol)
        return Id == N ? ValueOfN : ValueOfK;
      return Each.Kind == Term::Not ? !Evaluate(Each.Left) : Each.Whole;
    };
    std::vector<std::pair<TermId, int64_t>> Made{
        {N, ValueOfN},
        {K, ValueOfK},
        {One, 1},
        {Table.integer(Constant), Constant}};
    for (int Step = 0; Step < 3; ++Step) {
      const BinaryOperatorKind Operator =
          Operators[Random() % std::size(Operators)];
      const auto [Left, A] = Made[Random() % Made.size()];
      const auto [Right, B] = Made[Random() % Made.size()];
      Made.emplace_back(Table.apply(Operator, Left, Right),
                        compute(Operator, A, B));
      ASSERT_EQ(Evaluate(Made.back().first), Made.back().second)
          << "round " << Round;
    }
  }
}

} // namespace
} // namespace clang::nntidy::facts
