// One use of a tensor operation, as its rule sees it: the operands by the names
// that LibTorch gives them, and what the rule concludes.
//
// A layer, its functional form and ATen's function share a rule, since options
// and parameters of one meaning have one name.
#pragma once

#include "api/tensors/TensorType.h"

namespace clang::nntidy::api {

/// Names the symbol for the length of a list that a loop has filled.
inline constexpr StringRef ListLength = "count";

struct Operand {
  enum Form {
    Unknown,
    Absent, ///< `nullopt`, `None`, or an undefined tensor.
    Number,
    Text, ///< A string, or a name such as `kSum`.
    Tensor,
    List,
    Slice,   ///< Its parts are a start, an end and a step.
    Options, ///< Its parts have names. One that is missing has its default.
    /// A dtype, a device, or tensor options. It sets only what it names.
    Placement,
  };
  Form Kind = Unknown;
  StringRef Name = {};
  /// Of a tensor or a placement. A number, or a vector of them, has the dtype
  /// of its C++ type. The `sizes()` of a tensor whose rank is not known has its
  /// shape.
  TensorType Type = {};
  bool NamesDtype = false, NamesDevice = false;
  Size Whole = {};
  std::optional<double> Real = std::nullopt;
  StringRef Word = {};
  std::vector<Operand> Parts = {};
  /// The caller's own mark, by which it knows the operand of a failure.
  unsigned Tag = 0;
};

enum class Problem {
  // Shapes.
  Features,   ///< The last size is `Given`, and not `Wanted`.
  Channels,   ///< The same for the channels.
  Rank,       ///< It needs `Wanted` dimensions.
  Axis,       ///< There is no dimension `Given`.
  Index,      ///< `Given` lies outside a size of `Wanted`.
  Pair,       ///< `Given` of the first meets `Wanted` of the second.
  Growth,     ///< An in-place operation would need to enlarge the first.
  Count,      ///< It has `Given` elements, and the new shape is `Wanted`.
  Target,     ///< A loss needs a target of shape `Wanted`.
  Remainder,  ///< `Given` must be a multiple of `Wanted`.
  Negative,   ///< A layer is built with a size of `Given`.
  TooSmall,   ///< A window is larger than the input.
  OtherShape, ///< It needs the shape `Wanted`.
  // Dtypes.
  Dtype, ///< It needs `Wanted`.
  MixedDtypes,
  // Devices.
  MixedDevices,
  HostRead,     ///< The host reads a device's memory.
  HostMemory,   ///< `from_blob` takes host memory for a device's.
  DeviceMemory, ///< The reverse.
};

enum class Aspect { Shape, Dtype, Device };

inline Aspect aspectOf(Problem What) {
  if (What < Problem::Dtype)
    return Aspect::Shape;
  return What < Problem::MixedDevices ? Aspect::Dtype : Aspect::Device;
}

struct Failure {
  Problem What;
  /// Null where there is no such tensor.
  const Operand *First = nullptr, *Second = nullptr;
  std::string Given = {}, Wanted = {};
};

/// What the program has set for all operations.
struct Surroundings {
  Dtype DefaultDtype = Dtype::Float;
  bool MayAutocast = false;
  /// How a convolution or a pooling takes a tensor whose rank is not known.
  bool PresumesBatches = true;
};

class Application {
public:
  /// \p Symbols counts the symbols that have been made.
  Application(StringRef Name, Surroundings Around, unsigned &Symbols)
      : Name(Name), Around(Around), Symbols(Symbols) {}

  StringRef Name;
  Surroundings Around;
  /// It is a layer or in `torch::nn::functional`, which check more than ATen.
  bool IsFunctional = false;
  bool IsInPlace = false;
  bool IsOperator = false;
  /// The receiver comes first. A rule refines the shapes that it learns of.
  std::vector<Operand> Operands;

  SmallVector<TensorType, 2> Results;
  /// For a result that is a vector: these are its elements.
  bool ListsAll = false;
  std::optional<Failure> Failed;
  /// Symbols, with what they must be for the operation to succeed.
  SmallVector<std::pair<unsigned, Size>, 2> Learned;
  /// A column and a row of one length, which were broadcast to a square.
  const Operand *Column = nullptr, *Row = nullptr;
  bool HasPresumed = false;
  /// For the text of `Failed`.
  SymbolNames Names;

  // Operands. \p Wanted has the names that one may go by, between spaces.

  /// Null if it is left out. It may be among the parts of options.
  Operand *find(StringRef Wanted);
  /// The same for a tensor.
  Operand *tensor(StringRef Wanted);
  /// In order, with those of lists and without those of options.
  SmallVector<Operand *, 4> tensors();
  /// One of those; it is unknown if there are too few.
  Operand &tensor(size_t Position);
  Dims &shape(size_t Position = 0) { return tensor(Position).Type.Shape; }

  Size size(StringRef Wanted, const Size &Default = {});
  std::optional<int64_t> integer(StringRef Wanted, const Size &Default = {}) {
    return size(Wanted, Default).constant();
  }
  std::optional<bool> flag(StringRef Wanted, bool Default);
  /// A number counts as a list of one, and what is left out as an empty one.
  std::optional<Sizes> list(StringRef Wanted);
  /// A size for each of \p Count axes, where one may stand for all.
  Sizes each(StringRef Wanted, size_t Count, const Sizes &Default = {Size()});
  /// The 2 of `conv2d`.
  size_t spatialRank() const;

  // Demands. Each is false if it cannot be met, and then sets `Failed`.

  bool fail(Failure Reason);
  bool equate(const Size &Given, const Size &Wanted, Problem What,
              const Operand *First, const Operand *Second = nullptr);
  bool needMultiple(const Size &Given, const Size &Of, const Operand *In);
  bool needRank(Operand &Of, size_t Rank);
  /// After this it has that many `Axes`, or more.
  bool needAxes(Operand &Of, size_t Count);
  bool needShape(Operand &Of, const Sizes &Wanted, Problem What,
                 const Operand *Because = nullptr);
  /// Channels and \p Spatial further axes, with or without a batch.
  bool needImages(Operand &Of, size_t Spatial);
  bool needDtype(const Operand &Of, std::initializer_list<Dtype> Allowed);
  bool needFloating(const Operand &Of);

  /// Where dimension \p Dim lies among the `Axes`, if that is known. \p Extra
  /// is 1 for a dimension that is added. A scalar has dimension 0, and no axis.
  std::optional<size_t> axis(Operand &Of, std::optional<int64_t> Dim,
                             size_t Extra = 0);
  Dims broadcast(const Dims &A, const Dims &B, const Operand *First,
                 const Operand *Second);

  /// Adds a result. With no \p Element it gets the one that its row names.
  void yield(Dims Shape, Dtype Element = Dtype::Unknown);

  std::string text(const Size &Of) { return Of.str(Names); }

private:
  Size freshSize(StringRef Hint = {}) { return Size({++Symbols, Hint}); }

  unsigned &Symbols;
  Operand Nothing, Missing{Operand::Tensor};
};

} // namespace clang::nntidy::api
