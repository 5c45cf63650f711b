#include "reducer.h"
#include "../state/optimizer_state.h"
#include "../state/tensors.h"
#include "replicas.h"

#include <c10/util/ScopeExit.h>
#include <torch/csrc/autograd/utils/lambda_post_hook.h>

namespace nntidy::detail {
namespace {

/// A sum over rows could overflow a narrower dtype, which cannot hold the count
/// either.
at::ScalarType bucket_dtype(const at::Tensor &parameter) {
  return c10::promoteTypes(parameter.scalar_type(), at::kFloat);
}

} // namespace

Reducer::Reducer(ProcessGroup &group, ModuleRef model,
                 const torch::optim::Optimizer &optimizer)
    : group_(group), model_(std::move(model)), optimizer_(optimizer) {
  group.broadcast(model_);
  std::unordered_set<void *> in_model;
  for (const TensorEntry &entry : tensors_of(model_))
    in_model.insert(identity(entry.tensor));
  std::vector<at::Tensor> others = parameters_of(optimizer);
  std::erase_if(others, [&](const at::Tensor &each) {
    return in_model.contains(identity(each));
  });
  broadcast_all(group, others);
  trained_so_far();
}

std::vector<at::Tensor> Reducer::trained_so_far() {
  std::vector<at::Tensor> trained;
  for (const at::Tensor &parameter : parameters_of(optimizer_)) {
    if (parameter.requires_grad())
      ever_trained_.insert(identity(parameter));
    if (ever_trained_.contains(identity(parameter)))
      trained.push_back(parameter);
  }
  return trained;
}

// Gradients mostly come in the reverse of the order of registration. The order
// of an earlier backward would fit better, but a resumed run has none, and the
// layout decides how sums round.
void Reducer::lay_out(const std::vector<at::Tensor> &trained) {
  std::unordered_set<void *> wanted;
  for (const at::Tensor &parameter : trained)
    wanted.insert(identity(parameter));
  slots_.clear();
  buckets_.clear();
  Value::Dict schema;
  const auto add = [&](const std::string &key, const at::Tensor &parameter) {
    if (!wanted.erase(identity(parameter)))
      return;
    schema.insert(key, c10::str(Value(parameter)));
    slots_.push_back({parameter});
  };
  for (const TensorEntry &entry : tensors_of(model_))
    if (entry.is_parameter)
      add(entry.key, entry.tensor);
  for (const at::Tensor &parameter : trained)
    add(c10::str("parameter ", slots_.size()), parameter);
  check_ranks_agree(group_, "trained parameters", schema);
  std::ranges::reverse(slots_);

  std::vector<int64_t> sizes;
  for (size_t i = 0; i < slots_.size(); ++i) {
    const at::Tensor &parameter = slots_[i].parameter;
    // The first is small, so that it leaves early.
    const double limit = group_.options_.bucket_megabytes;
    const double megabytes =
        buckets_.size() == 1 ? std::min(limit, 1.0) : limit;
    if (i == 0 || slots_[i - 1].parameter.device() != parameter.device() ||
        bucket_dtype(slots_[i - 1].parameter) != bucket_dtype(parameter) ||
        sizes.back() * c10::elementSize(bucket_dtype(parameter)) >=
            megabytes * (1 << 20)) {
      buckets_.emplace_back();
      sizes.push_back(0);
    }
    slots_[i].bucket = buckets_.size() - 1;
    buckets_.back().slots.push_back(i);
    sizes.back() += parameter.numel();
  }
  for (size_t i = 0; i < buckets_.size(); ++i) {
    Bucket &bucket = buckets_[i];
    const at::Tensor &first = slots_[bucket.slots[0]].parameter;
    bucket.flat = at::empty(sizes[i] + std::ssize(bucket.slots) + 1,
                            first.options().dtype(bucket_dtype(first)));
    int64_t start = 0;
    for (const size_t index : bucket.slots) {
      Slot &slot = slots_[index];
      slot.view = bucket.flat.narrow(0, start, slot.parameter.numel())
                      .view(slot.parameter.sizes());
      start += slot.parameter.numel();
    }
  }
}

void Reducer::arrive(Slot &slot) {
  const std::scoped_lock lock(mutex_);
  TORCH_CHECK(slot.bucket >= sent_, "A parameter (", Value(slot.parameter),
              ") got more gradient after its bucket had been sent, as when a "
              "backward() runs inside another. That needs a single process.");
  if (!std::exchange(slot.ready, true))
    --buckets_[slot.bucket].missing;
  while (sent_ < buckets_.size() && buckets_[sent_].missing == 0)
    send(buckets_[sent_++]);
}

void Reducer::send(Bucket &bucket) {
  const torch::NoGradGuard no_grad;
  const int64_t count = std::ssize(bucket.slots);
  const at::Tensor tail = bucket.flat.slice(0, -count - 1).fill_(1);
  tail[count].fill_(count_);
  const at::Tensor unit = unit_.is_cpu() ? unit_ : unit_.to(tail.device());
  for (int64_t i = 0; i < count; ++i) {
    Slot &slot = slots_[bucket.slots[i]];
    const at::Tensor &gradient = slot.parameter.grad();
    if (!gradient.defined()) {
      slot.view.zero_();
      tail[i].zero_();
    } else {
      at::mul_out(slot.view, gradient.to_dense().to(slot.view.dtype()), unit);
    }
  }
  // The mean of nothing may have left NaNs. A count on the CPU is seen before.
  if (!count_.is_cpu())
    bucket.flat.masked_fill_(count_.eq(0).to(tail.device()), 0);
  bucket.wait = group_.backends_->sum(bucket.flat);
}

void Reducer::receive(Bucket &bucket) {
  std::exchange(bucket.wait, nullptr)();
  const int64_t count = std::ssize(bucket.slots);
  const at::Tensor tail = at::real(bucket.flat.slice(0, -count - 1));
  const at::Tensor factor = at::where(tail[count] > 0, 1 / tail[count], 0);
  for (int64_t i = 0; i < count; ++i) {
    Slot &slot = slots_[bucket.slots[i]];
    at::Tensor &gradient = slot.parameter.mutable_grad();
    // As in one process, the optimizer passes over what no row has reached.
    if (!gradient.defined() && !tail[i].item<bool>())
      continue;
    if (!gradient.defined() || gradient.layout() != at::kStrided)
      gradient = at::empty_like(slot.parameter);
    at::mul_out(gradient, slot.view, factor);
  }
}

void Reducer::reduce(const std::function<void()> &backward,
                     const at::Tensor &unit, const at::Tensor &count) {
  const std::vector<at::Tensor> trained = trained_so_far();
  decltype(laid_out_) wanted;
  for (const at::Tensor &each : trained)
    wanted.emplace_back(identity(each), each.device(), each.scalar_type());
  if (wanted != laid_out_) {
    lay_out(trained);
    laid_out_ = std::move(wanted);
  }
  sent_ = 0;
  unit_ = unit;
  count_ = count;
  for (Bucket &bucket : buckets_)
    bucket.missing = bucket.slots.size();
  {
    // The hooks last for this backward only, so any other stays on its rank.
    namespace autograd = torch::autograd;
    std::vector<std::function<void()>> removals;
    const auto unhook = c10::make_scope_exit([&] {
      for (const auto &remove : removals)
        remove();
    });
    for (Slot &slot : slots_) {
      slot.ready = !slot.parameter.requires_grad();
      if (slot.ready) {
        --buckets_[slot.bucket].missing;
        continue;
      }
      const auto node = autograd::impl::grad_accumulator(slot.parameter);
      const auto key =
          node->add_post_hook(std::make_unique<autograd::utils::LambdaPostHook>(
              [this, &slot](const autograd::variable_list &outputs,
                            const autograd::variable_list &) {
                arrive(slot);
                return outputs;
              }));
      removals.emplace_back([=] { node->del_post_hook(key); });
    }
    backward();
  }
  const torch::NoGradGuard no_grad;
  while (sent_ < buckets_.size())
    send(buckets_[sent_++]);
  for (Bucket &bucket : buckets_)
    receive(bucket);
  // Listed anew, since a TorchScript module may assign to a buffer.
  std::vector<at::Tensor> buffers;
  for (const TensorEntry &entry : tensors_of(model_))
    if (!entry.is_parameter && entry.saved)
      buffers.push_back(entry.tensor);
  broadcast_all(group_, buffers);
}

} // namespace nntidy::detail
