#include "facts/engine/Paths.h"
#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

void unite(Ids &Into, ArrayRef<unsigned> More) {
  if (More.empty())
    return;
  if (Into.empty() || Into.back() < More.front()) {
    llvm::append_range(Into, More);
    return;
  }
  Ids Both;
  Both.reserve(Into.size() + More.size());
  std::set_union(Into.begin(), Into.end(), More.begin(), More.end(),
                 std::back_inserter(Both));
  Into = std::move(Both);
}

Ids unionOf(Ids A, const Ids &B) {
  unite(A, B);
  return A;
}

bool intersect(ArrayRef<unsigned> A, ArrayRef<unsigned> B) {
  return llvm::any_of(A,
                      [&](unsigned Id) { return llvm::binary_search(B, Id); });
}

Paths::Slot Paths::add(Store &Owner, unsigned Initial) {
  Slots.emplace_back(&Owner, Values.size());
  Values.push_back({Initial});
  return Slots.size() - 1;
}

unsigned Paths::get(Slot Id) const {
  const Entry *Found = &Values[Slots[Id].second];
  for (unsigned Count = 0; Found->Test && Count < limits::RetestedBranches;
       ++Count) {
    const std::optional<bool> Holds = Decide(Found->Test);
    if (!Holds)
      break;
    Found = &Values[*Holds ? Found->Then : Found->Else];
  }
  return Found->Value;
}

void Paths::set(Slot Id, unsigned Value) {
  setVersion(Id, Values.size());
  Values.push_back({Value});
}

void Paths::setVersion(Slot Id, Version New) {
  Trail.emplace_back(Id, std::exchange(Slots[Id].second, New));
}

Paths::Changes Paths::changesSince(Mark Start) const {
  Changes Changed;
  for (const auto &Entry : llvm::drop_begin(Trail, Start))
    Changed.try_emplace(Entry.first, Slots[Entry.first].second);
  return Changed;
}

void Paths::rollBack(Mark Start) {
  for (; Trail.size() > Start; Trail.pop_back())
    Slots[Trail.back().first].second = Trail.back().second;
}

Paths::Changes Paths::rebase(Changes Branch, Mark Start) const {
  for (const auto &[Id, Old] : llvm::drop_begin(Trail, Start))
    Branch.try_emplace(Id, Old);
  return Branch;
}

void Paths::join(ArrayRef<Changes> Branches, unsigned Test) {
  llvm::MapVector<Slot, SmallVector<Version, 2>> Ends;
  for (const Changes &Branch : Branches)
    for (const auto &[Id, Last] : Branch)
      Ends[Id].push_back(Last);
  for (auto &[Id, Versions] : Ends) {
    if (Versions.size() < Branches.size())
      Versions.push_back(Slots[Id].second);
    llvm::sort(Versions);
    Versions.erase(llvm::unique(Versions), Versions.end());
    if (Versions.size() == 1) {
      setVersion(Id, Versions.front());
      continue;
    }
    Store &Owner = *Slots[Id].first;
    Entry Joined{Values[Versions.front()].Value};
    for (const Version Other : llvm::drop_begin(Versions))
      Joined.Value = Owner.join(Joined.Value, Values[Other].Value);
    if (Test && Branches.size() == 2 && Owner.RemembersSides) {
      const auto Side = [&, Id = Id](const Changes &Branch) {
        return Branch.contains(Id) ? Branch.lookup(Id) : Slots[Id].second;
      };
      Joined = {Joined.Value, Test, Side(Branches[0]), Side(Branches[1])};
    }
    setVersion(Id, Values.size());
    Values.push_back(Joined);
  }
}

} // namespace clang::nntidy::facts
