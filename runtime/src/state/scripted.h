// A TorchScript module, as the `torch::nn::Module` that the runtime works on.
#pragma once

#include <nntidy/module_ref.h>
#include <nntidy/value.h>

namespace nntidy::detail {

/// It registers what `script` has when it is made, and shares its mode.
class ScriptStandIn final : public torch::nn::Module {
public:
  explicit ScriptStandIn(const torch::jit::Module &script);

  void train(bool on = true) override;
  bool is_training() const noexcept override;

  /// What the script has now, without its children's. Scripted code rebinds a
  /// buffer when it runs `self.mean = 0.9 * self.mean + x`.
  StateDict own_parameters() const;
  StateDict own_buffers() const;

  /// The result binds each of its own attributes to what it is bound to now.
  std::function<void()> keep_attributes() const;

private:
  torch::jit::Module script_;
};

} // namespace nntidy::detail
