// Operations that join several tensors, or part one.
#include "api/tensors/Rules.h"

#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::api::rules {

/// More parts than this are not listed.
constexpr int64_t MaxParts = 64;

/// The tensors of the list, if it is known.
static SmallVector<Operand *, 4> partsOf(Application &Use) {
  const Operand *List = Use.find("tensors");
  SmallVector<Operand *, 4> Parts = Use.tensors();
  if (!List || List->Parts.size() != Parts.size())
    Parts.clear();
  return Parts;
}

static void shareRank(Application &Use, ArrayRef<Operand *> Parts) {
  const auto *Known = llvm::find_if(
      Parts, [](const Operand *Each) { return !Each->Type.Shape.IsOpen; });
  if (Known == Parts.end())
    return;
  for (Operand *Each : Parts)
    if (!Use.Failed && !Use.needRank(*Each, (*Known)->Type.Shape.Axes.size()) &&
        Use.Failed)
      Use.Failed->Second = *Known;
}

/// The shape that all \p Parts have, but for the axis that is \p Free from the
/// end, where their sizes add up.
static Dims merged(Application &Use, ArrayRef<Operand *> Parts, size_t Free) {
  size_t Count = 0;
  for (const Operand *Each : Parts)
    Count = std::max(Count, Each->Type.Shape.Axes.size());
  for (Operand *Each : Parts)
    Use.needAxes(*Each, Count);
  Dims Shape = Parts.front()->Type.Shape;
  for (const Operand *Each : Parts.drop_front())
    for (size_t At = 0; At < Count; ++At) {
      Size &Axis = Shape.Axes[At];
      const Size &Own = Each->Type.Shape.Axes[At];
      if (Count - At == Free)
        Axis = Axis + Own;
      else
        Use.equate(Axis, Own, Problem::Pair, Parts.front(), Each);
    }
  return Shape;
}

void cat(Application &Use) {
  SmallVector<Operand *, 4> Parts = partsOf(Use);
  // `empty({0})` fits any shape, so a vector that may be one tells nothing.
  llvm::erase_if(Parts, [](const Operand *Each) {
    return Each->Type.Shape.rank() == 1U && Each->Type.Shape.Axes[0].is(0);
  });
  const auto MayBeEmpty = [](const Operand *Each) {
    const Dims &Shape = Each->Type.Shape;
    return Shape.IsOpen ? Shape.Axes.empty()
                        : Shape.Axes.size() == 1 && !Shape.Axes[0].constant();
  };
  const std::optional<int64_t> Dim = Use.integer("dim");
  const bool AreVectors = llvm::all_of(
      Parts, [](const Operand *Each) { return Each->Type.Shape.rank() == 1U; });
  const bool IsPartial = !AreVectors && llvm::any_of(Parts, MayBeEmpty);
  if (IsPartial)
    llvm::erase_if(Parts, MayBeEmpty);
  if (Parts.empty())
    return;
  shareRank(Use, Parts);
  const std::optional<size_t> At = Use.axis(*Parts.front(), Dim);
  if (!At || Use.Failed)
    return;
  const size_t Free = Parts.front()->Type.Shape.Axes.size() - *At;
  Dims Shape = merged(Use, Parts, Free);
  if (IsPartial)
    Shape.Axes[Shape.Axes.size() - Free] = {};
  Use.yield(Shape);
}

void stack(Application &Use) {
  if (const Operand *List = Use.find("tensors");
      List && List->Kind == Operand::Unknown && List->Parts.size() == 1 &&
      Use.integer("dim") == 0 && !List->Parts.front().Type.Shape.IsOpen) {
    Dims Shape = List->Parts.front().Type.Shape;
    Shape.Axes.insert(Shape.Axes.begin(), List->Whole);
    return Use.yield(Shape);
  }
  const SmallVector<Operand *, 4> Parts = partsOf(Use);
  if (Parts.empty())
    return;
  shareRank(Use, Parts);
  const std::optional<int64_t> Dim = Use.integer("dim");
  Use.axis(*Parts.front(), Dim, /*Extra=*/1);
  if (Use.Failed)
    return;
  Dims Shape = merged(Use, Parts, 0);
  if (const std::optional<size_t> At = Use.axis(*Parts.front(), Dim, 1))
    Shape.Axes.insert(Shape.Axes.begin() + *At,
                      static_cast<int64_t>(Parts.size()));
  else if (Dim != 0)
    return;
  Use.yield(Shape);
}

void meshgrid(Application &Use) {
  const Operand *Order = Use.find("indexing");
  if (Order && Order->Kind != Operand::Text)
    return;
  Sizes Axes;
  for (const Operand *Each : partsOf(Use))
    Axes.push_back(Each->Type.Shape.count());
  if (Order && Order->Word == "xy" && Axes.size() > 1)
    std::swap(Axes[0], Axes[1]);
  Use.Results.assign(Axes.size(), {Axes});
  Use.ListsAll = !Axes.empty();
}

/// The lengths into which \p Axis is parted; none if they are not known.
static Sizes lengthsOf(Application &Use, const Size &Axis) {
  const Operand *Given = Use.find("split_size split_sizes");
  if (Given && Given->Kind == Operand::List) {
    const Sizes Lengths = Use.list(Given->Name).value_or(Sizes());
    Size Sum = 0;
    for (const Size &Each : Lengths)
      Sum = Sum + Each;
    if (differ(Sum, Axis))
      Use.fail({Problem::Count, &Use.tensor(0), nullptr, Use.text(Axis),
                Dims(Lengths).str(Use.Names)});
    return Lengths;
  }
  const Size Chunks = Use.size("chunks");
  Size Length = Given ? Given->Whole : Size(1);
  if (Use.Name == "chunk")
    Length = (Axis + Chunks - 1) / Chunks;
  const std::optional<int64_t> Whole = (Axis / Length).constant();
  if (!Whole || *Whole < 0 || *Whole > MaxParts)
    return {};
  Sizes Lengths(*Whole, Length);
  if (const Size Rest = Axis - Length * *Whole; !Rest.is(0))
    Lengths.push_back(Rest);
  return Lengths;
}

void split(Application &Use) {
  const std::optional<size_t> At = Use.axis(Use.tensor(0), Use.integer("dim"));
  if (!At)
    return;
  for (const Size &Length : lengthsOf(Use, Use.shape().Axes[*At])) {
    Dims Shape = Use.shape();
    if (Use.Name == "unbind")
      Shape.Axes.erase(&Shape.Axes[*At]);
    else
      Shape.Axes[*At] = Length;
    Use.yield(Shape);
  }
  Use.ListsAll = !Use.Results.empty();
}

} // namespace clang::nntidy::api::rules
