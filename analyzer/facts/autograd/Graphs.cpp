// Where gradients start, and what becomes of each value.
#include "facts/autograd/Graphs.h"

#include "api/Runtime.h"
#include "api/Threads.h"
#include "facts/Reach.h"

namespace clang::nntidy::facts {

using api::Operation;

Node &Graphs::node(ObjectId Id) const {
  const auto [Entry, IsNew] = Nodes.try_emplace(Id);
  const Object &Each = Memory.object(Id);
  // A member of a struct that some call returned.
  if (IsNew && Each.Origin == Birth::Existing && Each.PartOf.size() == 1 &&
      Memory.object(Each.PartOf.front()).Kind == Sort::Struct)
    Entry->second.Sources = Each.PartOf;
  return Entry->second;
}

Ids Graphs::valuesIn(const Ids &Objects) const {
  Ids Known = Objects;
  llvm::erase_if(Known, [&](ObjectId Id) { return !Nodes.contains(Id); });
  return unionOf(Memory.tensorsIn(Objects), Known);
}

void Graphs::differentiate(const Ids &Values) {
  unite(Roots, Values);
  Own.Differentiates = true;
  State.markLoops(Engine.loop(), Differentiating);
}

void Graphs::backward(const Invocation &Call) {
  const Ids Losses = valuesIn(api::differentiatesReceiver(Call.Syntax)
                                  ? Call.Receiver.Objects
                                  : Call.Arguments.front().Objects);
  if (!Losses.empty() &&
      llvm::all_of(Losses,
                   [&](ObjectId Id) {
                     return node(Id).State == Graph::Cut ||
                            node(Id).isDiscrete();
                   }) &&
      !(Engine.isConditional() && Gradients.isAsked())) {
    const Node &First = node(Losses.front());
    Facts.BackwardsWithoutGraph.push_back(
        {Call.site(), First.isDiscrete() ? First.Discrete : First.CutAt,
         First.isDiscrete()});
  }
  for (const ObjectId Id : Losses)
    node(Id).Differentiated = node(Id).Used = true;
  differentiate(Losses);
  for (LoopId In = Engine.loop(); In; In = State.Loops[In].Parent)
    Backwards[In] = Call.site()->getExprLoc();
}

void Graphs::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  switch (Call.How) {
  case Operation::RunModule:
    return followForward(Call);
  case Operation::Backward:
    return backward(Call);
  case Operation::Insert:
  case Operation::Emplace:
    return unite(Acting, valuesIn(Call.Result.Objects));
  case Operation::Load:
  case Operation::Gradient:
  case Operation::MutableGradient:
  case Operation::Describe:
    return;
  case Operation::Element:
    return followIndices(Call);
  default:
    break;
  }
  if (api::takesGradient(C))
    differentiate(valuesIn(Call.argumentObjects()));
  else if (api::runtimeCallOf(C) == api::RuntimeCall::Tally)
    for (const ObjectId Id : valuesIn(Call.argumentObjects()))
      node(Id).Used = node(Id).IsMetric = true;
  else if (api::runtimeCallOf(C) == api::RuntimeCall::Share)
    for (const ObjectId Id : valuesIn(Call.argumentObjects()))
      node(Id).Used = true;
  else if (Call.Through == Invocation::Library && api::isLibTorchs(C))
    followOperation(Call);
  else if (Call.Through == Invocation::Library && Call.How == Operation::None)
    handOver(Call);
}

/// Futures, promises and `std::apply` pass tensors on where the run cannot
/// follow.
void Graphs::handOver(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (api::forwardsValues(C))
    unite(HandedOver, valuesIn(Call.argumentObjects()));
  if (api::kindOf(C.Site->getType()) == api::TypeKind::Tensor &&
      api::awaitsThread(C))
    Call.Result = {
        Engine.materialize(C.Site->getType(), Birth::Unknown, C.Site)};
}

void Graphs::beginCallback(const Callback &Running) {
  Callbacks.push_back(Running.OnNewThread
                          ? std::optional(Engine.frames().size())
                          : std::nullopt);
}

void Graphs::leaving() {
  if (const std::optional<Value> &Returned = Engine.frames().back()->Returned;
      Returned && !Callbacks.empty() &&
      Callbacks.back() == Engine.frames().size() - 1)
    unite(HandedOver, valuesIn(Returned->Objects));
}

/// Registration makes parameters of tensors that were made from constants.
void Graphs::constructed(Creation &New) {
  for (const ObjectId Module : New.Result.Objects)
    if (Memory.object(Module).IsConstructed && !New.IsCopy &&
        Memory.object(Module).Site == New.Site)
      for (const ObjectId Id :
           Memory.only(Sort::Tensor, Memory.reachedFrom({Module})))
        if (Id > Module)
          node(Id).State = Graph::Unknown;
}

/// Code that returns something from tensors alone is taken to compute it, as a
/// metric or a loss does. Any other may keep them, or differentiate them.
void Graphs::unseen(const UnseenCode &Unseen) {
  if (isa_and_nonnull<CXXDestructorDecl>(Unseen.Callee))
    return;
  const Ids Values = valuesIn(Unseen.argumentObjects());
  for (const ObjectId Id : Values)
    node(Id).Used = true;
  Own.IsUnseen |=
      !Values.empty() && (!Unseen.Callee || Code.isUsers(Unseen.Callee));
  const api::Call *C = Unseen.Call;
  if (!C || C->Site->getType()->isVoidType() || !C->Callee || C->Virtual ||
      Code.isKnownLibrary(C->Callee) || reachOf(Code, *C).Optimizers)
    unite(HandedOver, valuesIn(Memory.reachedFrom(Unseen.objects())));
  if (!C)
    return;
  if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C->Callee);
      Method && !Method->isConst() && C->Operator != OO_Call)
    unite(Acting, Values);
  for (const ObjectId Id : Unseen.Result.Objects) {
    node(Id).Sources = Values;
    node(Id).State = Graph::Unknown;
  }
}

Ids Graphs::ancestors(Ids Values, bool ThroughData, bool StopsAtMetrics) const {
  Ids Found = closure(std::move(Values), [&](ObjectId Id, Ids &Next) {
    const Node &Each = node(Id);
    if (StopsAtMetrics && Each.IsMetric)
      return;
    Next.append(Each.Sources);
    if (ThroughData)
      Next.append(Each.Data);
  });
  if (StopsAtMetrics)
    llvm::erase_if(Found, [&](ObjectId Id) { return node(Id).IsMetric; });
  return Found;
}

void Graphs::finish(const Ids &Survivors) {
  const Ids Kept = unionOf(valuesIn(Survivors), HandedOver);
  Ids Metrics, Ranked;
  for (const auto &[Id, Each] : Nodes) {
    if (Each.IsMetric)
      Metrics.push_back(Id);
    if (Each.IsRanked)
      Ranked.push_back(Id);
  }
  Fate.Differentiated = ancestors(Roots, /*ThroughData=*/false, false);
  Fate.FeedUpdate = ancestors(Roots, /*ThroughData=*/true, false);
  Fate.KeptAttached = ancestors(Kept, /*ThroughData=*/false, false);
  Fate.Scored = ancestors(Metrics, /*ThroughData=*/true, false);
  Fate.ActedOn =
      ancestors(unionOf(Kept, Acting), true, /*StopsAtMetrics=*/true);
  Fate.Ranked = ancestors(Ranked, true, /*StopsAtMetrics=*/true);

  const auto PlaceOf = [&](ObjectId Id) {
    return Code.context().getSourceManager().getExpansionLoc(
        Memory.object(Id).Site->getExprLoc());
  };
  for (const ObjectId Id : Fate.Differentiated)
    if (const Node &Each = node(Id);
        Memory.object(Id).Site &&
        (!Each.Models.empty() ||
         (Each.State != Graph::Constant && Each.State != Graph::Cut)))
      Facts.Differentiated.insert(PlaceOf(Id));
  for (const ObjectId Id : Fate.KeptAttached)
    if (!node(Id).Models.empty() && !api::isForward(State.Root))
      Facts.KeptAttached.insert(PlaceOf(Id));
  judgeSums();
  summarize();
}

void Graphs::describe(ObjectId Id, raw_ostream &Out) {
  static constexpr StringRef Names[] = {"unknown", "constant", "cut",
                                        "attached"};
  const auto Known = Nodes.find(Id);
  if (Known == Nodes.end())
    return;
  Out << ", graph " << Names[static_cast<int>(Known->second.State)];
  if (!Known->second.Models.empty())
    printObjects(Known->second.Models, Out << ", result of ");
  Out << (Known->second.IsLoss ? ", loss" : "");
}

} // namespace clang::nntidy::facts
