#include "../state/text.h"
#include "devices.h"

#include <nntidy/audit.h>

namespace nntidy {

c10::Device detail::main_device(const std::vector<TensorEntry> &tensors) {
  std::unordered_map<c10::Device, int64_t> elements;
  c10::Device most =
      tensors.empty() ? at::kCPU : tensors.front().tensor.device();
  for (const TensorEntry &entry : tensors)
    if (const int64_t count = elements[entry.tensor.device()] +=
        entry.tensor.numel();
        count > elements[most])
      most = entry.tensor.device();
  return most;
}

c10::Device device_of(ModuleRef model) {
  const auto tensors = detail::tensors_of(model);
  const c10::Device device = detail::main_device(tensors);
  std::vector<std::string> apart;
  for (const auto &entry : tensors)
    if (entry.tensor.device() != device)
      apart.push_back(entry.key);
  TORCH_CHECK(apart.empty(), model->name(), " is on ", device, ", but for ",
              detail::some_of(apart),
              ". Call model->to(device) after the last layer is added.");
  return device;
}

void check_same_shape(const torch::Tensor &prediction,
                      const torch::Tensor &target) {
  TORCH_CHECK(
      prediction.sizes() == target.sizes(), "The prediction has the shape ",
      prediction.sizes(), ", and the target ", target.sizes(),
      prediction.numel() == target.numel()
          ? ". A loss would compare every prediction with every target. Use "
            "squeeze(-1) or unsqueeze(-1) on one of them."
          : ".");
}

} // namespace nntidy
