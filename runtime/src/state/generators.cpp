#include "generators.h"
#include "tensors.h"

#include <ATen/Context.h>
#include <c10/util/ScopeExit.h>

namespace nntidy::detail {

Generators global_generators(const std::vector<ModuleRef> &models) {
  Generators found{{"cpu", at::detail::getDefaultCPUGenerator()}};
  std::vector<c10::Device> devices;
  for (const ModuleRef &model : models)
    for (const TensorEntry &entry : tensors_of(model)) {
      const c10::Device device = entry.tensor.device();
      if (device.is_cpu() || device.is_meta() ||
          std::ranges::count(devices, device))
        continue;
      found.insert(c10::Device(device.type(), devices.size()).str(),
                   at::globalContext().defaultGenerator(device));
      devices.push_back(device);
    }
  return found;
}

at::Tensor get_state(at::Generator generator) {
  const std::scoped_lock lock(generator.mutex());
  return generator.get_state();
}

void set_state(at::Generator generator, const at::Tensor &state) {
  const std::scoped_lock lock(generator.mutex());
  generator.set_state(state);
}

at::Tensor cpu_random() {
  return get_state(at::detail::getDefaultCPUGenerator());
}

void with_cpu_random(const at::Tensor &state,
                     const std::function<void()> &work) {
  const at::Generator &global = at::detail::getDefaultCPUGenerator();
  const auto put_back = c10::make_scope_exit(
      [&, now = get_state(global)] { set_state(global, now); });
  set_state(global, state);
  work();
}

at::Tensor settled_state(const at::Generator &generator) {
  at::Tensor state = get_state(generator);
  set_state(generator, state);
  return state;
}

} // namespace nntidy::detail
