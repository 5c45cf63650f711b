#include "host_device.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/EmptyTensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <c10/util/ScopeExit.h>
#include <torch/library.h>
#include <torch/torch.h>

namespace {

constexpr auto kind = c10::DeviceType::PrivateUse1;
const c10::Device only_device(kind, 0);
const c10::DispatchKeySet keys(c10::DispatchKey::PrivateUse1);

std::set<const void *> pinned_blocks;
thread_local c10::Stream current_stream(c10::Stream::DEFAULT, only_device);
thread_local bool inside_kernel = false;

/// Copies on the second stream run as late as they may: when the host, or a kernel
/// on the default stream, has waited for them.
struct LateCopies {
  std::deque<std::pair<at::Tensor, at::Tensor>> queue;
  size_t issued = 0, awaited = 0;

  size_t done() const { return issued - queue.size(); }
  void run_until(size_t position);
} late_copies;

struct EventMark {
  size_t copies;
  double clock;
};

void log_call(const std::string &call, const c10::Stream &stream) {
  host_device_log().calls.push_back(call +
                                    (stream.id() ? " on side" : " on main"));
}

struct Allocator final : c10::Allocator {
  explicit Allocator(bool pinned) : pinned(pinned) {}
  bool pinned;

  c10::DataPtr allocate(size_t bytes) override {
    void *data = std::memset(std::malloc(bytes + 1), 0x7f, bytes);
    if (!pinned)
      return {data, data, std::free, only_device};
    pinned_blocks.insert(data);
    const auto release = [](void *block) {
      pinned_blocks.erase(block);
      std::free(block);
    };
    return {data, data, release, c10::kCPU};
  }
  void copy_data(void *to, const void *from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
} allocator(false), pinned_allocator(true);

struct Guard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return kind; }
  c10::Device exchangeDevice(c10::Device) const override { return only_device; }
  c10::Device getDevice() const override { return only_device; }
  void setDevice(c10::Device) const override {}
  void uncheckedSetDevice(c10::Device) const noexcept override {}
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  c10::Stream getStream(c10::Device device) const override {
    host_device_log().unindexed_streams += !device.has_index();
    return current_stream;
  }
  c10::Stream getStreamFromGlobalPool(c10::Device, bool) const override {
    ++host_device_log().pool_streams;
    return c10::Stream(c10::Stream::UNSAFE, only_device, 1);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    return std::exchange(current_stream, stream);
  }
  void synchronizeStream(const c10::Stream &) const override {
    late_copies.run_until(late_copies.issued);
  }

  static EventMark &mark(void *event) {
    return *static_cast<EventMark *>(event);
  }
  void record(void **event, const c10::Stream &stream, c10::DeviceIndex,
              c10::EventFlag) const override {
    TORCH_CHECK(!host_device_log().broken, "The device has failed");
    log_call("record", stream);
    if (!*event)
      *event = new EventMark;
    mark(*event) = {stream.id() ? late_copies.issued : 0,
                    host_device_log().clock};
  }
  void block(void *event, const c10::Stream &stream) const override {
    log_call("wait", stream);
    late_copies.awaited = std::max(late_copies.awaited, mark(event).copies);
  }
  bool queryEvent(void *event) const override {
    return mark(event).copies <= late_copies.done();
  }
  void synchronizeEvent(void *event) const override {
    host_device_log().calls.emplace_back("wait on host");
    late_copies.run_until(mark(event).copies);
  }
  double elapsedTime(void *start, void *stop, c10::DeviceIndex) const override {
    return mark(stop).clock - mark(start).clock;
  }
  void destroyEvent(void *event, c10::DeviceIndex) const noexcept override {
    delete &mark(event);
  }
};

struct Generator final : at::CPUGeneratorImpl {
  using CPUGeneratorImpl::CPUGeneratorImpl;
  void set_state(const c10::TensorImpl &state) override {
    ++host_device_log().reseeds;
    CPUGeneratorImpl::set_state(state);
  }
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
  c10::Allocator *getPinnedMemoryAllocator() const override {
    return &pinned_allocator;
  }
  bool isPinnedPtr(const void *data) const override {
    return pinned_blocks.contains(data);
  }
  const at::Generator &getDefaultGenerator(c10::DeviceIndex) const override {
    static const at::Generator generator = at::make_generator<Generator>(1);
    return generator;
  }
};

/// The same memory, as a CPU tensor.
at::Tensor on_host(const at::Tensor &tensor) {
  return tensor.is_cpu()
             ? tensor
             : at::from_blob(tensor.data_ptr(), tensor.sizes(),
                             tensor.strides(), at::dtype(tensor.scalar_type()));
}

at::Tensor empty(c10::IntArrayRef size, std::optional<at::ScalarType> dtype,
                 std::optional<at::Layout>, std::optional<at::Device>,
                 std::optional<bool>, std::optional<at::MemoryFormat> format) {
  return at::detail::empty_generic(size, &allocator, keys,
                                   c10::dtype_or_default(dtype), format);
}

at::Tensor empty_strided(c10::IntArrayRef size, c10::IntArrayRef stride,
                         std::optional<at::ScalarType> dtype,
                         std::optional<at::Layout>, std::optional<at::Device>,
                         std::optional<bool>) {
  return at::detail::empty_strided_generic(size, stride, &allocator, keys,
                                           c10::dtype_or_default(dtype));
}

void LateCopies::run_until(size_t position) {
  for (; done() < position; queue.pop_front())
    on_host(queue.front().second).copy_(queue.front().first);
}

at::Tensor copy_from(const at::Tensor &from, const at::Tensor &to,
                     bool non_blocking) {
  if (from.is_cpu() && non_blocking && current_stream.id() != 0) {
    log_call(pinned_blocks.contains(from.storage().data()) ? "pinned copy"
                                                           : "pageable copy",
             current_stream);
    late_copies.queue.emplace_back(from, to);
    ++late_copies.issued;
    host_device_log().clock += host_device_log().copy_time;
    return to;
  }
  late_copies.run_until(late_copies.awaited);
  host_device_log().host_waits +=
      !inside_kernel && !non_blocking && from.is_cpu() != to.is_cpu();
  on_host(to).copy_(on_host(from));
  return to;
}

at::Tensor copy_from_and_resize(const at::Tensor &from, const at::Tensor &to) {
  if (to.sizes() != from.sizes())
    to.unsafeGetTensorImpl()->shallow_copy_from(
        at::empty(from.sizes(), to.options()).getIntrusivePtr());
  return copy_from(from, to, false);
}

/// Runs on the CPU, and refuses mixed devices as a real backend does.
void fallback(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
  for (const c10::IValue &argument :
       torch::jit::last(*stack, op.schema().arguments().size()))
    TORCH_CHECK(!argument.isTensor() || !argument.toTensor().defined() ||
                    !argument.toTensor().is_cpu() ||
                    argument.toTensor().dim() == 0,
                "Expected all tensors to be on the same device");
  host_device_log().host_waits +=
      !inside_kernel && (op.schema().name() == "aten::_local_scalar_dense" ||
                         op.schema().name() == "aten::equal");
  const auto leave = c10::make_scope_exit(
      [was = std::exchange(inside_kernel, true)] { inside_kernel = was; });
  at::native::cpu_fallback(op, stack);
}

void multiply_each(at::TensorList list, const at::Tensor &factor) {
  host_device_log().slow_foreach_calls += factor.dtype() != list[0].dtype();
  for (const at::Tensor &tensor : list)
    tensor.mul_(factor);
}

} // namespace

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard)

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", empty);
  library.impl("empty_strided", empty_strided);
  library.impl("_copy_from", copy_from);
  library.impl("_copy_from_and_resize", copy_from_and_resize);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("record_stream", [](at::Tensor &, c10::Stream stream) {
    log_call("record_stream", stream);
  });
  library.impl("_foreach_mul_.Tensor", multiply_each);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  // `Module::to` swaps a tensor's data in place, and asks this first.
  library.impl("_has_compatible_shallow_copy_type",
               [](const at::Tensor &, const at::Tensor &) { return true; });
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<&fallback>());
}

HostDeviceLog &host_device_log() {
  static HostDeviceLog log;
  return log;
}

c10::Device host_device() {
  static const c10::Device device = [] {
    c10::register_privateuse1_backend("hostmem");
    c10::SetAllocator(kind, &allocator);
    at::RegisterPrivateUse1HooksInterface(new Hooks);
    return only_device;
  }();
  return device;
}

// The backward engine counts the devices once, on its first use by any test.
static const c10::Device set_up = host_device();
