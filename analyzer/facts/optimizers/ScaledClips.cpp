// Finds clippings between the `backward()` of a scaled loss and the call that
// unscales its gradients.
#include "facts/optimizers/Timeline.h"

namespace clang::nntidy::facts {

/// A bound from here on has the factor in it, or is only there to read the
/// norm.
constexpr double LargeBound = 1e4;

/// Whether it is a scaler's `unscale_` or `step` for this optimizer.
bool Timeline::unscales(NodeId Node) const {
  const Event &Each = Events.Nodes[Node];
  return Each.Scaler != Scaling::None && Each.Kind != EventKind::Backward &&
         Each.On == Optimizer;
}

/// The same for any optimizer that may hold all that \p Clip is meant for. One
/// for another part of a model does not, if the whole model is clipped.
bool Timeline::mayUnscale(NodeId Node, NodeId Clip) const {
  const Event &Each = Events.Nodes[Node];
  if (Each.Scaler == Scaling::None || Each.Kind == EventKind::Backward)
    return false;
  const Ids &Lists = Events.Nodes[Clip].Tensors;
  const Ids Clipped = Owned.ownersOf(Lists);
  const bool ClipsAll = Lists.size() == 1 && Domain.isWhole(Lists.front()) &&
                        Owned.holdsAll(Clipped, Owners);
  const Ids Others = Owned.ownersOf(Each.On);
  return Owned.mayAlias(Each.On, Optimizer) ||
         !(Owned.holdsNone(Clipped, Others) ||
           (ClipsAll && Owned.holdsNone(Others, Owners)));
}

bool Timeline::isUnscaledAt(NodeId Step) const {
  return llvm::all_of(Events.nearest(Step, Flow::Backwards,
                                     [&](NodeId Node) {
                                       return Effects[Node].matters() ||
                                              unscales(Node) ||
                                              Node == Flow::Entry;
                                     }),
                      [&](NodeId Node) {
                        // Another caller may not unscale.
                        return Events.Nodes[Node].Kind == EventKind::Unscale &&
                               Events.Nodes[Step].Via.isInvalid();
                      });
}

/// A second `unscale_` in one iteration throws, and a `backward()` after one
/// adds scaled gradients to those that are not.
bool Timeline::isOnlyWay(NodeId Clip, NodeId Unscaling) const {
  const auto Stops = [&](NodeId Node) {
    return Effects[Node].matters() || mayUnscale(Node, Clip) ||
           (Events.Nodes[Node].Kind == EventKind::Clip &&
            mayOwn(Events.Nodes[Node])) ||
           Node == Flow::Entry || Node == Flow::Exit;
  };
  return Events.Nodes[Clip].Via.isInvalid() &&
         Events.nearest(Clip, Flow::Forwards, Stops) ==
             SmallVector<NodeId, 2>{Unscaling} &&
         llvm::all_of(Events.nearest(Clip, Flow::Backwards, Stops),
                      [&](NodeId Node) { return Effects[Node].Backward; });
}

std::optional<EarlyClip> Timeline::judgeScaledClip(NodeId Clip) const {
  if (Events.Nodes[Clip].Bound >= LargeBound || Events.HidesUpdate)
    return std::nullopt;
  Ids Holding = testsAt(Clip);
  const auto IsRuledOut = [&](NodeId Node) {
    const auto Contradicts = [&](TermId Test) {
      return State.Tests.contradicts(Test, Holding);
    };
    return Events.Nodes[Node].Kind == EventKind::Assume
               ? Contradicts(Events.Nodes[Node].Test)
               : llvm::any_of(testsAt(Node), Contradicts);
  };
  const SmallVector<NodeId, 2> After =
      Events.nearest(Clip, Flow::Forwards, [&](NodeId Node) {
        return Effects[Node].matters() || unscales(Node) || IsRuledOut(Node);
      });
  const auto *Unscaling = llvm::find_if(
      After, [&](NodeId Node) { return unscales(Node) && !IsRuledOut(Node); });
  if (Unscaling == After.end())
    return std::nullopt;
  const Event &Late = Events.Nodes[*Unscaling];
  EarlyClip Found{moment(Clip),
                  {},
                  moment(*Unscaling),
                  Late.Kind == EventKind::Step,
                  isOnlyWay(Clip, *Unscaling),
                  Late.Scaler == Scaling::Disabled};

  // The branch of `if (use_amp)` that steps tells which `backward()` ran.
  unite(Holding, testsAt(*Unscaling));
  bool IsCallers = false;
  for (const NodeId Node :
       Events.nearest(Clip, Flow::Backwards, [&](NodeId Node) {
         return Effects[Node].matters() || mayUnscale(Node, Clip) ||
                IsRuledOut(Node) || Node == Flow::Entry;
       })) {
    const Effect &Does = Effects[Node];
    // A path with no new gradients has nothing to clip.
    if (IsRuledOut(Node) || Does.Clears || Does.Makes || Does.Steps)
      continue;
    // A caller that had unscaled would make the later `unscale_` throw.
    if (Node == Flow::Entry && !Found.IsStep)
      IsCallers = true;
    else if (Does.Backward && Events.Nodes[Node].Scaler == Scaling::Active)
      Found.Backward = moment(Node);
    else
      return std::nullopt;
  }
  return IsCallers || Found.Backward.Site.isValid() ? std::optional(Found)
                                                    : std::nullopt;
}

} // namespace clang::nntidy::facts
