#include "../state/tensors.h"
#include "backends.h"
#include "replicas.h"

#include <c10/core/impl/VirtualGuardImpl.h>

namespace nntidy {
namespace {

at::Tensor bytes_as_tensor(std::string &bytes) {
  return at::from_blob(bytes.data(), std::ssize(bytes), at::kByte);
}

/// Runs a collective on `tensor`, through a contiguous copy if it needs one.
template <typename Start>
void exchange_in_place(const at::Tensor &tensor, const Start &start) {
  if (tensor.numel() == 0)
    return;
  const at::Tensor own = tensor.detach(), dense = own.contiguous();
  start(dense)();
  if (!dense.is_same(own))
    own.copy_(dense);
}

} // namespace

ProcessGroup::ProcessGroup(ProcessGroupOptions options) : options_(options) {
  TORCH_CHECK(options.timeout.count() > 0, "The timeout must be at least 1 s.");
  TORCH_CHECK(options.bucket_megabytes > 0,
              "bucket_megabytes must be above 0.");
  const detail::Launch launch = detail::read_launch();
  rank_ = launch.rank;
  size_ = launch.size;
  local_rank_ = launch.local_rank;
  if (size_ == 1)
    return;
  // Or pinned memory would give every rank a context on GPU 0.
  if (std::cmp_less(local_rank_, torch::cuda::device_count()))
    c10::impl::VirtualGuardImpl(at::kCUDA).setDevice(device());
  backends_ = std::make_unique<detail::Backends>(launch, options.timeout);
  // Rank 0 may hold the store, which the others need until they are connected.
  barrier();
}

ProcessGroup::~ProcessGroup() = default;

c10::Device ProcessGroup::device() const {
  const int64_t gpus = static_cast<uint8_t>(torch::cuda::device_count());
  if (gpus == 0)
    return at::kCPU;
  TORCH_CHECK(local_rank_ < gpus, "Local rank ", local_rank_,
              " has no GPU, since this machine has ", gpus,
              ". Start one process for each.");
  return {at::kCUDA, static_cast<c10::DeviceIndex>(local_rank_)};
}

void ProcessGroup::all_reduce(const torch::Tensor &tensor) {
  TORCH_CHECK(tensor.layout() == at::kStrided,
              "all_reduce takes a dense tensor.");
  constexpr std::array summable{at::kFloat,    at::kDouble, at::kHalf,
                                at::kBFloat16, at::kByte,   at::kChar,
                                at::kInt,      at::kLong};
  TORCH_CHECK(
      std::ranges::count(summable, c10::toRealValueType(tensor.scalar_type())),
      "all_reduce cannot sum ", Value(tensor),
      ". Convert it to a wider dtype.");
  if (backends_)
    exchange_in_place(
        tensor, [&](const at::Tensor &dense) { return backends_->sum(dense); });
}

void ProcessGroup::broadcast(const torch::Tensor &tensor) {
  TORCH_CHECK(tensor.layout() == at::kStrided,
              "broadcast takes a dense tensor.");
  if (backends_)
    exchange_in_place(tensor, [&](const at::Tensor &dense) {
      return backends_->copy_first(dense);
    });
}

void ProcessGroup::broadcast(ModuleRef model) {
  if (!backends_)
    return;
  Value::Dict schema;
  std::vector<at::Tensor> tensors;
  for (const detail::TensorEntry &entry : detail::tensors_of(model)) {
    if (!entry.saved && !entry.is_parameter)
      continue;
    schema.insert(entry.key,
                  c10::str(Value(entry.tensor), " in place ", tensors.size()));
    tensors.push_back(entry.tensor);
  }
  detail::check_ranks_agree(*this, "models", schema);
  detail::broadcast_all(*this, tensors);
}

// Each rank fills its own stretch of zeros, so the sum has them all.
std::vector<Value> ProcessGroup::all_gather(const Value &value) {
  if (!backends_)
    return {value};
  const std::string own = to_bytes(value);
  const at::Tensor sizes = at::zeros(size_ + 1, at::kLong);
  sizes[rank_ + 1] = std::ssize(own);
  all_reduce(sizes);
  const at::Tensor sums = sizes.cumsum(0);
  const auto starts = sums.accessor<int64_t, 1>();
  std::string bytes(starts[size_], '\0');
  bytes.replace(starts[rank_], own.size(), own);
  // A copy, since a collective that failed may still hold the tensor.
  const at::Tensor sent = bytes_as_tensor(bytes).clone();
  all_reduce(sent);
  const auto *const data = static_cast<const char *>(sent.const_data_ptr());
  std::vector<Value> all;
  all.reserve(size_);
  for (int64_t rank = 0; rank < size_; ++rank)
    all.push_back(from_bytes({data + starts[rank], data + starts[rank + 1]}));
  return all;
}

void ProcessGroup::barrier() { all_reduce(at::zeros(1, at::kLong)); }

Value ProcessGroup::on_rank_zero(const std::function<Value()> &work) {
  if (!backends_)
    return work();
  Value result;
  std::exception_ptr error;
  std::string bytes;
  const auto fail = [&](const std::string &message) {
    error = std::current_exception();
    bytes = message;
  };
  try {
    if (rank_ == 0)
      bytes = to_bytes(result = work());
  } catch (const c10::Error &thrown) {
    fail(thrown.msg());
  } catch (const std::exception &thrown) {
    fail(thrown.what());
  } catch (...) {
    fail("It threw something that has no message.");
  }
  const at::Tensor head =
      at::tensor({int64_t{error != nullptr}, int64_t{std::ssize(bytes)}});
  broadcast(head);
  bytes.resize(head[1].item<int64_t>());
  broadcast(bytes_as_tensor(bytes));
  if (error)
    std::rethrow_exception(error);
  TORCH_CHECK(!head[0].item<bool>(), "Rank 0 has failed: ", bytes);
  return rank_ == 0 ? result : from_bytes(bytes);
}

} // namespace nntidy
