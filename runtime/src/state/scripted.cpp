#include "scripted.h"

namespace nntidy::detail {
namespace {

template <typename NamedTensors>
StateDict script_tensors(const NamedTensors &slots) {
  StateDict tensors;
  for (const auto &slot : slots)
    if (slot.value.defined())
      tensors.insert(slot.name, slot.value);
  return tensors;
}

std::string script_class_name(const torch::jit::Module &script) {
  try {
    return script.type()->name().value_or("script").name();
  } catch (const c10::Error &) {
    // LibTorch has an assertion for this, and no way to ask.
    C10_THROW_ERROR(Error, "The TorchScript module is empty. Assign the result "
                           "of torch::jit::load to it first.");
  }
}

} // namespace

ScriptStandIn::ScriptStandIn(const torch::jit::Module &script)
    : Module(script_class_name(script)), script_(script) {
  // `register_parameter` would set `requires_grad`.
  parameters_.update(own_parameters());
  for (const auto &buffer : own_buffers())
    register_buffer(buffer.key(), buffer.value());
  for (const auto &child : script.named_children())
    register_module(child.name, stand_in_for(child.value));
}

// A frozen module has no mode, and runs as in evaluation.
void ScriptStandIn::train(bool on) {
  if (script_.type()->hasAttribute("training"))
    script_.setattr("training", on);
  Module::train(on);
}

bool ScriptStandIn::is_training() const noexcept {
  return script_.attr("training", false).toBool();
}

StateDict ScriptStandIn::own_parameters() const {
  return script_tensors(script_.named_parameters(/*recurse=*/false));
}

StateDict ScriptStandIn::own_buffers() const {
  return script_tensors(script_.named_buffers(/*recurse=*/false));
}

std::function<void()> ScriptStandIn::keep_attributes() const {
  return [object = script_._ivalue(), slots = script_._ivalue()->slots()] {
    for (size_t i = 0; i < slots.size(); ++i)
      object->setSlot(i, slots[i]);
  };
}

std::shared_ptr<torch::nn::Module>
stand_in_for(const torch::jit::Module &script) {
  return std::make_shared<ScriptStandIn>(script);
}

} // namespace nntidy::detail
