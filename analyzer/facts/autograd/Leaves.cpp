#include "facts/autograd/Leaves.h"

#include "api/Runtime.h"
#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::GradMode;
using api::Operation;

/// A layer's `weight`, or one of `parameters()`, in a module that the run
/// built.
const Expr *Leaves::originOfParameter(const Object &Each) const {
  if (MayBeFrozen || Each.Origin != Birth::Existing || Each.PartOf.size() != 1)
    return nullptr;
  const Object &Owner = Memory.object(Each.PartOf.front());
  const std::optional<api::Call> List = api::asCall(Each.Site);
  const bool IsParameter =
      List ? List->Name.ends_with("parameters")
           : Each.Source && !Code.isUsers(Each.Source) &&
                 llvm::is_contained({"weight", "bias"},
                                    api::nameOf(Each.Source));
  return IsParameter && Owner.Kind == Sort::Module &&
                 Owner.Origin == Birth::Built &&
                 (Owner.IsConstructed || !Code.isUsers(Owner.Class)) &&
                 Modules[Each.PartOf.front()].Inputs.empty() &&
                 api::has(Runs.stateOf(Each.PartOf.front()),
                          api::State::Parameters)
             ? Owner.Site
             : nullptr;
}

const Expr *Leaves::originOf(ObjectId Id) const {
  const Object &Each = Memory.object(Id);
  if (Each.Kind != Sort::Tensor)
    return nullptr;
  if (!Made.contains(Id))
    return originOfParameter(Each);
  return MayBeFrozen && Modules[Id].has(Trait::FromParameter) ? nullptr
                                                              : Made[Id];
}

void Leaves::require(const Ids &Objects, std::optional<bool> On,
                     const Expr *Site) {
  for (const ObjectId Id : Memory.only(Sort::Tensor, Objects)) {
    const Graph Has = Tensors[Id].State;
    if (On != true) {
      MayBeFrozen |= Memory.object(Id).Origin != Birth::Built;
      Made.set(Id, nullptr);
    } else if (Objects.size() == 1 && !Computed.contains(Id) &&
               (Has == Graph::Constant || Has == Graph::Cut)) {
      Made.set(Id, Site);
    }
  }
}

void Leaves::write(const Invocation &Call) {
  const Expr *Leaf = nullptr;
  for (const ObjectId Id : Call.Receiver.Objects) {
    Leaf = originOf(Views.lookup_or(Id, Id));
    if (!Leaf)
      return;
  }
  // Under `if (i > 0)`, only the second iteration shows what is written.
  if (Engine.isConditional() &&
      (Engine.isInFirstIteration() || Gradients.isAsked()))
    return;
  if (Leaf && Gradients.mode() == GradMode::On && Engine.isReachable() &&
      !Engine.isTried())
    Facts.LeafWrites.push_back(
        {Call.site()->getExprLoc(), Engine.via(), Leaf->getExprLoc()});
}

void Leaves::takeForLeaf(ObjectId Id, const Expr *Site, bool IsOptimized) {
  if (const auto Found = Computed.find(Memory.original(Id));
      Found != Computed.end() && Engine.isReachable() && !Engine.isTried())
    Facts.NonLeaves.push_back({Site->getExprLoc(), Engine.via(), IsOptimized,
                               Found->second.Site, Found->second.MayBeLeaf,
                               Found->second.IsMove});
}

void Leaves::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const Ids &Subject = Call.subject().Objects;
  if (api::expectsInnerTensor(C) || Call.How == Operation::MutableGradient)
    for (const ObjectId Id : Subject)
      Computed.erase(Id);
  if (api::detachesInPlace(C))
    return require(Subject, false, C.Site);
  switch (Call.How) {
  case Operation::RequireGradients:
    return require(Subject, Engine.flag(Call, api::flagOf(C)), C.Site);
  case Operation::RegisterParameter:
    if (Call.Arguments.size() > 1)
      require(Call.Arguments[1].Objects, Engine.flag(Call, 2), C.Site);
    return;
  case Operation::InPlace:
  case Operation::FillRandom:
    if (Call.Through == Invocation::Library && api::writesValues(C))
      write(Call);
    return;
  case Operation::Gradient:
    if (Subject.size() == 1)
      takeForLeaf(Subject.front(), C.Site, /*IsOptimized=*/false);
    return;
  default:
    MayBeFrozen |= api::runtimeCallOf(C) == api::RuntimeCall::Freeze;
  }
}

void Leaves::compute(const Invocation &Call, ObjectId Result) {
  const api::Call &C = Call.Syntax;
  const Node &New = Tensors[Result];
  if (Memory.only(Sort::Tensor, Call.objects()).empty()) {
    if (Modules[Result].has(Trait::Trainable) &&
        !Modules[Result].has(Trait::Undecided))
      Made.set(Result, C.Site);
    return;
  }
  const Ids &Subject = Call.subject().Objects;
  if (Gradients.mode() != GradMode::On || Subject.size() != 1 ||
      !llvm::is_contained(New.Sources, Subject.front()))
    return;
  const ObjectId From = Subject.front();
  const auto Earlier = Computed.find(From);
  if (Earlier == Computed.end() && !originOf(From))
    return;
  if (Call.How == Operation::View && !api::mayCopy(C) && !api::mayCopyView(C) &&
      C.Name != "index")
    Views[Result] = Views.lookup_or(From, From);
  if (!api::mayReturnSubject(C))
    Computed[Result] = {Earlier == Computed.end() || Earlier->second.MayBeLeaf
                            ? C.Site
                            : Earlier->second.Site,
                        false, false};
  else if (Earlier != Computed.end())
    Computed[Result] = Inner(Earlier->second);
  else if (Call.How == Operation::Transfer)
    Computed[Result] = {
        C.Site, true,
        api::movesToDevice(C) && !api::movesToHost(C) &&
            Memory.object(From).Origin == Birth::Built &&
            !Modules[From].has(Trait::Placed | Trait::FromArgument)};
}

void Leaves::called(Invocation &Call) {
  if (const Ids &Result = Call.Result.Objects;
      Call.Through == Invocation::Library && Result.size() == 1 &&
      Memory.object(Result.front()).Kind == Sort::Tensor &&
      Memory.object(Result.front()).Site == Call.site() &&
      api::isLibTorchs(Call.Syntax))
    compute(Call, Result.front());
}

void Leaves::constructed(Creation &New) {
  if (Computed.empty() || !New.Site || New.IsCopy ||
      api::kindOf(New.Type) != api::TypeKind::Optimizer ||
      Code.isUsers(api::classOf(New.Type)))
    return;
  Ids Given = New.objects();
  for (const ObjectId List : New.objects())
    if (const std::optional<api::Call> C =
            api::asCall(Memory.object(List).Site);
        C && api::listsAllParameters(*C))
      for (const ObjectId Module : Memory.object(List).PartOf)
        for (const ObjectId Part : Modules.partsOf(Module))
          if (llvm::any_of(Modules.log().Registrations,
                           [&](const Registration &Each) {
                             return Each.How == Operation::RegisterParameter &&
                                    Each.Objects == Ids{Part};
                           }))
            Given.push_back(Part);
  for (const ObjectId Id : Given)
    takeForLeaf(Id, New.Site, /*IsOptimized=*/true);
}

void Leaves::unseen(const UnseenCode &Unseen) {
  for (const ObjectId Id : Memory.reachedFrom(Unseen.objects())) {
    const Object &Each = Memory.object(Id);
    MayBeFrozen |=
        Each.Kind == Sort::Module ||
        (Each.Kind == Sort::Tensor && Each.Origin == Birth::Existing);
    Computed.erase(Id);
    if (Made.contains(Id))
      Made.set(Id, nullptr);
  }
}

void Leaves::describe(ObjectId Id, raw_ostream &Out) {
  Out << (originOf(Id) ? ", leaf" : "");
}

} // namespace clang::nntidy::facts
