// Where `register_members()` goes.
#include "codegen/migrate/Layout.h"

#include "api/Operations.h"

namespace clang::nntidy::migrate {

/// How many steps are done before the last registration, or the last change to
/// a registered member.
static size_t lastChange(const Ending &End, const Layout &Members) {
  size_t Last = End.Registry.empty() ? 0 : End.Registry.back().Time;
  for (const Slot &Each : Members.Slots)
    if (Each.Field)
      Last = std::max(Last, End.Members.lookup(Each.Field).Time);
  for (const Entry &Each : End.Registry)
    if (const Slot *Own =
            Members.slotOf(Members.Destinations.lookup(Each.Site));
        Own && Own->UnlessEmpty)
      Last = std::max(Last, End.Objects[Each.Held].FilledAt);
  return Last;
}

/// Why the call cannot come after \p Anchor on the path to \p End.
static Refused judge(const Step &Anchor, const Ending &End,
                     const Layout &Members) {
  const size_t Passed = llvm::count(End.Steps, Anchor);
  const size_t Time = llvm::find(End.Steps, Anchor) - End.Steps.begin();
  if (Passed == 0 && End.Registry.empty())
    return std::nullopt;
  if (Passed != 1 || Time < lastChange(End, Members))
    return Refusal{Anchor.In->getLocation(),
                   "it may return before all its members are registered"};
  for (const Observer &Each : End.Observers)
    if (Each.Time <= Time)
      return Refusal{Each.Site,
                     "this depends on what is registered so far, and more is "
                     "registered later; move it after the last registration"};
  return std::nullopt;
}

static Refused findAnchor(ArrayRef<const Ending *> Endings, Layout &Into) {
  const Ending &Fullest =
      **llvm::max_element(Endings, [](const Ending *A, const Ending *B) {
        return A->Registry.size() < B->Registry.size();
      });
  if (Into.Slots.empty() && Fullest.Steps.front().In) {
    Into.Anchors.push_back(Fullest.Steps.front());
    return std::nullopt;
  }
  // The call reads best in a constructor or in `reset()`.
  std::vector<Step> Candidates(
      Fullest.Steps.begin() +
          static_cast<ptrdiff_t>(
              std::min(lastChange(Fullest, Into), Fullest.Steps.size() - 1)),
      Fullest.Steps.end());
  std::ranges::stable_partition(Candidates, [](const Step &Each) {
    return !Each.In || isa<CXXConstructorDecl>(Each.In) ||
           api::isReset(Each.In);
  });
  Refused Best;
  for (const Step &Candidate : Candidates) {
    Refused Why;
    for (const Ending *End : Endings)
      if (!Why)
        Why = judge(Candidate, *End, Into);
    if (!Why) {
      Into.Anchors.push_back(Candidate);
      return std::nullopt;
    }
    if (!Best || isa_and_nonnull<CXXConstructorDecl>(Candidate.In))
      Best = Why;
  }
  return Best;
}

Refused findAnchors(const Construction &Built, Layout &Into) {
  llvm::MapVector<const CXXConstructorDecl *, std::vector<const Ending *>> All;
  for (const Ending &Each : Built.Endings)
    if (!llvm::is_contained(Into.Placeholders, Each.Constructor))
      All[Each.Constructor].push_back(&Each);
  for (const auto &[Constructor, Endings] : All) {
    if (Refused Why = findAnchor(Endings, Into))
      return Why;
    if (llvm::count(Into.Anchors, Into.Anchors.back()) > 1)
      Into.Anchors.pop_back();
  }
  for (const Ending &End : Built.Endings)
    if (llvm::count_if(End.Steps, [&](const Step &Each) {
          return llvm::is_contained(Into.Anchors, Each);
        }) > !llvm::is_contained(Into.Placeholders, End.Constructor))
      return Refusal{End.Constructor->getLocation(),
                     "this constructor shares code with another, and does not "
                     "register the same members"};
  return std::nullopt;
}

} // namespace clang::nntidy::migrate
