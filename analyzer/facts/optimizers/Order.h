// The domain that writes down the order in which gradients are cleared,
// computed and applied.
#pragma once

#include "facts/autograd/Forwards.h"
#include "facts/optimizers/Flow.h"
#include "facts/optimizers/Scalers.h"

namespace clang::nntidy::facts {

/// What code must do to be of concern here.
constexpr Action Training =
    Action::Differentiates | Action::Updates | Action::ReadsGradients;

class Order final : public Domain {
public:
  /// \p TooLarge are the functions whose own flows are past the limit.
  /// \p HasBuffers says that any tensor may be a gradient's memory.
  Order(Interpreter &Engine, const Forwards &Runs, const Scalers &Factors,
        const llvm::DenseSet<SourceKey> &TooLarge, bool HasBuffers);

  /// Null until the run has finished, and if it gave up.
  const Flow *flow() const { return IsComplete ? &Events : nullptr; }
  const UserCode &code() const { return Code; }
  bool isCalled() const { return Code.hasCaller(State.Root); }
  size_t eventCount() const { return Count; }

  /// The variable or member by which the first function knows an object.
  const ValueDecl *nameOf(ObjectId Id) const;

  /// The optimizers that are given other parameters after their construction.
  const Ids &extended() const { return Extended; }

  /// Whether \p List is all of a module's `parameters()`, never taken apart.
  bool isWhole(ObjectId List) const {
    return WholeLists.contains(List) && !Memory.object(List).IsCollected;
  }

private:
  /// No path gets here. Nothing follows the exit, so its number is free.
  static constexpr NodeId Nowhere = Flow::Exit;

  // Paths: Order.cpp.
  void assumed(TermId Test) override;
  void beginIteration() override;
  void beginBody() override;
  void endIteration() override;
  void labelled(const LabelDecl *Label) override;
  void jumpedBack(const LabelDecl *Label) override;
  void finish(const Ids &Survivors) override;
  void dump(raw_ostream &Out) override;
  NodeId append(Event New);
  NodeId join(NodeId A, NodeId B);
  void jumpTo(NodeId Earlier);

  // Events.cpp
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void declared(const VarDecl *Variable, CellId Id) override;
  void stored(const Store &Change) override;
  Target targetOf(const Value &Operand);
  void appendOn(EventKind Kind, const Invocation &Call);
  void appendMay(Powers May, SourceLocation Site,
                 Route Through = Route::Direct);
  bool readOperation(Invocation &Call);
  void step(const Invocation &Call);
  SmallVector<const FunctionDecl *, 1>
  overridesOf(const Invocation &Call) const;
  void writeGradient(const Invocation &Call);
  bool runsOnce() const;

  // UnseenCode.cpp
  void unseen(const UnseenCode &Unseen) override;
  void beginCallback(const Callback &Running) override;
  void endCallback(const Callback &Running) override;
  void handOver(const Value &Operand, QualType Type, SourceLocation Site,
                bool MayChange);
  bool mayTrain(const FunctionDecl *Function) const;
  bool mayListParameters(const Value &Operand, QualType Type) const;
  bool repeatsRoot(const UnseenCode &Unseen) const;

  const Forwards &Runs;
  const Scalers &Factors;
  const llvm::DenseSet<SourceKey> &TooLarge;
  bool HasBuffers;
  Flow Events;
  /// The last node on the present path.
  PathValue<NodeId> Last;
  NodeId Top = Flow::Entry;
  /// For each loop that is running: its first node, and the one where it ends
  /// if that comes before its body.
  SmallVector<std::pair<NodeId, std::optional<NodeId>>, 4> Heads;
  llvm::DenseMap<const LabelDecl *, NodeId> Labels;
  /// With how deep in calls each variable was declared.
  llvm::DenseMap<ObjectId, std::pair<const ValueDecl *, size_t>> Names;
  /// The results of `grad()` and their views; what optimizers are built from.
  llvm::DenseSet<ObjectId> Gradients, Parameters;
  llvm::DenseSet<ObjectId> WholeLists;
  Ids Extended;
  size_t Count = 0;
  /// An override of `step()` is running, and whether it has cleared anything.
  std::optional<bool> StepClears;
  /// A library has been given a function that may train, and may run it late.
  bool HasPending = false;
  bool IsComplete = false;
};

} // namespace clang::nntidy::facts
