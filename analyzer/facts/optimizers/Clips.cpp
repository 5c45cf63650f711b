// Judges a clipping by the events on either side of it.
#include "facts/optimizers/Timeline.h"

namespace clang::nntidy::facts {

/// The first nodes that pass \p Stops on each path from \p Start.
static SmallVector<NodeId, 2>
nearest(NodeId Start, llvm::function_ref<ArrayRef<NodeId>(NodeId)> Edges,
        llvm::function_ref<bool(NodeId)> Stops) {
  SmallVector<NodeId, 2> Found;
  llvm::DenseSet<NodeId> Seen;
  for (SmallVector<NodeId, 2> Pending{Start}; !Pending.empty();)
    for (const NodeId Node : Edges(Pending.pop_back_val()))
      if (Seen.insert(Node).second)
        (Stops(Node) ? Found : Pending).push_back(Node);
  return Found;
}

bool Timeline::mayOwn(const Event &Clip) const {
  return Clip.Related.empty() || Owners.empty() ||
         !llvm::all_of(Clip.Related,
                       [&](const Place &Module) { return isForeign(Module); });
}

std::optional<IdleClip> Timeline::judgeClip(NodeId Clip) const {
  const auto Matters = [&](NodeId Node) {
    const Effect &Does = Effects[Node];
    return Does.Backward || Does.Clears || Does.Steps || Does.Makes ||
           Does.May.Backward || Does.May.Clear || Does.May.Step ||
           Node == Flow::Entry || Node == Flow::Exit;
  };
  const SmallVector<NodeId, 2> Before = nearest(
      Clip, [&](NodeId Node) { return ArrayRef(Previous[Node]); }, Matters);
  const SmallVector<NodeId, 2> After = nearest(
      Clip, [&](NodeId Node) { return ArrayRef(Events.Nodes[Node].Next); },
      Matters);
  const auto *Step =
      llvm::find_if(Before, [&](NodeId Node) { return Effects[Node].Steps; });
  const auto *Clearing =
      llvm::find_if(Before, [&](NodeId Node) { return Effects[Node].Clears; });
  // The first pass of a loop may have the caller's gradients. The rest do not.
  if ((Step == Before.end() && Clearing == Before.end()) ||
      llvm::any_of(Before, [&](NodeId Node) {
        const Effect &Does = Effects[Node];
        return Does.Backward || Does.May.Backward ||
               (Node == Flow::Entry && Events.Nodes[Clip].Loop == 0) ||
               (!Does.Steps && !Does.Clears && !Does.Makes &&
                Node != Flow::Entry);
      }))
    return std::nullopt;
  IdleClip Found{moment(Clip),
                 Step != Before.end(),
                 moment(Step != Before.end() ? *Step : *Clearing),
                 {}};
  if (Found.AfterStep) {
    Found.Step = Found.Cause;
    // A second step, or a report of the norm, can still use the gradients.
    if (Events.Nodes[Clip].IsRead || llvm::any_of(After, [&](NodeId Node) {
          return Effects[Node].Steps || Effects[Node].May.Step;
        }))
      return std::nullopt;
    return Found;
  }
  const SmallVector<NodeId, 2> Steps = nearest(
      Clip, [&](NodeId Node) { return ArrayRef(Events.Nodes[Node].Next); },
      [&](NodeId Node) { return Effects[Node].Steps; });
  // Where backward() is missing or cleared, that is the fault.
  if (llvm::any_of(Steps, [&](NodeId Node) {
        return judge(Node).Has != Gradients::Usable;
      }))
    return std::nullopt;
  if (Steps.size() == 1)
    Found.Step = moment(Steps.front());
  return Found;
}

} // namespace clang::nntidy::facts
