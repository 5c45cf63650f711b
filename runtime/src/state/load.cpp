// `load_state_dict`: everything that can fail comes before the first copy.
#include "load.h"
#include "../files/shards.h"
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

/// Whether the dtypes alone show that no value is lost.
bool always_converts(at::ScalarType from, at::ScalarType to) {
  return from == to || (c10::isFloatingType(from) &&
                        (to == at::kFloat || to == at::kDouble) &&
                        c10::elementSize(from) <= c10::elementSize(to));
}

/// Rounding to another floating type is wanted. An overflow is not, nor is
/// cutting off a fraction, an imaginary part or an integer's high bits.
bool survives_conversion(const at::Tensor &from, at::ScalarType dtype) {
  if (from.is_complex())
    return c10::isComplexType(dtype);
  const auto back = from.to(c10::toRealValueType(dtype)).to(from.scalar_type());
  if (!c10::isFloatingType(c10::toRealValueType(dtype)))
    return back.equal(from);
  return from.element_size() == 1 || !from.is_floating_point() ||
         back.isinf().equal(from.isinf());
}

class LoadPlanner {
public:
  LoadPlanner(ModuleRef model, const StateDict &schema,
              const FetchTensor &fetch,
              const std::map<std::string, std::string> &unknown_dtypes)
      : own_(state_dict(model)) {
    StateDiff &left = plan.left = diff(own_, schema);
    examine(schema, fetch);
    std::erase_if(left.wrong_dtypes, [&](const StateDiff::Mismatch &each) {
      return fitting_.contains(each.key);
    });
    for (const auto &item : own_)
      if (fitting_.contains(item.key()))
        add_target(item.key(), item.value());
    std::erase_if(left.missing_keys, [&](const std::string &key) {
      return unknown_dtypes.contains(key) ||
             (own_[key].numel() != 0 &&
              written_from_.contains(view_id(own_[key])));
    });
    left.likely_renames = guess_renames(left, own_, schema);
    for (const auto &[key, dtype] : unknown_dtypes)
      if (own_.contains(key))
        left.wrong_dtypes.push_back({key, c10::str(Value(own_[key])),
                                     dtype + ", which nntidy does not read"});
      else
        left.unexpected_keys.push_back(key);
  }

  LoadPlan plan;

private:
  /// Finds the keys that fit, and keeps the tensors of those that the model
  /// ties.
  void examine(const StateDict &schema, const FetchTensor &fetch) {
    std::map<ViewId, int> keys_for;
    for (const auto &item : own_)
      keys_for[view_id(item.value())] += schema.contains(item.key());
    for (const auto &item : schema) {
      const at::Tensor *target = own_.find(item.key());
      if (!target || target->sizes() != item->sizes())
        continue;
      if (!always_converts(item->scalar_type(), target->scalar_type()) &&
          !survives_conversion(fetch(item.key()), target->scalar_type()))
        continue;
      fitting_.insert(item.key());
      if (keys_for[view_id(*target)] > 1)
        tied_sources_.insert(item.key(), fetch(item.key()));
    }
  }

  void add_target(const std::string &key, const at::Tensor &target) {
    TORCH_CHECK(at::has_internal_overlap(target) != at::MemOverlap::Yes,
                "The model's '", key,
                "' is an expanded view, which cannot be written. Register its "
                "clone().");
    const auto [tie, first] = written_from_.try_emplace(view_id(target), key);
    if (first)
      plan.targets.insert(key, target);
    else if (!same_values(tied_sources_[tie->second], tied_sources_[key]))
      plan.left.broken_ties.emplace_back(tie->second, key);
  }

  StateDict own_, tied_sources_;
  std::unordered_set<std::string> fitting_;
  std::map<ViewId, std::string> written_from_;
};

/// The load of a state that is all in memory.
class StateLoad {
public:
  StateLoad(ModuleRef model, const StateDict &state) {
    const auto fetch = [&](const std::string &key) {
      const at::Tensor &source = state[key];
      TORCH_CHECK(!source.is_meta() && !source.is_quantized() &&
                      source.layout() == at::kStrided,
                  "The tensor '", key,
                  "' is sparse, quantized or only a schema. Load a dense one.");
      return source.detach();
    };
    plan = plan_load(model, state, fetch);
    // A state can be the model's own tensors under other keys.
    std::unordered_set<const void *> written;
    for (const auto &target : plan.targets)
      written.insert(target->storage().data());
    for (const auto &target : plan.targets) {
      const at::Tensor source = fetch(target.key());
      sources_.push_back(
          written.contains(source.storage().data()) ? source.clone() : source);
    }
  }

  void commit() const {
    for (size_t i = 0; i < sources_.size(); ++i)
      copy_into(plan.targets[i].value(), sources_[i]);
  }

  LoadPlan plan;

private:
  std::vector<at::Tensor> sources_;
};

} // namespace

LoadPlan plan_load(ModuleRef model, const StateDict &schema,
                   const FetchTensor &fetch,
                   const std::map<std::string, std::string> &unknown_dtypes) {
  return LoadPlanner(model, schema, fetch, unknown_dtypes).plan;
}

void check_something_to_load(ModuleRef model, const StateDict &state) {
  TORCH_CHECK(!state.is_empty() || !tensors_of(model).empty(),
              "The state is empty, and ", model->name(),
              " has no registered parameter or buffer, so nothing would be "
              "loaded. `nntidy check` finds the members that are left out.");
}

void check_fits(ModuleRef model, const StateDiff &left,
                const std::string &advice) {
  TORCH_CHECK(left.empty(), "The state does not fit ", model->name(),
              ", so nothing was loaded.\n", left, advice);
}

void copy_into(const at::Tensor &target, const at::Tensor &source) {
  const torch::NoGradGuard no_grad;
  const c10::InferenceMode mode(target.is_inference());
  target.copy_(source);
}

std::function<void()>
prepare_load(ModuleRef model, const StateDict &state, const std::string &advice,
             const std::unordered_set<std::string> &kept) {
  StateLoad load(model, state);
  std::erase_if(load.plan.left.missing_keys,
                [&](const std::string &key) { return kept.contains(key); });
  check_fits(model, load.plan.left, advice);
  return [load = std::move(load)] { load.commit(); };
}

} // namespace detail

void load_state_dict(ModuleRef model, const StateDict &state) {
  detail::check_something_to_load(model, state);
  const std::string advice = detail::shard_advice_in(state);
  detail::prepare_load(
      model, state,
      !advice.empty()
          ? advice
          : "To take one part of a nested file, name it: read_state_dict(path, "
            "\"model\"). To load only what fits, pass nntidy::lenient.")();
}

StateDiff load_state_dict(ModuleRef model, const StateDict &state, Lenient) {
  detail::check_something_to_load(model, state);
  detail::StateLoad load(model, state);
  load.commit();
  return std::move(load.plan.left);
}

} // namespace nntidy
