// The objects that a function handles, and the variables and members that hold
// them.
//
// Handles, pointers and standard collections are not objects here: a cell of
// type `vector<pair<string, Linear>>` simply holds every layer put into it.
#pragma once

#include "facts/UserCode.h"
#include "facts/constants/Terms.h"
#include "facts/engine/Paths.h"
#include "llvm/ADT/Sequence.h"

namespace clang::nntidy::facts {

using ObjectId = unsigned;
using CellId = unsigned;
using WriteId = unsigned;

enum class Sort {
  Tensor,
  Module,
  Struct,
  Closure, ///< A lambda, or a function that is named.
  Options,
  Opaque, ///< Has an identity, and an inside that is not followed.
  Number, ///< Was read from a tensor.
  /// In an exact run: a collection, options or the like. It never changes, so
  /// that `push_back` puts a new one into the cell.
  Snapshot,
  /// A pointer into memory that no cell stands for. A variable holds it as it
  /// would a number.
  Address,
};

enum class Birth {
  Built,    ///< Made by the code that ran.
  Empty,    ///< A null holder or an undefined tensor.
  Argument, ///< Passed to the function where the run began.
  Existing, ///< Found in a member or a global that the run did not set.
  Unknown,  ///< Came from code that is not visible.
};

struct Object {
  Sort Kind;
  Birth Origin;
  const CXXRecordDecl *Class = nullptr;
  const Expr *Site = nullptr;
  /// The variable or member where an object that is not built was found.
  const ValueDecl *Source = nullptr;
  /// The object that this was taken from, or the tensor that it is a view of.
  Ids PartOf = {};
  /// What a closure captured, or what was given to a constructor that did not
  /// run.
  Ids Captured = {};
  /// A closure's function, and its `this`.
  const FunctionDecl *Function = nullptr;
  Ids Self = {};
  SmallVector<CellId, 0> Members = {};
  /// The first member that it was stored in. Later ones are aliases.
  std::optional<CellId> Home = std::nullopt;
  /// The object that this one is a second name for.
  std::optional<ObjectId> Original = std::nullopt;
  /// Reached code that is not visible and could keep it.
  bool Escaped = false;
  /// A module whose constructor has been followed.
  bool IsConstructed = false;
  /// Made with `new`.
  bool Allocated = false;
  /// It stands for several objects: it was made in a loop, or found in a
  /// collection.
  bool IsElement = false;
  /// It has been put into a collection, which may hold it more than once.
  bool IsCollected = false, IsRepeated = false;
};

/// One assignment, initialization or insertion.
struct Write {
  const Expr *Site = nullptr;
  Ids Objects;
  /// What a member held before, back to the start of the run.
  Ids Replaced = {};
  /// What it held just before.
  Ids Previous = {};
  /// Some path overwrites it, so it may be only a placeholder.
  bool Overwritten = false;
};

struct Cell {
  const ValueDecl *Declaration;
  /// Absent for a variable.
  std::optional<ObjectId> Owner;
  /// The writes before this one have been followed by a read.
  WriteId ReadUpTo = 0;
};

/// What an expression evaluates to.
struct Value {
  Ids Objects = {};
  /// The cells that it names or points into.
  Ids Cells = {};
  /// It names an element of those cells, and not the whole.
  bool IsElement = false;
  /// Of a number or a string, or whether a pointer is null.
  TermId Term = 0;
  /// Which element of a collection it is, or is a part of.
  TermId Key = 0;

  /// Makes it stand for \p Other as well.
  void add(const Value &Other);
};

/// Adds one more value that an expression may have.
void addTo(std::optional<Value> &All, const Value &One);

class Heap {
public:
  explicit Heap(Paths &All);

  ObjectId add(Object New);
  Object &object(ObjectId Id) { return Objects[Id]; }
  const Object &object(ObjectId Id) const { return Objects[Id]; }
  const Write &write(WriteId Id) const { return Writes[Id]; }
  const Cell &cell(CellId Id) const { return Cells[Id]; }
  WriteId writeCount() const { return Writes.size(); }
  ObjectId objectCount() const { return Objects.size(); }
  auto objects() const { return llvm::seq<ObjectId>(0, Objects.size()); }
  auto cells() const { return llvm::seq<CellId>(0, Cells.size()); }

  /// A second name for an object, by which a domain tells two routes apart.
  ObjectId alias(ObjectId Id);
  ObjectId original(ObjectId Id) const {
    return Objects[Id].Original.value_or(Id);
  }

  std::optional<CellId> findMember(ObjectId Owner,
                                   const ValueDecl *Field) const;

  /// A new cell that holds \p Initial on every path.
  CellId addCell(const ValueDecl *Declaration, std::optional<ObjectId> Owner,
                 Ids Initial);

  /// The writes to a cell that may be the latest, and what they put there.
  const Ids &latest(CellId Id) const { return Contents[Id]; }
  Ids load(CellId From) const;
  void noteRead(CellId Id) { Cells[Id].ReadUpTo = Writes.size(); }

  enum class Update {
    Replace, ///< Drops what was there.
    Element, ///< Overwrites one of the elements.
    Append,
    Initial, ///< Gives a member its first value.
  };
  void store(CellId Into, Write New, Update How);
  /// Empties a cell, so that the next write replaces nothing.
  void forget(CellId Id) { Contents.set(Id, {}); }

  /// Whether a tensor was given up for having too many values.
  bool hasWidened() const { return HasWidened; }

  /// Those of \p Among that are of one sort.
  Ids only(Sort Kind, Ids Among) const;

  /// The tensors among \p Among, and in the members of its new structs.
  Ids tensorsIn(const Ids &Among) const;

  /// \p Start, with what their members and captures hold.
  Ids reachedFrom(const Ids &Start) const;

  /// \p Part, and whatever it was taken from or is a view of.
  Ids wholesOf(ObjectId Part) const;

private:
  Ids widen(Ids Content);

  std::deque<Object> Objects;
  std::deque<Write> Writes;
  std::deque<Cell> Cells;
  PathMap<CellId, Ids> Contents;
  llvm::DenseMap<std::pair<ObjectId, SourceKey>, CellId> MemberCells;
  bool HasWidened = false;
};

/// \p Start, and all that \p Next leads to from there.
Ids closure(Ids Start, llvm::function_ref<void(ObjectId, Ids &)> Next);

} // namespace clang::nntidy::facts
