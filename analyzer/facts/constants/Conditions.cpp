#include "facts/constants/Conditions.h"

namespace clang::nntidy::facts {

Conditions::Conditions(Paths &Branches, Terms &Table)
    : Table(Table), False(Table.integer(0)), True(Table.integer(1)),
      Known(Branches, sameOr<TermId(0)>),
      Latest(Branches, [this](unsigned A, unsigned B) {
        while (A != B) {
          unsigned &Later = A > B ? A : B;
          Later = Links[Later].Before;
        }
        return A;
      }) {
  Known.ignoreConditions();
  Branches.decideBy([this](TermId Test) { return decide(Test); });
}

TermId Conditions::valueOf(TermId Id) const {
  if (!Table[Id].isTest())
    return Known[Id] ? Known[Id] : Id;
  const std::optional<bool> Holds = decide(Id);
  if (!Holds)
    return Id;
  return *Holds ? True : False;
}

std::optional<bool> Conditions::decide(TermId Test) const {
  const Term &Each = Table[Test];
  if (Each.Kind == Term::Integer)
    return Each.Whole != 0;
  if (Each.Kind == Term::Not) {
    const std::optional<bool> Opposite = decide(Each.Left);
    return Opposite ? std::optional(!*Opposite) : std::nullopt;
  }
  if (Known[Test])
    return Known[Test] != False;
  if (!Each.is(BO_LAnd)) {
    const std::optional<bool> Holds =
        Table.compare(Each.Operator, valueOf(Each.Left), valueOf(Each.Right));
    return Holds || !Compare ? Holds : Compare(Each);
  }
  const std::optional<bool> Left = decide(Each.Left),
                            Right = decide(Each.Right);
  if (Left == false || Right == false)
    return false;
  return Left && Right ? Left : std::nullopt;
}

void Conditions::assume(TermId Test) {
  const Term &Each = Table[Test];
  if (Each.isConstant())
    return;
  Links.push_back({Test, *Latest});
  Latest.set(Links.size() - 1);
  if (Each.Kind == Term::Not) {
    Known.set(Each.Left, False);
    return;
  }
  Known.set(Test, True);
  if (Each.is(BO_LAnd)) {
    assume(Each.Left);
    assume(Each.Right);
  } else if (Each.is(BO_EQ) && Table[Each.Right].isConstant()) {
    Known.set(Each.Left, Each.Right);
  }
}

void Conditions::require(TermId Test) {
  const unsigned Before = *Latest;
  assume(Test);
  Latest.set(Before);
}

Ids Conditions::holdingAt(unsigned Point) const {
  Ids Tests;
  for (; Point; Point = Links[Point].Before)
    Tests.push_back(Links[Point].Test);
  llvm::sort(Tests);
  return Tests;
}

bool Conditions::contradicts(TermId Test, const Ids &Holding) const {
  const Term &Each = Table[Test];
  const auto Holds = [&](TermId Id) {
    return llvm::binary_search(Holding, Id);
  };
  if (Each.Kind == Term::Not) {
    const Term &Denied = Table[Each.Left];
    return Holds(Each.Left) ||
           (Denied.is(BO_LAnd) && Holds(Denied.Left) && Holds(Denied.Right));
  }
  if (Each.is(BO_LAnd) &&
      (contradicts(Each.Left, Holding) || contradicts(Each.Right, Holding)))
    return true;
  return llvm::any_of(Holding, [&](TermId Id) {
    const Term &Other = Table[Id];
    if (Other.Kind == Term::Not)
      return Other.Left == Test;
    return Each.is(BO_EQ) && Other.is(BO_EQ) && Each.Left == Other.Left &&
           Table.compare(BO_EQ, Each.Right, Other.Right) == false;
  });
}

} // namespace clang::nntidy::facts
