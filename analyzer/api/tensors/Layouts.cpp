#include "api/tensors/Layouts.h"

#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::api {

Layout common(const Layout &A, const Layout &B) {
  if (A == B)
    return A;
  return {A.Kind <= Layout::Dense && B.Kind <= Layout::Dense ? Layout::Presumed
                                                             : Layout::Unknown};
}

static bool isLong(const Size &Axis) { return !Axis.is(1); }

static Copying copyingOfConversion(Application &Use) {
  bool NamesDtype = false,
       NamesDevice = Use.Name == "cpu" || Use.Name == "cuda";
  for (const Operand &Each : llvm::drop_begin(Use.Operands)) {
    const bool NamesBoth =
        Each.Kind == Operand::Tensor ||
        (Each.Kind == Operand::Unknown && Each.Name != "memory_format");
    NamesDtype |= Each.NamesDtype || NamesBoth;
    NamesDevice |= Each.NamesDevice || NamesBoth;
  }
  if (Use.flag("copy", false) == true)
    return Copying::Always;
  const TensorType &From = Use.tensor(0).Type, &To = Use.Results.front();
  const bool KnowsDtypes =
      From.Element != Dtype::Unknown && To.Element != Dtype::Unknown;
  const bool Crosses = NamesDevice && clash(From.Place, To.Place);
  if ((KnowsDtypes && From.Element != To.Element) ||
      (Crosses && From.Place != Device::Chosen && To.Place != Device::Chosen))
    return Copying::Always;
  if (NamesDtype && !KnowsDtypes)
    return Copying::Unknown;
  if (Crosses)
    return Copying::AcrossDevices;
  return NamesDevice &&
                 (From.Place == Device::Unknown || To.Place == Device::Unknown)
             ? Copying::PerhapsAcrossDevices
             : Copying::Never;
}

static bool namesFormat(Application &Use) {
  const Operand *Format = Use.find("memory_format");
  // The default of `contiguous()` is the first, `Contiguous`.
  return Format && Format->Kind != Operand::Absent &&
         (Use.Name != "contiguous" || !Format->Whole.is(0));
}

std::optional<Copying> copyingOf(const Rule &How, Application &Use) {
  if (Use.Results.empty() ||
      !(How.Shape == rules::convert || Use.Name == "contiguous" ||
        Use.Name == "reshape" || Use.Name == "flatten"))
    return std::nullopt;
  if (namesFormat(Use))
    return Copying::Unknown;
  if (How.Shape == rules::convert)
    return copyingOfConversion(Use);
  const Layout &Given = Use.tensor(0).Type.Memory;
  if (Given.Kind == Layout::Dense)
    return Copying::Never;
  // A new shape may still fit the strides, unless it merges all the axes.
  return (Use.Name == "contiguous" ? Given.isStrided()
                                   : Given.Kind == Layout::Permuted &&
                                         Use.Results.front().Shape.rank() == 1U)
             ? Copying::Always
             : Copying::Unknown;
}

/// The old position of each new axis; empty if that is not known.
static SmallVector<size_t, 4> permutationOf(Application &Use, size_t Rank) {
  SmallVector<size_t, 4> From = llvm::to_vector<4>(llvm::seq(Rank));
  Sizes Dims{0, Rank > 1};
  if (Use.Name == "permute")
    Dims = Use.list("dims").value_or(Sizes());
  else if (Use.Name != "t")
    Dims = {Use.size("dim0 axis0"), Use.size("dim1 axis1")};
  SmallVector<size_t, 4> Named;
  for (const Size &Dim : Dims)
    if (const std::optional<int64_t> At = Dim.constant())
      Named.push_back(*At < 0 ? *At + Rank : *At);
  if (Named.empty() || Named.size() < Dims.size() ||
      llvm::any_of(Named, [&](size_t At) { return At >= Rank; }))
    return {};
  if (Use.Name == "permute")
    return Named;
  std::swap(From[Named[0]], From[Named[1]]);
  return From;
}

/// With an unknown rank, only the two axes that change places are known.
static Layout transposedOpen(Application &Use, const Layout &Given) {
  const std::optional<int64_t> A = Use.integer("dim0 axis0", 0),
                               B = Use.integer("dim1 axis1", 1);
  const bool IsPlain =
      Use.Name == "t" ||
      (A && B && *A != *B && (*A < 0) == (*B < 0) && *A != 0 && *B != 0);
  return {Given.Kind <= Layout::Dense && IsPlain &&
                  llvm::all_of(Use.shape().Axes, isLong)
              ? Layout::Permuted
              : Layout::Unknown};
}

static Layout permuted(Application &Use, const Layout &Given,
                       const Dims &Result) {
  if (Result.IsOpen)
    return transposedOpen(Use, Given);
  const Sizes &Axes = Use.shape().Axes;
  const SmallVector<size_t, 4> From = permutationOf(Use, Axes.size());
  if (Given.Kind == Layout::Gapped)
    return Given;
  if (From.size() != Axes.size() || Given.Kind == Layout::Unknown ||
      (Given.Kind == Layout::Permuted &&
       std::cmp_not_equal(Given.Order.size(), llvm::count_if(Axes, isLong))))
    return {Layout::Unknown};
  // A first axis that is not known may be a batch of one, and so may the second
  // of a sequence.
  const auto MayBeOne = [&](size_t At) {
    return !Axes[At].constant() && Axes.size() > 2 &&
           (At == 0 ? Axes.size() > 3 || From.back() == 2
                    : At == 1 && From[1] == 0 && From[0] == 1);
  };
  Layout Made{Layout::Permuted};
  SmallVector<uint8_t, 8> Certain;
  for (const size_t At : From) {
    if (!isLong(Axes[At]))
      continue;
    const size_t Before = llvm::count_if(ArrayRef(Axes).take_front(At), isLong);
    Made.Order.push_back(Given.Kind == Layout::Permuted ? Given.Order[Before]
                                                        : Before);
    if (!MayBeOne(At))
      Certain.push_back(Made.Order.back());
  }
  if (llvm::is_sorted(Made.Order))
    return {Given.Kind == Layout::Dense ? Layout::Dense : Layout::Presumed};
  return llvm::is_sorted(Certain) ? Layout{Layout::Unknown} : Made;
}

/// Whether a slice with these bounds leaves some of \p Axis out.
static bool narrows(const Operand *Start, const Operand *End,
                    const Size &Axis) {
  const auto Bound = [](const Operand *Each) {
    return Each ? Each->Whole.constant() : std::nullopt;
  };
  const int64_t First = Bound(Start).value_or(0),
                Last = Bound(End).value_or(INT64_MAX);
  const std::optional<int64_t> Length = Axis.constant();
  return isLong(Axis) && (First > 0 || Last < 0 || (Length && Last < *Length));
}

/// Whether an axis of more than one certainly comes before position \p At.
static bool isInner(const Dims &Shape, int64_t At) {
  if (Shape.IsOpen)
    return At > 1 || At == -1;
  const auto Before =
      ArrayRef(Shape.Axes).take_front(At < 0 ? At + Shape.Axes.size() : At);
  // The first of three or more may be a batch of one.
  return llvm::any_of(llvm::enumerate(Before), [&](const auto &Each) {
    return isLong(Each.value()) &&
           (Each.index() > 0 || Each.value().constant() ||
            Shape.Axes.size() == 2);
  });
}

static Size axisAt(const Dims &Shape, int64_t At) {
  const auto Count = static_cast<int64_t>(Shape.Axes.size());
  if (At < 0 ? -At > Count : Shape.IsOpen || At >= Count)
    return {};
  return Shape.Axes[At < 0 ? At + Count : At];
}

/// `index({Slice(), ..., part})`, where all that comes before the part is
/// whole.
static bool indexesInside(Application &Use) {
  const Operand *List = Use.find("indices");
  if (!List || List->Parts.size() < 2)
    return false;
  auto At = static_cast<int64_t>(List->Parts.size()) - 1;
  for (const Operand &Each : llvm::drop_end(List->Parts))
    if (Each.Kind == Operand::Text)
      At = -1;
    else if (Each.Kind != Operand::Slice ||
             llvm::any_of(Each.Parts, [](const Operand &Bound) {
               return Bound.Kind != Operand::Absent;
             }))
      return false;
  const Operand &Last = List->Parts.back();
  const Size Axis = axisAt(Use.shape(), At);
  return isInner(Use.shape(), At) &&
         (Last.Kind == Operand::Slice
              ? narrows(&Last.Parts[0], &Last.Parts[1], Axis)
              : Last.Kind == Operand::Number &&
                    Last.Type.Element != Dtype::Bool && isLong(Axis));
}

static Layout picked(Application &Use, const Layout &Given,
                     const Dims &Result) {
  if (Use.Name == "index")
    return {Given.Kind <= Layout::Dense && indexesInside(Use)
                ? Layout::Gapped
                : Layout::Unknown};
  const std::optional<int64_t> Dim = Use.integer("dim", 0);
  if (!Dim || Use.integer("step", 1) != 1 || Given.Kind >= Layout::Gapped)
    return {Layout::Unknown};
  const Size Axis = axisAt(Use.shape(), *Dim);
  if (Given.Kind == Layout::Permuted) {
    if (Dim != 0 || Use.Name != "select" ||
        (isLong(Axis) && (Given.Order.empty() || Given.Order.front() != 0)))
      return {Layout::Unknown};
    return {Layout::Permuted,
            SmallVector<uint8_t, 8>(
                ArrayRef(Given.Order).drop_front(isLong(Axis)))};
  }
  if (Dim == 0)
    return Given;
  const bool Narrows =
      Use.Name == "select"
          ? isLong(Axis)
          : narrows(Use.find("start"), Use.find("end"), Axis) ||
                differ(Axis, axisAt(Result, *Dim));
  const bool MayBeEmpty =
      llvm::any_of(Result.Axes, [](const Size &Each) { return Each.is(0); });
  return {Narrows && !MayBeEmpty && isInner(Use.shape(), *Dim)
              ? Layout::Gapped
              : Layout::Unknown};
}

/// `squeeze` and `unsqueeze` move nothing.
static Layout squeezed(Application &Use, Layout Given) {
  if (Use.Name == "unsqueeze" || !Given.isStrided())
    return Given;
  const std::optional<int64_t> Dim = Use.integer("dim");
  if (llvm::all_of(Use.shape().Axes, std::mem_fn(&Size::constant)) &&
      !Use.shape().IsOpen)
    return Given;
  // An axis that is not known may go. Only the first was allowed for.
  if (Dim != 0 && !(Dim && axisAt(Use.shape(), *Dim).constant()))
    return {Layout::Unknown};
  Given.Order.clear();
  return Given;
}

Layout layoutOf(const Rule &How, Application &Use, const Dims &Result) {
  const SmallVector<Operand *, 4> Inputs = Use.tensors();
  if (Use.Name == "from_blob")
    return {Use.find("strides") ? Layout::Unknown : Layout::Dense};
  if (namesFormat(Use))
    return {Layout::Unknown};
  if (Inputs.empty() || Use.Name == "contiguous")
    return {Use.Name == "contiguous" || How.Place == DeviceRule::Own
                ? Layout::Dense
                : Layout::Presumed};
  const Layout &Given = Inputs.front()->Type.Memory;
  if (How.Shape == rules::permute || How.Shape == rules::transpose)
    return permuted(Use, Given, Result);
  if (How.Shape == rules::select || How.Shape == rules::slice ||
      How.Shape == rules::index)
    return picked(Use, Given, Result);
  if (How.Shape == rules::squeeze || How.Shape == rules::unsqueeze)
    return squeezed(Use, Given);
  if (How.Shape == rules::expand)
    return {differ(Use.shape().count(), Result.count()) && !Result.count().is(0)
                ? Layout::Gapped
                : Layout::Unknown};
  if (Use.Name == "detach" || Use.Name == "data" ||
      (How.Shape == rules::convert &&
       (Given.Kind != Layout::Gapped || copyingOf(How, Use) == Copying::Never)))
    return Given;
  const bool IsPointwise =
      How.Gives == Values::Pointwise || Use.Name == "clone";
  if (IsPointwise && Given.Kind == Layout::Permuted &&
      same(Use.shape(), Result))
    return Given;
  Layout All = Given;
  for (const Operand *Each : Inputs)
    All = common(All, Each->Type.Memory);
  if (All.Kind > Layout::Dense || How.Shape == rules::split ||
      How.Shape == rules::meshgrid || Use.Name == "unfold")
    return {Layout::Unknown};
  const bool StaysDense = IsPointwise || How.Gives == Values::Reduced ||
                          How.Gives == Values::Normalized ||
                          How.Shape == rules::view ||
                          How.Shape == rules::flatten ||
                          How.Shape == rules::cat || How.Shape == rules::stack;
  return {StaysDense ? All.Kind : Layout::Presumed};
}

bool takesPixelsForPlanes(const Rule &How, Application &Use) {
  if (How.Shape != rules::view || Use.Results.empty())
    return false;
  const Sizes &Old = Use.shape().Axes, &New = Use.Results.front().Shape.Axes;
  if (Old.size() < 3 || New.size() < 3)
    return false;
  const auto From = ArrayRef(Old).take_back(3), To = ArrayRef(New).take_back(3);
  // Tiny tensors are lessons on `view`, and no images.
  return From[2].is(3) && To[0].is(3) && same(From[0], To[1]) &&
         same(From[1], To[2]) && From[0].constant().value_or(8) > 3 &&
         From[1].constant().value_or(8) > 3;
}

/// Whether the last axis of \p Last comes before the same other axes in \p
/// First.
static bool isRotated(ArrayRef<Size> First, ArrayRef<Size> Last) {
  const Size &Moved = Last.back();
  if (!Moved.symbol() || !Moved.symbol()->IsVariable ||
      same(First.back(), Moved))
    return false;
  const auto IsVariable = [](const Symbol &Each) { return Each.IsVariable; };
  Size Behind = 1;
  for (size_t At = First.size() - 1; At > 0; --At) {
    Behind = Behind * First[At];
    // One axis that nothing fixes may be 1.
    if (!same(First[At - 1], Moved) || Behind.is(1) ||
        (At + 1 == First.size() && !Behind.constant() &&
         !Behind.anySymbol(IsVariable)))
      continue;
    Size Before = 1;
    for (const Size &Each : llvm::reverse(Last.drop_back())) {
      Before = Before * Each;
      if (same(Before, Behind))
        return true;
    }
  }
  return false;
}

bool movesAxisByName(const Rule &How, Application &Use) {
  if (How.Shape != rules::view || Use.Results.empty())
    return false;
  const Sizes &Old = Use.shape().Axes, &New = Use.Results.front().Shape.Axes;
  return Old.size() > 2 && New.size() > 2 &&
         (isRotated(Old, New) || isRotated(New, Old));
}

} // namespace clang::nntidy::api
