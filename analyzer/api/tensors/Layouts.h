// What an operation does to the memory of its operand.
#pragma once

#include "api/tensors/Rules.h"

namespace clang::nntidy::api {

/// Whether a conversion gives new memory, or that of its operand.
enum class Copying {
  Unknown,
  Never,
  Always,
  /// The dtype stays. The program shows that the device may change.
  AcrossDevices,
  /// The dtype stays, and the devices are not known.
  PerhapsAcrossDevices,
};

/// Nothing unless \p Use, which has been applied, is a conversion: `to()`,
/// `contiguous()`, `reshape()` or one of their kin.
std::optional<Copying> copyingOf(const Rule &How, Application &Use);

/// Of one of its results.
Layout layoutOf(const Rule &How, Application &Use, const Dims &Result);

/// Whether it takes (H, W, 3) for (3, H, W) without moving anything.
bool takesPixelsForPlanes(const Rule &How, Application &Use);

/// Whether it takes (C, H, W) for (H * W, C), or the reverse, where C is an
/// integer of the program's.
bool movesAxisByName(const Rule &How, Application &Use);

} // namespace clang::nntidy::api
