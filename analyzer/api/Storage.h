// Which operations make new tensors, borrow memory, or copy in the background.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// Whether the only effect of \p C is the tensor that it returns.
bool isOutOfPlace(const Call &C);

/// Whether \p C converts or clamps, so that a second time changes nothing.
bool isIdempotent(const Call &C);

/// A call of `from_blob`.
struct Blob {
  const Expr *Data;
  /// Null if it has none.
  const Expr *Options = nullptr;
  bool HasDeleter = false;
};
std::optional<Blob> asBlob(const Call &C);

/// Whether \p C gives a pointer into its receiver's own storage.
bool exposesStorage(const Call &C);

/// LibTorch's name for \p Element, if reading it as `float` is surely wrong.
/// Bytes may be anything.
StringRef dtypeFor(QualType Element, const ASTContext &Context);

/// Whether \p Type names a dtype.
bool isDtype(QualType Type);
bool setsDefaultDtype(const Call &C);

/// Whether a view stays one only as long as its base is contiguous, and
/// whether it makes its base not so.
bool mayCopyView(const Call &C);
bool reordersView(const Call &C);

/// `contiguous()` with a memory format, which may copy any tensor.
bool choosesLayout(const Call &C);

/// Whether the result is in pinned memory, or is options that ask for it.
bool pins(const Call &C, const ASTContext &Context);

/// Whether \p C is a `to()` or `copy_()` that is told not to block.
bool isNonBlocking(const Call &C, const ASTContext &Context);

/// Whether the device that a `to()` is given is written out as the CPU.
bool movesToHost(const Call &C);

/// Whether \p C may wait for a device.
bool synchronizes(const Call &C);

/// `memcpy` and its kin.
bool writesToFirstArgument(const Call &C);

/// `detach_()`.
bool detachesInPlace(const Call &C);

/// `item()`.
bool readsOneScalar(const Call &C);

/// Whether \p C is `drop_last(true)`, and whether it makes a data loader.
bool dropsLastBatch(const Call &C, const ASTContext &Context);
bool makesLoader(const Call &C);

} // namespace clang::nntidy::api
