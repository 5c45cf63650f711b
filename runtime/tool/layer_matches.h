// Looks for each layer of one recording, the reference, in the other.
//
// A recording from LibTorch does not know where its layers end. So a layer
// agrees if its output is among what the other side computed from that layer's
// weights, or, for a layer without weights, anywhere.
#pragma once

#include "dataflow.h"
#include "tensor_search.h"

#include <numeric>

/// The two recordings, and the means to search the second.
struct Sides {
  Sides(const nntidy::Recording &reference, const nntidy::Recording &other,
        Tolerance tolerance)
      : reference(reference), other(other), tolerance(tolerance), flow(other),
        search(other, tolerance) {
    everything.resize(other.tensors.size());
    std::iota(everything.begin(), everything.end(), 0);
  }

  const nntidy::Recording &reference, &other;
  Tolerance tolerance;
  Dataflow flow;
  TensorSearch search;
  /// The indices of all the other's tensors.
  nntidy::Recording::Ids everything;
};

struct LayerMatch {
  enum class Verdict {
    Agrees,
    /// The other side has this layer, and it gives something else.
    Differs,
    /// The other side may have merged it with its neighbours, or laid its
    /// output out differently, so this alone is no fault.
    NotFound
  };

  const nntidy::Recording::Call *call = nullptr;
  /// From 1, or 0 if the layer is called only once.
  size_t number = 0;
  bool has_inner_layers = false;
  /// The other side, if it has no hooks, used parameters under its key.
  bool has_parameters = false;
  Verdict verdict = Verdict::NotFound;
  /// The same call on the other side, if that lists it.
  const nntidy::Recording::Call *counterpart = nullptr;
  /// The other's tensors that agree with its outputs.
  nntidy::Recording::Ids agreed;
  /// Its first output that was not found. A layer agrees if its first does, as
  /// the other side need not compute the rest.
  at::Tensor missed;
  /// What the counterpart has in the place of `missed`.
  std::optional<size_t> instead;
};

/// In the reference's order. A call that gave no tensor is left out.
std::vector<LayerMatch> match_layers(const Sides &sides);

/// Whether it is a layer of Python's that does nothing before or after the
/// operation with its weights, but perhaps to pad.
bool is_one_operation(const nntidy::Recording::Call &call);

/// Whether `key` is below the layer `outer`.
inline bool is_inside(const std::string &key, const std::string &outer) {
  return key.size() > outer.size() && key[outer.size()] == '.' &&
         key.starts_with(outer);
}
