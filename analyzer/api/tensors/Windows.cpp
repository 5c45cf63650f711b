// Operations on channels and the spatial axes after them.
#include "api/tensors/Rules.h"

#include "llvm/ADT/STLExtras.h"
#include <cmath>

namespace clang::nntidy::api::rules {

namespace {

/// What slides along one spatial axis.
struct Window {
  Size Kernel, Stride, Padding, Dilation;

  Size span() const { return Dilation * (Kernel - 1) + 1; }

  Size positions(const Size &Axis) const {
    return (Axis + Padding * 2 - span()) / Stride + 1;
  }

  /// With `ceil_mode`, a last window counts unless it starts in the padding.
  Size positionsUp(const Size &Axis) const {
    Size Count = positions(Axis + Stride - 1);
    if ((span() - Padding - Stride).constant() >= 0)
      return Count;
    const std::optional<int64_t> Past =
        ((Count - 1) * Stride - Axis - Padding).constant();
    return Past ? Count - (*Past >= 0) : Size();
  }

  /// The axis that has \p Count positions.
  Size covering(const Size &Count) const {
    return (Count - 1) * Stride - Padding * 2 + span();
  }
};

} // namespace

static SmallVector<Window, 3> windowsOf(Application &Use, const Sizes &Kernel,
                                        const Sizes &DefaultStride) {
  const size_t Rank = Kernel.size();
  const Operand *Named = Use.find("padding");
  const Sizes Stride = Use.each("stride", Rank, DefaultStride),
              Padding = Named && Named->Word.ends_with_insensitive("valid")
                            ? Sizes(Rank, 0)
                            : Use.each("padding", Rank, {0}),
              Dilation = Use.each("dilation", Rank, {1});
  SmallVector<Window, 3> Windows;
  for (size_t At = 0; At < Rank; ++At)
    Windows.push_back({Kernel[At], Stride[At], Padding[At], Dilation[At]});
  return Windows;
}

static MutableArrayRef<Size> last(Dims &Shape, size_t Count) {
  return MutableArrayRef(Shape.Axes).take_back(Count);
}

static void yieldIfPositive(Application &Use, Dims Shape) {
  for (const Size &Axis : Shape.Axes)
    if (Axis.constant().value_or(1) <= 0)
      Use.fail({Problem::TooSmall, &Use.tensor(0), Use.tensor("weight")});
  Use.yield(std::move(Shape));
}

void convolution(Application &Use) {
  const size_t Rank = Use.spatialRank();
  Operand &Input = Use.tensor(0), &Weight = Use.tensor(1);
  if (!Use.needImages(Input, Rank) || !Use.needRank(Weight, Rank + 2))
    return;
  const ArrayRef<Size> Filters = Weight.Type.Shape.Axes;
  const bool IsTransposed = Use.Name.contains("transpose");
  const Size Groups = Use.size("groups", 1);
  // A layer knows them even where the groups are not known to divide them.
  const Size In = Use.size("in_channels",
                           IsTransposed ? Filters[0] : Filters[1] * Groups),
             Out = Use.size("out_channels",
                            IsTransposed ? Filters[1] * Groups : Filters[0]);
  Dims Shape = Input.Type.Shape;
  Size &Channels = last(Shape, Rank + 1).front();
  Use.equate(Channels, In, Problem::Channels, &Input, &Weight);
  Channels = Out;
  if (const Operand *Padding = Use.find("padding");
      Padding && Padding->Word.ends_with_insensitive("same"))
    return Use.yield(Shape);
  const Sizes Extra = Use.find("output_size")
                          ? Sizes(Rank)
                          : Use.each("output_padding", Rank, {0});
  const auto Windows = windowsOf(Use, Sizes(Filters.take_back(Rank)), {1});
  for (const auto &[Axis, Each, More] :
       llvm::zip(last(Shape, Rank), Windows, Extra))
    Axis = IsTransposed ? Each.covering(Axis) + More : Each.positions(Axis);
  if (IsTransposed)
    Use.yield(Shape);
  else
    yieldIfPositive(Use, Shape);
}

void pool(Application &Use) {
  const size_t Rank = Use.spatialRank();
  if (!Use.needImages(Use.tensor(0), Rank))
    return;
  const Sizes Kernel = Use.each("kernel_size", Rank);
  const std::optional<bool> RoundsUp = Use.flag("ceil_mode", false);
  const auto Windows = windowsOf(Use, Kernel, Kernel);
  Dims Shape = Use.shape();
  for (const auto &[Axis, Each] : llvm::zip(last(Shape, Rank), Windows))
    if (!RoundsUp)
      Axis = {};
    else
      Axis = *RoundsUp ? Each.positionsUp(Axis) : Each.positions(Axis);
  yieldIfPositive(Use, Shape);
  Use.yield(Shape, Dtype::Long);
}

void poolTo(Application &Use) {
  const size_t Rank = Use.spatialRank();
  Operand &Input = Use.tensor(0);
  // For an output of ones it is a mean, which takes any rank.
  if (Input.Type.Shape.IsOpen || !Use.Name.contains("avg")
          ? !Use.needImages(Input, Rank)
          : !Use.needAxes(Input, Rank))
    return;
  Dims Shape = Input.Type.Shape;
  std::ranges::copy(Use.each("output_size", Rank), last(Shape, Rank).begin());
  Use.yield(Shape);
  Use.yield(Shape, Dtype::Long);
}

void unpool(Application &Use) {
  const size_t Rank = Use.spatialRank();
  if (!Use.needImages(Use.tensor(0), Rank))
    return;
  const Sizes Kernel = Use.each("kernel_size", Rank);
  const auto Windows = windowsOf(Use, Kernel, Kernel);
  Dims Shape = Use.shape();
  for (const auto &[Axis, Each] : llvm::zip(last(Shape, Rank), Windows))
    Axis = Use.find("output_size") ? Size() : Each.covering(Axis);
  if (const Sizes Given = Use.list("output_size").value_or(Sizes());
      Given.size() >= Rank)
    std::ranges::copy(ArrayRef(Given).take_back(Rank),
                      last(Shape, Rank).begin());
  Use.yield(Shape);
}

void pad(Application &Use) {
  const size_t Rank = Use.spatialRank();
  const std::optional<Sizes> Margins =
      Rank ? Use.each("padding", 2 * Rank) : Use.list("pad");
  if (!Margins)
    return Use.yield({Sizes(Use.shape().Axes.size()), Use.shape().IsOpen});
  if (!Use.needAxes(Use.tensor(0), Margins->size() / 2))
    return;
  Dims Shape = Use.shape();
  for (const auto &[At, Margin] : llvm::enumerate(*Margins))
    if (At / 2 < Shape.Axes.size()) {
      Size &Axis = Shape.Axes[Shape.Axes.size() - 1 - At / 2];
      Axis = Axis + Margin;
    }
  Use.yield(Shape);
}

static Size scaled(const Size &Axis, std::optional<double> Factor) {
  constexpr double Largest = 1 << 20;
  if (!Factor || !(*Factor >= 1 / Largest && *Factor <= Largest))
    return {};
  if (const std::optional<int64_t> Count = Axis.constant();
      Count && *Count < INT32_MAX)
    return static_cast<int64_t>(static_cast<double>(*Count) * *Factor);
  // Only these are exact, whatever the axis is.
  const double Sixteenths = *Factor * 16;
  return Sixteenths == std::floor(Sixteenths)
             ? Axis * static_cast<int64_t>(Sixteenths) / 16
             : Size();
}

void interpolate(Application &Use) {
  const Operand *Wanted = Use.find("size output_size");
  const Operand *Given =
      Wanted ? Wanted : Use.find("scale_factor scale_factors");
  Dims Shape = Use.shape();
  if (!Given || Given->Kind != Operand::List) {
    std::fill(Shape.Axes.begin() + (Shape.rank() > 2U ? 2 : 0),
              Shape.Axes.end(), Size());
    return Use.yield(Shape);
  }
  if (!Use.needRank(Use.tensor(0), Given->Parts.size() + 2))
    return;
  Shape = Use.shape();
  for (const auto &[Axis, Each] :
       llvm::zip(last(Shape, Given->Parts.size()), Given->Parts))
    Axis = Wanted ? Each.Whole : scaled(Axis, Each.Real);
  Use.yield(Shape);
}

void gridSample(Application &Use) {
  Dims Shape = Use.shape(1);
  if (Shape.rank() < 4U || !Use.needRank(Use.tensor(0), Shape.Axes.size()))
    return;
  Shape.Axes.pop_back();
  Shape.Axes.insert(Shape.Axes.begin() + 1, Use.shape().Axes[1]);
  Use.yield(Shape);
}

void shuffle(Application &Use) {
  Operand &Input = Use.tensor(0);
  if (!Use.needAxes(Input, 3))
    return;
  const Size Factor = Use.size("upscale_factor downscale_factor");
  const Size Factors[] = {Factor * Factor, Factor, Factor};
  Dims Shape = Input.Type.Shape;
  for (const auto &[At, Axis] : llvm::enumerate(last(Shape, 3)))
    if ((At == 0) == (Use.Name == "pixel_shuffle")) {
      Use.needMultiple(Axis, Factors[At], &Input);
      Axis = Axis.exactlyOver(Factors[At]);
    } else {
      Axis = Axis * Factors[At];
    }
  Use.yield(Shape);
}

/// ATen's `unfold` is a view along one axis, and the layer's is `im2col`.
void unfold(Application &Use) {
  if (!Use.IsFunctional) {
    const std::optional<size_t> At =
        Use.axis(Use.tensor(0), Use.integer("dimension"));
    if (!At)
      return;
    Dims Shape = Use.shape();
    Shape.Axes[*At] =
        Window{Use.size("size"), Use.size("step"), 0, 1}.positions(
            Shape.Axes[*At]);
    Shape.Axes.push_back(Use.size("size"));
    return yieldIfPositive(Use, Shape);
  }
  if (!Use.needImages(Use.tensor(0), 2))
    return;
  const Sizes Kernel = Use.each("kernel_size", 2);
  const auto Windows = windowsOf(Use, Kernel, {1});
  Dims Shape = Use.shape();
  const Size Columns = Windows[1].positions(Shape.Axes.pop_back_val());
  const Size Rows = Windows[0].positions(Shape.Axes.pop_back_val());
  Shape.Axes.back() = Shape.Axes.back() * productOf(Kernel);
  Shape.Axes.push_back(Rows * Columns);
  Use.yield(Shape);
}

void fold(Application &Use) {
  if (!Use.needImages(Use.tensor(0), 1))
    return;
  const Size Area = productOf(Use.each("kernel_size", 2));
  Dims Shape = Use.shape();
  Shape.Axes.pop_back();
  Use.needMultiple(Shape.Axes.back(), Area, &Use.tensor(0));
  Shape.Axes.back() = Shape.Axes.back().exactlyOver(Area);
  Shape.Axes.append(Use.each("output_size", 2));
  Use.yield(Shape);
}

void glu(Application &Use) {
  const std::optional<size_t> At =
      Use.axis(Use.tensor(0), Use.integer("dim", -1));
  if (!At)
    return;
  Dims Shape = Use.shape();
  Use.needMultiple(Shape.Axes[*At], 2, &Use.tensor(0));
  Shape.Axes[*At] = Shape.Axes[*At].exactlyOver(2);
  Use.yield(Shape);
}

} // namespace clang::nntidy::api::rules
