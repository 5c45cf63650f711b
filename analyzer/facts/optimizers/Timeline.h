// A flow as one optimizer sees it.
#pragma once

#include "facts/autograd/Graphs.h"
#include "facts/optimizers/Ownership.h"
#include "facts/optimizers/UpdateFacts.h"

namespace clang::nntidy::facts {

/// What an event does to the optimizer.
struct Effect {
  /// The event is certain to do this.
  bool Backward = false, Clears = false, Steps = false;
  /// It steps another optimizer, which uses up a `backward()`.
  bool StepsOther = false;
  /// It may. What is certain is not repeated here.
  Powers May;
  /// The optimizer comes into being here.
  bool Makes = false;

  bool mayStep() const { return Steps || May.Step; }
  bool mayClear() const { return Clears || May.Clear; }
  bool matters() const {
    return Backward || May.Backward || mayClear() || mayStep() || Makes;
  }
};

class Timeline {
public:
  Timeline(const Run &State, const Order &Domain, const Flow &Events,
           const Ownership &Owned, const Graphs &Tensors, Target Optimizer);

  const Effect &at(NodeId Node) const { return Effects[Node]; }

  /// Judges the step at \p Node by the paths that lead to it.
  StepFacts judge(NodeId Node) const;

  /// Whether the optimizer may hold what \p Clip clips.
  bool mayOwn(const Event &Clip) const;

  /// Nothing unless the clipping has no effect on this optimizer's updates.
  std::optional<IdleClip> judgeClip(NodeId Clip) const;

  /// Nothing unless a scaler unscales the gradients only after the clipping.
  std::optional<EarlyClip> judgeScaledClip(NodeId Clip) const;

  struct Context {
    /// Nothing before the flow can have stepped an optimizer that it is given.
    bool StartsTraining;
    /// The flow steps no other optimizer.
    bool OnlyOptimizer;
  };
  std::vector<EarlyScheduler> findEarlySchedulers(Context Known) const;
  std::vector<EagerStep> findEagerSteps(Context Known) const;

private:
  /// What lies on the paths from an earlier step to this one.
  struct Stretch {
    bool Cleared = false, FromStart = false;
    /// The earlier step and `backward()` of a path with no clearing.
    std::optional<std::pair<NodeId, NodeId>> Dirty;
    bool Wraps = false;
  };

  // Timeline.cpp
  Moment moment(NodeId Node) const {
    return {Events.Nodes[Node].Site, Events.Nodes[Node].Via};
  }
  bool isInside(NodeId Node, LoopId Outer) const {
    return State.isInside(Events.Nodes[Node].Loop, Outer);
  }
  /// Whether \p Node is the way back to the top of a loop around \p Step.
  bool wrapsAround(NodeId Node, NodeId Step) const {
    return Events.Nodes[Node].Kind == EventKind::NextIteration &&
           isInside(Step, Events.Nodes[Node].Loop);
  }
  Ids testsAt(NodeId Node) const {
    return State.Tests.holdingAt(Events.Nodes[Node].Tests);
  }
  bool isOutOfReach(Route Through) const;
  Effect effectOf(const Event &Node) const;
  Effect effectOfUnseen(const Event &Node) const;
  Effect effectOfMaking(const Event &Node) const;
  bool keepsGradients(NodeId Making) const;

  // Steps.cpp
  Stretch stretchTo(NodeId Step, LoopId Within) const;
  bool judgeStale(NodeId Step, StepFacts &Facts) const;
  void judgeFirst(NodeId Step, StepFacts &Facts) const;
  void judgeEmpty(NodeId Step, StepFacts &Facts) const;

  // Clearings.cpp
  std::optional<NodeId> backwardBefore(NodeId Clearing, NodeId Step) const;
  bool isMeantFor(NodeId Backward, NodeId Step) const;
  bool onlyApplies(NodeId Step) const;
  bool judgeInterrupted(NodeId Step, StepFacts &Facts) const;
  void judgeNeverCleared(NodeId Step, StepFacts &Facts) const;

  // Reaching.cpp
  bool isOnlyOptimized(ObjectId Owner) const;
  bool mayComeFromOwners(ObjectId Tensor) const;
  const Expr *otherForwardOf(const Event &Backward) const;
  void judgeUnreached(NodeId Step, StepFacts &Facts) const;

  // ScaledClips.cpp
  bool unscales(NodeId Node) const;
  bool mayUnscale(NodeId Node, NodeId Clip) const;
  bool isUnscaledAt(NodeId Step) const;
  bool isOnlyWay(NodeId Clip, NodeId Unscaling) const;

  // Attachments.cpp
  bool replays(NodeId Node) const;
  bool isStepLR(const Target &Scheduler) const;
  bool primes(NodeId Node, NodeId Update) const;
  bool isAttached(const Target &Part, Context Known) const;

  const Run &State;
  const Order &Domain;
  const Flow &Events;
  const Ownership &Owned;
  const Graphs &Tensors;
  Target Optimizer;
  Ids Owners;
  std::vector<Effect> Effects;
};

} // namespace clang::nntidy::facts
