// The objects that a function handles, and the variables and members that hold
// them.
//
// Handles, pointers and standard collections are not objects here: a cell of
// type `vector<pair<string, Linear>>` simply holds every layer put into it.
#pragma once

#include "api/Layers.h"
#include "api/Types.h"
#include "facts/UserCode.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/Sequence.h"
#include <deque>

namespace clang::nntidy::facts {
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

using ObjectId = unsigned;
using CellId = unsigned;
using WriteId = unsigned;

/// A sorted set of ids.
using Ids = SmallVector<unsigned, 2>;
void unite(Ids &Into, ArrayRef<unsigned> More);
bool intersect(ArrayRef<unsigned> A, ArrayRef<unsigned> B);

enum class Sort { Tensor, Module, Struct, Closure, Options };

enum class Birth {
  Built,    ///< Made by the code that ran.
  Empty,    ///< A null holder or an undefined tensor.
  Argument, ///< Passed to the function where the run began.
  Existing, ///< Found in a member or a global that the run did not set.
  Unknown,  ///< Came from code that is not visible.
};

enum class Trait : unsigned {
  None = 0,
  Trainable = 1 << 0,     ///< Made to require gradients.
  Fixed = 1 << 1,         ///< Told not to require them.
  Random = 1 << 2,        ///< Holds random values.
  Placed = 1 << 3,        ///< On a device that the caller chose.
  FromArgument = 1 << 4,  ///< Computed from an argument of the run.
  FromParameter = 1 << 5, ///< Computed from a registered parameter.
  Undecided =
      1 << 6,      ///< The above rest on flags or options that are not known.
  Pinned = 1 << 7, ///< Options that ask for pinned memory.
  DropsLast = 1 << 8, ///< Options of a loader that drops its last batch.
  LLVM_MARK_AS_BITMASK_ENUM(DropsLast)
};

struct Object {
  Sort Kind;
  Birth Origin;
  const CXXRecordDecl *Class = nullptr;
  const Expr *Site = nullptr;
  Trait Traits = Trait::None;
  /// The member or parameter where an existing object or argument was found.
  const ValueDecl *Source = nullptr;
  /// The module that this was taken from, or the tensor that it is a view of.
  Ids PartOf = {};
  /// What is in this module's registry.
  Ids Children = {};
  /// The tensors that this was computed from, or the module it is a clone of.
  Ids Inputs = {};
  /// A closure's `this`.
  Ids Self = {};
  SmallVector<CellId, 0> Members = {};
  /// The first member that it was stored in. Later ones are aliases.
  std::optional<CellId> Home = std::nullopt;
  /// Reached code that is not visible and could register it.
  bool Escaped = false;
  /// Made with `new`.
  bool Allocated = false;
  /// It stands for several objects: it was made in a loop, or found in a
  /// collection.
  bool IsElement = false;
  /// A collection may hold it more than once.
  bool IsRepeated = false;
  bool MadeInForward = false, MadeInReset = false;
  /// The layer that a container is certain to end in.
  std::optional<ObjectId> Last = std::nullopt;
  /// Of a layer, or of its options.
  api::LayerSettings Settings = {};

  bool has(Trait Wanted) const { return (Traits & Wanted) != Trait::None; }
};

/// One assignment, initialization or insertion.
struct Write {
  const Expr *Site = nullptr;
  Ids Objects;
  /// What the cell held before, back to the start of the run.
  Ids Replaced = {};
  /// Some path overwrites it, so it may be only a placeholder.
  bool Overwritten = false;
  bool InForward = false;
  /// The constructor or `reset()` that it is a part of, and the statement
  /// there; null for an initializer.
  const FunctionDecl *In = nullptr;
  const Stmt *During = nullptr;
  /// What a member held just before.
  Ids Previous = {};
};

struct Cell {
  const ValueDecl *Declaration;
  /// Absent for a variable.
  std::optional<ObjectId> Owner;
  /// The writes that may be the latest at this point.
  Ids Content = {};
};

class Heap {
public:
  /// What is running, which each new object is marked with.
  bool InForward = false, InReset = false;
  /// A tensor was given up for having more values than this.
  static constexpr size_t MaxAlternatives = 32;
  bool HasWidened = false;

  ObjectId add(Object New);
  Object &object(ObjectId Id) { return Objects[Id]; }
  const Object &object(ObjectId Id) const { return Objects[Id]; }
  const Write &write(WriteId Id) const { return Writes[Id]; }
  const Cell &cell(CellId Id) const { return Cells[Id]; }
  WriteId writeCount() const { return Writes.size(); }
  auto objects() const { return llvm::seq<ObjectId>(0, Objects.size()); }
  auto cells() const { return llvm::seq<CellId>(0, Cells.size()); }

  std::optional<CellId> findMember(ObjectId Owner,
                                   const ValueDecl *Field) const;

  /// A new cell that holds \p Initial on every path.
  CellId addCell(const ValueDecl *Declaration, std::optional<ObjectId> Owner,
                 Ids Initial);

  Ids load(CellId From) const;

  enum class Update {
    Replace, ///< Drops what was there.
    Element, ///< Overwrites one of the elements.
    Append,
  };
  void store(CellId Into, Write New, Update How);
  /// Empties a cell, so that the next write replaces nothing.
  void forget(CellId Id) { setContent(Id, {}); }

  /// Branches are explored one after the other: take a mark, run a branch, keep
  /// its changes, and roll back. That costs what the branch changed, and not
  /// the size of the heap.
  using Mark = size_t;
  using Changes = llvm::SmallDenseMap<CellId, Ids, 4>;
  Mark mark() const { return Trail.size(); }
  Changes changesSince(Mark Start) const;
  void rollBack(Mark Start);
  /// Makes each cell hold what it does at the end of any of \p Paths.
  void join(ArrayRef<Changes> Paths);

private:
  void widen(Ids &Content);
  void setContent(CellId Id, Ids Content);

  std::deque<Object> Objects;
  std::deque<Write> Writes;
  std::deque<Cell> Cells;
  llvm::DenseMap<std::pair<ObjectId, SourceKey>, CellId> MemberCells;
  std::vector<std::pair<CellId, Ids>> Trail;
};

} // namespace clang::nntidy::facts
