// Judges whether the losses before a step lead to the optimizer's parameters.
#include "facts/optimizers/Timeline.h"

namespace clang::nntidy::facts {

/// Whether no code but the run's can compute anything from a member.
bool Timeline::isOnlyOptimized(ObjectId Owner) const {
  const UserCode &Code = Domain.code();
  const auto *Member =
      dyn_cast_or_null<FieldDecl>(State.Memory.object(Owner).Source);
  return Member && Member->getAccess() == AS_private &&
         !Code.isNamedInHole(Member) &&
         llvm::all_of(cast<CXXRecordDecl>(Member->getParent())->methods(),
                      [&](const CXXMethodDecl *Method) {
                        return !Method->isUserProvided() ||
                               Code.definitionOf(Method);
                      }) &&
         llvm::all_of(Code.references().to(Member),
                      [&](const References::Reference &Each) {
                        return State.Entered.contains(keyOf(Each.In)) ||
                               isa<CXXConstructorDecl>(Each.In);
                      });
}

/// Going by the tensor alone, and not by what it is computed from.
bool Timeline::mayComeFromOwners(ObjectId Tensor) const {
  const Heap &Memory = State.Memory;
  const Object &Each = Memory.object(Tensor);
  const auto IsOwned = [&](ObjectId Id) {
    return llvm::any_of(
        Owners, [&](ObjectId Owner) { return Owned.holdsAll({Owner}, {Id}); });
  };
  if (const Ids &Models = Tensors[Tensor].Models; !Models.empty())
    return !Owned.holdsNone(Models, Owners) ||
           llvm::any_of(Memory.reachedFrom(Models), IsOwned);
  if (Each.Origin == Birth::Unknown || IsOwned(Tensor) ||
      llvm::any_of(Owners, [&](ObjectId Owner) {
        return intersect(Memory.reachedFrom({Owner}), Ids{Tensor});
      }))
    return true;
  if (Each.Origin == Birth::Built || Each.Origin == Birth::Empty)
    return Each.Kind != Sort::Tensor;
  return !llvm::all_of(Owners, [&](ObjectId Owner) {
    return Memory.object(Owner).Origin == Birth::Built
               ? Each.Origin == Birth::Argument
               : isOnlyOptimized(Owner);
  });
}

/// A forward that \p Backward goes through, if it is certain to reach none of
/// the optimizer's parameters.
const Expr *Timeline::otherForwardOf(const Event &Backward) const {
  const Expr *Found = nullptr;
  for (const ObjectId Id : Tensors.behind(Backward.Tensors)) {
    if (mayComeFromOwners(Id))
      return nullptr;
    if (!Tensors[Id].Models.empty())
      Found = State.Memory.object(Id).Site;
  }
  // The loop runs once, and a later result may be left for the next iteration.
  if (Backward.Loop)
    for (const ObjectId Id :
         llvm::seq(Backward.FirstLater, State.Memory.objectCount()))
      if (const Node &Later = Tensors[Id];
          !Later.Models.empty() && Later.State != Graph::Cut &&
          !Later.Detached && mayComeFromOwners(Id) &&
          State.Loops[Backward.Loop].Site->getSourceRange().fullyContains(
              State.Memory.object(Id).Site->getSourceRange()))
        return nullptr;
  return Found;
}

void Timeline::judgeUnreached(NodeId Step, StepFacts &Facts) const {
  if (Owners.empty() || Optimizer.Varies)
    return;
  SmallVector<NodeId, 2> Backwards;
  const SmallVector<NodeId, 2> Starts =
      Events.nearest(Step, Flow::Backwards, [&](NodeId Node) {
        const Effect &Does = Effects[Node];
        if (Does.Backward)
          Backwards.push_back(Node);
        return Does.Clears || Does.Makes || Does.May.Backward ||
               Node == Flow::Entry;
      });
  if (Backwards.empty() ||
      llvm::any_of(Starts,
                   [&](NodeId Node) {
                     return Effects[Node].May.Backward || Node == Flow::Entry;
                   }) ||
      !llvm::all_of(Backwards, [&](NodeId Node) {
        return otherForwardOf(Events.Nodes[Node]);
      }))
    return;
  Facts.Has = Gradients::Unreached;
  Facts.Backward = moment(Backwards.front());
  Facts.Forward = otherForwardOf(Events.Nodes[Backwards.front()])->getExprLoc();
}

} // namespace clang::nntidy::facts
