// Decides which events concern an optimizer.
#include "facts/optimizers/Timeline.h"

namespace clang::nntidy::facts {

Timeline::Timeline(const Run &State, const Order &Domain, const Flow &Events,
                   const Ownership &Owned, const Graphs &Tensors,
                   Target Optimizer)
    : State(State), Domain(Domain), Events(Events), Owned(Owned),
      Tensors(Tensors), Optimizer(std::move(Optimizer)),
      Owners(Owned.ownersOf(this->Optimizer)) {
  for (const Event &Node : Events.Nodes)
    Effects.push_back(effectOf(Node));
}

/// Whether the optimizer was made here, out of the reach of code that was not.
/// A callback that is called directly may have captured its modules too.
bool Timeline::isOutOfReach(Route Through) const {
  if (Through == Route::Direct || Events.SharesOptimizer ||
      !Owned.areLocal(Optimizer.Objects))
    return false;
  return Through == Route::HeldCallback ||
         (!Events.SharesModule && Owned.areLocal(Owners));
}

Effect Timeline::effectOfUnseen(const Event &Node) const {
  Effect Result;
  Result.May = Node.May;
  if (Events.LosesOptimizer ||
      Owned.hasGlobal(unionOf(Owners, Optimizer.Objects))) {
    Result.May = Anything;
  } else if (isOutOfReach(Node.Through)) {
    Result.May.Clear = Result.May.Step = false;
  } else if (!State.Memory.only(Sort::Opaque, Node.On.Objects).empty()) {
    if (!Owned.mayAlias(Node.On, Optimizer))
      Result.May.Clear = Result.May.Step = false;
  } else if (Owned.holdsNone(Node.On.Objects, Owners)) {
    Result.May.Clear = false;
  }
  return Result;
}

Effect Timeline::effectOfMaking(const Event &Node) const {
  const Ids Inside = State.Memory.reachedFrom(
      State.Memory.only(Sort::Struct, Node.On.Objects));
  const auto IsMade = [&](ObjectId Id) {
    return intersect(State.Memory.wholesOf(Id), Node.On.Objects) ||
           llvm::binary_search(Inside, Id);
  };
  Effect Result;
  Result.Makes = llvm::any_of(Optimizer.Objects, IsMade);
  // New parameters have no gradients.
  Result.May.Clear =
      llvm::any_of(Owners, IsMade) || Owned.holdsAll(Node.On.Objects, Owners);
  return Result;
}

Effect Timeline::effectOf(const Event &Node) const {
  Effect Result;
  const bool Same = Node.On == Optimizer;
  switch (Node.Kind) {
  case EventKind::Backward:
    Result.Backward = true;
    break;
  case EventKind::ClearOptimizer:
    Result.Clears = Same || Owned.covers(Node.On, Owners);
    Result.May.Clear =
        !Result.Clears &&
        (Owned.mayAlias(Node.On, Optimizer) ||
         llvm::any_of(Owned.ownersOf(Node.On), [&](ObjectId Other) {
           return llvm::any_of(Owners, [&](ObjectId Owner) {
             return Owned.holdsAll({Other}, {Owner});
           });
         }));
    break;
  case EventKind::ClearModule:
    Result.Clears = !Node.On.Key && Owned.holdsAll(Node.On.Objects, Owners);
    Result.May.Clear =
        !Result.Clears && !Owned.holdsNone(Node.On.Objects, Owners);
    break;
  case EventKind::Step:
    Result.Steps = Same;
    Result.StepsOther = !Same;
    Result.May.Step = !Same && Owned.mayAlias(Node.On, Optimizer);
    break;
  case EventKind::Make:
    return effectOfMaking(Node);
  case EventKind::Unseen:
    return effectOfUnseen(Node);
  default:
    break;
  }
  return Result;
}

/// Gradients live in the parameters, so a new optimizer for the same modules
/// starts with what the old one left.
bool Timeline::keepsGradients(NodeId Making) const {
  const Event &Node = Events.Nodes[Making];
  return !Owners.empty() && Node.On.Objects == Optimizer.Objects &&
         Node.Via.isInvalid() && llvm::all_of(Owners, [&](ObjectId Id) {
           const Object &Owner = State.Memory.object(Id);
           return Owner.Kind == Sort::Module &&
                  Owner.Origin != Birth::Unknown &&
                  llvm::none_of(State.Memory.wholesOf(Id), [&](ObjectId Whole) {
                    return State.Memory.object(Whole).IsElement ||
                           State.Memory.object(Whole).IsCollected;
                  });
         });
}

} // namespace clang::nntidy::facts
