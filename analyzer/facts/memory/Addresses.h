// The domain for pointers into tensors. When a tensor is freed, each cell that
// points into it gets a dangling address, which then goes where the value goes.
#pragma once

#include "facts/memory/MemoryFacts.h"
#include "facts/memory/Owners.h"

namespace clang::nntidy::facts {

class Addresses final : public Domain {
public:
  Addresses(Interpreter &Engine, const Owners &Holders, MemoryFacts &Facts)
      : Domain(Engine), Holders(Holders), Facts(Facts) {}

  /// The tensor that \p Address points into, unless that is gone already.
  std::optional<ObjectId> behind(ObjectId Address) const;

private:
  struct Pointer {
    const CallExpr *Site;

    /// What must be alive. There are several where branches have met, and a
    /// later test may rule any of them out.
    Ids Targets;
    /// Where a holder had last let go of each, when the address was taken.
    SmallVector<SourceLocation, 2> Dropped = {};
    /// Valid once that is gone.
    SourceLocation End = {};
  };

  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void evaluated(const Expr *Site, Value &Found) override;
  void stored(const Store &Change) override;
  void executed(const Stmt *Site) override;
  void finish(const Ids &Survivors) override;
  void describe(ObjectId Id, raw_ostream &Out) override;

  void take(Invocation &Call);
  bool markFreed(Ids &Objects, SourceLocation Now);
  bool isDangling(ObjectId Id) const;
  void use(const Ids &Objects, SourceLocation Site);
  bool isRootsParameter(const ValueDecl *Name) const;
  bool isReadElsewhere(const ValueDecl *Name) const;

  const Owners &Holders;
  MemoryFacts &Facts;
  llvm::DenseMap<ObjectId, Pointer> Pointers;
  /// The cells that have been given one.
  llvm::SetVector<CellId> Watched;
  /// The element that was evaluated last, and the addresses that lead to it.
  std::pair<const Expr *, Ids> Element;
};

} // namespace clang::nntidy::facts
