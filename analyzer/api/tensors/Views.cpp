// Operations that arrange a tensor's elements in another way.
#include "api/tensors/Rules.h"

#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::api::rules {

/// \p Wanted with its -1 worked out, for a tensor of \p Count elements.
static Sizes fitted(Application &Use, Sizes Wanted, const Size &Count) {
  Size *Open = nullptr;
  Size Rest = 1;
  for (Size &Each : Wanted)
    if (Each.is(-1) && !Open)
      Open = &Each;
    else
      Rest = Rest * Each;
  if (Open ? Count.isNeverMultipleOf(Rest) : differ(Count, Rest))
    Use.fail({Problem::Count, &Use.tensor(0), nullptr, Use.text(Count),
              Dims(Wanted).str(Use.Names)});
  if (Open)
    *Open = Count.exactlyOver(Rest);
  return Wanted;
}

void view(Application &Use) {
  if (!Use.find("size shape"))
    return;
  const std::optional<Sizes> Wanted = Use.list("size shape");
  Use.yield(Wanted ? fitted(Use, *Wanted, Use.shape().count()) : Dims(),
            Use.tensor(0).Type.Element);
}

void viewAs(Application &Use) {
  if (!Use.shape(1).IsOpen)
    fitted(Use, Use.shape(1).Axes, Use.shape().count());
  Use.yield(Use.shape(1));
}

void flatten(Application &Use) {
  Operand &Self = Use.tensor(0);
  const std::optional<int64_t> Start = Use.integer("start_dim", 1),
                               End = Use.integer("end_dim", -1);
  // An open shape grows while it is asked.
  Use.axis(Self, End);
  const std::optional<size_t> First = Use.axis(Self, Start),
                              Last = Use.axis(Self, End);
  Dims Shape = Self.Type.Shape;
  if (Start && *Start >= 0 && End == -1 && !First)
    return Use.yield(Dims::ofRank(std::min<int64_t>(*Start, 63) + 1));
  if (!First || !Last || First > Last)
    return;
  Shape.Axes[*First] =
      productOf(ArrayRef(Shape.Axes).slice(*First, *Last - *First + 1));
  // Erasing nothing would move each later axis onto itself, which empties it.
  if (*First < *Last)
    Shape.Axes.erase(&Shape.Axes[*First] + 1, &Shape.Axes[*Last] + 1);
  Use.yield(Shape);
}

void unflatten(Application &Use) {
  const std::optional<size_t> At = Use.axis(Use.tensor(0), Use.integer("dim"));
  const std::optional<Sizes> Wanted = Use.list("sizes");
  if (!At || !Wanted)
    return;
  Dims Shape = Use.shape();
  const Sizes Parts = fitted(Use, *Wanted, Shape.Axes[*At]);
  Shape.Axes.insert(Shape.Axes.erase(&Shape.Axes[*At]), Parts.begin(),
                    Parts.end());
  Use.yield(Shape);
}

void squeeze(Application &Use) {
  Operand &Self = Use.tensor(0);
  const std::optional<Sizes> Named = Use.list("dim");
  if (!Named || (Self.Type.Shape.IsOpen && Named->size() != 1))
    return;
  SmallVector<size_t, 4> Positions;
  for (const Size &Dim : *Named) {
    const std::optional<size_t> At = Use.axis(Self, Dim.constant());
    if (!At)
      return;
    Positions.push_back(*At);
  }
  Dims Left({}, Self.Type.Shape.IsOpen);
  for (const auto &[At, Axis] : llvm::enumerate(Self.Type.Shape.Axes))
    if ((Use.find("dim") && !llvm::is_contained(Positions, At)) ||
        differ(Axis, 1))
      Left.Axes.push_back(Axis);
    else if (!Axis.is(1))
      Left = {};
  Use.yield(Left);
}

void unsqueeze(Application &Use) {
  const std::optional<int64_t> Dim = Use.integer("dim");
  const std::optional<size_t> At = Use.axis(Use.tensor(0), Dim, /*Extra=*/1);
  Dims Shape = Use.shape();
  if (At)
    Shape.Axes.insert(Shape.Axes.begin() + *At, 1);
  else if (Dim != 0)
    return;
  Use.yield(Shape);
}

void transpose(Application &Use) {
  Operand &Self = Use.tensor(0);
  Dims &Own = Self.Type.Shape;
  if (Use.Name == "t") {
    if (Own.Axes.size() >= 2 && !Use.needRank(Self, 2))
      return;
    return Use.yield(Own.IsOpen ? Dims() : Sizes(llvm::reverse(Own.Axes)));
  }
  const std::optional<int64_t> Dim0 = Use.integer("dim0 axis0"),
                               Dim1 = Use.integer("dim1 axis1");
  Use.axis(Self, Dim1);
  const std::optional<size_t> A = Use.axis(Self, Dim0),
                              B = Use.axis(Self, Dim1);
  if (!A || !B)
    return Use.yield({Sizes(Own.Axes.size()), Own.IsOpen});
  Dims Shape = Own;
  std::swap(Shape.Axes[*A], Shape.Axes[*B]);
  Use.yield(Shape);
}

void permute(Application &Use) {
  const std::optional<Sizes> Order = Use.list("dims");
  if (!Order || !Use.needRank(Use.tensor(0), Order->size()))
    return;
  Sizes Axes;
  for (const Size &Dim : *Order) {
    const std::optional<size_t> At = Use.axis(Use.tensor(0), Dim.constant());
    Axes.push_back(At ? Use.shape().Axes[*At] : Size());
  }
  Use.yield(Axes);
}

/// The last \p Count axes of the first tensor, with ones for those it lacks.
static std::optional<Sizes> padded(Application &Use, size_t Count) {
  const Dims &Own = Use.shape();
  if (Own.Axes.size() > Count) {
    Use.fail({Problem::Rank, &Use.tensor(0), nullptr, "",
              "at most " + std::to_string(Count)});
    return std::nullopt;
  }
  Sizes Axes(Count - Own.Axes.size(), Own.IsOpen ? Size() : Size(1));
  Axes.append(Own.Axes);
  return Axes;
}

void expand(Application &Use) {
  const Operand *Other = Use.tensor("other");
  if (Other && Other->Type.Shape.IsOpen)
    return Use.yield(Other->Type.Shape);
  std::optional<Sizes> Wanted =
      Other ? Other->Type.Shape.Axes : Use.list("size");
  if (!Wanted)
    return;
  const std::optional<Sizes> Own = padded(Use, Wanted->size());
  if (!Own)
    return;
  const Dims Written(*Wanted);
  for (const auto &[Axis, Each] : llvm::zip(*Own, *Wanted))
    if (Each.is(-1))
      Each = Axis;
    else if (differ(Axis, 1) && differ(Axis, Each))
      Use.fail({Problem::OtherShape, &Use.tensor(0), nullptr, "",
                Written.str(Use.Names)});
  Use.yield(*Wanted);
}

void repeat(Application &Use) {
  const std::optional<Sizes> Counts = Use.list("repeats");
  if (!Counts)
    return;
  std::optional<Sizes> Axes = padded(Use, Counts->size());
  if (!Axes)
    return;
  for (const auto &[Axis, Count] : llvm::zip(*Axes, *Counts))
    Axis = Axis * Count;
  Use.yield(*Axes);
}

void repeatInterleave(Application &Use) {
  if (!Use.find("dim"))
    return Use.yield(Sizes{Use.shape().count() * Use.size("repeats")});
  const std::optional<size_t> At = Use.axis(Use.tensor(0), Use.integer("dim"));
  if (!At)
    return;
  Dims Shape = Use.shape();
  Shape.Axes[*At] = Shape.Axes[*At] * Use.size("repeats");
  Use.yield(Shape);
}

} // namespace clang::nntidy::api::rules
