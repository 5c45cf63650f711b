// Which rule a call has, and the calls that only ask about a tensor.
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

/// Whether it copies the memory behind them as one block.
bool copiesInOrder(const Call &C);
/// The argument of such a call that is written to, if there is one.
std::optional<size_t> destinationOf(const Call &C);

/// Whether \p C shows that its caller has thought of a tensor's layout.
bool asksForStrides(const Call &C);

/// Whether \p C throws if \p Tensor, its receiver or an argument, is undefined.
bool needsDefined(const Call &C, const Expr *Tensor);

/// Whether \p Pointer points into a standard collection or a variable.
bool isHostMemory(const Expr *Pointer);
bool allocatesOnDevice(const Call &C);

} // namespace clang::nntidy::api
