#include "broadcasts.h"
#include "operation_inputs.h"

#include <ATen/ExpandUtils.h>
#include <ATen/SequenceNumber.h>
#include <ATen/core/Reduction.h>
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

bool is_dense_tensor(const c10::IValue &value) {
  return value.isTensor() && value.toTensor().defined() &&
         value.toTensor().layout() == at::kStrided &&
         !value.toTensor().is_nested();
}

/// Whether the result of `seen` only goes through operations on each element,
/// and is then reduced whole. A table of pairs that is meant goes into a layer
/// or a loss, or is reduced along a dimension.
bool is_reduced_whole(const Broadcast &seen, const at::Tensor &loss) {
  constexpr std::array layers = {"Mm",        "mmBackward", "Convolution",
                                 "Attention", "Rnn",        "Fft",
                                 "Softmax",   "Loss",       "CrossEntropy"};
  const auto may_pass = [&](const torch::autograd::Edge &edge) {
    const auto &output = edge.function->input_metadata(edge.input_nr);
    if (output.is_nested_tensor())
      return false;
    const c10::SymInt elements =
        c10::multiply_integers(output.shape_as_dim_vector());
    return (elements == 1 || elements == c10::multiply_integers(seen.result)) &&
           std::ranges::none_of(
               layers, [name = edge.function->name()](const char *layer) {
                 return name.find(layer) != name.npos;
               });
  };
  if (!loss.defined() || !loss.grad_fn())
    return false;
  std::unordered_set<const torch::autograd::Node *> visited{nullptr};
  std::vector<torch::autograd::Edge> open{
      torch::autograd::impl::gradient_edge(loss)};
  while (!open.empty()) {
    const torch::autograd::Edge edge = std::move(open.back());
    open.pop_back();
    if (!visited.insert(edge.function.get()).second || !may_pass(edge))
      continue;
    if (edge.function->sequence_nr() == seen.node)
      return true;
    std::ranges::copy(edge.function->next_edges(), std::back_inserter(open));
  }
  return false;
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
  if (!c10::GradMode::is_enabled() || inputs.size() < 2 ||
      !is_dense_tensor(inputs[0]))
    return;
  if (operation == "unsqueeze")
    unsqueezed_.push_back(inputs[0].toTensor());
  if (!is_dense_tensor(inputs[1]))
    return;
  if (std::ranges::count(broadcasting_losses, operation))
    see_loss(operation, inputs);
  else if (operation == "sub" || operation == "mul")
    see_arithmetic(operation, inputs[0].toTensor(), inputs[1].toTensor());
}

bool BroadcastWatch::is_unsqueezed(const at::Tensor &tensor) const {
  return std::ranges::any_of(unsqueezed_, [&](const at::Tensor &source) {
    return tensor.dim() == source.dim() + 1 && tensor.is_alias_of(source);
  });
}

void BroadcastWatch::see_loss(std::string_view operation,
                              c10::ArrayRef<const c10::IValue> inputs) {
  at::Tensor prediction = inputs[0].toTensor(), target = inputs[1].toTensor();
  if (const auto given = std::exchange(before_expansion_, {});
      given.size() == 2 && is_expansion_of(prediction, given[0]) &&
      is_expansion_of(target, given[1])) {
    prediction = given[0];
    target = given[1];
  }
  // The reduction is the only integer that these losses take.
  const bool gives_each_pair =
      std::ranges::any_of(inputs, [](const c10::IValue &input) {
        return input.isInt() && input.toInt() == at::Reduction::None;
      });
  if (gives_each_pair && (is_unsqueezed(prediction) || is_unsqueezed(target)))
    return;
  if (prediction.requires_grad() || target.requires_grad())
    note(operation, prediction, target, std::nullopt);
}

// Models broadcast on purpose all the time. This is for `(model(x) - y).abs()`
// and `-log_prob * advantage`, and not for `x.unsqueeze(1) - centers`.
void BroadcastWatch::see_arithmetic(std::string_view operation,
                                    const at::Tensor &first,
                                    const at::Tensor &second) {
  if (first.requires_grad() == second.requires_grad())
    return;
  const at::Tensor &prediction = first.requires_grad() ? first : second;
  const at::Tensor &target = first.requires_grad() ? second : first;
  if (prediction.grad_fn() && !is_unsqueezed(first) && !is_unsqueezed(second))
    note(operation, prediction, target, at::sequence_number::peek());
}

void BroadcastWatch::note(std::string_view operation,
                          const at::Tensor &prediction,
                          const at::Tensor &target,
                          std::optional<uint64_t> node) {
  // The operation itself refuses shapes that do not expand.
  if (!differ_only_by_unit_dimensions(prediction, target) ||
      !at::are_expandable(prediction.sizes(), target.sizes()))
    return;
  const auto result = at::infer_size(prediction.sizes(), target.sizes());
  if (c10::multiply_integers(result) > prediction.numel())
    seen_.push_back({std::string(operation), prediction.sizes().vec(),
                     target.sizes().vec(), result, node});
}

std::vector<Broadcast> BroadcastWatch::found_in(const at::Tensor &loss) const {
  std::vector<Broadcast> found;
  for (const Broadcast &seen : seen_)
    // A loss may be made of the other operations.
    if (std::ranges::none_of(found,
                             [&](const Broadcast &each) {
                               return each.prediction == seen.prediction &&
                                      each.target == seen.target;
                             }) &&
        (!seen.node || is_reduced_whole(seen, loss)))
      found.push_back(seen);
  return found;
}

} // namespace nntidy::detail
