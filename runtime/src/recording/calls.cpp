#include "calls.h"
#include "../group.h"
#include "../ties/slots.h"

namespace nntidy::detail {
namespace {

/// A layer that ends in one of these, as `weight * normalized` does, has most
/// likely begun earlier.
bool is_elementwise(std::string_view op) {
  if (op.ends_with('_'))
    op.remove_suffix(1);
  return op == "mul" || op == "multiply" || op == "div" || op == "add" ||
         op == "sub" || op == "addcmul";
}

class CallFinder {
public:
  CallFinder(ModuleRef model, const Tape &tape)
      : tape_(tape), steps_(tape.recording.steps),
        producers_(tape.origins.size()), readers_(tape.origins.size()) {
    find_owners(model);
    for (size_t step = 0; step < steps_.size(); ++step) {
      for (const size_t id : steps_[step].inputs)
        readers_[id].push_back(step);
      for (const size_t id : steps_[step].outputs)
        producers_[id] = step;
    }
  }

  std::vector<Recording::Call> run() {
    for (size_t step = 0; step < steps_.size(); ++step)
      visit(step);
    std::ranges::stable_sort(found_, {}, &Found::last_step);
    std::vector<Recording::Call> calls;
    for (Found &each : found_)
      if (!each.call.key.empty())
        calls.push_back(std::move(each.call));
    return calls;
  }

private:
  using Ids = Recording::Ids;

  struct Layer {
    std::string key;
    const torch::nn::Module *module;
    std::set<size_t> weights;
    /// Indices into `found_`.
    std::vector<size_t> calls;
  };

  struct Found {
    Recording::Call call;
    std::set<size_t> weights;
    size_t last_step;
  };

  void find_owners(ModuleRef model) {
    std::unordered_map<std::string, const torch::nn::Module *> modules;
    for (const ModuleEntry &entry : modules_of(model)) {
      // A list of tensors has no `forward`; the module around it uses them.
      if (!entry.key.empty() && (is_parameter_container(*entry.module) ||
                                 dynamic_cast<Group *>(entry.module)))
        continue;
      modules[entry.key] = entry.module;
      // As in Python, a layer that is registered twice goes by its first key.
      layers_.try_emplace(entry.module, Layer{entry.key, entry.module, {}, {}});
    }
    for (const Recording::Weight &weight : tape_.recording.weights) {
      std::string key = weight.key;
      do
        key.resize(key.rfind('.') == key.npos ? 0 : key.rfind('.'));
      while (!modules.contains(key));
      Layer &layer = layers_.at(modules[key]);
      layer.weights.insert(weight.tensor);
      owners_[weight.tensor].push_back(&layer);
    }
  }

  /// A tied weight has several. The likeliest has the step's other weights too,
  /// is of the step's kind, and has run the least.
  Layer &owner_of(size_t weight, const std::set<size_t> &used,
                  const std::string &op) {
    const auto doubt = [&](const Layer *layer) {
      const bool looks_up = layer->module->as<torch::nn::Embedding>() ||
                            layer->module->as<torch::nn::EmbeddingBag>();
      const auto lacks = [&](size_t id) {
        return !layer->weights.contains(id);
      };
      return std::tuple(std::ranges::count_if(used, lacks),
                        looks_up && !op.starts_with("embedding"),
                        !looks_up && op.starts_with("embedding"),
                        layer->calls.size());
    };
    return **std::ranges::min_element(owners_.at(weight), {}, doubt);
  }

  void visit(size_t index) {
    const Recording::Step &step = steps_[index];
    Ids operands;
    std::set<size_t> used;
    for (const size_t id : step.inputs) {
      if (tape_.origins[id].empty())
        operands.push_back(id);
      used.insert(tape_.origins[id].begin(), tape_.origins[id].end());
    }
    const bool gives_weights =
        !step.outputs.empty() && !tape_.origins[step.outputs[0]].empty();
    if (operands.empty() || used.empty() || gives_weights)
      return;
    std::map<std::string, std::pair<Layer *, std::set<size_t>>> shares;
    for (const size_t weight : used) {
      Layer &layer = owner_of(weight, used, step.op);
      shares[layer.key].first = &layer;
      shares[layer.key].second.insert(weight);
    }
    for (const auto &[key, share] : shares)
      add_step(*share.first, share.second, index, operands);
    weighted_.insert(index);
  }

  /// A call goes on, as `matmul` does with the addition of the bias, until one
  /// of its weights is used again.
  void add_step(Layer &layer, const std::set<size_t> &weights, size_t index,
                const Ids &operands) {
    const auto is_used = [&](size_t weight) {
      return found_[layer.calls.back()].weights.contains(weight);
    };
    if (layer.calls.empty() || std::ranges::any_of(weights, is_used)) {
      const Ids inputs =
          is_elementwise(steps_[index].op) && operands.size() == 1
              ? Ids{start_before(index, operands[0])}
              : operands;
      layer.calls.push_back(found_.size());
      found_.push_back(
          {{layer.key, layer.module->name(), inputs, {}, operands}, {}, index});
    }
    Found &found = found_[layer.calls.back()];
    found.weights.insert(weights.begin(), weights.end());
    found.call.outputs = steps_[index].outputs;
    found.last_step = index;
  }

  /// The earliest tensor that `operand` is computed from alone, by steps that
  /// have no weights and serve nothing but the step `index`.
  size_t start_before(size_t index, size_t operand) const {
    size_t start = operand;
    std::set<size_t> open{operand}, inside{index};
    while (!open.empty()) {
      const size_t latest = open.extract(*open.rbegin()).value();
      if (open.empty())
        start = latest;
      const std::optional<size_t> step = producers_[latest];
      if (!step || weighted_.contains(*step) ||
          !std::ranges::all_of(readers_[latest], [&](size_t reader) {
            return inside.contains(reader);
          }))
        break;
      inside.insert(*step);
      open.insert(steps_[*step].inputs.begin(), steps_[*step].inputs.end());
    }
    return start;
  }

  const Tape &tape_;
  const std::vector<Recording::Step> &steps_;
  /// The steps that write and that read each tensor.
  std::vector<std::optional<size_t>> producers_;
  std::vector<std::vector<size_t>> readers_;
  std::unordered_map<const torch::nn::Module *, Layer> layers_;
  std::unordered_map<size_t, std::vector<Layer *>> owners_;
  /// The steps in which a weight met another tensor.
  std::unordered_set<size_t> weighted_;
  std::vector<Found> found_;
};

} // namespace

std::vector<Recording::Call> infer_calls(ModuleRef model, const Tape &tape) {
  return CallFinder(model, tape).run();
}

} // namespace nntidy::detail
