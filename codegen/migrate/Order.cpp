#include "codegen/migrate/Order.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/Sequence.h"

namespace clang::nntidy::migrate {

/// For each slot, those that come after it in some sequence, or after one of
/// those.
static std::vector<llvm::BitVector>
followersOf(ArrayRef<std::vector<Turn>> Sequences, size_t Slots) {
  std::vector<llvm::BitVector> Later(Slots, llvm::BitVector(Slots));
  for (const std::vector<Turn> &Each : Sequences)
    for (size_t Index = 1; Index < Each.size(); ++Index)
      Later[Each[Index - 1].Slot].set(Each[Index].Slot);
  for (const size_t Between : llvm::seq(Slots))
    for (llvm::BitVector &Own : Later)
      if (Own.test(Between))
        Own |= Later[Between];
  return Later;
}

/// The slots that register by turns with \p First, itself included, in the
/// order of their first turn.
static SmallVector<size_t> partnersOf(size_t First,
                                      ArrayRef<llvm::BitVector> Later,
                                      ArrayRef<std::vector<Turn>> Sequences) {
  llvm::SmallSetVector<size_t, 4> Best;
  for (const std::vector<Turn> &Sequence : Sequences) {
    llvm::SmallSetVector<size_t, 4> Found;
    for (const Turn &Each : Sequence)
      if (Later[First].test(Each.Slot) && Later[Each.Slot].test(First))
        Found.insert(Each.Slot);
    if (Found.size() > Best.size())
      Best = Found;
  }
  Best.insert(First);
  return llvm::to_vector(Best);
}

Refused putInOrder(ArrayRef<std::vector<Turn>> Sequences, Layout &Into) {
  const std::vector<Slot> Slots = std::exchange(Into.Slots, {});
  const auto Later = followersOf(Sequences, Slots.size());
  auto Left = llvm::to_vector(llvm::seq(Slots.size()));
  llvm::stable_sort(Left, [&](size_t A, size_t B) {
    const auto Position = [&](size_t Index) {
      const FieldDecl *Field = Slots[Index].Field;
      return Field ? Field->getFieldIndex() : UINT_MAX;
    };
    return Position(A) < Position(B);
  });
  // For each slot: the position of the first of its partners, and its own.
  std::vector<std::pair<size_t, size_t>> Ranks(Slots.size());
  while (!Left.empty()) {
    const size_t Next = *llvm::find_if(Left, [&](size_t Each) {
      return llvm::none_of(Left, [&](size_t Other) {
        return Later[Other].test(Each) && !Later[Each].test(Other);
      });
    });
    const size_t Group = Into.Slots.size();
    for (const size_t Each : partnersOf(Next, Later, Sequences)) {
      if (!llvm::is_contained(Left, Each) ||
          (Each != Next && !(api::isKeyPattern(Slots[Each].Key) &&
                             api::isKeyPattern(Slots[Next].Key))))
        continue;
      Into.NeedsOrder |= Each != Left.front();
      Ranks[Each] = {Group, Into.Slots.size()};
      Into.Slots.emplace_back(Slots[Each]).ByTurns = Into.Slots.size() > Group;
      llvm::erase(Left, Each);
    }
  }
  const auto RankOf = [&](const Turn &Each) {
    return std::tuple(Ranks[Each.Slot].first, Each.Element,
                      Ranks[Each.Slot].second);
  };
  for (const std::vector<Turn> &Each : Sequences)
    if (const auto Wrong = std::ranges::is_sorted_until(Each, {}, RankOf);
        Wrong != Each.end())
      return Refusal{Wrong->Site->getExprLoc(),
                     "'" + Slots[Wrong->Slot].Name +
                         "' is registered both "
                         "before and after '" +
                         Slots[Wrong[-1].Slot].Name +
                         "', in a way that no mark gives, and saved optimizer "
                         "state depends on that order"};
  return std::nullopt;
}

} // namespace clang::nntidy::migrate
