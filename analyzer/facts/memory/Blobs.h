// The domain that knows whose memory each `from_blob` tensor borrows.
#pragma once

#include "facts/memory/Addresses.h"
#include "facts/memory/Buffers.h"

namespace clang::nntidy::facts {

class Blobs final : public Domain {
public:
  Blobs(Interpreter &Engine, const Owners &Holders, const Buffers &Blocks,
        const Addresses &Pointers, const Conversions &Copies,
        MemoryFacts &Facts)
      : Domain(Engine), Holders(Holders), Blocks(Blocks), Pointers(Pointers),
        Copies(Copies), Facts(Facts), Ended(Engine.paths(), std::logical_or()) {
  }

private:
  struct Loan {
    const CallExpr *Site;
    /// The variable that owns the memory, or else the buffer or the tensor.
    std::optional<CellId> Variable = std::nullopt;
    ObjectId Buffer = 0;
    /// A view that is not contiguous.
    bool IsReordered = false;
    const CallExpr *Kept = nullptr;
  };

  void called(Invocation &Call) override;
  void unseen(const UnseenCode &Unseen) override;
  void stored(const Store &Change) override;
  void declared(const VarDecl *Variable, CellId Id) override;
  void destroyed(const VarDecl *Variable, CellId Id) override;
  void executed(const Stmt *Site) override;
  void beginCallback(const Callback &Running) override;
  void endCallback(const Callback &Running) override;
  void finish(const Ids &Survivors) override;
  void describe(ObjectId Id, raw_ostream &Out) override;

  std::optional<Loan> borrow(const Invocation &Call) const;
  std::optional<Loan> passOn(const Invocation &Call, Loan Base) const;
  bool mayStayOnHost() const;
  void use(const Ids &Objects, SourceLocation Site);

  const Owners &Holders;
  const Buffers &Blocks;
  const Addresses &Pointers;
  const Conversions &Copies;
  MemoryFacts &Facts;
  llvm::DenseMap<ObjectId, Loan> Loans;
  /// Where a branch has first replaced each tensor.
  llvm::DenseMap<ObjectId, const Expr *> Replaced;
  /// The variables that tensors borrow from, and those whose memory may have
  /// found another owner.
  llvm::DenseSet<CellId> Lenders, Released;
  /// The parameters that stand for a temporary, with the depth of the caller
  /// whose statement it ends with.
  llvm::MapVector<CellId, size_t> Temporaries;
  /// Whether a variable's memory has ended, on any path.
  PathMap<CellId, bool> Ended;
  /// The first cell of the thread that is running, if nothing waits for it.
  SmallVector<CellId, 1> Threads;
  /// The uses on such threads of memory from outside, until one is waited for.
  SmallVector<std::pair<ObjectId, SourceLocation>, 0> Concurrent;
  llvm::DenseSet<ObjectId> OnThreads;
};

} // namespace clang::nntidy::facts
