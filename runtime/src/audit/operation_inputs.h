#pragma once

#include <ATen/record_function.h>

namespace nntidy::detail {

/// `call.inputs()`, for a start callback. In a program that is built without
/// `NDEBUG`, that method asserts a flag which a released LibTorch never sets.
c10::ArrayRef<const c10::IValue>
operation_inputs(const at::RecordFunction &call);

} // namespace nntidy::detail
