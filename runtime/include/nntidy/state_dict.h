// A model's tensors by Python's keys. All of it works on any
// `torch::nn::Module` or `torch::jit::Module`.
#pragma once

#include <nntidy/files.h>
#include <nntidy/module_ref.h>
#include <nntidy/tie.h>

namespace nntidy {

/// The parameters and buffers, with the keys and in the order of Python's
/// `model.state_dict()`. As there, they share memory with the model, and change
/// when it trains. Transient buffers are left out.
StateDict state_dict(ModuleRef model);

/// A copy that training does not change: `auto best =
/// nntidy::snapshot(model);`. Tied weights stay tied in it.
StateDict snapshot(ModuleRef model);
StateDict snapshot(const StateDict &state);

/// How the keys, shapes and dtypes that were found differ from those expected.
struct StateDiff {
  struct Mismatch {
    std::string key;
    /// Such as `float32 [4, 2]`.
    std::string expected, found;
  };
  /// An unexpected key that is probably a missing one under another name.
  struct Rename {
    std::string from, to;
  };

  std::vector<std::string> missing_keys, unexpected_keys;
  std::vector<Mismatch> wrong_shapes;
  /// For a load, only those that would lose values, such as 0.5 as an integer.
  std::vector<Mismatch> wrong_dtypes;
  /// Keys that are one tensor in the model, and have different values.
  std::vector<std::pair<std::string, std::string>> broken_ties;
  std::vector<Rename> likely_renames;

  bool empty() const {
    return missing_keys.empty() && unexpected_keys.empty() &&
           wrong_shapes.empty() && wrong_dtypes.empty() && broken_ties.empty();
  }
};

/// Lists every difference.
std::ostream &operator<<(std::ostream &out, const StateDiff &diff);

/// Compares two schemas, and reads no element.
[[nodiscard]] StateDiff diff(const StateDict &expected, const StateDict &found);

/// Copies `state` into the model's own tensors, so that they keep their device
/// and dtype, and optimizers stay valid.
///
///     nntidy::load_state_dict(model, nntidy::read_state_dict("model.pt"));
///
/// Unless everything fits, it changes nothing, and throws one error that lists
/// all that does not. One key is enough for weights that are tied. An empty
/// state for a model without registered tensors is an error too.
void load_state_dict(ModuleRef model, const StateDict &state);

inline constexpr struct Lenient {
} lenient;

/// Loads what fits, and returns what does not:
/// `auto left = nntidy::load_state_dict(model, state, nntidy::lenient);`.
[[nodiscard]] StateDiff load_state_dict(ModuleRef model, const StateDict &state,
                                        Lenient);

/// Gives a key its new name, or drops its tensor by returning `std::nullopt`.
using KeyRenamer =
    std::function<std::optional<std::string>(const std::string &)>;

struct LoadOptions {
  /// Only what lies under this key is loaded, as by `read_state_dict`.
  std::string part = {};
  /// From the keys of that part to the model's.
  KeyRenamer rename = {};
};

namespace detail {

/// A template parameter, so that a state in braces is never taken for a path.
template <typename Path>
concept path_like = std::convertible_to<const Path &, std::filesystem::path>;

StateDiff load_path(ModuleRef model, const std::filesystem::path &path,
                    const LoadOptions &options,
                    std::optional<Lenient> leniency);

} // namespace detail

/// Loads a file, an index of shards or a model's folder, with one shard in
/// memory at a time. Every shard is checked before the first is loaded.
///
///     nntidy::load_state_dict(model, "downloads/llama",
///                             {.rename = nntidy::replace_prefix("model.",
///                             "")});
template <detail::path_like Path>
void load_state_dict(ModuleRef model, const Path &path,
                     const LoadOptions &options = {}) {
  detail::load_path(model, path, options, std::nullopt);
}

template <detail::path_like Path>
[[nodiscard]] StateDiff load_state_dict(ModuleRef model, const Path &path,
                                        Lenient,
                                        const LoadOptions &options = {}) {
  return detail::load_path(model, path, options, lenient);
}

/// The same tensors under the keys that `rename` gives. Throws if two keys
/// become one.
[[nodiscard]] StateDict rename_keys(const StateDict &state,
                                    const KeyRenamer &rename);

/// Replaces a prefix in the keys that have it, and keeps the other keys.
[[nodiscard]] KeyRenamer replace_prefix(std::string from, std::string to);

/// Replaces a prefix in the keys that have it: `rename_prefix(state, "module.",
/// "")`. Throws if none has.
[[nodiscard]] StateDict rename_prefix(const StateDict &state,
                                      const std::string &from,
                                      const std::string &to);

/// Each parameter once, as in Python. `model->parameters()` lists tied weights
/// twice, and an optimizer then steps them twice. Throws if there is none.
std::vector<torch::Tensor> unique_parameters(ModuleRef model);

/// Stops a model or a part of it from being trained, and drops its gradients:
/// `nntidy::freeze(model->encoder)` or `nntidy::freeze(model, "blocks.0")`.
/// In `key`, `*`, `?` and `[0-5]` are as in a shell, and `*` crosses dots:
/// `"blocks.*.norm"`, `"*.bias"`. Throws if it names no parameter, and no
/// module that has one.
void freeze(ModuleRef model, const std::string &key = {});
void unfreeze(ModuleRef model, const std::string &key = {});

} // namespace nntidy
