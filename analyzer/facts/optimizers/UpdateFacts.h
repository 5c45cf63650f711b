// The order in which each optimizer is cleared, given gradients and stepped.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

class Program;

/// A call, and the call in the judged function that leads to it.
struct Moment {
  SourceLocation Site;
  SourceLocation Via;
};

/// What a step has to work with.
enum class Gradients {
  Usable,      ///< New ones on some path, or nothing is known.
  Stale,       ///< Those of an earlier step, never cleared, are among them.
  Cleared,     ///< They were computed for it and then cleared.
  Interrupted, ///< They are cleared just before the last batch of each group.
  NotComputed, ///< There is no `backward()` since the last clearing.
  Unreached,   ///< Each `backward()` since then reaches only other parameters.
  /// Its function clears another optimizer, and never this one.
  NeverCleared,
};

struct StepFacts {
  Moment Step;
  Gradients Has = Gradients::Usable;
  /// For `Stale`: the step that already used them.
  Moment EarlierStep = {};
  /// The `backward()` before this step; invalid if only a caller can have one.
  Moment Backward = {};
  /// Except for `Stale`: the last clearing. Invalid for a new model, whose
  /// `Backward` is the one that comes too late.
  Moment Clearing = {};
  /// For `Stale`: the loop, if the earlier step lies in its previous iteration.
  SourceLocation Loop = {};
  /// For `Unreached`: a forward of the model that the loss comes from.
  SourceLocation Forward = {};
};

/// A scheduler that steps before its optimizer's first step, on every path.
struct EarlyScheduler {
  const ValueDecl *Name;
  Moment SchedulerStep;
  Moment OptimizerStep;
  bool IsStepLR;
};

/// A step after every batch of an accumulator, whether or not its group ended.
struct EagerStep {
  Moment Step;
  Moment Backward;
};

/// A clipping that no step sees.
struct IdleClip {
  Moment Clip;
  /// If not, there are no gradients to clip yet.
  bool AfterStep;
  /// That step, or the clearing.
  Moment Cause;
  /// The step that it is meant for, if only one can be.
  Moment Step;
  /// That step's own function has unscaled the gradients by then.
  bool IsUnscaled = false;
};

/// A clipping of gradients that carry the factor of a `nntidy::GradScaler`.
struct EarlyClip {
  Moment Clip;
  /// The `backward()` of a scaled loss; invalid if only a caller can have one.
  Moment Backward;
  /// The scaler's `unscale_` or `step` that takes the factor out.
  Moment Unscaling;
  bool IsStep;
  /// Each path leads from one `backward()` through this clipping alone to that
  /// call, so the gradients can be unscaled sooner.
  bool IsOnlyWay = false;
  bool IsDisabled = false;
};

/// One optimizer, as seen from one function. A step in a function with several
/// callers appears once for each.
struct UpdateFacts {
  /// The variable or member that holds it.
  const ValueDecl *Name = nullptr;
  std::vector<StepFacts> Steps;
  std::vector<EarlyScheduler> EarlySchedulers;
  std::vector<EagerStep> EagerSteps;
  std::vector<IdleClip> IdleClips;
  std::vector<EarlyClip> EarlyClips;
};

std::vector<UpdateFacts> analyseUpdates(const Program &All);

} // namespace clang::nntidy::facts
