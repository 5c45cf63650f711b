// What a tensor is: its shape, dtype and device, as far as they are known.
#pragma once

#include "api/tensors/Size.h"
#include "llvm/ADT/SmallVector.h"

namespace clang::nntidy::api {

using Sizes = SmallVector<Size, 4>;

struct Dims {
  /// Nothing is known.
  Dims() = default;
  Dims(Sizes Axes, bool IsOpen = false)
      : Axes(std::move(Axes)), IsOpen(IsOpen) {}

  static Dims scalar() { return Sizes(); }
  /// Of a known rank, and nothing more.
  static Dims ofRank(size_t Rank) { return Sizes(Rank); }

  std::optional<size_t> rank() const {
    return IsOpen ? std::nullopt : std::optional(Axes.size());
  }
  Size count() const;
  /// As `(N, 3)`, or `(..., 3)`.
  std::string str(SymbolNames &Names) const;

  Sizes Axes;
  /// Any number of further axes may come before these.
  bool IsOpen = true;
};

Size productOf(ArrayRef<Size> All);
bool same(const Dims &A, const Dims &B);
/// What holds for both.
Dims common(const Dims &A, const Dims &B);

/// The values are those of `c10::ScalarType`.
enum class Dtype {
  Unknown = -1,
  Byte,
  Char,
  Short,
  Int,
  Long,
  Half,
  Float,
  Double,
  Bool = 11,
  BFloat16 = 15,
};

Dtype dtypeWithValue(int64_t Enumerator);
bool isFloating(Dtype Type);
/// Integers and booleans.
bool isIntegral(Dtype Type);
Dtype promote(Dtype A, Dtype B);
StringRef nameOf(Dtype Type);
/// Whether memory of one dtype is nonsense as the other. Any memory may be
/// \p Read as bytes.
bool misreads(Dtype Read, Dtype Held);

enum class Device {
  Unknown,
  Host,
  Other,  ///< Certainly not the CPU.
  Chosen, ///< Not the CPU on some path through the program.
};

Device common(Device A, Device B);
/// Whether one is the CPU, and the other need not be.
bool clash(Device A, Device B);

/// How a tensor's elements lie in memory.
struct Layout {
  enum Form : uint8_t {
    Presumed, ///< It comes from elsewhere, and nothing has reordered it since.
    Dense,
    Permuted, ///< Dense, with its axes in another order.
    Gapped,   ///< It skips or repeats elements.
    Unknown,
  };
  Form Kind = Presumed;
  /// For `Permuted`, if it is known: the place in memory of each axis that is
  /// not 1.
  SmallVector<uint8_t, 8> Order = {};

  bool isStrided() const { return Kind == Permuted || Kind == Gapped; }
  bool operator==(const Layout &) const = default;
};
Layout common(const Layout &A, const Layout &B);

struct TensorType {
  Dims Shape = {};
  Dtype Element = Dtype::Unknown;
  Device Place = Device::Unknown;
  Layout Memory = {};
};

} // namespace clang::nntidy::api
