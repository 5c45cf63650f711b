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

/// The type of what \p Data points to, before it becomes a `void *`; null if
/// it is no pointer. A cast to another type says what the memory holds.
QualType elementBehind(const Expr *Data);

/// Whether an \p Element only points to its numbers, as a vector does.
bool isIndirect(QualType Element);

/// Whether the result of \p C never shares memory with an operand.
bool makesNewMemory(const Call &C);

/// Whether \p C gives the address of a tensor's values: `data_ptr()`, or an
/// accessor.
bool takesAddress(const Call &C);

/// `IntArrayRef`, or another reference to a row of numbers.
bool isSpan(QualType Type);

/// `sizes()` or `strides()`, which point into the tensor itself.
bool givesSizes(const Call &C);
/// Whether the address that \p C gives needs the tensor, and not just its
/// values.
bool readsSizesToo(const Call &C);

/// A conversion, which returns its subject if there is nothing to change.
bool mayCopy(const Call &C);

/// `malloc` and `free`.
bool allocates(const Call &C);
bool frees(const Call &C);

/// Whether \p C needs the memory at the addresses that it is given.
bool readsThrough(const Call &C);

bool isInitializerList(QualType Type);
bool makesTuple(const Call &C);

/// Whether \p C takes elements out of a collection, or memory from a tensor.
bool letsGo(const Call &C);

/// Whether a \p Type may hold the address of numbers: a pointer, a span, an
/// accessor, an image, or a collection of those.
bool carriesAddress(QualType Type);

/// `resize`, `assign` and `fill`, which can put one value in many places.
bool fillsCollection(const Call &C);

/// Whether \p C gives a pointer into its receiver's own storage.
bool exposesStorage(const Call &C);

/// Whether all the memory that can be reached in a \p Type ends with it.
bool ownsStorage(QualType Type);

/// Whether \p C may give the memory of its subject another owner.
bool releasesStorage(const Call &C);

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

/// Whether the result is in pinned memory, or is options that ask for it, if
/// its flag is true.
bool pins(const Call &C);

/// The position of `non_blocking` in a `to()` or `copy_()` between devices.
std::optional<size_t> nonBlockingFlagOf(const Call &C);

/// Whether \p C needs the elements of its tensors, and not just their handles.
bool touchesValues(const Call &C);

/// Whether \p C may bring elements from one device to another.
bool mayCrossDevices(const Call &C);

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

/// Whether \p C is `drop_last(flag)`, and whether it makes a data loader.
bool setsDropLast(const Call &C);
bool makesLoader(const Call &C);

} // namespace clang::nntidy::api
