// Judges a clipping by the events on either side of it.
#include "facts/optimizers/Timeline.h"

namespace clang::nntidy::facts {

bool Timeline::mayOwn(const Event &Clip) const {
  return !Owned.holdsNone(Owned.ownersOf(Clip.Tensors), Owners);
}

std::optional<IdleClip> Timeline::judgeClip(NodeId Clip) const {
  const auto Matters = [&](NodeId Node) {
    return Effects[Node].matters() || Node == Flow::Entry || Node == Flow::Exit;
  };
  const SmallVector<NodeId, 2> Before =
      Events.nearest(Clip, Flow::Backwards, Matters);
  const SmallVector<NodeId, 2> After =
      Events.nearest(Clip, Flow::Forwards, Matters);
  const auto *Step =
      llvm::find_if(Before, [&](NodeId Node) { return Effects[Node].Steps; });
  const auto *Clearing =
      llvm::find_if(Before, [&](NodeId Node) { return Effects[Node].Clears; });
  // The first iteration may have the caller's gradients. The rest do not.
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
    Found.IsUnscaled = isUnscaledAt(*Step);
    // A second step, or a report of the norm, can still use the gradients.
    if (Events.Nodes[Clip].IsRead || llvm::any_of(After, [&](NodeId Node) {
          return Effects[Node].mayStep();
        }))
      return std::nullopt;
    return Found;
  }
  const SmallVector<NodeId, 2> Steps = Events.nearest(
      Clip, Flow::Forwards, [&](NodeId Node) { return Effects[Node].Steps; });
  // Where backward() is missing or cleared, that is the fault.
  if (llvm::any_of(Steps, [&](NodeId Node) {
        return judge(Node).Has != Gradients::Usable;
      }))
    return std::nullopt;
  if (Steps.size() == 1) {
    Found.Step = moment(Steps.front());
    Found.IsUnscaled = isUnscaledAt(Steps.front());
  }
  return Found;
}

} // namespace clang::nntidy::facts
