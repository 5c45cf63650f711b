// What the tests on the present path have shown.
#pragma once

#include "facts/constants/Terms.h"
#include "facts/engine/Paths.h"

namespace clang::nntidy::facts {

class Conditions {
public:
  Conditions(Paths &Branches, Terms &Table);

  /// Whether \p Test holds, if all paths that lead here agree.
  std::optional<bool> decide(TermId Test) const;
  /// The constant that \p Id is known to be, or else \p Id.
  TermId valueOf(TermId Id) const;
  void assume(TermId Test);
  /// The same for a test that ends the program if it fails. It is not listed.
  void require(TermId Test);

  /// Decides an `==` or a `<` whose sides are not both constants.
  using Judge = std::function<std::optional<bool>(const Term &)>;
  void compareBy(Judge Given) { Compare = std::move(Given); }

  /// Names the tests that hold here, so that they can be listed later.
  unsigned here() const { return *Latest; }
  Ids holdingAt(unsigned Point) const;

  /// Whether \p Test cannot hold together with all of \p Holding.
  bool contradicts(TermId Test, const Ids &Holding) const;

private:
  /// A test, after those that held before it.
  struct Link {
    TermId Test;
    unsigned Before;
  };

  Terms &Table;
  Judge Compare;
  TermId False, True;
  PathMap<TermId, TermId> Known;
  std::vector<Link> Links{{0, 0}};
  PathValue<unsigned> Latest;
};

} // namespace clang::nntidy::facts
