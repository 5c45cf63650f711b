// The parameters and buffers that each layer makes from its options.
#include "api/tensors/Rules.h"

namespace clang::nntidy::api::rules {

/// 1 if the option is on, and 0 if it is off.
static Size once(Application &Use, StringRef Option, bool Default) {
  const std::optional<bool> On = Use.flag(Option, Default);
  return On ? Size(*On) : Size();
}

Weights none(Application &) { return {}; }

Weights classWeights(Application &Use) {
  const Operand *Given = Use.tensor("weight pos_weight");
  if (!Given || Given->Type.Shape.rank() == 0U)
    return {};
  return {{"weight", {Size()}, 1, /*IsParameter=*/false}};
}

Weights slopes(Application &Use) {
  return {{"weight", {Use.size("num_parameters", 1)}}};
}

Weights dense(Application &Use) {
  const Size Out = Use.size("out_features");
  return {{"weight", Use.Name == "linear" ? Sizes{Out, Use.size("in_features")}
                                          : Sizes{Out, Use.size("in1_features"),
                                                  Use.size("in2_features")}},
          {"bias", {Out}, once(Use, "bias", true)}};
}

Weights table(Application &Use) {
  return {{"weight", {Use.size("num_embeddings"), Use.size("embedding_dim")}}};
}

Weights filters(Application &Use) {
  const Size In = Use.size("in_channels"), Out = Use.size("out_channels"),
             Groups = Use.size("groups", 1);
  Use.needMultiple(In, Groups, nullptr);
  Use.needMultiple(Out, Groups, nullptr);
  Sizes Shape = Use.Name.contains("transpose") ? Sizes{In, Out / Groups}
                                               : Sizes{Out, In / Groups};
  Shape.append(Use.each("kernel_size", Use.spatialRank()));
  return {{"weight", Shape}, {"bias", {Out}, once(Use, "bias", true)}};
}

Weights statistics(Application &Use) {
  const bool IsBatch = Use.Name.starts_with("batch");
  const Sizes Shape{Use.size("num_features")};
  const Size Affine = once(Use, "affine", IsBatch),
             Tracks = once(Use, "track_running_stats", IsBatch);
  return {{"weight", Shape, Affine},
          {"bias", Shape, Affine},
          {"running_mean", Shape, Tracks, /*IsParameter=*/false},
          {"running_var", Shape, Tracks, /*IsParameter=*/false}};
}

Weights gains(Application &Use) {
  const Sizes Shape =
      Use.list("num_channels normalized_shape").value_or(Sizes(1));
  const Size Affine = once(Use, "affine elementwise_affine", true);
  return {{"weight", Shape, Affine}, {"bias", Shape, Affine}};
}

static Weights gates(Application &Use, int64_t Count) {
  const Size Hidden = Use.size("hidden_size"), Rows = Hidden * Count,
             Projected = Use.size("proj_size", 0),
             Directions = once(Use, "bidirectional", false) + 1,
             Layers = Use.size("num_layers", 1) * Directions;
  Size Out = Projected.is(0) ? Hidden : Size();
  if (Projected.constant() > 0)
    Out = Projected;
  return {{"weight", {Rows, Use.size("input_size")}},
          {"", {Rows, Use.size("input_size")}, Directions - 1},
          {"", {Rows, Out * Directions}, Layers - Directions},
          {"", {Rows, Out}, Layers},
          {"", {Projected, Hidden}, Layers},
          {"", {Rows}, Layers * once(Use, "bias", true) * 2}};
}

Weights oneGate(Application &Use) { return gates(Use, 1); }
Weights threeGates(Application &Use) { return gates(Use, 3); }
Weights fourGates(Application &Use) { return gates(Use, 4); }

Weights projections(Application &Use) {
  const Size Width = Use.size("embed_dim");
  Use.needMultiple(Width, Use.size("num_heads"), nullptr);
  return {
      {"weight", {Width, Width}},
      {"", {Width, Width + Use.size("kdim", Width) + Use.size("vdim", Width)}},
      {"", {Width}, once(Use, "bias", true) * 4},
      {"", {Width}, once(Use, "add_bias_kv", false) * 2}};
}

Weights blocks(Application &Use) {
  const Size Width = Use.size("d_model", 512),
             Inner = Use.size("dim_feedforward", 2048);
  Use.needMultiple(Width, Use.size("nhead", 8), nullptr);
  Size Encoders = 0, Decoders = 0, Norms = 0;
  // A plain `LayerNorm` has just its shape.
  if (const Operand *Last = Use.find("norm"))
    Norms = Last->Parts.size() == 1 && Last->Parts[0].Name == "normalized_shape"
                ? 1
                : Size();
  if (Use.Name == "nn::transformer") {
    Encoders = Use.size("num_encoder_layers", 6);
    Decoders = Use.size("num_decoder_layers", 6);
    Norms = Use.find("custom_encoder custom_decoder") ? Size() : 2;
  } else {
    (Use.Name == "nn::encoder" ? Encoders : Decoders) =
        Use.size("num_layers", 1);
  }
  const Size Layers = Encoders + Decoders, Attentions = Layers + Decoders;
  return {{"weight", {Width, Width}},
          {"", {Width, Width}, Attentions * 4 - 1},
          {"", {Width, Inner}, Layers * 2},
          {"", {Inner}, Layers},
          {"", {Width}, Attentions * 6 + Layers * 3 + Norms * 2}};
}

Weights clusters(Application &Use) {
  const Size In = Use.size("in_features");
  Sizes Cutoffs = Use.list("cutoffs").value_or(Sizes());
  if (Cutoffs.empty())
    return {{"weight", {Size(), In}}};
  const Size Head = Cutoffs.front() + static_cast<int64_t>(Cutoffs.size());
  Weights All{{"weight", {Head, In}},
              {"", {Head}, once(Use, "head_bias", false)}};
  Cutoffs.push_back(Use.size("n_classes"));
  Size Shrunk = Use.find("div_value") ? Size() : In;
  for (size_t At = 1; At < Cutoffs.size(); ++At) {
    Shrunk = Shrunk / 4;
    All.push_back({"", {Shrunk, In + Cutoffs[At] - Cutoffs[At - 1]}});
  }
  return All;
}

} // namespace clang::nntidy::api::rules
