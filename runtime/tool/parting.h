// Which layer is the first to differ, and whether its input already does.
#pragma once

#include "layer_matches.h"

/// A tensor of the reference, and what the other side has in its place. Either
/// may be undefined.
struct TensorPair {
  at::Tensor expected, found;
};

struct Parting {
  /// Null if it is the model's output that differs first, or is missing.
  const LayerMatch *layer = nullptr;
  const LayerMatch *last_agreeing = nullptr;
  /// The other side threw before it got there.
  bool not_reached = false;
  bool input_agrees = false;
  TensorPair input, output;
  /// The index of `input.found`.
  std::optional<size_t> found_input;
  /// What the other side runs from that input to that output or, if the input
  /// differs, from the last layer that agrees to the input.
  std::vector<std::string> ops;
  /// The other side does not mark this layer, and its output is in the
  /// likeliest place.
  bool located_by_value = false;
};

/// The first of the models' outputs that differs, in values or in shape.
std::optional<TensorPair> differing_output(const Sides &sides);

/// Nothing if no difference was found.
std::optional<Parting> find_parting(const Sides &sides,
                                    const std::vector<LayerMatch> &matches);
