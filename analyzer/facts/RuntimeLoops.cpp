#include "facts/RuntimeLoops.h"

#include "api/Runtime.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::RuntimeCall;

/// Runs the user's step on one batch, and returns its scores.
Value RuntimeLoops::runStep(const Invocation &Call, size_t Step) {
  // As many as any step has parameters.
  SmallVector<Value, 8> Batch(8);
  for (Value &Part : Batch)
    Part = {{Memory.add({Sort::Tensor, Birth::Unknown, nullptr, Call.site()})}};
  return Engine.callClosures(Call.Arguments[Step].Objects, Batch, Call.site())
      .value_or(Value());
}

void RuntimeLoops::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const RuntimeCall Does = api::runtimeCallOf(C);
  if (Does == RuntimeCall::None || Does == RuntimeCall::Score ||
      Call.Through == Invocation::Modelled)
    return;
  Call.standIn();
  // A template's call may be of another overload than the one that was guessed.
  if (C.Site->isTypeDependent() || Call.Arguments.empty()) {
    Engine.callUnseen({Call, C.Site, C.Callee, &C});
    return;
  }
  if (Does != RuntimeCall::Fit && Does != RuntimeCall::Evaluate)
    return;
  const api::LoopArguments At = api::loopArgumentsOf(C);
  const Value &Model = Call.Arguments.front();
  if (At.Training) {
    Engine.announce(C, Operation::SetMode, {Model});
    Engine.announce(C, Operation::Backward, {{}, {runStep(Call, At.Step)}});
    Engine.announce(C, Operation::StepOptimizer, {Call.Arguments[1]});
  }
  if (At.Validation) {
    Engine.announce(C, Operation::BeginEvaluation, {Model});
    runStep(Call, At.Step);
    Engine.announce(C, Operation::EndEvaluation, {Model});
  }
}

} // namespace clang::nntidy::facts
