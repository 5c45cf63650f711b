// A flow as one optimizer sees it.
#pragma once

#include "facts/optimizers/Flow.h"
#include "facts/optimizers/UpdateFacts.h"

namespace clang::nntidy::facts {

/// What an event does to the optimizer.
struct Effect {
  /// The event is certain to do this.
  bool Backward = false, Clears = false, Steps = false;
  /// It steps another optimizer, which uses up a backward pass.
  bool StepsOther = false;
  /// It may. What is certain is not repeated here.
  Powers May;
  /// The optimizer comes into being here.
  bool Makes = false;
};

/// The modules that optimizers held in members are built from, by the member.
using MemberOwners = llvm::DenseMap<const ValueDecl *, SmallVector<Place, 0>>;

class Timeline {
public:
  Timeline(const Flow &Events, ArrayRef<SmallVector<NodeId, 2>> Previous,
           const Place &Optimizer, const MemberOwners &Members);

  const Flow &flow() const { return Events; }
  const Place &optimizer() const { return Optimizer; }
  const Effect &at(NodeId Node) const { return Effects[Node]; }
  Moment moment(NodeId Node) const {
    return {Events.Nodes[Node].Site, Events.Nodes[Node].Via};
  }

  /// Judges the step at \p Node by the paths that lead to it.
  StepFacts judge(NodeId Node) const;

  /// Whether the optimizer may hold what \p Clip clips.
  bool mayOwn(const Event &Clip) const;

  /// Nothing unless the clipping has no effect on this optimizer's updates.
  std::optional<IdleClip> judgeClip(NodeId Clip) const;

private:
  /// What lies on the paths from an earlier step to this one.
  struct Stretch {
    bool Cleared = false, FromStart = false;
    /// The earlier step and backward pass of a path with no clearing.
    std::optional<std::pair<NodeId, NodeId>> Dirty;
    bool Wraps = false;
  };

  SmallVector<Place, 0> ownersOf(const Place &Which) const;
  bool isOwned(const Place &Module) const;
  bool isMadeHere(const Place &Which) const;
  bool isForeign(const Place &Module) const;
  bool isOutOfReach(Route Through) const;
  Effect effectOf(const Event &Node) const;
  Effect effectOfUnseen(const Event &Node) const;
  bool keepsGradients(NodeId Making) const;

  Stretch stretchTo(NodeId Step, LoopId Within) const;
  bool judgeStale(NodeId Step, StepFacts &Facts) const;
  void judgeEmpty(NodeId Step, StepFacts &Facts) const;
  std::optional<NodeId> backwardBefore(NodeId Clearing, NodeId Step) const;

  const Flow &Events;
  ArrayRef<SmallVector<NodeId, 2>> Previous;
  Place Optimizer;
  const MemberOwners &Members;
  /// The events that make an optimizer or a module, or add to an optimizer.
  std::vector<NodeId> Makings;
  SmallVector<Place, 0> Owners;
  std::vector<Effect> Effects;
};

} // namespace clang::nntidy::facts
