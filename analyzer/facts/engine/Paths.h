// State that differs from one path through the code to another.
//
// Branches are explored one after the other: take a mark, run a branch, keep
// its changes, roll back, and join all of them at the end. That costs what the
// branches changed, and not the size of the state.
//
// The join of an `if` remembers its two sides. Under a later test of the same
// condition, a slot again has the value from the matching side.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/MapVector.h"
#include <deque>
#include <functional>

namespace clang::nntidy::facts {

/// A sorted set of ids.
using Ids = SmallVector<unsigned, 2>;
void unite(Ids &Into, ArrayRef<unsigned> More);
Ids unionOf(Ids A, const Ids &B);
bool intersect(ArrayRef<unsigned> A, ArrayRef<unsigned> B);

class Paths {
public:
  /// Keeps the values of some slots. `Paths` sees only their numbers.
  struct Store {
    virtual ~Store() = default;
    virtual unsigned join(unsigned A, unsigned B) = 0;

    bool RemembersSides = true;
  };

  using Slot = unsigned;
  using Version = unsigned;
  using Mark = size_t;
  using Changes = llvm::SmallDenseMap<Slot, Version, 4>;

  Paths() = default;
  Paths(const Paths &) = delete;

  /// A new slot that has \p Initial on every path.
  Slot add(Store &Owner, unsigned Initial);
  unsigned get(Slot Id) const;
  void set(Slot Id, unsigned Value);

  Mark mark() const { return Trail.size(); }
  Changes changesSince(Mark Start) const;
  void rollBack(Mark Start);

  /// Gives each slot the join of what it has at the ends of \p Branches, which
  /// all start from the present state. With a \p Test, they are its two sides.
  void join(ArrayRef<Changes> Branches, unsigned Test = 0);

  /// Says who knows whether a test holds on the present path.
  void decideBy(std::function<std::optional<bool>(unsigned)> Judge) {
    Decide = std::move(Judge);
  }

  /// \p Branch, which started at \p Start, as if it started here.
  Changes rebase(Changes Branch, Mark Start) const;

private:
  struct Entry {
    unsigned Value;
    unsigned Test = 0;
    Version Then = 0, Else = 0;
  };

  void setVersion(Slot Id, Version New);

  std::vector<std::pair<Store *, Version>> Slots;
  std::vector<Entry> Values;
  std::function<std::optional<bool>(unsigned)> Decide;
  std::vector<std::pair<Slot, Version>> Trail;
};

/// A domain's state, by key. The engine rolls it back between branches, and
/// joins it where they meet.
template <typename Key, typename T> class PathMap final : Paths::Store {
public:
  using Join = std::function<T(const T &, const T &)>;

  PathMap(Paths &All, Join Joins, T Default = {})
      : All(All), Joins(std::move(Joins)), Values{std::move(Default)} {}

  /// For the state that conditions are themselves decided by.
  void ignoreConditions() { RemembersSides = false; }

  bool contains(Key At) const { return Slots.contains(At); }
  auto keys() const { return llvm::make_first_range(Slots); }

  const T &operator[](Key At) const {
    const auto Found = Slots.find(At);
    return Values[Found == Slots.end() ? 0 : All.get(Found->second)];
  }

  /// Gives a new key a value on every path, in place of the default.
  void initialize(Key At, T Initial) {
    Slots[At] = All.add(*this, keep(std::move(Initial)));
  }

  /// Changes the value on the present path.
  void set(Key At, T New) {
    const auto [Entry, IsNew] = Slots.try_emplace(At);
    if (IsNew)
      Entry->second = All.add(*this, 0);
    All.set(Entry->second, keep(std::move(New)));
  }

private:
  unsigned keep(T New) {
    Values.push_back(std::move(New));
    return Values.size() - 1;
  }

  unsigned join(unsigned A, unsigned B) override {
    return keep(Joins(Values[A], Values[B]));
  }

  Paths &All;
  Join Joins;
  std::deque<T> Values;
  llvm::MapVector<Key, Paths::Slot> Slots;
};

/// The same for a single value.
template <typename T> class PathValue {
public:
  PathValue(Paths &All, PathMap<int, T>::Join Joins, T Initial = {})
      : Map(All, std::move(Joins), std::move(Initial)) {}

  const T &operator*() const { return Map[0]; }
  void set(T New) { Map.set(0, std::move(New)); }

private:
  PathMap<int, T> Map;
};

/// The join for a value that is known only where all paths agree on it.
template <auto Otherwise>
decltype(Otherwise) sameOr(decltype(Otherwise) A, decltype(Otherwise) B) {
  return A == B ? A : Otherwise;
}

} // namespace clang::nntidy::facts
