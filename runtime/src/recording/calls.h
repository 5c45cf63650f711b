#pragma once

#include "tape.h"

namespace nntidy::detail {

/// The layers that the steps on `tape` belong to. A layer runs where one of its
/// weights meets a tensor that is not made of weights.
std::vector<Recording::Call> infer_calls(ModuleRef model, const Tape &tape);

} // namespace nntidy::detail
