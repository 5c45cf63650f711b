// Which rule a call has, and the calls that ask about tensors, modules and
// datasets without computing anything.
#pragma once

#include "api/Call.h"
#include "api/tensors/Rules.h"

namespace clang::nntidy::api {

struct TensorOperation {
  /// Without the underscore of a form in place; `add` for `+` and `+=`.
  StringRef Name;
  /// Null if it has none.
  const Rule *How = nullptr;
  bool IsInPlace = false;
  bool IsFunctional = false;
  /// It may give its subject any shape and dtype.
  bool Replaces = false;
};
TensorOperation tensorOperationOf(const FunctionDecl *Callee);

/// Whether its form in place gives a tensor another shape, as `squeeze_` does.
bool isReshaping(const Rule &How);

/// As `contiguous()` and `to()` do if there is nothing to change.
bool mayReturnItself(const Rule &How, StringRef Operation);

/// `options.device(kCUDA)`, `torch::dtype(kLong)` and the like.
bool setsPlacement(const Call &C);

enum class Query {
  None,
  Size,
  Sizes,
  Rank,
  Count,
  IsDefined,
  IsFloating,
  Dtype,
  Placement, ///< A device, its type, or options.
  IsOnHost,
  IsOnCuda,
  HasCuda, ///< Whether the machine has another device.
  Accessor,
  Pointer,
  Value, ///< `item()` and the like, which say nothing of a tensor's type.
};
Query queryOf(const Call &C);

/// Whether the `Query::Placement` \p C is about the dtype too.
bool includesDtype(const Call &C);

/// The arguments of `accessor<T, N>` or `data_ptr<T>`.
struct Access {
  Dtype Element = Dtype::Unknown;
  std::optional<int64_t> Rank = std::nullopt;
  /// It is meant for a kernel.
  bool IsPacked = false;
};
Access accessOf(const Call &C);

bool isAboutAutocast(const Call &C);

/// Whether \p C reads the memory behind its pointers on the host.
bool readsOnHost(const Call &C);

/// Whether \p Pointer points into a standard collection or a variable.
bool isHostMemory(const Expr *Pointer);
bool allocatesOnDevice(const Call &C);

enum class ModuleCall {
  None,
  Move, ///< `to()`.
  Length,
  IsEmpty,
  Child, ///< By position or key.
  Children,
  Apply,
  Cast,  ///< `as<T>()`.
  Inert, ///< It changes no size, dtype or device.
};
ModuleCall moduleCallOf(const Call &C);

bool isSequential(const CXXRecordDecl *Class);
/// Whether a loop over a \p Class gives its children.
bool iteratesChildren(const CXXRecordDecl *Class);
bool isFunctionalLayer(const CXXRecordDecl *Class);

/// The layer of LibTorch's that \p Class is or derives from; null if none.
const CXXRecordDecl *layerOf(const CXXRecordDecl *Class);
/// Its name without `Impl`.
StringRef holderNameOf(const CXXRecordDecl *Class);
/// The constructor of its options that takes \p Count values.
const FunctionDecl *optionsConstructorOf(const CXXRecordDecl *Layer,
                                         size_t Count);
bool isOptionsMember(const ValueDecl *Member);
/// Whether the options of the layer that is given as \p Name count as one's
/// own.
bool lendsOptions(StringRef Name);

enum class DataPart {
  None,
  Digits, ///< `MNIST`.
  Rows,   ///< `TensorDataset`.
  Stack,
  SameShape, ///< A transform such as `Normalize`.
};
DataPart dataPartOf(const CXXRecordDecl *Class);
bool mapsDataset(const Call &C);
/// The `get` of a dataset of the user's.
const FunctionDecl *getterOf(const CXXRecordDecl *Dataset);

/// What a loss wants as its input, if not logits.
enum class Expectation { Nothing, Probabilities, LogProbabilities };
Expectation expectationOf(StringRef Loss);
bool takesBinaryLogits(StringRef Loss);
/// These take the name of a function or of a layer.
bool isOverClasses(StringRef Loss);
bool takesProbabilities(StringRef Loss);
bool isOrdering(StringRef Operation);
bool isScaling(StringRef Operation);
bool sumsExponentials(StringRef Operation);
/// `nll_loss` with no reduction is a way to pick one value of each row.
bool onlyPicks(Application &Loss);
/// Whether it gives a tensor an axis of 1 because it is asked to.
bool addsAxis(StringRef Operation);

} // namespace clang::nntidy::api
