// What a call into LibTorch or the standard library does.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

enum class Operation {
  None,

  // The registry.
  RegisterParameter,
  RegisterBuffer,
  RegisterModule,
  ReplaceModule,
  UnregisterModule,
  AddChild,       ///< Puts its arguments into a module container.
  Extend,         ///< The same with the children of another container.
  ListParameters, ///< Returns copies of the handles of registered tensors.
  ListChildren,   ///< Returns registered modules, or one of them.
  CloneModule,
  ApplyToModules,
  RunModule,

  // Modes.
  QueryMode,
  SetMode,
  /// What `nntidy::evaluate` does before and after its step.
  BeginEvaluation,
  EndEvaluation,

  // Handles and collections.
  Same,    ///< Returns its receiver, or its first argument, in another form.
  Move,    ///< `std::move`.
  Element, ///< Returns a part of its receiver, or of its first argument.
  Insert,  ///< Adds its arguments to a collection.
  Emplace, ///< Builds an element of a collection, or an optional's value.
  Reset,   ///< Gives a handle a new value, or none.
  Make,    ///< `make_shared` and its kin.
  Resize,
  Clear,
  Swap,
  Exchange,
  Tie,
  CopyOut,  ///< An algorithm that writes its inputs through an output iterator.
  Generate, ///< One that writes what its callback returns.
  ForEach,  ///< An algorithm that calls its argument once for each element.

  // Tensors and their options.
  RequireGradients,
  SetLayerOption, ///< One that decides what state a layer has.
  Random,
  FillRandom,
  InPlace,
  View,   ///< Shares its receiver's storage.
  Detach, ///< A view that is cut off from the graph.
  Transfer,
  CloneTensor,
  ReadScalars,
  Describe, ///< Reads a tensor's shape or kind, and none of its values.

  // Training.
  Backward,
  Gradient,
  MutableGradient,
  ClearOptimizer,
  ClearModule,
  StepOptimizer,
  StepScheduler,
  AddParameters,
  Load,
};

/// Overrides count as the LibTorch method that they replace.
Operation operationOf(const Call &C);

/// Whether \p C, which is a \p How, changes its subject and returns it; and
/// whether it returns a new tensor on its subject's storage.
bool returnsItsSubject(const Call &C, Operation How);
bool returnsView(Operation How);

/// Whether \p Function is the `forward` of a module.
bool isForward(const FunctionDecl *Function);

/// The `forward` that a holder of \p Class calls, if it has just one.
const FunctionDecl *forwardOf(const CXXRecordDecl *Class);

/// Whether \p Type is the result of `std::bind`, `std::async` or the like.
bool isBoundCall(QualType Type);

/// Whether \p Function is a module's `reset()`, which is part of construction.
bool isReset(const FunctionDecl *Function);

/// Whether \p Function is a module's own `to()`.
bool isTransfer(const FunctionDecl *Function);

/// Whether \p Function is a module's own `train(bool)`.
bool overridesMode(const FunctionDecl *Function);

/// Whether a call on a holder asks if it is empty, and whether it fails if so.
bool testsForEmpty(const Call &C);
bool needsValue(const Call &C);

/// What an in-place operation does to the values that were there.
enum class Overwrite { Scales, Adds, Zeroes, Replaces };
Overwrite overwriteOf(const Call &C);

/// Whether an `Operation::Transfer` may change the device, and not just the
/// type.
bool movesToDevice(const Call &C);

/// The position of the flag in a call such as `requires_grad_()`.
size_t flagOf(const Call &C);

/// Whether a call that a template leaves unresolved is, by its name, a
/// `backward()` or a forward.
bool looksLikeBackward(const Call &C);
bool looksLikeForward(const Call &C);

/// Whether an `Insert` or `Emplace` keeps all that was there, and adds to it.
bool appends(const Call &C);

/// `parameters()`, and not `parameters(false)` or `buffers()`.
bool listsAllParameters(const Call &C);

/// Which part of a pair or tuple `get<N>` takes.
std::optional<int64_t> positionOf(const Call &C);

/// The position of the output iterator of `CopyOut` and `Generate`.
unsigned outputArgument(const Call &C);

/// The type that an `Operation::Make` or `Operation::Emplace` builds, and the
/// arguments that go to its constructor.
struct Forwarding {
  QualType Type;
  ArrayRef<const Expr *> Arguments;
};
Forwarding forwardingOf(const Call &C);

} // namespace clang::nntidy::api
