// The results of models and of losses.
#include "facts/autograd/Graphs.h"

#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::GradMode;

/// The activation that a layer, or the last layer of a `Sequential`, applies.
static ForwardSummary lastLayerOf(const Heap &Memory, ObjectId Id,
                                  const Record &Known) {
  const Object &Last =
      Memory.object(Memory.object(Id).Escaped ? Id : Known.Last.value_or(Id));
  ForwardSummary Found{api::activationOf(Last.Class)};
  if (Found.Ends == api::Activation::None)
    Found.Ends = api::activationOfFunctional(Last.Site);
  if (Last.Site)
    Found.Applied = Last.Site->getExprLoc();
  return Found;
}

ForwardSummary Graphs::summaryOf(const Forward &Running) const {
  ForwardSummary Found = Facts.Summaries.lookup(Running.Definition);
  if (Running.Class && !Code.isUsers(Running.Class)) {
    const ObjectId Only = Running.Modules.front();
    Found = lastLayerOf(Memory, Only, Modules[Only]);
    if (Modules[Only].Children.empty())
      for (const auto &[Index, Twin] : llvm::enumerate(Runs.twinsOf(Only))) {
        const auto &[In, Id] = Twin;
        const ForwardSummary Each = lastLayerOf(In->Memory, Id, (*In)[Id]);
        if (Index == 0)
          Found = Each;
        else if (Each.Ends != Found.Ends)
          Found = {};
      }
  }
  Found.IsUnseen |= Running.IsUnseen;
  for (const FunctionDecl *Layer : Running.Layers) {
    Found.Differentiates |= Facts.Summaries.lookup(Layer).Differentiates;
    Found.IsUnseen |= Facts.Summaries.lookup(Layer).IsUnseen;
  }
  return Found;
}

void Graphs::followForward(const Invocation &Call) {
  const Forward &Running = Runs.current();
  Current = summaryOf(Running);
  const Ids Inputs = valuesIn(Call.argumentObjects());
  const bool Learns = Running.Modules.size() == 1 &&
                      !Frozen.isFrozen(Running.Modules.front()) &&
                      (api::has(Runs.stateOf(Running.Modules.front()),
                                api::State::Parameters) ||
                       api::isModuleContainer(Running.Class));
  for (const ObjectId Id : Call.Result.Objects) {
    Node &New = node(Id);
    derive(New, /*IsTrainable=*/false, Inputs, Call.site());
    New.Activated = Current.Ends;
    New.ActivatedAt = Current.Applied;
    if (Running.IsFunction)
      continue;
    New.Models = Running.Modules;
    New.IsLoss = false;
    New.Discrete = Current.Discrete;
    if (Gradients.mode() == GradMode::Off && !Current.Differentiates)
      New.cut(Call.site()->getExprLoc());
    else if (New.Discrete.isValid())
      New.State = Graph::Constant;
    else if (Gradients.mode() == GradMode::On && Learns && !Current.CutsGraph)
      New.State = Graph::Attached;
    else if (New.State != Graph::Attached || Current.CutsGraph)
      New.State = Graph::Unknown;
  }
  if (const std::optional<api::Loss> Kind = api::asLoss(Running.Class)) {
    const Object &Layer = Memory.object(Running.Modules.front());
    followLoss(*Kind, Call,
               Layer.Origin == Birth::Built ? Layer.Site : nullptr);
  }
  Own.Differentiates |= Current.Differentiates;
  Own.IsUnseen |= Current.IsUnseen;
}

/// \p Options is the expression that would name a reduction.
void Graphs::followLoss(const api::Loss &Kind, const Invocation &Call,
                        const Expr *Options) {
  const Ids Inputs =
      Call.Arguments.empty() ? Ids() : valuesIn(Call.Arguments[0].Objects);
  const auto Every = [&](auto Test) {
    return !Inputs.empty() &&
           llvm::all_of(Inputs, [&](ObjectId Id) { return Test(node(Id)); });
  };
  if (Kind.Rejects != api::Activation::None &&
      Every([&](const Node &In) { return In.Activated == Kind.Rejects; }))
    Facts.DoubleActivations.push_back(
        {Call.site(), node(Inputs.front()).ActivatedAt, Kind.Rejects});
  for (const ObjectId Id : Inputs)
    node(Id).IsRanked |= Kind.Rejects != api::Activation::None;
  bool IsMean = Options != nullptr;
  forEachStatement(Options, [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      IsMean &= !api::isOtherReduction(Name->getDecl()) &&
                api::kindOf(Name->getType()) != api::TypeKind::Options;
  });
  const bool PredictionIsCut =
      Every([](const Node &In) { return In.State == Graph::Cut; });
  const bool PredictionIsDiscrete = Every(std::mem_fn(&Node::isDiscrete));
  // A target that is not known to have a graph is taken to be data.
  const bool TargetIsData =
      Call.Arguments.size() > 1 &&
      llvm::all_of(valuesIn(Call.Arguments[1].Objects), [&](ObjectId Id) {
        return llvm::none_of(node(Id).Sources, [&](ObjectId From) {
          return Memory.object(From).Origin == Birth::Built;
        });
      });
  for (const ObjectId Id : Call.Result.Objects) {
    Node &New = node(Id);
    New.IsLoss = New.IsMetric = true;
    New.IsBatchMean = IsMean;
    if (PredictionIsCut && TargetIsData && New.State == Graph::Unknown)
      New.cut(node(Inputs.front()).CutAt);
    if (PredictionIsDiscrete && TargetIsData && New.State == Graph::Unknown)
      New.State = Graph::Constant;
  }
}

void Graphs::summarize() {
  const Ids Returned = valuesIn(State.Result);
  if (!Returned.empty() && llvm::all_of(Returned, [&](ObjectId Id) {
        return node(Id).Activated == node(Returned.front()).Activated;
      })) {
    Own.Ends = node(Returned.front()).Activated;
    Own.Applied = node(Returned.front()).ActivatedAt;
  }
  if (!Returned.empty() && llvm::all_of(Returned, [&](ObjectId Id) {
        return node(Id).isDiscrete();
      }))
    Own.Discrete = node(Returned.front()).Discrete;
  Own.CutsGraph = llvm::any_of(
      Returned, [&](ObjectId Id) { return node(Id).State == Graph::Cut; });
  Facts.Summaries[State.Root] = Own;
}

} // namespace clang::nntidy::facts
