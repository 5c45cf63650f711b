// `load_state_dict`: everything that can fail comes before the first copy.
#include "diff.h"
#include "tensors.h"

#include <ATen/MemoryOverlap.h>
#include <torch/types.h>
#include <torch/utils.h>

namespace nntidy {
namespace detail {
namespace {

bool same_values(const at::Tensor &a, const at::Tensor &b) {
  const auto other = b.to(a.options());
  return a.equal(other) || a.eq(other)
                               .logical_or(a.isnan().logical_and(other.isnan()))
                               .all()
                               .item<bool>();
}

/// Rounding to another floating type is wanted. An overflow is not, nor is
/// cutting off a fraction, an imaginary part or an integer's high bits.
bool survives_conversion(const at::Tensor &from, at::ScalarType dtype) {
  if (from.is_complex())
    return c10::isComplexType(dtype);
  // Its load is refused for that.
  if (from.is_meta())
    return true;
  const auto back = from.to(c10::toRealValueType(dtype)).to(from.scalar_type());
  if (!c10::isFloatingType(c10::toRealValueType(dtype)))
    return back.equal(from);
  return from.element_size() == 1 || !from.is_floating_point() ||
         back.isinf().equal(from.isinf());
}

class StateLoad {
public:
  StateLoad(ModuleRef model, const StateDict &state) {
    const StateDict own = state_dict(model);
    left = diff(own, state);
    std::erase_if(left.wrong_dtypes, [&](const StateDiff::Mismatch &each) {
      return survives_conversion(state[each.key], own[each.key].scalar_type());
    });
    std::unordered_set<std::string> unfit;
    for (const auto *mismatches : {&left.wrong_shapes, &left.wrong_dtypes})
      for (const auto &each : *mismatches)
        unfit.insert(each.key);

    for (const auto &item : own)
      if (const at::Tensor *source = state.find(item.key());
          source && !unfit.contains(item.key()))
        plan(item.key(), item.value(), *source);
    std::erase_if(left.missing_keys, [&](const std::string &key) {
      return own[key].numel() != 0 && tied_.contains(view_id(own[key]));
    });
    left.likely_renames = guess_renames(left, own, state);
    unalias();
  }

  void commit() const {
    const torch::NoGradGuard no_grad;
    for (const Copy &copy : copies_) {
      const c10::InferenceMode mode(copy.target.is_inference());
      copy.target.copy_(copy.source);
    }
  }

  StateDiff left;

private:
  struct Copy {
    std::string key;
    at::Tensor target, source;
  };

  void plan(const std::string &key, const at::Tensor &target,
            const at::Tensor &source) {
    TORCH_CHECK(!source.is_meta() && !source.is_quantized() &&
                    source.layout() == at::kStrided,
                "The tensor '", key,
                "' is sparse, quantized or only a schema. Load a dense one.");
    TORCH_CHECK(at::has_internal_overlap(target) != at::MemOverlap::Yes,
                "The model's '", key,
                "' is an expanded view, which cannot be written. Register its "
                "clone().");
    const auto [tie, first] =
        tied_.try_emplace(view_id(target), copies_.size());
    if (first)
      copies_.push_back({key, target, source.detach()});
    else if (!same_values(copies_[tie->second].source, source))
      left.broken_ties.emplace_back(copies_[tie->second].key, key);
  }

  /// A state can be the model's own tensors under other keys.
  void unalias() {
    std::unordered_set<const void *> written;
    for (const Copy &copy : copies_)
      written.insert(copy.target.storage().data());
    for (Copy &copy : copies_)
      if (written.contains(copy.source.storage().data()))
        copy.source = copy.source.clone();
  }

  std::vector<Copy> copies_;
  std::map<ViewId, size_t> tied_;
};

} // namespace

std::function<void()> prepare_load(ModuleRef model, const StateDict &state,
                                   const char *advice) {
  StateLoad load(model, state);
  TORCH_CHECK(load.left.empty(), "The state does not fit ", model->name(),
              ", so nothing was loaded.\n", load.left, advice);
  return [load = std::move(load)] { load.commit(); };
}

} // namespace detail

void load_state_dict(ModuleRef model, const StateDict &state) {
  detail::prepare_load(
      model, state,
      "To take one part of a nested file, name it: read_state_dict(path, "
      "\"model\"). To load only what fits, pass nntidy::lenient.")();
}

StateDiff load_state_dict(ModuleRef model, const StateDict &state, Lenient) {
  detail::StateLoad load(model, state);
  load.commit();
  return std::move(load.left);
}

} // namespace nntidy
