#include "host_device.h"

#include <ATen/EmptyTensor.h>
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <ATen/native/CPUFallback.h>
#include <torch/library.h>
#include <torch/torch.h>

namespace {

constexpr auto kind = c10::DeviceType::PrivateUse1;
const c10::Device only_device(kind, 0);
const c10::DispatchKeySet keys(c10::DispatchKey::PrivateUse1);

struct Allocator final : c10::Allocator {
  c10::DataPtr allocate(size_t bytes) override {
    void *data = std::malloc(std::max<size_t>(bytes, 1));
    return {data, data, std::free, only_device};
  }
  void copy_data(void *to, const void *from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }
} allocator;

struct Guard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return kind; }
  c10::Device exchangeDevice(c10::Device) const override { return only_device; }
  c10::Device getDevice() const override { return only_device; }
  void setDevice(c10::Device) const override {}
  void uncheckedSetDevice(c10::Device) const noexcept override {}
  c10::DeviceIndex deviceCount() const noexcept override { return 1; }
  c10::Stream getStream(c10::Device) const override {
    return c10::Stream(c10::Stream::DEFAULT, only_device);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    return stream;
  }
  // Everything runs at once, so the backward pass has nothing to wait for.
  void record(void **, const c10::Stream &, c10::DeviceIndex,
              c10::EventFlag) const override {}
  void block(void *, const c10::Stream &) const override {}
  bool queryEvent(void *) const override { return true; }
};

struct Hooks final : at::PrivateUse1HooksInterface {
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return true; }
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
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

at::Tensor copy_from(const at::Tensor &from, const at::Tensor &to, bool) {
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
  at::native::cpu_fallback(op, stack);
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
  library.impl("_reshape_alias", at::native::_reshape_alias);
  // `Module::to` swaps a tensor's data in place, and asks this first.
  library.impl("_has_compatible_shallow_copy_type",
               [](const at::Tensor &, const at::Tensor &) { return true; });
}

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<&fallback>());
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
