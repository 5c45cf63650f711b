// Decides which events concern an optimizer.
#include "facts/optimizers/Timeline.h"

#include "api/Types.h"

namespace clang::nntidy::facts {

Timeline::Timeline(const Flow &Events,
                   ArrayRef<SmallVector<NodeId, 2>> Previous,
                   const Place &Optimizer, const MemberOwners &Members)
    : Events(Events), Previous(Previous), Optimizer(Optimizer),
      Members(Members) {
  for (const auto [Id, Node] : llvm::enumerate(Events.Nodes))
    if (Node.Kind == EventKind::MakeOptimizer ||
        Node.Kind == EventKind::MakeModule ||
        Node.Kind == EventKind::AddParameters)
      Makings.push_back(Id);
  Owners = ownersOf(Optimizer);
  for (const Event &Node : Events.Nodes)
    Effects.push_back(effectOf(Node));
}

/// Empty unless all the modules that \p Which updates are known.
SmallVector<Place, 0> Timeline::ownersOf(const Place &Which) const {
  SmallVector<Place, 0> Found;
  for (const NodeId Id : Makings) {
    const Event &Node = Events.Nodes[Id];
    if (Node.Kind == EventKind::MakeModule || !(Node.Target == Which))
      continue;
    if (Node.Related.empty() || (!Found.empty() && Found != Node.Related))
      return {};
    Found = Node.Related;
  }
  if (!Found.empty() || Which.Path.empty() || !Which.Path.back().Member)
    return Found;
  // A member, made in the constructor from the members beside it.
  Place Holder = Which;
  Holder.Path.pop_back();
  for (const Place &Owner : Members.lookup(Which.name())) {
    Found.push_back(Holder);
    Found.back().Path.append(Owner.Path);
  }
  return Found;
}

bool Timeline::isOwned(const Place &Module) const {
  return !Owners.empty() && !Module.Vague && !Module.isElement() &&
         llvm::all_of(Owners, [&](const Place &Owner) {
           return Module.isPrefixOf(Owner);
         });
}

static bool isTensor(const Place &Which) {
  return api::kindOf(Which.type()) == api::TypeKind::Tensor;
}

static bool isLayer(const Place &Which) {
  const CXXRecordDecl *Class = api::classOf(Which.type());
  return Class && api::isLayer(Class);
}

/// Whether \p Which is a local variable that the flow constructs.
bool Timeline::isMadeHere(const Place &Which) const {
  const auto *Variable = dyn_cast_or_null<VarDecl>(Which.Root);
  return Variable && Variable->isLocalVarDecl() && Which.Path.empty() &&
         !Which.Vague && llvm::any_of(Makings, [&](NodeId Id) {
           return Events.Nodes[Id].Target == Which &&
                  !Events.Nodes[Id].Type.isNull();
         });
}

/// Whether \p Module is known to share no parameter with the optimizer.
bool Timeline::isForeign(const Place &Module) const {
  const auto Overlaps = [&](const Place &A, const Place &B) {
    return A.isPrefixOf(B) || B.isPrefixOf(A) || A.Vague || B.Vague ||
           A.isElement() || B.isElement();
  };
  const auto IsOurs = [&](const Place &Other) {
    return llvm::any_of(
        Owners, [&](const Place &Owner) { return Overlaps(Owner, Other); });
  };
  if (Owners.empty() || !Module.isKnown() || IsOurs(Module))
    return false;
  bool HasOptimizer = false;
  for (const NodeId Id : Makings) {
    const Event &Node = Events.Nodes[Id];
    if (Node.Kind == EventKind::MakeOptimizer)
      HasOptimizer |= llvm::is_contained(Node.Related, Module);
    // One module built from another shares its parameters.
    else if (!Node.Related.empty() &&
             (Node.Target == Module || IsOurs(Node.Target)))
      return false;
  }
  // Nothing that existed before, and no single layer, can hold what is made
  // here.
  const auto IsApart = [&](const Place &Owner) {
    return isTensor(Owner) || (isLayer(Module) && isLayer(Owner)) ||
           (isMadeHere(Owner) && isa_and_nonnull<ParmVarDecl>(Module.Root)) ||
           (isMadeHere(Module) &&
            !api::isModuleContainer(api::classOf(Module.type())));
  };
  return HasOptimizer || llvm::all_of(Owners, IsApart) ||
         llvm::any_of(Members, [&](const auto &Member) {
           return llvm::any_of(Member.second, [&](const Place &Owner) {
             return !Owner.Path.empty() && Owner.name() == Module.name();
           });
         });
}

/// Whether the optimizer was made here, out of the reach of code that was not.
/// A callback that is called directly may have captured its modules too.
bool Timeline::isOutOfReach(Route Through) const {
  if (Through == Route::Direct || Events.LendsOptimizer ||
      !isMadeHere(Optimizer))
    return false;
  return Through == Route::HeldCallback ||
         (!Events.LendsModule && !Owners.empty() &&
          llvm::all_of(Owners,
                       [&](const Place &Owner) { return isMadeHere(Owner); }));
}

static bool isGlobal(const Place &Which) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(Which.Root);
  return Variable && Variable->hasGlobalStorage() &&
         !Variable->isStaticLocal() && Variable->isExternallyVisible();
}

Effect Timeline::effectOfUnseen(const Event &Node) const {
  Effect Result;
  Result.May = Node.May;
  if (Events.SharesOptimizer || isGlobal(Optimizer) ||
      llvm::any_of(Owners, isGlobal)) {
    Result.May = {true, true, true};
  } else if (isOutOfReach(Node.Through)) {
    Result.May.Clear = Result.May.Step = false;
  } else if (api::kindOf(Node.Type) == api::TypeKind::Optimizer) {
    if (!mayAlias(Node.Target, Optimizer))
      Result.May.Clear = Result.May.Step = false;
  } else if (isForeign(Node.Target)) {
    Result.May.Clear = false;
  }
  return Result;
}

Effect Timeline::effectOf(const Event &Node) const {
  Effect Result;
  const bool Same = Node.Target == Optimizer;
  switch (Node.Kind) {
  case EventKind::Backward:
    Result.Backward = true;
    break;
  case EventKind::ClearOptimizer:
    Result.Clears = Same;
    Result.May.Clear =
        !Same && (mayAlias(Node.Target, Optimizer) ||
                  llvm::any_of(ownersOf(Node.Target), [&](const Place &Other) {
                    return llvm::any_of(Owners, [&](const Place &Owner) {
                      return Other.isPrefixOf(Owner);
                    });
                  }));
    break;
  case EventKind::ClearModule:
    Result.Clears = isOwned(Node.Target);
    Result.May.Clear = !Result.Clears && !isForeign(Node.Target);
    break;
  case EventKind::Step:
    Result.Steps = Same;
    Result.StepsOther = !Same;
    Result.May.Step = !Same && mayAlias(Node.Target, Optimizer);
    break;
  case EventKind::MakeOptimizer:
    Result.Makes = Node.Target.isPrefixOf(Optimizer);
    break;
  case EventKind::MakeModule:
    // New parameters have no gradients.
    Result.May.Clear = Owners.empty() ? Optimizer.Root == Node.Target.Root
                                      : isOwned(Node.Target);
    break;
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
  return !Owners.empty() && Node.Target == Optimizer && Node.Via.isInvalid() &&
         llvm::none_of(Owners, [](const Place &Owner) {
           return Owner.Vague || Owner.isElement() || isTensor(Owner);
         });
}

} // namespace clang::nntidy::facts
