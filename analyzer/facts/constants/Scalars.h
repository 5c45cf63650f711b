// The term that each variable and member has, and when it must be dropped.
#pragma once

#include "facts/constants/Changes.h"
#include "facts/constants/Conditions.h"
#include "facts/engine/Heap.h"

namespace clang::nntidy::facts {

class Scalars {
public:
  Scalars(const UserCode &Code, Paths &Branches, const Heap &Memory,
          Terms &Table)
      : Code(Code), Memory(Memory), Table(Table),
        Held(Branches, [](TermId A, TermId B) {
          return A == Unborn || B == Unborn ? std::min(A, B)
                                            : sameOr<TermId(0)>(A, B);
        }) {}

  /// The term in \p Place, if that is one cell of this \p Type. A cell that has
  /// none gets a new symbol, so that two reads agree.
  TermId read(const Value &Place, QualType Type);
  /// The same for a cell of any type, where it only tells one value from the
  /// next.
  TermId identityOf(const Value &Place);
  TermId peek(CellId Id) const { return Held[Id] == Unborn ? 0 : Held[Id]; }

  /// A new member exists only on this path, so that it keeps its term where the
  /// path meets others.
  void create(CellId Id);

  void write(const Value &Place, TermId New);
  void forget(const Ids &Cells);
  void forgetMembers(const Ids &Objects);
  void forgetNamed(const ValueDecl *Name);
  /// The members and globals that any function changes.
  void forgetChangeable();
  void forgetGlobals() { forget(Globals); }

  /// They may change through a pointer that is not followed, and so are never
  /// taken for constants again.
  void expose(const Ids &Cells);
  void exposeNamed(const ValueDecl *Name);
  /// After a write through a pointer that leads nowhere known.
  void forgetAliased();
  /// Code that is not visible may keep the address of an integer to count with.
  /// A flag or a name is rather given to it once, to be read from the options.
  void forgetExposedCounters();

  /// The objects stand for copies of themselves too, whose members may differ.
  void share(const Ids &Objects);

  /// \p Id as a value of \p Type; none if that cannot hold it.
  TermId convert(TermId Id, QualType Type);

private:
  static constexpr TermId Unborn = -1;

  bool isTracked(const Value &Place) const;
  void set(CellId Id, TermId New);
  bool isOlderThanRun(CellId Id) const;

  const UserCode &Code;
  const Heap &Memory;
  Terms &Table;
  PathMap<CellId, TermId> Held;
  /// The cells of members and globals that have ever had a term.
  llvm::DenseMap<SourceKey, Ids> ByName;
  Ids Globals, Exposed;
  llvm::DenseSet<SourceKey> ExposedNames;
  llvm::DenseSet<ObjectId> Shared;
};

} // namespace clang::nntidy::facts
