// Losses.
#include "api/tensors/Rules.h"

#include "api/tensors/Dtypes.h"
#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::api::rules {

/// Yields a scalar, or \p Unreduced for `kNone`.
static void yieldLoss(Application &Use, Dims Unreduced) {
  const Operand *How = Use.find("reduction");
  if (How && How->Kind != Operand::Text && !How->Whole.constant())
    Unreduced = {};
  else if (!How || (How->Word != "kNone" && !How->Whole.is(0)))
    Unreduced = Dims::scalar();
  const Dtype Element = Use.tensor(0).Type.Element;
  const bool Decides = llvm::all_of(Use.tensors(), [&](const Operand *Each) {
    return Each->Type.Element == Element || Each->Type.Element == Dtype::Long;
  });
  Use.yield(std::move(Unreduced),
            Decides && Element == Dtype::Float && !Use.find("weight pos_weight")
                ? Element
                : Dtype::Unknown);
}

void pointwiseLoss(Application &Use) {
  broadcast(Use);
  const Dims Shape = Use.Results.pop_back_val().Shape;
  yieldLoss(Use, Shape);
}

void binaryLoss(Application &Use) {
  Operand &Input = Use.tensor(0), &Target = Use.tensor(1);
  Use.needFloating(Target);
  if (Use.Name == "binary_cross_entropy")
    needSameDtype(Use, Input, Target);
  if (!Use.IsFunctional) {
    // ATen drops the axes of size 1 first.
    if (Use.Name == "binary_cross_entropy" && differ(Use.shape(1).count(), 1) &&
        Use.shape(0).rank() == 1U && Use.shape(1).rank() == 1U)
      Use.equate(Use.shape(0).count(), Use.shape(1).count(), Problem::Pair,
                 &Input, &Target);
    // With logits, it multiplies the target by the input in place.
    if (Use.Name != "binary_cross_entropy" && !Use.shape(1).IsOpen &&
        Use.shape(0).rank() > Use.shape(1).rank())
      Use.needShape(Target, Input.Type.Shape.Axes, Problem::Target, &Input);
    return yieldLoss(Use, {});
  }
  if (!Input.Type.Shape.IsOpen)
    Use.needShape(Target, Input.Type.Shape.Axes, Problem::Target, &Input);
  else if (!Target.Type.Shape.IsOpen)
    Use.needShape(Input, Target.Type.Shape.Axes, Problem::OtherShape, &Target);
  yieldLoss(Use, Input.Type.Shape);
}

/// Whether the target may be a probability for each class.
static bool mayBeSoft(Application &Use) {
  const Dims &Input = Use.shape(0), &Target = Use.shape(1);
  if (!Use.Name.starts_with("cross_entropy") ||
      isIntegral(Use.tensor(1).Type.Element) ||
      (!Target.IsOpen && Input.Axes.size() > Target.Axes.size()) ||
      (!Input.IsOpen && Target.Axes.size() > Input.Axes.size()))
    return false;
  return llvm::none_of(
      llvm::zip(llvm::reverse(Input.Axes), llvm::reverse(Target.Axes)),
      [](const auto &Both) {
        return differ(std::get<0>(Both), std::get<1>(Both));
      });
}

void classLoss(Application &Use) {
  Operand &Input = Use.tensor(0), &Target = Use.tensor(1);
  Use.needFloating(Input);
  if (mayBeSoft(Use))
    return yieldLoss(Use, {});
  Use.needDtype(Target, {Dtype::Long, Dtype::Byte});
  if (const size_t Rank = Target.Type.Shape.rank().value_or(0);
      Input.Type.Shape.IsOpen && Rank > 0 && differ(Use.shape(1).count(), 1))
    Use.needRank(Input, Rank + 1);
  // One sample's target may or may not have an axis.
  if (Input.Type.Shape.rank() < 2U)
    return yieldLoss(Use, {});
  Sizes Wanted = Input.Type.Shape.Axes;
  Wanted.erase(Wanted.begin() + 1);
  if (!Wanted.front().is(1) || !Target.Type.Shape.Axes.empty())
    Use.needShape(Target, Wanted, Problem::Target, &Input);
  yieldLoss(Use, Wanted);
}

void otherLoss(Application &Use) { yieldLoss(Use, {}); }

void adaptiveLoss(Application &Use) {
  if (Use.needAxes(Use.tensor(0), 1))
    Use.equate(Use.shape().Axes.back(), Use.size("in_features"),
               Problem::Features, &Use.tensor(0), Use.tensor("weight"));
}

} // namespace clang::nntidy::api::rules
