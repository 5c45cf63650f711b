// What the runtime's guard, metrics, checkpoints and loops do.
#include "facts/training/Tracer.h"

#include "api/Runtime.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::GradMode;
using api::Mode;
using api::RuntimeCall;
using api::RuntimePart;

void Tracer::beginEvaluation(const Ids &Modules, const Expr *Site) {
  Gradients = GradMode::Off;
  Summary.SetsMode = true;
  for (const ObjectId Module : Modules)
    Evaluations.push_back(
        {Mode::Eval, Module, Site, CurrentLoop, Updates.size()});
}

/// Returns whether \p Variable is an `EvalGuard`.
bool Tracer::declareEvalGuard(const VarDecl *Variable) {
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(
      Variable->getInit() ? api::unwrap(Variable->getInit()) : nullptr);
  if (!Made || Made->getNumArgs() != 1 ||
      api::runtimePartOf(Variable->getType()) != RuntimePart::EvalGuard)
    return false;
  beginEvaluation(evaluate(Made->getArg(0)).Objects, Made);
  return true;
}

Value Tracer::constructPart(QualType Type, ArrayRef<const Expr *> Arguments,
                            const Expr *Site, Value Made) {
  switch (api::runtimePartOf(Type)) {
  case RuntimePart::EvalGuard:
    // It is not a variable of its own, so its end is not followed.
    setMode(Made.Objects, Mode::Unknown, Site);
    return Made;
  case RuntimePart::LoaderOptions:
    if (api::dropsLastBatch(Type, Arguments, Code.context()))
      noteDropLast(Made.Objects, Site);
    return Made;
  case RuntimePart::Checkpoint:
    unite(Enlisted, Made.Objects);
    return Made;
  case RuntimePart::Loader:
    return droppingLoader(Made.Objects).value_or(Made);
  default:
    return Made;
  }
}

/// Runs the step of `fit` or `evaluate` on a batch of \p Loader, and returns
/// its scores.
Ids Tracer::runStep(const api::Call &C, const Operands &Given, size_t Loader,
                    size_t Step, bool Trains) {
  Loops.push_back({C.Site, CurrentLoop, Trains, Trains, /*RunsModule=*/true});
  for (const ObjectId Id : Given.Arguments[Loader].Objects)
    if (auto *Known = Loaders.find(Id); Known != Loaders.end())
      Known->second.push_back(Loops.size() - 1);

  const llvm::SaveAndRestore Guard(Gradients);
  const llvm::SaveAndRestore Modes(Evaluations);
  if (!Trains)
    beginEvaluation(Given.Arguments.front().Objects, C.Site);
  // As many as any step has parameters.
  SmallVector<Value, 8> Batch(8);
  for (Value &Part : Batch)
    Part = {{Memory.add({Sort::Tensor, Birth::Unknown, nullptr, C.Site})}};
  return callClosures(Given.Arguments[Step].Objects, nullptr, Batch)
      .value_or(Value())
      .Objects;
}

void Tracer::followFit(const api::Call &C, const Operands &Given) {
  constexpr size_t Optimizer = 1, Training = 2, Validation = 3;
  const size_t Step = Given.Arguments.size() - 2;
  const Ids &Model = Given.Arguments.front().Objects;
  setMode(Model, Mode::Train, C.Site);
  backward(C, runStep(C, Given, Training, Step, /*Trains=*/true));
  stepOptimizer(C.Site, Given.Arguments[Optimizer].Objects);
  if (Step != Validation)
    runStep(C, Given, Validation, Step, /*Trains=*/false);

  // The options are not followed, so any scheduler that is named may be in
  // them.
  for (auto &[Id, Each] : Drivers) {
    Each.Escaped |=
        Each.IsScheduler && (!Each.Name || Each.Name->isReferenced());
    Each.RebuiltIn.reset();
  }
}

/// Returns whether it has dealt with the call.
bool Tracer::followRuntime(const api::Call &C) {
  const RuntimeCall How = api::runtimeCallOf(C);
  if (How == RuntimeCall::None || How == RuntimeCall::Score)
    return false;
  const Operands Given = operandsOf(C);
  const Ids Arguments = Operands{{}, Given.Arguments}.objects();
  // A template's call may be of another overload than the one that was guessed.
  if (C.Site->isTypeDependent() || Given.Arguments.empty()) {
    callUnseen(C, Given);
    return true;
  }
  const Ids &First = Given.Arguments.front().Objects;
  switch (How) {
  case RuntimeCall::Fit:
    followFit(C, Given);
    break;
  case RuntimeCall::Evaluate:
    runStep(C, Given, /*Loader=*/1, /*Step=*/2, /*Trains=*/false);
    break;
  case RuntimeCall::Freeze:
    unite(Frozen, First);
    break;
  case RuntimeCall::Unfreeze:
    llvm::erase_if(Frozen,
                   [&](ObjectId Id) { return llvm::is_contained(First, Id); });
    break;
  case RuntimeCall::Tally:
    for (const ObjectId Id : valuesIn(Arguments))
      node(Id).Used = node(Id).IsMetric = true;
    break;
  case RuntimeCall::Enlist:
    unite(Enlisted, Arguments);
    break;
  case RuntimeCall::Restore:
    noteLoad(Enlisted);
    break;
  default:
    break;
  }
  return true;
}

} // namespace clang::nntidy::facts
