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
};
RuntimePart runtimePartOf(QualType Type);

bool isValueOfMean(const ValueDecl *Member);

enum class RuntimeCall {
  None,
  Fit,      ///< Its arguments are a model, an optimizer, loaders and a step.
  Evaluate, ///< A model, a loader and a step.
  Trial,    ///< Trains by a callback, and undoes that.
  Freeze,
  Unfreeze,
  Tally,   ///< Adds scores to metrics, without their graphs.
  Score,   ///< An accuracy.
  Enlist,  ///< Adds a part to a checkpoint.
  Restore, ///< Loads every part of a checkpoint.
  Tie,     ///< Its arguments are a model, a parameter and its source.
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

/// The positions of the loaders and the step in a call of `fit` or `evaluate`.
struct LoopArguments {
  std::optional<size_t> Training, Validation;
  size_t Step = 0;
};
LoopArguments loopArgumentsOf(const Call &C);

} // namespace clang::nntidy::api
