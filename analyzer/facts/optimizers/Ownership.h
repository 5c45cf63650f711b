// Which modules each optimizer updates, and which objects may be the same.
#pragma once

#include "facts/optimizers/Order.h"

namespace clang::nntidy::facts {

/// The members that lead from an object to a part of it.
using MemberPath = SmallVector<const FieldDecl *, 1>;

/// For a member that holds an optimizer or a scheduler: the members beside it
/// that it is built from. Empty if it is ever built in another way.
using MemberOwners =
    llvm::DenseMap<const ValueDecl *, SmallVector<MemberPath, 1>>;

class Ownership {
public:
  Ownership(Interpreter &Engine, const Run &State, const Registry &Modules,
            const Order &Events, const MemberOwners &Members)
      : Engine(Engine), Memory(State.Memory), Table(State.Table),
        Modules(Modules), Events(Events), Members(Members) {}

  /// Adds what this run stores in members.
  void describeMembers(MemberOwners &Into) const;

  /// The modules and single tensors that an optimizer is built from, or the
  /// optimizer of a scheduler or an accumulator. Empty unless all are known.
  Ids ownersOf(const Target &Which) const;
  /// The same for a list of parameters.
  Ids ownersOf(const Ids &Tensors) const;

  bool mayAlias(const Target &A, const Target &B) const;

  /// Whether \p Module holds all the parameters of \p Owners, or none.
  bool holdsAll(const Ids &Module, const Ids &Owners) const;
  bool holdsNone(const Ids &Module, const Ids &Owners) const;

  /// Whether \p Optimizer is certain to hold all the parameters of \p Owners.
  bool covers(const Target &Optimizer, const Ids &Owners) const;

  /// Whether all of them are built by the run, and kept only in variables.
  bool areLocal(const Ids &Objects) const;
  /// Whether code in another file can name any of them.
  bool hasGlobal(const Ids &Objects) const;

private:
  Ids ownersOfOne(ObjectId Id) const;
  std::optional<MemberPath> pathTo(ObjectId Part, ObjectId Whole) const;
  bool mayBeOne(ObjectId A, ObjectId B) const;
  bool isApart(ObjectId Module, const Ids &Owners) const;
  bool hasOwnOptimizer(ObjectId Module) const;

  Interpreter &Engine;
  const Heap &Memory;
  const Terms &Table;
  const Registry &Modules;
  const Order &Events;
  const MemberOwners &Members;
};

} // namespace clang::nntidy::facts
