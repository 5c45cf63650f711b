// The calls that clear, compute and apply gradients.
#include "facts/optimizers/EventReader.h"

#include "api/Optimizers.h"
#include "api/Runtime.h"
#include "api/Types.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

void EventReader::appendOn(EventKind Kind, const api::Call &C) {
  Event New{Kind, C.Site->getExprLoc(), Places.receiverOf(C)};
  if (C.Receiver)
    New.Type = api::pointee(C.Receiver->IgnoreParenImpCasts()->getType());
  append(std::move(New));
}

/// The call of `grad()` or `mutable_grad()` whose storage \p E is, if any.
static Operation gradientIn(const PlaceResolver &Places, const Expr *E) {
  for (int Depth = 0; E && Depth < 8; ++Depth) {
    if (const Expr *Value = Places.onlyValueOf(E)) {
      E = Value;
      continue;
    }
    E = api::unwrap(E);
    if (const auto *Copy = dyn_cast<CXXConstructExpr>(E);
        Copy && Copy->getNumArgs() == 1) {
      E = Copy->getArg(0);
      continue;
    }
    const std::optional<api::Call> C = api::asCall(E);
    const Operation How = C ? api::operationOf(*C) : Operation::None;
    if (!C || (How != Operation::Detach && How != Operation::View &&
               How != Operation::InPlace))
      return How;
    E = C->Receiver;
  }
  return Operation::None;
}

void EventReader::readGradientWrite(const api::Call &C) {
  const Expr *Tensor = C.subject();
  if (gradientIn(Places, Tensor) != Operation::Gradient)
    return;
  const api::Overwrite How = api::overwriteOf(C);
  Event New{EventKind::Unseen, C.Site->getExprLoc()};
  New.May.Clear =
      How == api::Overwrite::Zeroes || How == api::Overwrite::Replaces;
  New.May.Backward =
      How == api::Overwrite::Adds || How == api::Overwrite::Replaces;
  if (New.May.Clear || New.May.Backward)
    append(std::move(New));
}

void EventReader::readStep(const api::Call &C) {
  const SourceLocation Site = C.Site->getExprLoc();
  if (!C.Arguments.empty() && !C.Arguments.front()->isDefaultArgument() &&
      !Places.resolve(C.Arguments.front()).Null &&
      api::kindOf(C.Arguments.front()->getType()) == TypeKind::Function) {
    const LambdaExpr *Closure = Places.lambdaIn(C.Arguments.front());
    if (!Closure ||
        !splice({Code.definitionOf(Closure->getCallOperator()), Site}))
      appendAnything(Site);
  }
  appendOn(EventKind::Step, C);
  // The user's own optimizer may clear as a part of its step.
  const FunctionDecl *Definition = Code.definitionOf(C.Callee);
  const Flow *Own = Definition ? All.of(Definition) : nullptr;
  if (Own && llvm::any_of(Own->Nodes, [](const Event &Node) {
        return Node.Kind == EventKind::ClearOptimizer ||
               (Node.May.Clear && Node.Through == Route::Direct);
      })) {
    Event Clears{EventKind::Unseen, Site};
    Clears.May.Clear = true;
    append(std::move(Clears));
  }
}

bool EventReader::readOperation(const api::Call &C, Operation How) {
  const SourceLocation Site = C.Site->getExprLoc();
  if (api::clipsGradients(C) && !C.Arguments.empty()) {
    Event Clip{EventKind::Clip, Site};
    Clip.Related = Places.ownersOf(C.Arguments.front());
    const auto *Whole = dyn_cast_or_null<Expr>(Path(Code, Site).statement());
    Clip.IsRead = !Whole || api::unwrap(Whole) != C.Site;
    append(std::move(Clip));
    return true;
  }
  if (const api::RuntimeCall Does = api::runtimeCallOf(C);
      Does == api::RuntimeCall::Fit || Does == api::RuntimeCall::Restore) {
    // A restored optimizer has stepped before.
    const bool Trains = Does == api::RuntimeCall::Fit;
    Event New{EventKind::Unseen, Site};
    New.May = {Trains, Trains, /*Step=*/true};
    append(std::move(New));
    return true;
  }
  switch (How) {
  case Operation::Backward:
    if (C.Receiver && api::runtimePartOf(api::pointee(C.Receiver->getType())) ==
                          api::RuntimePart::Accumulator)
      appendOn(EventKind::Backward, C);
    else
      append({EventKind::Backward, Site});
    return true;
  case Operation::ClearOptimizer:
    appendOn(EventKind::ClearOptimizer, C);
    return true;
  case Operation::ClearModule:
    appendOn(EventKind::ClearModule, C);
    return true;
  case Operation::StepOptimizer:
    readStep(C);
    return true;
  case Operation::StepScheduler:
    appendOn(EventKind::SchedulerStep, C);
    return true;
  case Operation::AddParameters:
    appendOn(EventKind::AddParameters, C);
    return true;
  case Operation::MutableGradient: {
    Event Writes{EventKind::Unseen, Site};
    Writes.May = {true, true, false};
    append(std::move(Writes));
    return true;
  }
  case Operation::InPlace:
    readGradientWrite(C);
    return true;
  case Operation::Load: {
    // An optimizer that is loaded has stepped before.
    const Expr *Loaded = C.subject();
    if (Loaded && api::kindOf(Loaded->getType()) == TypeKind::Optimizer) {
      Event Resumes{EventKind::Unseen, Site, Places.resolve(Loaded)};
      Resumes.Type = Loaded->getType();
      Resumes.May.Step = true;
      append(std::move(Resumes));
    }
    return true;
  }
  default:
    return false;
  }
}

} // namespace clang::nntidy::facts
