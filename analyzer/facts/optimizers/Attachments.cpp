#include "facts/optimizers/Attachments.h"

#include "api/Types.h"
#include "llvm/ADT/Sequence.h"
#include <deque>

namespace clang::nntidy::facts {

static bool mayStep(const Effect &Does) { return Does.Steps || Does.May.Step; }

/// The first nodes on each path from \p Start that pass \p Stops.
static SmallVector<NodeId, 2>
firstFrom(const Flow &Events, NodeId Start,
          llvm::function_ref<bool(NodeId)> Stops) {
  SmallVector<NodeId, 2> Found;
  llvm::DenseSet<NodeId> Seen;
  for (std::deque<NodeId> Pending{Start}; !Pending.empty(); Pending.pop_front())
    for (const NodeId Node : Events.Nodes[Pending.front()].Next) {
      if (!Seen.insert(Node).second)
        continue;
      if (Stops(Node))
        Found.push_back(Node);
      else
        Pending.push_back(Node);
    }
  return Found;
}

/// Whether the scheduler step at \p Node is in a loop that never steps an
/// optimizer, which only replays the schedule to resume.
static bool replays(const Timeline &Line, NodeId Node) {
  const Flow &Events = Line.flow();
  const LoopId Loop = Events.Nodes[Node].Loop;
  return Loop != 0 && llvm::none_of(llvm::seq<NodeId>(Events.Nodes.size()),
                                    [&](NodeId Other) {
                                      return mayStep(Line.at(Other)) &&
                                             Events.isInside(Other, Loop);
                                    });
}

static bool isStepLR(const Flow &Events, const Event &Step) {
  return api::isStepLR(Step.Type) ||
         llvm::any_of(Events.Nodes, [&](const Event &Node) {
           return Node.Kind == EventKind::MakeAttachment &&
                  Node.Target == Step.Target && api::isStepLR(Node.Type);
         });
}

/// Whether the scheduler step at \p Node comes once before the loop of \p
/// Update, which steps the scheduler too. A scheduler sets no rate until its
/// first step, so this starts a warm-up. `StepLR` has no first rate to set.
static bool primes(const Flow &Events, NodeId Node, NodeId Update) {
  const Event &Early = Events.Nodes[Node];
  return Events.Nodes[Update].Loop != 0 && Early.Loop == 0 &&
         !isStepLR(Events, Early) &&
         llvm::any_of(Events.Nodes, [&](const Event &Other) {
           return Other.Kind == EventKind::SchedulerStep &&
                  Other.Target == Early.Target && Other.Loop != 0;
         });
}

static bool isAttached(const Timeline &Line, const Place &Part,
                       const AttachmentContext &Context) {
  for (const Event &Node : Line.flow().Nodes)
    if (Node.Kind == EventKind::MakeAttachment && Node.Target == Part &&
        !Node.Related.empty())
      return Node.Related.front() == Line.optimizer();
  if (const auto Known = Context.Members.find(Part.name());
      Known != Context.Members.end() && !Known->second.empty())
    return Known->second.front().name() == Line.optimizer().name();
  return Context.OnlyOptimizer;
}

std::vector<EarlyScheduler>
findEarlySchedulers(const Timeline &Line, const AttachmentContext &Context) {
  const Flow &Events = Line.flow();
  SmallVector<Place, 1> Schedulers;
  SmallVector<NodeId, 1> Starts;
  for (const auto [Id, Node] : llvm::enumerate(Events.Nodes)) {
    if (Node.Kind == EventKind::SchedulerStep && Node.Target.isKnown() &&
        !Node.Target.isElement() &&
        !llvm::is_contained(Schedulers, Node.Target))
      Schedulers.push_back(Node.Target);
    if (Line.at(Id).Makes && Node.Target == Line.optimizer() &&
        !Node.Type.isNull())
      Starts.push_back(Id);
  }
  if (Starts.empty() && Context.StartsTraining)
    Starts.push_back(Flow::Entry);

  std::vector<EarlyScheduler> Found;
  for (const Place &Scheduler : Schedulers) {
    if (!isAttached(Line, Scheduler, Context))
      continue;
    const auto Leads = [&](NodeId Node) {
      return Events.Nodes[Node].Kind == EventKind::SchedulerStep &&
             Events.Nodes[Node].Target == Scheduler && !replays(Line, Node);
    };
    const auto MayStep = [&](NodeId Node) { return mayStep(Line.at(Node)); };
    for (const NodeId Start : Starts) {
      const SmallVector<NodeId, 2> First =
          firstFrom(Events, Start,
                    [&](NodeId Node) { return MayStep(Node) || Leads(Node); });
      if (First.empty() || llvm::any_of(First, MayStep))
        continue;
      const SmallVector<NodeId, 2> Steps =
          firstFrom(Events, First.front(),
                    [&](NodeId Node) { return Line.at(Node).Steps; });
      if (!Steps.empty() && !primes(Events, First.front(), Steps.front()))
        Found.push_back({Scheduler.name(), Line.moment(First.front()),
                         Line.moment(Steps.front()),
                         isStepLR(Events, Events.Nodes[First.front()])});
    }
  }
  return Found;
}

std::vector<EagerStep> findEagerSteps(const Timeline &Line,
                                      const AttachmentContext &Context) {
  const Flow &Events = Line.flow();
  std::vector<EagerStep> Found;
  for (const NodeId Batch : llvm::seq<NodeId>(Events.Nodes.size())) {
    const Event &Adds = Events.Nodes[Batch];
    if (Adds.Kind != EventKind::Backward || !Adds.Target.isKnown() ||
        Adds.Target.isElement() || !isAttached(Line, Adds.Target, Context))
      continue;
    const auto UntilNextBatch = [&](auto Stops) {
      return firstFrom(Events, Batch, [&](NodeId Node) {
        return Node == Batch || Stops(Line.at(Node));
      });
    };
    const SmallVector<NodeId, 2> Steps =
        UntilNextBatch([](const Effect &Does) { return Does.Steps; });
    const SmallVector<NodeId, 2> Clearings = UntilNextBatch(
        [](const Effect &Does) { return Does.Clears || Does.May.Clear; });
    // No way round avoids the step, and some way avoids the clearing.
    if (Steps.size() == 1 && Steps.front() != Batch &&
        llvm::is_contained(Clearings, Batch))
      Found.push_back({Line.moment(Steps.front()), Line.moment(Batch)});
  }
  return Found;
}

} // namespace clang::nntidy::facts
