#include "slots.h"
#include "../state/tensors.h"
#include "../state/text.h"
#include "internals.h"

namespace nntidy::detail {

bool is_alias(torch::nn::Module &module, const std::string &name) {
  const torch::Tensor *parameter = Internals::parameters(module).find(name);
  return parameter && !parameter->defined() &&
         Internals::buffers(module).contains(name);
}

StateDict parameters_and_aliases(torch::nn::Module &module) {
  StateDict all;
  for (const Slot &slot : own_slots(module))
    all.insert(slot.name, slot.tensor());
  return all;
}

const torch::Tensor &Slot::tensor() const {
  return is_alias() ? Internals::buffers(*owner)[name]
                    : Internals::parameters(*owner)[name];
}

void Slot::set(torch::Tensor tensor, bool alias) const {
  if (is_alias())
    Internals::buffers(*owner).erase(name);
  if (alias)
    owner->register_buffer(name, std::exchange(tensor, {}));
  Internals::parameters(*owner)[name] = std::move(tensor);
}

std::vector<Slot> own_slots(torch::nn::Module &module,
                            const std::string &prefix) {
  std::vector<Slot> slots;
  for (const auto &item : Internals::parameters(module))
    if (Slot slot{&module, item.key(), join_keys(prefix, item.key())};
        slot.tensor().defined())
      slots.push_back(std::move(slot));
  return slots;
}

std::vector<Slot> slots_of(ModuleRef model) {
  std::vector<Slot> slots;
  for (const ModuleEntry &entry : modules_of(model))
    std::ranges::move(own_slots(*entry.module, entry.key),
                      std::back_inserter(slots));
  return slots;
}

bool is_parameter_container(const torch::nn::Module &module) {
  return module.as<torch::nn::ParameterList>() ||
         module.as<torch::nn::ParameterDict>();
}

void share_slots(const std::vector<Slot> &slots, const torch::Tensor &tensor) {
  const Slot *kept = nullptr;
  for (const Slot &slot : slots) {
    if (!is_parameter_container(*slot.owner))
      continue;
    TORCH_CHECK(!kept || *kept == slot, "Cannot tie '", slot.key, "' and '",
                kept->key,
                "': only one of them can be in a ParameterList or a "
                "ParameterDict. Make the other a member.");
    kept = &slot;
  }
  // Python lists a parameter under its first key.
  for (const Slot &slot : slots)
    slot.set(tensor, slot != (kept ? *kept : slots.front()));
}

} // namespace nntidy::detail
