// Normalizations, which keep their input's shape.
#include "api/tensors/Rules.h"

#include "llvm/ADT/STLExtras.h"

namespace clang::nntidy::api::rules {

/// A norm with no weights and no statistics takes any number of channels.
static void checkChannels(Application &Use, size_t At) {
  Operand &Input = Use.tensor(0);
  if (const Operand *Weight = Use.tensor("weight running_mean");
      Weight && !Input.Type.Shape.IsOpen)
    Use.equate(Input.Type.Shape.Axes[At], Weight->Type.Shape.count(),
               Problem::Channels, &Input, Weight);
}

void channelNorm(Application &Use) {
  Operand &Input = Use.tensor(0);
  const Dims &Shape = Input.Type.Shape;
  const size_t Rank = Use.spatialRank();
  const bool IsBatch = Use.Name.starts_with("batch");
  if (Rank == 0 || (IsBatch && Rank == 1)) {
    if (Rank == 1 && (Shape.Axes.size() > 3 || Shape.rank() == 1U))
      Use.fail({Problem::Rank, &Input, nullptr, "", "2 or 3"});
    else if (Use.needAxes(Input, 2))
      checkChannels(Use, 1);
  } else if (IsBatch ? Use.needRank(Input, Rank + 2)
                     : Use.needImages(Input, Rank)) {
    checkChannels(Use, Shape.Axes.size() - Rank - 1);
  }
  Use.yield(Shape);
}

void groupNorm(Application &Use) {
  Operand &Input = Use.tensor(0);
  if (!Use.needAxes(Input, 2))
    return;
  checkChannels(Use, 1);
  if (!Use.shape().IsOpen)
    Use.needMultiple(Use.shape().Axes[1], Use.size("num_groups"), &Input);
  Use.yield(Use.shape());
}

void layerNorm(Application &Use) {
  Operand &Input = Use.tensor(0);
  const Sizes Wanted = Use.list("normalized_shape").value_or(Sizes());
  if (!Use.needAxes(Input, Wanted.size()))
    return;
  for (const auto &[Axis, Each] :
       llvm::zip(ArrayRef(Use.shape().Axes).take_back(Wanted.size()), Wanted))
    Use.equate(Axis, Each, Problem::Features, &Input, Use.tensor("weight"));
  Use.yield(Use.shape());
}

} // namespace clang::nntidy::api::rules
