#include "api/tensors/Application.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::api {

Operand *Application::find(StringRef Wanted) {
  bool HasUnknownOptions = false;
  const auto IsWanted = [&](const Operand &Each) {
    return Each.Kind != Operand::Absent &&
           llvm::is_contained(llvm::split(Wanted, ' '), Each.Name);
  };
  for (Operand &Each : Operands) {
    if (IsWanted(Each))
      return &Each;
    HasUnknownOptions |=
        Each.Kind == Operand::Unknown && Each.Name == "options";
    if (Each.Kind == Operand::Options)
      if (const auto Found = llvm::find_if(Each.Parts, IsWanted);
          Found != Each.Parts.end())
        return &*Found;
  }
  return HasUnknownOptions ? &Nothing : nullptr;
}

Operand *Application::tensor(StringRef Wanted) {
  Operand *Found = find(Wanted);
  return Found && Found->Kind == Operand::Tensor ? Found : nullptr;
}

SmallVector<Operand *, 4> Application::tensors() {
  SmallVector<Operand *, 4> Found;
  for (Operand &Each : Operands)
    for (Operand &Part : Each.Kind == Operand::List
                             ? MutableArrayRef(Each.Parts)
                             : MutableArrayRef(Each))
      if (Part.Kind == Operand::Tensor)
        Found.push_back(&Part);
  return Found;
}

Operand &Application::tensor(size_t Position) {
  const SmallVector<Operand *, 4> All = tensors();
  return Position < All.size() ? *All[Position] : Missing;
}

Size Application::size(StringRef Wanted, const Size &Default) {
  const Operand *Found = find(Wanted);
  return Found ? Found->Whole : Default;
}

std::optional<bool> Application::flag(StringRef Wanted, bool Default) {
  const std::optional<int64_t> Found = integer(Wanted, Default);
  return Found ? std::optional(*Found != 0) : std::nullopt;
}

std::optional<Sizes> Application::list(StringRef Wanted) {
  const Operand *Found = find(Wanted);
  if (!Found)
    return Sizes();
  if (Found->Kind == Operand::Number)
    return Sizes{Found->Whole};
  if (Found->Kind != Operand::List)
    return std::nullopt;
  return llvm::to_vector<4>(llvm::map_range(
      Found->Parts, [](const Operand &Each) { return Each.Whole; }));
}

Sizes Application::each(StringRef Wanted, size_t Count, const Sizes &Default) {
  Sizes Given = list(Wanted).value_or(Sizes(1));
  if (Given.empty())
    Given = Default;
  if (Given.size() == Count)
    return Given;
  return Sizes(Count, Given.size() == 1 ? Given.front() : Size());
}

size_t Application::spatialRank() const {
  const size_t Digit = Name.find_first_of("123");
  return Digit == StringRef::npos ? 0 : Name[Digit] - '0';
}

bool Application::fail(Failure Reason) {
  if (!Failed)
    Failed = std::move(Reason);
  return false;
}

bool Application::equate(const Size &Given, const Size &Wanted, Problem What,
                         const Operand *First, const Operand *Second) {
  if (differ(Given, Wanted))
    return fail({What, First, Second, text(Given), text(Wanted)});
  for (const auto &Sides :
       {std::pair(&Given, &Wanted), std::pair(&Wanted, &Given)})
    if (const Symbol *Free = Sides.first->symbol();
        Free && !Free->IsVariable && Sides.second->isKnown() &&
        !Sides.second->anySymbol(
            [&](const Symbol &Each) { return Each.Id == Free->Id; })) {
      Learned.emplace_back(Free->Id, *Sides.second);
      break;
    }
  return true;
}

bool Application::needMultiple(const Size &Given, const Size &Of,
                               const Operand *In) {
  return !Given.isNeverMultipleOf(Of) ||
         fail({Problem::Remainder, In, nullptr, text(Given), text(Of)});
}

bool Application::needAxes(Operand &Of, size_t Count) {
  Dims &Shape = Of.Type.Shape;
  if (!Shape.IsOpen && Shape.Axes.size() < Count)
    return fail(
        {Problem::Rank, &Of, nullptr, "", "at least " + std::to_string(Count)});
  while (Shape.Axes.size() < Count)
    Shape.Axes.insert(Shape.Axes.begin(), freshSize());
  return true;
}

bool Application::needRank(Operand &Of, size_t Rank) {
  Dims &Shape = Of.Type.Shape;
  if (Shape.IsOpen ? Shape.Axes.size() > Rank : Shape.Axes.size() != Rank)
    return fail({Problem::Rank, &Of, nullptr, "", std::to_string(Rank)});
  needAxes(Of, Rank);
  Shape.IsOpen = false;
  return true;
}

bool Application::needShape(Operand &Of, const Sizes &Wanted, Problem What,
                            const Operand *Because) {
  if (Failed)
    return false;
  if (needRank(Of, Wanted.size()))
    for (const auto &[Given, Each] : llvm::zip(Of.Type.Shape.Axes, Wanted))
      equate(Given, Each, What, &Of);
  if (Failed)
    Failed = {What, &Of, Because, "", Dims(Wanted).str(Names)};
  return !Failed;
}

bool Application::needImages(Operand &Of, size_t Spatial) {
  Dims &Shape = Of.Type.Shape;
  if (Shape.Axes.size() > Spatial + 2 ||
      (!Shape.IsOpen && Shape.Axes.size() <= Spatial))
    return fail(
        {Problem::Rank, &Of, nullptr, "",
         std::to_string(Spatial + 1) + " or " + std::to_string(Spatial + 2)});
  if (!Shape.IsOpen)
    return true;
  static constexpr StringRef Hints[][5] = {
      {"L", "C", "N"}, {"W", "H", "C", "N"}, {"W", "H", "D", "C", "N"}};
  HasPresumed |= Shape.Axes.size() < Spatial + 2;
  while (Shape.Axes.size() < Spatial + 1 + Around.PresumesBatches)
    Shape.Axes.insert(Shape.Axes.begin(),
                      freshSize(Hints[Spatial - 1][Shape.Axes.size()]));
  Shape.IsOpen = false;
  return true;
}

bool Application::needDtype(const Operand &Of,
                            std::initializer_list<Dtype> Allowed) {
  return Of.Type.Element == Dtype::Unknown ||
         llvm::is_contained(Allowed, Of.Type.Element) ||
         fail({Problem::Dtype, &Of, nullptr, "",
               nameOf(*Allowed.begin()).str()});
}

bool Application::needFloating(const Operand &Of) {
  return !isIntegral(Of.Type.Element) ||
         fail({Problem::Dtype, &Of, nullptr, "", "a floating dtype"});
}

std::optional<size_t> Application::axis(Operand &Of, std::optional<int64_t> Dim,
                                        size_t Extra) {
  // No tensor has more.
  constexpr int64_t MaxRank = 64;
  Dims &Shape = Of.Type.Shape;
  if (!Dim || *Dim < -MaxRank || (Shape.IsOpen && *Dim >= 0))
    return std::nullopt;
  if (Shape.IsOpen)
    needAxes(Of, -*Dim - Extra);
  const auto Rank = static_cast<int64_t>(Shape.Axes.size() + Extra);
  if (const int64_t Bound = std::max<int64_t>(Rank, 1);
      *Dim < -Bound || *Dim >= Bound) {
    fail({Problem::Axis, &Of, nullptr, std::to_string(*Dim)});
    return std::nullopt;
  }
  if (Rank == 0)
    return std::nullopt;
  return *Dim < 0 ? *Dim + Rank : *Dim;
}

/// An axis that nothing fixes may well be 1. A layer's width is not meant to.
static bool mayBeOne(const Size &Length) {
  return !Length.isKnown() || Length.is(1) ||
         (!differ(Length, 1) &&
          (Length.symbol() ? !Length.symbol()->IsVariable
                           : Length.anySymbol([](const Symbol &Each) {
                               return !Each.IsVariable;
                             })));
}

static bool isColumnOf(const Dims &Column, const Dims &Row) {
  // Two lists that are filled side by side have a symbol each.
  const auto IsLength = [](const Size &Axis) {
    return Axis.symbol() && Axis.symbol()->Name == ListLength;
  };
  return Column.rank() == 2U && Row.rank() == 1U && Column.Axes[1].is(1) &&
         (same(Column.Axes[0], Row.Axes[0]) || IsLength(Column.Axes[0]) ||
          IsLength(Row.Axes[0])) &&
         !Row.Axes[0].is(1) && !Column.Axes[0].is(1);
}

Dims Application::broadcast(const Dims &A, const Dims &B, const Operand *First,
                            const Operand *Second) {
  if (isColumnOf(A, B))
    std::tie(Column, Row) = std::pair(First, Second);
  else if (isColumnOf(B, A))
    std::tie(Column, Row) = std::pair(Second, First);
  const auto At = [](const Dims &Of, size_t FromEnd) {
    if (FromEnd <= Of.Axes.size())
      return Of.Axes[Of.Axes.size() - FromEnd];
    return Of.IsOpen ? Size() : Size(1);
  };
  Dims Both({}, A.IsOpen || B.IsOpen);
  for (size_t Index = std::max(A.Axes.size(), B.Axes.size()); Index > 0;
       --Index) {
    const Size X = At(A, Index), Y = At(B, Index);
    if (!mayBeOne(X) && !mayBeOne(Y) && differ(X, Y))
      fail({Problem::Pair, First, Second, text(X), text(Y)});
    if (same(X, Y) || Y.is(1) || (differ(X, 1) && !differ(Y, 1)))
      Both.Axes.push_back(X);
    else if (X.is(1) || differ(Y, 1) || (mayBeOne(X) && !mayBeOne(Y)))
      Both.Axes.push_back(Y);
    else
      Both.Axes.push_back(mayBeOne(Y) && !mayBeOne(X) ? X : Size());
  }
  return Both;
}

void Application::yield(Dims Shape, Dtype Element) {
  Results.push_back({std::move(Shape), Element});
}

} // namespace clang::nntidy::api
