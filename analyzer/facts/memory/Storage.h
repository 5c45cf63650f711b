// The domain that knows where each tensor's memory is, and whose it is.
#pragma once

#include "facts/engine/Interpreter.h"
#include "facts/memory/MemoryFacts.h"

namespace clang::nntidy::facts {

struct Location {
  /// The `from_blob()` that borrows it, and the variable that owns it.
  const CallExpr *Blob = nullptr;
  std::optional<CellId> Owner = std::nullopt;
  /// Of options too, which hand it on to the tensor that is made with them.
  bool IsPinned = false;
  bool IsOnHost = false;
  /// A view that is not contiguous.
  bool IsReordered = false;
};

class Storage final : public Domain {
public:
  Storage(Interpreter &Engine, MemoryFacts &Facts)
      : Domain(Engine), Facts(Facts), Ended(Engine.paths(), std::logical_or()) {
  }

  Location operator[](ObjectId Id) const {
    return Locations.lookup(Memory.original(Id));
  }

private:
  void called(Invocation &Call) override;
  void unseen(const UnseenCode &Unseen) override;
  void destroyed(const VarDecl *Variable, CellId Id) override;
  void beginCallback(const Callback &Running) override;
  void endCallback(const Callback &Running) override;
  void finish(const Ids &Survivors) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  void locate(const Invocation &Call, ObjectId Made);
  void use(const Ids &Objects, SourceLocation Site);

  MemoryFacts &Facts;
  llvm::DenseMap<ObjectId, Location> Locations;
  /// The variables that tensors borrow from, and those whose memory may have
  /// found another owner.
  llvm::DenseSet<CellId> Owners, Released;
  /// Whether an owner's scope has ended, on any path.
  PathMap<CellId, bool> Ended;
  /// The first cell of the thread that is running, if nothing waits for it.
  SmallVector<CellId, 1> Threads;
  /// The uses on such threads of memory from outside, until one is waited for.
  SmallVector<std::pair<ObjectId, SourceLocation>, 0> Concurrent;
  llvm::DenseSet<ObjectId> OnThreads;
};

} // namespace clang::nntidy::facts
