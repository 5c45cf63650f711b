#include "members.h"
#include "../state/tensors.h"
#include "internals.h"

#include <nntidy/module.h>

namespace nntidy::detail {
namespace {

template <typename Layer, typename... Others>
torch::Tensor *member_among(const Slot &slot) {
  if (auto *layer = slot.owner->as<Layer>()) {
    if constexpr (requires { layer->bias; })
      if (slot.name == "bias")
        return &layer->bias;
    return slot.name == "weight" ? &layer->weight : nullptr;
  }
  if constexpr (sizeof...(Others) > 0)
    return member_among<Others...>(slot);
  return nullptr;
}

} // namespace

class MemberFinder final : public Registry {
public:
  void search(Module &module) {
    for (const MarkedClass *marked : module.classes_)
      marked->visit(module, *this);
  }

  TensorMembers found;

private:
  void on_tensor(const std::string &, torch::Tensor &tensor) override {
    if (!member().constant)
      found.push_back(&tensor);
  }
  void on_tie(torch::Tensor &tied, const torch::Tensor &) override {
    found.push_back(&tied);
  }
  void on_module(const std::string &,
                 std::shared_ptr<torch::nn::Module> &) override {}
  void on_any(const std::string &, torch::nn::AnyModule &) override {}
};

TensorMembers members_of(ModuleRef model) {
  MemberFinder finder;
  for (const ModuleEntry &entry : modules_of(model)) {
    if (auto *generated = dynamic_cast<Module *>(entry.module))
      finder.search(*generated);
    for (const Slot &slot : own_slots(*entry.module))
      if (torch::Tensor *member = member_for(slot))
        finder.found.push_back(member);
  }
  return std::move(finder.found);
}

torch::Tensor *member_for(const Slot &slot) {
  namespace nn = torch::nn;
  if (is_parameter_container(*slot.owner))
    return &Internals::parameters(*slot.owner)[slot.name];
  return member_among<nn::Linear, nn::Embedding, nn::EmbeddingBag, nn::Bilinear,
                      nn::Conv1d, nn::Conv2d, nn::Conv3d, nn::ConvTranspose1d,
                      nn::ConvTranspose2d, nn::ConvTranspose3d, nn::LayerNorm,
                      nn::GroupNorm, nn::BatchNorm1d, nn::BatchNorm2d,
                      nn::BatchNorm3d, nn::PReLU>(slot);
}

bool any_holds(const TensorMembers &members, const torch::Tensor &tensor) {
  return std::ranges::any_of(members, [&](const torch::Tensor *member) {
    return member->is_same(tensor);
  });
}

void rebind_members(const TensorMembers &members, torch::Tensor from,
                    const torch::Tensor &to) {
  for (torch::Tensor *member : members)
    if (member->is_same(from))
      *member = to;
}

} // namespace nntidy::detail
