// The domain that knows which tensors and buffers are still alive. A handle
// counts on any path, so that what it calls freed is certain to be.
#pragma once

#include "facts/autograd/Guards.h"
#include "facts/tensors/TensorFacts.h"

namespace clang::nntidy::facts {

class Owners final : public Domain {
public:
  Owners(Interpreter &Engine, const Guards &Gradients,
         const Conversions &Copies)
      : Domain(Engine), Gradients(Gradients), Copies(Copies) {}

  /// What is known of a tensor or a buffer that the run makes.
  struct Life {
    /// It is freed with its last handle. Others may have owners elsewhere.
    bool IsCounted = false;
    /// The tensor whose memory it has, if it has none of its own.
    std::optional<ObjectId> Base = std::nullopt;
    /// What it may keep alive.
    Ids Keeps = {};
    bool HasGraph = false;
    /// The conversion that makes it, if that copies only sometimes.
    const CallExpr *MayCopy = nullptr;
    /// The first variable that holds it.
    const ValueDecl *Name = nullptr;
    /// Where a holder last let go of it.
    SourceLocation Dropped = {};
  };

  Life operator[](ObjectId Id) const { return Lives.lookup(Id); }
  void add(ObjectId Id, Life New);

  /// The tensor that owns the memory of \p Id.
  ObjectId memoryOf(ObjectId Id) const;

  /// Those of \p Among that nothing holds any more, on any path.
  Ids freed(Ids Among) const;
  /// Code that is not followed may hold on to them.
  void keep(const Ids &Objects) { Kept.insert(Objects.begin(), Objects.end()); }

private:
  /// What keeps an object alive: a variable, another object, or a member of
  /// one.
  struct Hold {
    std::optional<ObjectId> Holder;
    std::optional<CellId> Through;
  };

  void entered() override { Temporaries.emplace_back(); }
  void leaving() override { Temporaries.pop_back(); }
  void executed(const Stmt *) override { Temporaries.back().clear(); }
  void evaluated(const Expr *Site, Value &Found) override;
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void unseen(const UnseenCode &Unseen) override;
  void stored(const Store &Change) override;
  void destroyed(const VarDecl *Variable, CellId Id) override;
  void describe(ObjectId Id, raw_ostream &Out) override;

  bool isStillHeld(ObjectId Id, ArrayRef<CellId> Open) const;
  void findHolders(ArrayRef<CellId> Open) const;
  ObjectId make(Invocation &Call, Life New);
  void runModule(Invocation &Call);
  void convert(Invocation &Call, ObjectId Subject);
  void followOperation(Invocation &Call);
  bool hasGraph(const Ids &Objects) const;
  bool isLocal(CellId Id) const;
  void notePositions(ArrayRef<Value> Parts);
  void untie(const Store &Change);

  const Guards &Gradients;
  const Conversions &Copies;
  llvm::DenseMap<ObjectId, Life> Lives;
  llvm::DenseSet<ObjectId> Kept;
  /// From the latest search. Most statements change none of it, and checking
  /// one chain costs far less than searching again.
  mutable llvm::DenseMap<ObjectId, Hold> Holds;
  mutable size_t Searched = 0;
  /// Of the statement that is running, in each function that is.
  std::vector<Ids> Temporaries{1};
  /// The engine keeps a tuple as one set. These are the places that an object
  /// has had in tuples, as bits, and the targets of the latest `std::tie`.
  llvm::DenseMap<ObjectId, uint64_t> Positions;
  SmallVector<Value, 4> Tied;
};

} // namespace clang::nntidy::facts
