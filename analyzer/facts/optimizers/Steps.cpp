// Judges a step by following the paths that lead to it, backwards.
#include "facts/optimizers/Timeline.h"

namespace clang::nntidy::facts {

Timeline::Stretch Timeline::stretchTo(NodeId Step, LoopId Within) const {
  // The state of a path: the `backward()` that it has met, and whether it has
  // gone round the loop.
  struct Walk {
    NodeId Node;
    std::optional<NodeId> Backward;
    bool Wraps;
  };
  // A step that a jump repeats is judged, like one in a loop, by its cycle
  // alone.
  llvm::DenseSet<NodeId> Cycle;
  if (Events.Jumps && Within == 0)
    Events.nearest(Step, Flow::Forwards,
                   [&](NodeId Node) { return !Cycle.insert(Node).second; });
  const bool Repeats = Cycle.contains(Step);
  Stretch Found;
  llvm::DenseSet<std::pair<NodeId, unsigned>> Seen;
  std::deque<Walk> Pending{{Step, std::nullopt, false}};
  for (; !Pending.empty() && !Found.Cleared; Pending.pop_front()) {
    const Walk From = Pending.front();
    for (const NodeId Node : Events.Nodes[From.Node].Previous) {
      const Event &Each = Events.Nodes[Node];
      const Effect &Does = Effects[Node];
      // Joins and assumptions do not record their loop. A path that leaves the
      // loop through one cannot return to it without passing a `NextIteration`.
      const bool Placed =
          Each.Kind != EventKind::None && Each.Kind != EventKind::Assume;
      if ((Placed && !isInside(Node, Within)) ||
          (Repeats && !Cycle.contains(Node)))
        continue;
      Walk Next{Node, From.Backward, From.Wraps};
      if (Does.Backward && !Next.Backward)
        Next.Backward = Node;
      Next.Wraps |=
          Each.Kind == EventKind::NextIteration && Each.Loop == Within;
      if (Does.mayClear() || (Does.Makes && !keepsGradients(Node))) {
        Found.Cleared = true;
      } else if (Does.Steps) {
        if (Next.Backward && !Found.Dirty) {
          Found.Dirty = {Node, *Next.Backward};
          Found.Wraps = Next.Wraps;
        }
      } else if (Node == Flow::Entry) {
        Found.FromStart = true;
      } else if (Seen.insert({Node, Next.Backward.has_value()}).second) {
        Pending.push_back(Next);
      }
    }
  }
  return Found;
}

bool Timeline::judgeStale(NodeId Step, StepFacts &Facts) const {
  LoopId Within = Events.Nodes[Step].Loop;
  // Each iteration over a collection of optimizers may step another one, so
  // only the lack of any clearing is a fault.
  if (Optimizer.Varies && (Within == 0 || State.Loops[Within].Parent == 0 ||
                           llvm::any_of(Effects, [](const Effect &Does) {
                             return Does.mayClear();
                           })))
    return false;
  const bool Skips = Optimizer.Varies || Events.Nodes[Step].Once;
  if (Skips)
    Within = State.Loops[Within].Parent;
  for (;; Within = State.Loops[Within].Parent) {
    const Stretch Found = stretchTo(Step, Within);
    if (Found.Cleared)
      return false;
    // Outside a loop, the earlier step must be on every path.
    if (Found.Dirty && (Within != 0 || !Found.FromStart) &&
        !(Skips && Within == 0)) {
      Facts.Has = Gradients::Stale;
      Facts.EarlierStep = moment(Found.Dirty->first);
      Facts.Backward = moment(Found.Dirty->second);
      if (Found.Wraps)
        Facts.Loop = State.Loops[Within].Site->getBeginLoc();
      return true;
    }
    if (Within == 0)
      return false;
  }
}

/// For a step with no `backward()` and no clearing before it. A new model has
/// no gradients. With a later step, this one only sets the optimizer up.
void Timeline::judgeFirst(NodeId Step, StepFacts &Facts) const {
  const auto Later = [&](llvm::function_ref<bool(const Effect &)> Test) {
    return Events.nearest(Step, Flow::Forwards,
                          [&](NodeId Node) { return Test(Effects[Node]); });
  };
  const auto Backwards =
      Later([](const Effect &Does) { return Does.Backward; });
  if (Backwards.empty() || !Owned.areLocal(Owners) ||
      !Later([](const Effect &Does) { return Does.mayStep(); }).empty())
    return;
  Facts.Has = Gradients::NotComputed;
  Facts.Backward = moment(Backwards.front());
}

void Timeline::judgeEmpty(NodeId Step, StepFacts &Facts) const {
  const LoopId Loop = Events.Nodes[Step].Loop;
  // The clearings that end the paths, and whether each is in an earlier
  // iteration.
  SmallVector<std::pair<NodeId, bool>, 2> Clearings;
  bool FromStart = false;
  const Ids Needed = testsAt(Step);
  llvm::DenseSet<std::pair<NodeId, unsigned>> Seen;
  for (std::deque<std::pair<NodeId, bool>> Pending{{Step, false}};
       !Pending.empty(); Pending.pop_front()) {
    const auto [From, Wrapped] = Pending.front();
    for (const NodeId Node : Events.Nodes[From].Previous) {
      const Event &Each = Events.Nodes[Node];
      const Effect &Does = Effects[Node];
      const bool Wraps = Wrapped || wrapsAround(Node, Step);
      if (!Wraps && Each.Kind == EventKind::Assume &&
          State.Tests.contradicts(Each.Test, Needed))
        continue;
      // In an earlier iteration, an element's name may have meant another
      // optimizer.
      if (Does.Backward || Does.May.Backward || (Wraps && Optimizer.Varies))
        return;
      if (!Seen.insert({Node, Wraps}).second)
        continue;
      if (Does.Clears)
        Clearings.emplace_back(Node, Wraps);
      else if (Node == Flow::Entry)
        FromStart = true;
      else
        Pending.emplace_back(Node, Wraps);
    }
  }
  if (Clearings.empty())
    return judgeFirst(Step, Facts);
  // The first iteration may have the caller's gradients. The rest do not.
  if (FromStart && llvm::none_of(Clearings, [&](const auto &Clearing) {
        return Loop != 0 && Clearing.second;
      }))
    return;
  Facts.Has = onlyApplies(Step) ? Gradients::Cleared : Gradients::NotComputed;
  Facts.Clearing = moment(Clearings.front().first);
  for (const auto &[Clearing, Wraps] : Clearings)
    if (const std::optional<NodeId> Backward =
            Wraps ? std::nullopt : backwardBefore(Clearing, Step)) {
      Facts.Has = Gradients::Cleared;
      Facts.Clearing = moment(Clearing);
      Facts.Backward = moment(*Backward);
      return;
    }
}

StepFacts Timeline::judge(NodeId Node) const {
  StepFacts Facts{moment(Node)};
  // A hole may hide a backward(), or the step of another optimizer.
  if (!judgeStale(Node, Facts) && !Events.HidesUpdate &&
      !judgeInterrupted(Node, Facts)) {
    judgeEmpty(Node, Facts);
    if (Facts.Has == Gradients::Usable)
      judgeNeverCleared(Node, Facts);
    if (Facts.Has == Gradients::Usable)
      judgeUnreached(Node, Facts);
  }
  return Facts;
}

} // namespace clang::nntidy::facts
