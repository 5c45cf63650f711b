#include "api/tensors/TensorType.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::api {

Size productOf(ArrayRef<Size> All) {
  Size Product = 1;
  for (const Size &Each : All)
    Product = Product * Each;
  return Product;
}

Size Dims::count() const { return IsOpen ? Size() : productOf(Axes); }

std::string Dims::str(SymbolNames &Names) const {
  SmallVector<std::string> Parts;
  if (IsOpen)
    Parts.emplace_back("...");
  for (const Size &Each : Axes)
    Parts.push_back(Each.str(Names));
  return "(" + llvm::join(Parts, ", ") + ")";
}

bool same(const Dims &A, const Dims &B) {
  return A.IsOpen == B.IsOpen &&
         std::ranges::equal(A.Axes, B.Axes, [](const Size &X, const Size &Y) {
           return same(X, Y);
         });
}

Dims common(const Dims &A, const Dims &B) {
  const size_t Count = std::min(A.Axes.size(), B.Axes.size());
  Dims Both({}, A.IsOpen || B.IsOpen || A.Axes.size() != B.Axes.size());
  for (const auto &[X, Y] : llvm::zip(ArrayRef(A.Axes).take_back(Count),
                                      ArrayRef(B.Axes).take_back(Count)))
    Both.Axes.push_back(same(X, Y) ? X : Size());
  return Both;
}

Dtype dtypeWithValue(int64_t Enumerator) {
  for (const Dtype Each :
       {Dtype::Byte, Dtype::Char, Dtype::Short, Dtype::Int, Dtype::Long,
        Dtype::Half, Dtype::Float, Dtype::Double, Dtype::Bool, Dtype::BFloat16})
    if (static_cast<int64_t>(Each) == Enumerator)
      return Each;
  return Dtype::Unknown;
}

bool isFloating(Dtype Type) {
  return llvm::is_contained(
      {Dtype::Half, Dtype::BFloat16, Dtype::Float, Dtype::Double}, Type);
}

bool isIntegral(Dtype Type) {
  return Type != Dtype::Unknown && !isFloating(Type);
}

Dtype promote(Dtype A, Dtype B) {
  if (A == Dtype::Unknown || B == Dtype::Unknown)
    return Dtype::Unknown;
  if (A == B || B == Dtype::Bool)
    return A;
  if (A == Dtype::Bool)
    return B;
  if (isFloating(A) != isFloating(B))
    return isFloating(A) ? A : B;
  if (isFloating(A))
    return A == Dtype::Double || B == Dtype::Double ? Dtype::Double
                                                    : Dtype::Float;
  return std::max({A, B, Dtype::Short});
}

StringRef nameOf(Dtype Type) {
  switch (Type) {
  case Dtype::Byte:
    return "uint8";
  case Dtype::Char:
    return "int8";
  case Dtype::Short:
    return "int16";
  case Dtype::Int:
    return "int32";
  case Dtype::Long:
    return "int64";
  case Dtype::Half:
    return "float16";
  case Dtype::Float:
    return "float32";
  case Dtype::Double:
    return "float64";
  case Dtype::Bool:
    return "bool";
  case Dtype::BFloat16:
    return "bfloat16";
  case Dtype::Unknown:
    break;
  }
  return "";
}

static bool mayBeOther(Device Place) {
  return Place == Device::Other || Place == Device::Chosen;
}

Device common(Device A, Device B) {
  if (A == B)
    return A;
  // `if (gpu) model->to(kCPU)` may undo just the paths that were chosen.
  return A == Device::Unknown || B == Device::Unknown ||
                 (A != Device::Other && B != Device::Other)
             ? Device::Unknown
             : Device::Chosen;
}

bool clash(Device A, Device B) {
  return (A == Device::Host && mayBeOther(B)) ||
         (B == Device::Host && mayBeOther(A));
}

bool misreads(Dtype Read, Dtype Held) {
  const auto IsByte = [](Dtype Type) {
    return Type == Dtype::Byte || Type == Dtype::Char;
  };
  // Programs keep the two half types in 16-bit integers.
  return Read != Held && Read != Dtype::Unknown && Held != Dtype::Unknown &&
         !IsByte(Read) && !(Read == Dtype::Bool && IsByte(Held)) &&
         !(Held == Dtype::Short &&
           (Read == Dtype::Half || Read == Dtype::BFloat16));
}

} // namespace clang::nntidy::api
