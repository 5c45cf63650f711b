#include "api/tensors/Dtypes.h"

#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::api {

/// Booleans, then integers, then floating dtypes.
static int categoryOf(Dtype Type) {
  return isFloating(Type) ? 2 : Type != Dtype::Bool;
}

/// Tensors with axes decide, then scalar tensors, then numbers. A later kind
/// counts only if it is of a higher category.
static Dtype promoteByKind(ArrayRef<const Operand *> Inputs, Dtype Default,
                           const Operand *TakenForScalar) {
  std::optional<Dtype> Kinds[3];
  for (const Operand *Each : Inputs) {
    Dtype Type = Each->Type.Element;
    const Dims &Shape = Each->Type.Shape;
    size_t Kind = Shape.rank() == 0U || Each == TakenForScalar;
    if (Each->Kind == Operand::Number) {
      Kind = 2;
      if (Type != Dtype::Bool && Type != Dtype::Unknown)
        Type = isFloating(Type) ? Default : Dtype::Long;
    }
    // Whatever the default dtype is, a floating tensor overrules it.
    if (Type == Dtype::Unknown &&
        (Kind != 2 || llvm::none_of(Inputs, [](const Operand *Other) {
           return Other->Kind == Operand::Tensor &&
                  isFloating(Other->Type.Element);
         })))
      return Dtype::Unknown;
    if (Type != Dtype::Unknown)
      Kinds[Kind] = promote(Kinds[Kind].value_or(Type), Type);
  }
  Dtype Result = Dtype::Unknown;
  for (const std::optional<Dtype> Each : Kinds)
    if (Each &&
        (Result == Dtype::Unknown || categoryOf(*Each) > categoryOf(Result)))
      Result = *Each;
  return Result;
}

Dtype promoted(ArrayRef<const Operand *> Inputs, Dtype Default) {
  const Dtype Result = promoteByKind(Inputs, Default, nullptr);
  for (const Operand *Each : Inputs)
    if (Each->Kind == Operand::Tensor && Each->Type.Shape.IsOpen &&
        Each->Type.Shape.Axes.empty() &&
        promoteByKind(Inputs, Default, Each) != Result)
      return Dtype::Unknown;
  return Result;
}

static Dtype promoted(Application &Use) {
  SmallVector<const Operand *, 4> Inputs;
  llvm::append_range(Inputs, Use.tensors());
  // `2 - x` fills a tensor like `x`, and subtracts in place.
  if (Use.IsOperator && Use.Operands.front().Kind != Operand::Tensor &&
      llvm::is_contained({"sub", "div", "remainder"}, Use.Name))
    return Use.tensor(0).Type.Element;
  for (const Operand &Each : Use.Operands) {
    if (Each.Kind == Operand::Unknown && Each.Name != "dim")
      return Dtype::Unknown;
    if (Each.Kind == Operand::Number &&
        !llvm::is_contained({"alpha", "dim", "keepdim", "eps"}, Each.Name))
      Inputs.push_back(&Each);
  }
  return promoted(Inputs, Use.Around.DefaultDtype);
}

bool needSameDtype(Application &Use, const Operand &A, const Operand &B) {
  const Dtype X = A.Type.Element, Y = B.Type.Element;
  return X == Y || X == Dtype::Unknown || Y == Dtype::Unknown ||
         (Use.Around.MayAutocast && isFloating(X) && isFloating(Y)) ||
         Use.fail({Problem::MixedDtypes, &A, &B});
}

static Dtype matching(Application &Use, ArrayRef<Operand *> All) {
  const Operand *Known = nullptr;
  for (const Operand *Each : All) {
    if (Known)
      needSameDtype(Use, *Known, *Each);
    else if (Each->Type.Element != Dtype::Unknown)
      Known = Each;
  }
  return Known ? Known->Type.Element : Dtype::Unknown;
}

Dtype resultDtype(DtypeRule How, Application &Use) {
  Operand &First = Use.tensor(0);
  const Operand *Asked = Use.find("dtype");
  switch (How) {
  case DtypeRule::First:
    return First.Type.Element;
  case DtypeRule::Promoted:
    return promoted(Use);
  case DtypeRule::Fractional: {
    const Dtype Type = promoted(Use);
    return isIntegral(Type) ? Use.Around.DefaultDtype : Type;
  }
  case DtypeRule::Summed:
    if (Asked)
      return Asked->Type.Element;
    return isIntegral(First.Type.Element) ? Dtype::Long : First.Type.Element;
  case DtypeRule::Floating:
    if (Asked)
      return Asked->Type.Element;
    Use.needFloating(First);
    return First.Type.Element;
  case DtypeRule::Matching:
    return matching(Use, Use.tensors());
  case DtypeRule::Weighted: {
    Operand *Weight = Use.tensor("weight");
    return Weight ? matching(Use, {&First, Weight}) : Dtype::Unknown;
  }
  case DtypeRule::Bool:
    return Dtype::Bool;
  case DtypeRule::Long:
    return Dtype::Long;
  case DtypeRule::Own:
    break;
  }
  return Dtype::Unknown;
}

} // namespace clang::nntidy::api
