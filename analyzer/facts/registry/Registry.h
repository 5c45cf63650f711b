// The registry domain: which object is registered where, and what each tensor
// and layer was made from.
#pragma once

#include "api/Layers.h"
#include "facts/Answer.h"
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

enum class Trait : unsigned {
  None = 0,
  Trainable = 1 << 0,     ///< Made to require gradients.
  Fixed = 1 << 1,         ///< Told not to require them.
  Random = 1 << 2,        ///< Holds random values.
  Placed = 1 << 3,        ///< On a device that the caller chose.
  FromArgument = 1 << 4,  ///< Computed from an argument of the run.
  FromParameter = 1 << 5, ///< Computed from a registered parameter.
  Undecided = 1 << 6,     ///< The above rest on flags that are not known.
  LLVM_MARK_AS_BITMASK_ENUM(Undecided)
};

/// What the domain knows of an object.
struct Record {
  Trait Traits = Trait::None;
  /// What is in this module's registry.
  Ids Children = {};
  /// The tensors that this was computed from, or the module it is a clone of.
  Ids Inputs = {};
  /// The layer that a container is certain to end in.
  std::optional<ObjectId> Last = std::nullopt;
  /// Of a layer, or of its options.
  api::LayerSettings Settings = {};
  bool MadeInForward = false, MadeInReset = false;
  bool IsDerived = false;
  /// A module that was made under a test which did not parse.
  bool IsDoubtful = false;

  bool has(Trait Wanted) const { return (Traits & Wanted) != Trait::None; }
};

/// When a write happened.
struct Occasion {
  bool InForward = false;
  /// The constructor or `reset()` that it is a part of, and the statement
  /// there; null for an initializer.
  const FunctionDecl *In = nullptr;
  const Stmt *During = nullptr;
};

/// A call of `register_*` or `replace_module`.
struct Registration {
  api::Operation How;
  const CallExpr *Site;
  Ids Owners;
  std::optional<StringRef> Key;
  Ids Objects;
  /// The cells that the owners were read from.
  Ids OwnerCells;
  /// The call is `register_members()`.
  bool IsGenerated = false;
  bool InReset = false, IsConditional = false;
  /// Its owner may have unregistered something before.
  bool FollowsRelease = false;
  /// It is in the `reset()` that `clone()` would run.
  bool IsAfterConstruction = false;
  /// A call that has taken the name, and a loop that makes this one do so.
  const Expr *Earlier = nullptr;
  const Stmt *RepeatedBy = nullptr;
};

/// A call of `register_members()` on the object under construction.
struct Generation {
  const CXXRecordDecl *Class;
  const CallExpr *Site;
  /// `Unknown` if it has on some paths.
  Answer RanBefore;
  const Expr *Earlier = nullptr;
  /// The members that it registers, and the first that must not be empty and
  /// is.
  SmallVector<const FieldDecl *, 8> Fields = {};
  const FieldDecl *Empty = nullptr;
  WriteId FirstLaterWrite = 0;
};

/// An assignment to a copy of a registry's handle, which nothing reads again.
struct LostWrite {
  const Expr *Site;
  Ids OwnerCells;
  WriteId Id;
};

/// A holder that is registered or dereferenced while it is null on every path.
struct EmptyUse {
  const ValueDecl *Holder;
  const Expr *Site;
  bool Registers;
};

/// What the domain leaves behind.
struct RegistryLog {
  std::vector<Registration> Registrations;
  /// The calls that add to a container, which have no key.
  std::vector<Registration> Additions;
  /// The user's modules that the run built, with what each was given.
  llvm::MapVector<ObjectId, SmallVector<Value, 4>> Constructions;
  std::vector<Generation> Generations;
  /// Whether the class's own `register_members()` has run in the end.
  Answer Generated = Answer::No;
  bool CallsReset = false;
  /// It takes a module out of a registry, or replaces one.
  bool Unregisters = false;
  /// Where `reset()` first adds to each collection; null if it empties it too.
  llvm::MapVector<CellId, const Expr *> GrownInReset;
  /// The calls that add to one where `reset()` is not running.
  llvm::SmallPtrSet<const Expr *, 2> GrownOutsideReset;
  llvm::MapVector<CellId, LostWrite> LostWrites;
  std::vector<EmptyUse> EmptyUses;
};

class Registry final : public Domain {
public:
  explicit Registry(Interpreter &Engine);

  const Record &operator[](ObjectId Id) const { return record(Id); }
  Occasion occasionOf(WriteId Id) const { return Occasions.lookup(Id); }
  const RegistryLog &log() const { return Log; }

  /// \p Module, with all that it registers or was built from, at any depth.
  Ids partsOf(ObjectId Module) const;
  /// Whether \p Part is one of the \p Parts of a module, or was taken from one.
  bool isAmong(ObjectId Part, const Ids &Parts) const {
    return intersect(Memory.wholesOf(Part), Parts);
  }
  bool isWithin(ObjectId Part, ObjectId Module) const {
    return Part == Module || isAmong(Part, partsOf(Module));
  }

  /// Ends a module's own run with what `clone()` or its caller would do.
  void completeConstruction();

private:
  /// A call that has run on some path that leads here.
  struct Earlier {
    const Expr *Site = nullptr;
    bool OnEveryPath = false;

    static Earlier join(const Earlier &A, const Earlier &B);
    Answer hasRun() const;
  };

  struct Phase {
    bool InForward = false, InReset = false;
  };

  // Registry.cpp
  void calling(Invocation &Call) override;
  void constructed(Creation &New) override;
  void unseen(const UnseenCode &Unseen) override;
  void entered() override;
  void leaving() override;
  void stored(const Store &Change) override;
  void iterating(const CXXForRangeStmt *Site, Value &Elements) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  Record &record(ObjectId Id) const;
  void addChildren(const Ids &Owners, const Ids &Objects);
  Value registerIn(const Invocation &Call);
  Value contentsOf(const Value &Owner, QualType Type, const Expr *Site);
  Value cloneModules(const Invocation &Call);
  void constructedModule(Creation &New);

  // Traits.cpp
  void called(Invocation &Call) override;
  Trait traitsOfFound(const Object &Found) const;
  void derive(const Value &Made, const Ids &Inputs, QualType Type,
              const Expr *Site);
  void constructedOptions(const Creation &New);
  void applySettings(const Creation &New);

  // Names.cpp
  void endIteration() override;
  void claimName(Registration &Call, bool OnElement);
  void releaseNames(const Ids &Owners);
  void noteIfEmpty(const Expr *Holder, const Value &Held, const Expr *Site,
                   bool Registers);
  void noteGrowth(const Value &Collection, const Expr *Site);
  void noteAddition(const Invocation &Call);

  // Generated.cpp
  void registerMarked(const CXXRecordDecl *Class, const Value &Self,
                      Generation &Call);
  void registerMembers(const api::Call &C, const Value &Self);

  RegistryLog Log;
  mutable std::deque<Record> Records;
  llvm::DenseMap<WriteId, Occasion> Occasions;
  /// One for each function that is running, after one for none.
  std::vector<Phase> Phases{1};
  /// Cells that stand for copies of a registry's handles, with the cells that
  /// the registry's module was read from.
  llvm::DenseMap<CellId, Ids> Copies;
  /// By owner, by how often its names have been released, and by name.
  PathMap<std::tuple<ObjectId, unsigned, StringRef>, Earlier> Names;
  llvm::DenseMap<ObjectId, unsigned> Releases;
  llvm::DenseSet<LoopId> ReleasingLoops;
  bool IsConstructed = false;
  /// The calls of `register_members()`, by class.
  PathMap<SourceKey, Earlier> Generated;
};

} // namespace clang::nntidy::facts
