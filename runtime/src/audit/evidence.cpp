#include "evidence.h"
#include "../state/tensors.h"
#include "trial.h"

#include <torch/csrc/autograd/functions/accumulate_grad.h>

namespace nntidy::detail {
namespace {

void find_leaves(const at::Tensor &loss, Evidence &evidence) {
  const auto note = [&](const at::Tensor &leaf, std::string operation) {
    std::string &reached_by = evidence.tensors[identity(leaf)].reached_by;
    if (!reached_by.empty())
      return;
    reached_by = std::move(operation);
    evidence.leaves.push_back(leaf);
  };
  if (!loss.grad_fn())
    return note(loss, "the loss");
  std::vector<torch::autograd::Node *> open{loss.grad_fn().get()};
  std::unordered_set<torch::autograd::Node *> seen;
  while (!open.empty()) {
    const torch::autograd::Node *node = open.back();
    open.pop_back();
    for (const auto &edge : node->next_edges()) {
      torch::autograd::Node *next = edge.function.get();
      if (const auto *leaf =
              dynamic_cast<torch::autograd::AccumulateGrad *>(next))
        note(leaf->variable,
             node->name().substr(0, node->name().rfind("Backward")));
      else if (next && seen.insert(next).second)
        open.push_back(next);
    }
  }
}

at::Tensor watched_loss(const std::function<at::Tensor()> &loss,
                        Evidence &evidence) {
  BroadcastWatch watch;
  at::Tensor value = loss();
  evidence.broadcasts = watch.found_in(value);
  return value;
}

/// True if another update could tell more.
bool note_gradients(Evidence &evidence) {
  bool any_zero = false, all_finite = true;
  for (const at::Tensor &leaf : evidence.leaves) {
    TensorEvidence &seen = evidence.tensors[identity(leaf)];
    if (leaf.grad().defined() && !seen.nonzero) {
      const auto gradient = leaf.grad().is_sparse()
                                ? leaf.grad().coalesce().values()
                                : leaf.grad();
      seen.finite = gradient.isfinite().all().item<bool>();
      seen.nonzero = gradient.ne(0).any().item<bool>();
      seen.gradient_norm = gradient.abs().to(at::kFloat).norm().item<double>();
    }
    evidence.largest_norm =
        std::max(evidence.largest_norm, seen.gradient_norm.value_or(0));
    any_zero |= !seen.nonzero;
    all_finite &= seen.finite;
  }
  return any_zero && all_finite;
}

} // namespace

Evidence try_updates(ModuleRef model, const Optimizers &optimizers,
                     const std::function<at::Tensor()> &loss) {
  Evidence evidence;
  Trial trial(model, optimizers);
  // A layer that starts at zero, as in LoRA, stops the gradients of those
  // before it until it has been stepped.
  constexpr int most_updates = 3;
  for (int update = 0; update < most_updates; ++update) {
    const at::Tensor value =
        update == 0 ? watched_loss(loss, evidence) : loss();
    TORCH_CHECK(value.defined() && value.numel() == 1,
                "The loss must be one number. Reduce it with mean() or sum().");
    if (update == 0) {
      evidence.loss = value.item<double>();
      evidence.has_graph = value.requires_grad();
    }
    if (!value.requires_grad())
      break;
    find_leaves(value, evidence);
    for (at::Tensor &leaf : evidence.leaves) {
      trial.keep(leaf);
      leaf.mutable_grad().reset();
    }
    value.backward();
    const bool go_on = note_gradients(evidence);
    try {
      for (torch::optim::Optimizer *optimizer : optimizers.all)
        step_optimizer(*optimizer, loss);
    } catch (const c10::Error &error) {
      evidence.step_error = error.msg();
      break;
    }
    if (!go_on || optimizers.all.empty())
      break;
  }
  for (const at::Tensor &leaf : evidence.leaves)
    evidence.tensors[identity(leaf)].changed = trial.changed(leaf);
  return evidence;
}

} // namespace nntidy::detail
