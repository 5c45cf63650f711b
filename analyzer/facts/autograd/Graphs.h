// The domain that knows which tensor is computed from which, and whether
// gradients can flow back.
#pragma once

#include "facts/autograd/AutogradFacts.h"
#include "facts/autograd/Forwards.h"
#include "facts/autograd/Guards.h"
#include "facts/registry/Weights.h"

#include <unordered_map>

namespace clang::nntidy::facts {

enum class Graph {
  Unknown,
  Constant, ///< Made from nothing that requires gradients.
  Cut,      ///< Detached, or computed under a guard.
  Attached,
};

/// What is known of a tensor, or of a number that was read from one.
struct Node {
  Graph State = Graph::Unknown;
  SourceLocation CutAt = {};
  /// Where a graph ends in the indices that it is computed from.
  SourceLocation Discrete = {};
  api::Activation Activated = api::Activation::None;
  SourceLocation ActivatedAt = {};
  /// What gradients flow back to, and what else it was computed from.
  Ids Sources = {}, Data = {};
  /// The modules whose result it is.
  Ids Models = {};

  bool IsLoss = false, IsBatchMean = false, IsMetric = false;
  /// It is read as the scores of classes.
  bool IsRanked = false;
  /// `backward()` or `detach()` is called on it, or something else is done.
  bool Differentiated = false, Detached = false, Used = false;
  /// The expression that computes it ends in `detach()`.
  bool DetachedAtOnce = false;

  bool isDiscrete() const {
    return State == Graph::Constant && Discrete.isValid();
  }
  void cut(SourceLocation At) {
    State = Graph::Cut;
    CutAt = At;
  }
};

/// What became of the values in the end. Each set also holds what its members
/// are computed from.
struct Fates {
  /// Gradients reach them, or their values reach a loss that is differentiated.
  Ids Differentiated, FeedUpdate;
  /// They outlive the run with their graphs.
  Ids KeptAttached;
  /// They are kept, collected or handed to a method, other than as a score.
  Ids ActedOn;
  Ids Scored, Ranked;
};

class Graphs final : public Domain {
public:
  Graphs(Interpreter &Engine, const Registry &Modules, const Weights &Frozen,
         const Guards &Gradients, const Forwards &Runs, AutogradFacts &Facts)
      : Domain(Engine), Modules(Modules), Frozen(Frozen), Gradients(Gradients),
        Runs(Runs), Facts(Facts) {}

  const Node &operator[](ObjectId Id) const { return node(Id); }
  /// The tensors among \p Objects and in their structs, and what stands for
  /// one.
  Ids valuesIn(const Ids &Objects) const;

  /// Of the forward that the domains are being told of.
  const ForwardSummary &forward() const { return Current; }

  /// The latest `backward()` in a loop or its inner loops.
  SourceLocation backwardIn(LoopId Id) const { return Backwards.lookup(Id); }
  bool differentiatesIn(LoopId Id) const {
    return Differentiating.contains(Id);
  }

  /// \p Values, and what gradients flow back to from them.
  Ids behind(const Ids &Values) const {
    return ancestors(Values, /*ThroughData=*/false, /*StopsAtMetrics=*/false);
  }

  /// Known once this domain has finished.
  const Fates &fates() const { return Fate; }

private:
  /// Values that each iteration adds to something that outlives it.
  struct Sum {
    RetainedGraph Where;
    ObjectId Total;
    Ids Added;
  };

  // Graphs.cpp
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void unseen(const UnseenCode &Unseen) override;
  void beginCallback(const Callback &Running) override;
  void endCallback(const Callback &) override { Callbacks.pop_back(); }
  void leaving() override;
  void handOver(Invocation &Call);
  void finish(const Ids &Survivors) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  Node &node(ObjectId Id) const;
  void differentiate(const Ids &Values);
  void backward(const Invocation &Call);
  Ids ancestors(Ids Values, bool ThroughData, bool StopsAtMetrics) const;

  // Operations.cpp
  void derive(Node &New, bool IsTrainable, const Ids &Inputs, const Expr *Site);
  void followInPlace(const Invocation &Call, const Ids &Subject);
  void followResult(const Invocation &Call, ObjectId Made, const Ids &Subject);
  void followIndices(Invocation &Call);
  void followOperation(Invocation &Call);

  // Models.cpp
  ForwardSummary summaryOf(const Forward &Running) const;
  void followForward(const Invocation &Call);
  void followLoss(const api::Loss &Kind, const Invocation &Call,
                  const Expr *Options);
  void summarize();

  // Sums.cpp
  void calling(Invocation &Call) override;
  void stored(const Store &Change) override;
  bool outlivesIteration(const Value &Target) const;
  void addSum(const api::Call &C, ObjectId Total, Ids Added);
  void addToHistory(const Invocation &Call);
  void judgeSums();

  const Registry &Modules;
  const Weights &Frozen;
  const Guards &Gradients;
  const Forwards &Runs;
  AutogradFacts &Facts;

  mutable std::unordered_map<ObjectId, Node> Nodes;
  /// What is differentiated, given to code that may keep it, and acted on.
  Ids Roots, HandedOver, Acting;
  /// For each callback that is running on a thread, how deep in calls it began.
  SmallVector<std::optional<size_t>, 1> Callbacks;
  llvm::DenseMap<LoopId, SourceLocation> Backwards;
  llvm::DenseSet<LoopId> Differentiating;
  std::vector<Sum> Sums;
  /// Of the latest forward, and of the function that this run began in.
  ForwardSummary Current, Own;
  Fates Fate;
};

} // namespace clang::nntidy::facts
