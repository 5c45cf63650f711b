#pragma once

#include <nntidy/module_ref.h>

namespace nntidy::detail {

using Generators = torch::OrderedDict<std::string, at::Generator>;

/// The global generators of the CPU and of the models' devices. A device
/// goes by its type and its turn, so that a run can move from GPU 1 to GPU 0.
Generators global_generators(const std::vector<ModuleRef> &models);

at::Tensor get_state(at::Generator generator);
void set_state(at::Generator generator, const at::Tensor &state);

/// The state of the CPU's global generator.
at::Tensor cpu_random();
/// Runs `work` with that generator at `state`, and then puts it back.
void with_cpu_random(const at::Tensor &state,
                     const std::function<void()> &work);

/// The state for a checkpoint. cuDNN's RNN dropout keeps a state of its own,
/// which it seeds again only after the generator is set. A load sets it, so a
/// save must too.
at::Tensor settled_state(const at::Generator &generator);

} // namespace nntidy::detail
