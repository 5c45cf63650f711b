#include "broadcasts.h"
#include "operation_inputs.h"

#include <ATen/ExpandUtils.h>
#include <ATen/SequenceNumber.h>
#include <torch/csrc/autograd/function.h>

#include <unordered_set>

namespace nntidy::detail {
namespace {

// LibTorch's callbacks are plain functions.
thread_local BroadcastWatch *current_broadcast_watch = nullptr;

/// These take a prediction and a target, and accept shapes that differ.
constexpr std::string_view broadcasting_losses[] = {
    "mse_loss",
    "l1_loss",
    "smooth_l1_loss",
    "huber_loss",
    "kl_div",
    "poisson_nll_loss",
    "soft_margin_loss",
    "hinge_embedding_loss",
    "binary_cross_entropy_with_logits"};

/// As (N, 1) and (N) do, or (N, 1, H, W) and (N, H, W).
bool differ_only_by_unit_dimensions(const at::Tensor &a, const at::Tensor &b) {
  auto first = a.sizes().vec(), second = b.sizes().vec();
  std::erase(first, 1);
  std::erase(second, 1);
  return a.dim() != b.dim() && first == second;
}

bool is_expansion_of(const at::Tensor &expanded, const at::Tensor &tensor) {
  return expanded.is_alias_of(tensor) &&
         at::is_expandable_to(tensor.sizes(), expanded.sizes());
}

/// The sequence numbers of the nodes that reach `loss` without passing through
/// a layer.
std::unordered_set<uint64_t> nodes_after_layers(const at::Tensor &loss) {
  constexpr std::array layers = {"Mm",        "mmBackward", "Convolution",
                                 "Attention", "Rnn",        "Fft"};
  std::unordered_set<uint64_t> numbers;
  std::unordered_set<const torch::autograd::Node *> visited{nullptr};
  std::vector<const torch::autograd::Node *> open{
      loss.defined() ? loss.grad_fn().get() : nullptr};
  while (!open.empty()) {
    const torch::autograd::Node *node = open.back();
    open.pop_back();
    if (!visited.insert(node).second ||
        std::ranges::any_of(layers, [name = node->name()](const char *layer) {
          return name.find(layer) != name.npos;
        }))
      continue;
    numbers.insert(node->sequence_nr());
    for (const auto &edge : node->next_edges())
      open.push_back(edge.function.get());
  }
  return numbers;
}

} // namespace

BroadcastWatch::BroadcastWatch()
    : outer_(std::exchange(current_broadcast_watch, this)),
      callback_(at::addThreadLocalCallback(
          at::RecordFunctionCallback(
              [](const at::RecordFunction &call)
                  -> std::unique_ptr<at::ObserverContext> {
                // A forked task inherits the callback, on another thread.
                if (current_broadcast_watch)
                  current_broadcast_watch->see(call.name(),
                                               operation_inputs(call));
                return nullptr;
              })
              .needsInputs(true)
              .scopes({at::RecordScope::FUNCTION}))) {}

BroadcastWatch::~BroadcastWatch() {
  at::removeCallback(callback_);
  current_broadcast_watch = outer_;
}

void BroadcastWatch::see(std::string_view operation,
                         c10::ArrayRef<const c10::IValue> inputs) {
  constexpr std::string_view library = "aten::";
  if (!operation.starts_with(library) || inputs.empty())
    return;
  operation.remove_prefix(library.size());
  if (operation == "broadcast_tensors")
    before_expansion_ = inputs[0].toTensorVector();
  const auto is_dense = [&](size_t i) {
    return i < inputs.size() && inputs[i].isTensor() &&
           inputs[i].toTensor().defined() &&
           inputs[i].toTensor().layout() == at::kStrided &&
           !inputs[i].toTensor().is_nested();
  };
  if (!is_dense(0) || !is_dense(1))
    return;
  if (std::ranges::count(broadcasting_losses, operation))
    see_loss(operation, inputs[0].toTensor(), inputs[1].toTensor());
  else if (operation == "sub" || operation == "mul")
    see_arithmetic(operation, inputs[0].toTensor(), inputs[1].toTensor());
}

void BroadcastWatch::see_loss(std::string_view operation, at::Tensor prediction,
                              at::Tensor target) {
  if (const auto given = std::exchange(before_expansion_, {});
      given.size() == 2 && is_expansion_of(prediction, given[0]) &&
      is_expansion_of(target, given[1])) {
    prediction = given[0];
    target = given[1];
  }
  // One number may well be the target of every prediction.
  if (target.numel() > 1)
    note(operation, prediction, target, std::nullopt);
}

// Models broadcast on purpose all the time. This is for `(model(x) - y).abs()`
// and `-log_prob * advantage`, and not for `x.unsqueeze(1) - centers`.
void BroadcastWatch::see_arithmetic(std::string_view operation,
                                    const at::Tensor &first,
                                    const at::Tensor &second) {
  if (!c10::GradMode::is_enabled() ||
      first.requires_grad() == second.requires_grad())
    return;
  const at::Tensor &prediction = first.requires_grad() ? first : second;
  const at::Tensor &target = first.requires_grad() ? second : first;
  if (differ_only_by_unit_dimensions(prediction, target) &&
      prediction.grad_fn() &&
      !prediction.grad_fn()->name().starts_with("Unsqueeze"))
    note(operation, prediction, target, at::sequence_number::peek());
}

void BroadcastWatch::note(std::string_view operation,
                          const at::Tensor &prediction,
                          const at::Tensor &target,
                          std::optional<uint64_t> node) {
  // The operation itself refuses the others.
  if (!at::are_expandable(prediction.sizes(), target.sizes()))
    return;
  const auto result = at::infer_size(prediction.sizes(), target.sizes());
  if (c10::multiply_integers(result) >
      std::min(prediction.numel(), target.numel()))
    seen_.push_back({std::string(operation), prediction.sizes().vec(),
                     target.sizes().vec(), result, node});
}

std::vector<Broadcast> BroadcastWatch::found_in(const at::Tensor &loss) const {
  const auto in_loss = nodes_after_layers(loss);
  std::vector<Broadcast> found;
  for (const Broadcast &seen : seen_)
    // A loss may be made of the other operations.
    if ((!seen.node || in_loss.contains(*seen.node)) &&
        std::ranges::none_of(found, [&](const Broadcast &each) {
          return each.prediction == seen.prediction &&
                 each.target == seen.target;
        }))
      found.push_back(seen);
  return found;
}

} // namespace nntidy::detail
