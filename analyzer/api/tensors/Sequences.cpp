// Recurrent layers and attention.
#include "api/tensors/Rules.h"

namespace clang::nntidy::api::rules {

/// The tensors of `hx`, which for an LSTM is a pair.
static void checkStates(Application &Use, ArrayRef<Sizes> Wanted) {
  Operand *State = Use.find("hx hx_opt");
  if (!State)
    return;
  const MutableArrayRef<Operand> Given = State->Kind == Operand::List
                                             ? MutableArrayRef(State->Parts)
                                             : MutableArrayRef(*State);
  for (size_t At = 0; At < std::min(Given.size(), Wanted.size()); ++At)
    // One of which nothing is known may be undefined.
    if (!Given[At].Type.Shape.Axes.empty())
      Use.needShape(Given[At], Wanted[At], Problem::OtherShape,
                    Use.tensor("weight"));
}

static bool needFeatures(Application &Use, Operand &Input, size_t Rank,
                         const Size &Width) {
  return Use.needRank(Input, Rank) &&
         Use.equate(Input.Type.Shape.Axes.back(), Width, Problem::Features,
                    &Input, Use.tensor("weight"));
}

void recurrent(Application &Use) {
  if (!needFeatures(Use, Use.tensor(0), 3, Use.size("input_size")))
    return;
  const std::optional<bool> BothWays = Use.flag("bidirectional", false),
                            BatchFirst = Use.flag("batch_first", false);
  const Size Directions = BothWays ? Size(1 + *BothWays) : Size();
  const Size Hidden = Use.size("hidden_size"),
             Projected = Use.size("proj_size", 0);
  Size Out = Projected.is(0) ? Hidden : Size();
  if (Projected.constant() > 0)
    Out = Projected;
  const Sizes Axes = Use.shape().Axes;
  const Size Batch = BatchFirst ? Axes[!*BatchFirst] : Size(),
             Layers = Use.size("num_layers", 1) * Directions;
  const Sizes States[] = {{Layers, Batch, Out}, {Layers, Batch, Hidden}};
  checkStates(Use, States);
  Use.yield(Sizes{Axes[0], Axes[1], Directions * Out});
  Use.yield(States[0]);
  Use.yield(States[1]);
}

void cell(Application &Use) {
  Operand &Input = Use.tensor(0);
  if (!Use.needAxes(Input, 1))
    return;
  Dims Shape = Input.Type.Shape;
  Use.equate(Shape.Axes.back(), Use.size("input_size"), Problem::Features,
             &Input, Use.tensor("weight"));
  Shape.Axes.back() = Use.size("hidden_size");
  if (Shape.rank() == 2U)
    checkStates(Use, {Shape.Axes, Shape.Axes});
  Use.yield(Shape);
  Use.yield(Shape);
}

/// LibTorch's attention has no `batch_first`: it takes (length, batch, width).
void attention(Application &Use) {
  const Size Width = Use.size("embed_dim embed_dim_to_check");
  if (!needFeatures(Use, Use.tensor(0), 3, Width))
    return;
  if (Use.Name == "nn::attention" &&
      (!Use.needAxes(Use.tensor(1), 1) ||
       !Use.equate(Use.shape(1).Axes.back(), Use.size("kdim", Width),
                   Problem::Features, &Use.tensor(1), Use.tensor("weight"))))
    return;
  const Sizes &Query = Use.shape().Axes;
  Use.yield(Query);
  const bool IsPlain = Use.flag("add_bias_kv", false) == false &&
                       Use.flag("add_zero_attn", false) == false &&
                       !Use.find("bias_k static_k") &&
                       Use.shape(1).rank() == 3U &&
                       same(Use.shape(1).Axes[1], Query[1]);
  if (Use.flag("need_weights", true) == true &&
      Use.flag("average_attn_weights", true) == true)
    Use.yield(
        Sizes{Query[1], Query[0], IsPlain ? Use.shape(1).Axes[0] : Size()});
}

void transformer(Application &Use) {
  if (Use.find("custom_encoder custom_decoder"))
    return;
  const Size Width = Use.size("d_model", 512);
  Operand &Output = Use.tensor(Use.Name == "nn::transformer");
  if (needFeatures(Use, Use.tensor(0), 3, Width) &&
      needFeatures(Use, Output, 3, Width))
    Use.yield(Output.Type.Shape);
}

void dotAttention(Application &Use) {
  Operand &Query = Use.tensor(0), &Key = Use.tensor(1);
  for (const size_t At : {0, 1, 2})
    if (!Use.needAxes(Use.tensor(At), 2))
      return;
  Use.equate(Query.Type.Shape.Axes.back(), Key.Type.Shape.Axes.back(),
             Problem::Pair, &Query, &Key);
  const auto Batch = [&](size_t At) {
    return Dims(Sizes(ArrayRef(Use.shape(At).Axes).drop_back(2)),
                Use.shape(At).IsOpen);
  };
  Dims Shape = Batch(0);
  // With grouped queries, the keys have fewer heads.
  if (Use.flag("enable_gqa", false) == false)
    for (const size_t At : {1, 2})
      Shape = Use.broadcast(Shape, Batch(At), &Query, &Use.tensor(At));
  Use.Column = Use.Row = nullptr;
  Shape.Axes.push_back(Use.shape().Axes[Use.shape().Axes.size() - 2]);
  Shape.Axes.push_back(Use.shape(2).Axes.back());
  Use.yield(Shape);
}

} // namespace clang::nntidy::api::rules
