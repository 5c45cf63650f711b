// The runtime's parts for training, where they have no twin in LibTorch.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// Whether \p D is declared in the runtime's namespace.
bool isRuntimes(const Decl *D);

enum class RuntimePart {
  None,
  ModuleRef, ///< Stands for the module that it is made from.
  Mean,      ///< A loss or a score, which stands for its tensor.
  EvalGuard, ///< A guard that sets its module's mode as well.
  Loader,
  LoaderOptions,
  Checkpoint,  ///< Holds optimizers, and never steps them.
  Accumulator, ///< The same.
  Stream,      ///< Hands out the batches of the loader that it is made from.
  Scaler,
  Autocast,
  Average,        ///< Holds a model, and never steps it.
  AppliedAverage, ///< A guard that lends a model other weights.
  Update,         ///< Holds an optimizer, which `fit` steps.
  UpdateOptions,
  Group,
};
RuntimePart runtimePartOf(QualType Type);

/// Whether \p Class is `Update`, or a subclass of the user's.
bool isUpdate(const CXXRecordDecl *Class);

/// Whether \p Method is the `run` of such a class, which gets each batch.
bool runsUpdate(const CXXMethodDecl *Method);

bool isValueOfMean(const ValueDecl *Member);

enum class RuntimeCall {
  None,
  /// Its arguments are a model, an optimizer or updates, loaders, and a step
  /// or a tuple of them.
  Fit,
  Evaluate, ///< A model, a loader and a step.
  Trial,    ///< Trains by a callback, and undoes that.
  Freeze,
  Unfreeze,
  Tally,   ///< Adds scores to metrics, without their graphs.
  Score,   ///< An accuracy.
  Enlist,  ///< Adds a part to a checkpoint.
  Restore, ///< Loads every part of a checkpoint.
  Tie,     ///< Its arguments are a model, a parameter and its source.
  Share,   ///< Sums or copies the values of a tensor or a model among ranks.
  Adopt,   ///< Gives an average's weights to its model.
  Held,    ///< Returns the model or the optimizer that its receiver holds.
  Train,   ///< The `run` or `step` of `Update` itself, which a subclass calls.
};
RuntimeCall runtimeCallOf(const Call &C);

/// LibTorch's `Cloneable` or the runtime's.
bool derivesFromCloneable(const CXXRecordDecl *Class);

/// Whether the parse has the declaration of `nntidy::tie`.
bool declaresTie(ASTContext &Context);

/// Whether \p Function is a free function that acts on its first argument as a
/// method would, such as `unique_parameters(model)`.
bool actsAsMethod(const FunctionDecl *Function);

/// The position of `drop_last` among the members of a loader's options.
std::optional<size_t> dropLastFlagOf(QualType Options);

/// Whether \p C is one of the functions that make a tuple of steps for `fit`.
bool bundlesSteps(const Call &C);

/// The positions of the loaders and the step in a call of `fit` or `evaluate`.
struct LoopArguments {
  std::optional<size_t> Training, Validation;
  size_t Step = 0;
};
LoopArguments loopArgumentsOf(const Call &C);

} // namespace clang::nntidy::api
