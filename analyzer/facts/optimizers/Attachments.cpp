// Finds steps that are out of time with an optimizer's scheduler or
// accumulator.
#include "facts/optimizers/Timeline.h"

namespace clang::nntidy::facts {

/// Whether the scheduler step at \p Node is in a loop that never steps an
/// optimizer, which only replays the schedule to resume.
bool Timeline::replays(NodeId Node) const {
  const LoopId Loop = Events.Nodes[Node].Loop;
  return Loop != 0 && llvm::none_of(llvm::seq<NodeId>(Events.Nodes.size()),
                                    [&](NodeId Other) {
                                      return Effects[Other].mayStep() &&
                                             isInside(Other, Loop);
                                    });
}

bool Timeline::isStepLR(const Target &Scheduler) const {
  return llvm::any_of(Scheduler.Objects, [&](ObjectId Id) {
    return api::isStepLR(api::typeOf(State.Memory.object(Id).Class));
  });
}

/// Whether the scheduler step at \p Node comes once before the loop of \p
/// Update, which steps the scheduler too. A scheduler sets no rate until its
/// first step, so this starts a warm-up. `StepLR` has no first rate to set.
bool Timeline::primes(NodeId Node, NodeId Update) const {
  const Event &Early = Events.Nodes[Node];
  return Events.Nodes[Update].Loop != 0 && Early.Loop == 0 &&
         !isStepLR(Early.On) &&
         llvm::any_of(Events.Nodes, [&](const Event &Other) {
           return Other.Kind == EventKind::SchedulerStep &&
                  Other.On == Early.On && Other.Loop != 0;
         });
}

bool Timeline::isAttached(const Target &Part, Context Known) const {
  const Ids Stepped = Owned.ownersOf(Part);
  return !Part.Objects.empty() && !Part.Varies &&
         (Stepped.empty() ? Known.OnlyOptimizer
                          : Stepped == Optimizer.Objects &&
                                (Stepped.size() == 1 || Known.OnlyOptimizer));
}

std::vector<EarlyScheduler> Timeline::findEarlySchedulers(Context Known) const {
  SmallVector<Target, 1> Schedulers;
  SmallVector<NodeId, 1> Starts;
  for (const auto [Id, Node] : llvm::enumerate(Events.Nodes)) {
    if (Node.Kind == EventKind::SchedulerStep &&
        !llvm::is_contained(Schedulers, Node.On) && isAttached(Node.On, Known))
      Schedulers.push_back(Node.On);
    if (Node.Kind == EventKind::Make && Node.On.Objects == Optimizer.Objects &&
        State.Memory.object(Optimizer.Objects.front()).Origin == Birth::Built)
      Starts.push_back(Id);
  }
  if (Starts.empty() && Known.StartsTraining)
    Starts.push_back(Flow::Entry);

  std::vector<EarlyScheduler> Found;
  const auto MayStep = [&](NodeId Node) { return Effects[Node].mayStep(); };
  for (const Target &Scheduler : Schedulers)
    for (const NodeId Start : Starts) {
      const auto First =
          Events.nearest(Start, Flow::Forwards, [&](NodeId Node) {
            return MayStep(Node) ||
                   (Events.Nodes[Node].Kind == EventKind::SchedulerStep &&
                    Events.Nodes[Node].On == Scheduler && !replays(Node));
          });
      if (First.empty() || llvm::any_of(First, MayStep))
        continue;
      const auto Steps =
          Events.nearest(First.front(), Flow::Forwards,
                         [&](NodeId Node) { return Effects[Node].Steps; });
      if (!Steps.empty() && !primes(First.front(), Steps.front()))
        Found.push_back({Domain.nameOf(Scheduler.Objects.front()),
                         moment(First.front()), moment(Steps.front()),
                         isStepLR(Scheduler)});
    }
  return Found;
}

std::vector<EagerStep> Timeline::findEagerSteps(Context Known) const {
  std::vector<EagerStep> Found;
  for (const NodeId Batch : llvm::seq<NodeId>(Events.Nodes.size())) {
    if (!Effects[Batch].Backward || !isAttached(Events.Nodes[Batch].On, Known))
      continue;
    const auto Steps = Events.nearest(Batch, Flow::Forwards, [&](NodeId Node) {
      return Node == Batch || Effects[Node].Steps;
    });
    const auto Clearings =
        Events.nearest(Batch, Flow::Forwards, [&](NodeId Node) {
          return Node == Batch || Effects[Node].mayClear();
        });
    // No way round avoids the step, and some way avoids the clearing.
    if (Steps.size() == 1 && Steps.front() != Batch &&
        llvm::is_contained(Clearings, Batch))
      Found.push_back({moment(Steps.front()), moment(Batch)});
  }
  return Found;
}

} // namespace clang::nntidy::facts
