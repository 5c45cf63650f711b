// It uses LibTorch's streams and events for any device, so it needs no CUDA
// header.
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>
#include <nntidy/prefetch.h>

#include <mutex>

namespace nntidy::detail {
namespace {

/// One for each device, since the allocator keeps memory for each stream that
/// it has served.
c10::Stream stream_for_copies(c10::Device device) {
  static std::mutex mutex;
  static std::unordered_map<c10::Device, c10::Stream> streams;
  const c10::impl::VirtualGuardImpl backend(device.type());
  if (!device.has_index())
    device = backend.getDevice();
  const std::scoped_lock lock(mutex);
  if (!streams.contains(device))
    streams.emplace(device, backend.getStreamFromGlobalPool(device));
  return streams.at(device);
}

} // namespace

Transfer::Transfer(c10::Device device)
    : stream_(stream_for_copies(device)),
      slots_{Slot{{}, c10::Event(device.type())},
             Slot{{}, c10::Event(device.type())}} {}

Transfer::~Transfer() {
  try {
    stream_.synchronize();
  } catch (const c10::Error &error) {
    TORCH_WARN("The device failed while it copied a batch: ", error.msg());
  }
}

void Transfer::stage(const std::vector<torch::Tensor *> &batch) {
  Slot &slot = slots_[++turn_ % slots_.size()];
  if (!slot.copied.query())
    slot.copied.synchronize();
  staged_.clear();
  for (torch::Tensor *tensor : batch) {
    if (!tensor->is_cpu() || tensor->layout() != at::kStrided ||
        tensor->requires_grad()) {
      *tensor = tensor->to(stream_.device());
      continue;
    }
    if (slot.buffers.size() == staged_.size())
      slot.buffers.emplace_back();
    torch::Tensor &buffer = slot.buffers[staged_.size()];
    if (!buffer.defined() || buffer.dtype() != tensor->dtype() ||
        buffer.numel() < tensor->numel())
      buffer =
          at::empty(tensor->numel(), tensor->options().pinned_memory(true));
    // The strides that `to` would give it, which keep `channels_last`.
    const auto like = at::empty_like(*tensor, at::kMeta);
    *tensor = buffer.as_strided(like.sizes(), like.strides()).copy_(*tensor);
    staged_.push_back(tensor);
  }
}

void Transfer::start(StepTimer *timer) {
  const c10::StreamGuard on_own_stream(stream_);
  const StepTimer::Span span(timer, Phase::Transfer);
  arriving_.clear();
  for (torch::Tensor *tensor : staged_)
    *tensor = arriving_.emplace_back(tensor->to(
        stream_.device(), tensor->scalar_type(), /*non_blocking=*/true));
  slots_[turn_ % slots_.size()].copied.record(stream_);
}

void Transfer::finish() {
  const c10::Stream current = c10::impl::VirtualGuardImpl(stream_.device_type())
                                  .getStream(stream_.device());
  slots_[turn_ % slots_.size()].copied.block(current);
  // The memory belongs to the copying stream, which would hand it to a later
  // batch as soon as this one is dropped, while kernels that read it are still
  // queued.
  for (const torch::Tensor &tensor : arriving_)
    tensor.record_stream(current);
  arriving_.clear();
}

} // namespace nntidy::detail
