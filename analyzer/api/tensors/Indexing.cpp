// Operations that pick elements by position or by mask.
#include "api/tensors/Rules.h"

#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::api::rules {

static void checkIndex(Application &Use, const Size &Index, const Size &Axis) {
  const std::optional<int64_t> At = Index.constant(), Count = Axis.constant();
  if (At && Count && (*At >= *Count || *At < -*Count))
    Use.fail({Problem::Index, &Use.tensor(0), nullptr, Use.text(Index),
              Use.text(Axis)});
}

/// `x[i]` has no `dim`.
void select(Application &Use) {
  Operand &Self = Use.tensor(0);
  if (!Use.needAxes(Self, 1))
    return;
  const std::optional<int64_t> Dim = Use.integer("dim", 0);
  const std::optional<size_t> At = Use.axis(Self, Dim);
  Dims Shape = Self.Type.Shape;
  if (!At)
    return Use.yield(Dim == 0 ? Dims(Sizes(llvm::drop_begin(Shape.Axes)), true)
                              : Dims());
  checkIndex(Use, Use.size("index"), Shape.Axes[*At]);
  Shape.Axes.erase(&Shape.Axes[*At]);
  Use.yield(Shape);
}

/// Null stands for a bound that is left out.
static Size sliced(const Size &Axis, const Operand *Start, const Operand *End,
                   const Size &Step) {
  // Bounds are clamped, so each must be comparable with the axis.
  const auto Position = [&](const Operand *Bound, const Size &Default) -> Size {
    if (!Bound || Bound->Kind == Operand::Absent)
      return Default;
    const std::optional<int64_t> Count = Axis.constant(),
                                 At = Bound->Whole.constant();
    if (At && Count)
      return std::clamp<int64_t>(*At < 0 ? *At + *Count : *At, 0, *Count);
    if (At > INT32_MAX || same(Bound->Whole, Axis))
      return Axis;
    if (At == -1)
      return Axis - 1;
    return At == 0 || (At == 1 && Bound == Start) ? Bound->Whole : Size();
  };
  const Size Length = Position(End, Axis) - Position(Start, 0);
  return Length.constant().value_or(0) < 0 ? 0 : (Length + Step - 1) / Step;
}

void slice(Application &Use) {
  const std::optional<size_t> At = Use.axis(Use.tensor(0), Use.integer("dim"));
  Dims Shape = Use.shape();
  if (!At)
    return Use.yield({Sizes(Shape.Axes.size()), Shape.IsOpen});
  Size &Axis = Shape.Axes[*At];
  Axis = Use.Name == "narrow" ? Use.size("length")
                              : sliced(Axis, Use.find("start"), Use.find("end"),
                                       Use.size("step", 1));
  Use.yield(Shape);
}

static bool isMask(const Operand &Index) {
  return Index.Type.Element == Dtype::Bool || Index.Type.Element == Dtype::Byte;
}

/// How many axes \p Index takes up, if that is known.
static std::optional<size_t> axesTakenBy(const Operand &Index) {
  switch (Index.Kind) {
  case Operand::Absent:
  case Operand::Text:
    return 0;
  case Operand::Slice:
    return 1;
  case Operand::Number:
  case Operand::Tensor:
    if (Index.Type.Element == Dtype::Unknown ||
        (isMask(Index) && Index.Type.Shape.Axes.empty()))
      return std::nullopt;
    return isMask(Index) ? Index.Type.Shape.rank() : 1;
  default:
    return std::nullopt;
  }
}

void index(Application &Use) {
  Operand &Self = Use.tensor(0);
  const Operand *Indices = Use.find("indices");
  if (!Indices || Indices->Kind != Operand::List)
    return;
  size_t Taken = 0, Tensors = 0;
  for (const Operand &Each : Indices->Parts) {
    // LibTorch casts a scalar of any integer dtype.
    if (Each.Kind == Operand::Tensor &&
        (isFloating(Each.Type.Element) || !Each.Type.Shape.Axes.empty()))
      Use.needDtype(Each, {Dtype::Long, Dtype::Int, Dtype::Bool, Dtype::Byte});
    const std::optional<size_t> Count = axesTakenBy(Each);
    if (!Count || (Each.Kind == Operand::Tensor && Each.Type.Shape.IsOpen))
      return;
    Taken += *Count;
    Tensors += Each.Kind == Operand::Tensor;
  }
  const bool StartsAtEnd =
      !Indices->Parts.empty() && Indices->Parts.front().Kind == Operand::Text;
  if (!Use.needAxes(Self, Taken) || Tensors > 1 ||
      (Self.Type.Shape.IsOpen && !StartsAtEnd))
    return;
  ArrayRef<Size> Rest = Self.Type.Shape.Axes;
  size_t Skipped = Rest.size() - Taken;
  Dims Shape({}, Self.Type.Shape.IsOpen);
  for (const Operand &Each : Indices->Parts) {
    size_t Count = axesTakenBy(Each).value_or(0);
    if (Each.Kind == Operand::Absent) {
      Shape.Axes.emplace_back(1);
    } else if (Each.Kind == Operand::Text) {
      Count = std::exchange(Skipped, 0);
      llvm::append_range(Shape.Axes, Rest.take_front(Count));
    } else if (Each.Kind == Operand::Slice) {
      const Operand &Step = Each.Parts[2];
      Shape.Axes.push_back(
          sliced(Rest.front(), &Each.Parts[0], &Each.Parts[1],
                 Step.Kind == Operand::Absent ? 1 : Step.Whole));
    } else if (Each.Kind == Operand::Number) {
      checkIndex(Use, Each.Whole, Rest.front());
    } else if (isMask(Each)) {
      for (const auto &[Axis, Own] : llvm::zip(Rest, Each.Type.Shape.Axes))
        Use.equate(Axis, Own, Problem::Pair, &Self, &Each);
      Shape.Axes.emplace_back();
    } else {
      Shape.Axes.append(Each.Type.Shape.Axes);
    }
    Rest = Rest.drop_front(Count);
  }
  llvm::append_range(Shape.Axes, Rest);
  Use.yield(Shape);
}

void indexSelect(Application &Use) {
  Operand &Index = Use.tensor(1);
  Use.needDtype(Index, {Dtype::Long, Dtype::Int});
  if (Index.Type.Shape.Axes.size() > 1)
    Use.needRank(Index, 1);
  const std::optional<size_t> At = Use.axis(Use.tensor(0), Use.integer("dim"));
  if (!At)
    return;
  Dims Shape = Use.shape();
  Shape.Axes[*At] = Index.Type.Shape.count();
  Use.yield(Shape);
}

/// The index of `gather` and `scatter` has the rank of the tensor.
static void checkScattered(Application &Use) {
  Operand &Index = Use.tensor(1);
  Use.needDtype(Index, {Dtype::Long, Dtype::Int});
  Use.axis(Use.tensor(0), Use.integer("dim"));
  if (const size_t Rank = Use.shape().rank().value_or(0); Rank > 1)
    Use.needRank(Index, Rank);
}

void gather(Application &Use) {
  checkScattered(Use);
  Use.yield(Use.shape(1));
}

void scatter(Application &Use) {
  checkScattered(Use);
  Use.yield(Use.shape());
}

void take(Application &Use) {
  Use.needDtype(Use.tensor(1), {Dtype::Long});
  Use.yield(Use.shape(1));
}

void maskedSelect(Application &Use) {
  maskedFill(Use);
  Use.Results.front().Shape = Dims::ofRank(1);
}

void nonzero(Application &Use) {
  const std::optional<size_t> Rank = Use.shape().rank();
  Use.yield(Sizes{Size(), Rank ? Size(static_cast<int64_t>(*Rank)) : Size()});
}

void oneHot(Application &Use) {
  Use.needDtype(Use.tensor(0), {Dtype::Long});
  const Size Classes = Use.size("num_classes", -1);
  Dims Shape = Use.shape();
  Shape.Axes.push_back(Classes.is(-1) ? Size() : Classes);
  Use.yield(Shape);
}

void embedding(Application &Use) {
  Operand *Table = Use.tensor("weight"), *Ids = Use.tensor("input indices");
  if (!Table || !Ids || !Use.needRank(*Table, 2))
    return;
  Dims Shape = Ids->Type.Shape;
  if (Use.Name == "embedding")
    Use.needDtype(*Ids, {Dtype::Long, Dtype::Int});
  else if (Use.IsFunctional)
    Shape = Shape.rank() == 2U ? Sizes{Shape.Axes.front()} : Sizes(1);
  else
    return;
  Shape.Axes.push_back(Table->Type.Shape.Axes.back());
  Use.yield(Shape, Table->Type.Element);
}

} // namespace clang::nntidy::api::rules
