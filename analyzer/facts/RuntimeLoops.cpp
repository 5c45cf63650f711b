#include "facts/RuntimeLoops.h"

#include "api/Runtime.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::RuntimeCall;

/// The position of the optimizer or the updates in a call of `fit`.
constexpr size_t TrainersAt = 1;

/// The optimizers among \p Trainers, and those that the updates there hold. An
/// override may step any that it can reach.
Ids RuntimeLoops::optimizersIn(const Ids &Trainers) const {
  const auto IsOptimizer = [&](ObjectId Id) {
    return api::isOptimizer(api::typeOf(Memory.object(Id).Class));
  };
  Ids Found;
  for (const ObjectId Trainer : Trainers)
    for (const ObjectId Id :
         IsOptimizer(Trainer) ? Ids{Trainer} : Memory.reachedFrom({Trainer}))
      if (IsOptimizer(Id))
        unite(Found, Id);
  return Found;
}

Value RuntimeLoops::heldBy(const Invocation &Call) const {
  Ids Held;
  for (const ObjectId Id : Call.Receiver.Objects)
    unite(Held, Memory.object(Id).Captured);
  if (!api::isOptimizer(Call.site()->getType()))
    return {Memory.only(Sort::Module, Held)};
  Held = optimizersIn(Held);
  return Held.size() == 1 ? Value{Held}
                          : Engine.compute(Call.site()->getType(), Call.site());
}

/// An update that overrides `run` may work from the loss's value alone.
bool RuntimeLoops::differentiates(const Ids &Trainers) const {
  const auto RunsWithout = [&](const CXXMethodDecl *Method) {
    if (!api::runsUpdate(Method))
      return false;
    const FunctionDecl *Body = Code.definitionOf(Method);
    return !Body || !Code.may(Body, Action::Differentiates);
  };
  return llvm::none_of(Trainers, [&](ObjectId Id) {
    return api::anyInHierarchy(
        Memory.object(Id).Class, [&](const CXXRecordDecl *Each) {
          return isFollowed(Code, Each) &&
                 llvm::any_of(Each->methods(), RunsWithout);
        });
  });
}

/// The objects of an argument such as `{critic, generator}`; empty unless it
/// spells out each of them.
SmallVector<ObjectId, 2> RuntimeLoops::inWrittenOrder(const Invocation &Call,
                                                      size_t Index) {
  const Ids &All = Call.Arguments[Index].Objects;
  llvm::SmallSetVector<ObjectId, 2> Found;
  forEachStatement(Call.Written[Index], [&](const Stmt *S) {
    const Ids Named =
        isa<DeclRefExpr, MemberExpr>(S) ? Engine.namedIn(S) : Ids();
    for (const ObjectId Id : All)
      if (Memory.object(Id).Site == S || Named == Ids{Id})
        Found.insert(Id);
  });
  if (Found.size() != All.size())
    return {};
  return Found.takeVector();
}

/// Runs the user's step on one batch, and returns its scores.
Value RuntimeLoops::runStep(const Invocation &Call, const Ids &Step) {
  // As many as any step has parameters.
  SmallVector<Value, 8> Batch(8);
  for (Value &Part : Batch)
    Part = {{Memory.add({Sort::Tensor, Birth::Unknown, nullptr, Call.site()})}};
  return Engine.callClosures(Step, Batch, Call.site()).value_or(Value());
}

/// All of an update but for the optimizer's step.
void RuntimeLoops::train(const Invocation &Call, const Ids &Step,
                         const Ids &Trainers) {
  Engine.announce(Call.Syntax, Operation::SetMode, {Call.Arguments.front()});
  const Value Scores = runStep(Call, Step);
  if (differentiates(Trainers))
    Engine.announce(Call.Syntax, Operation::Backward, {{}, {Scores}});
}

void RuntimeLoops::fit(const Invocation &Call, size_t StepsAt) {
  const Ids &Trainers = Call.Arguments[TrainersAt].Objects;
  const Ids &Steps = Call.Arguments[StepsAt].Objects;
  const auto Apply = [&](const Ids &Some) {
    Engine.announce(Call.Syntax, Operation::StepOptimizer,
                    {{optimizersIn(Some)}});
  };
  if (api::partsOf(Call.Written[StepsAt]->getType()).size() < 2) {
    train(Call, Steps, Trainers);
    return Apply(Trainers);
  }
  if (const auto Updates = inWrittenOrder(Call, TrainersAt),
      Own = inWrittenOrder(Call, StepsAt);
      !Own.empty() && Own.size() == Updates.size()) {
    for (const auto [Update, Step] : llvm::zip(Updates, Own)) {
      train(Call, {Step}, {Update});
      Apply({Update});
    }
    return;
  }
  // It is not known which optimizer each step is for.
  for (const ObjectId Step : Steps) {
    train(Call, {Step}, Trainers);
    Apply({});
  }
  Apply(Trainers);
}

void RuntimeLoops::evaluate(const Invocation &Call, size_t StepsAt) {
  const Value &Model = Call.Arguments.front();
  Engine.announce(Call.Syntax, Operation::BeginEvaluation, {Model});
  runStep(Call, Call.Arguments[StepsAt].Objects);
  Engine.announce(Call.Syntax, Operation::EndEvaluation, {Model});
}

void RuntimeLoops::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.Through == Invocation::Modelled)
    return;
  // `average.model()->eval()`.
  if ((C.Operator == OO_Arrow || C.Operator == OO_Star) &&
      !Call.Receiver.Objects.empty() &&
      api::runtimePartOf(api::typeOf(C.calleeClass())) ==
          api::RuntimePart::ModuleRef)
    return Call.standIn(Call.Receiver);
  const RuntimeCall Does = api::runtimeCallOf(C);
  if (Does == RuntimeCall::None || Does == RuntimeCall::Score)
    return;
  Call.standIn(Does == RuntimeCall::Held ? heldBy(Call) : Value());
  if (llvm::is_contained(
          {RuntimeCall::Held, RuntimeCall::Adopt, RuntimeCall::Share}, Does))
    return;
  // A template's call may be of another overload than the one that was guessed.
  if (C.Site->isTypeDependent() || Call.Arguments.empty() ||
      Does == RuntimeCall::Train) {
    Engine.callUnseen({Call, C.Site, C.Callee, &C});
    return;
  }
  if (Does != RuntimeCall::Fit && Does != RuntimeCall::Evaluate)
    return;
  const api::LoopArguments At = api::loopArgumentsOf(C);
  if (At.Training)
    fit(Call, At.Step);
  if (At.Validation)
    evaluate(Call, At.Step);
}

} // namespace clang::nntidy::facts
