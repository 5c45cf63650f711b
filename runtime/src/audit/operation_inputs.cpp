#include "operation_inputs.h"

namespace nntidy::detail {

using OperationInputsMember =
    c10::ArrayRef<const c10::IValue> at::RecordFunction::*;
OperationInputsMember operation_inputs_member();

// An explicit instantiation may name a private member. The flag that `NDEBUG`
// removes lies in padding, so the member has one offset in every build.
template <OperationInputsMember Member> struct OperationInputsAccess {
  friend OperationInputsMember operation_inputs_member() { return Member; }
};
template struct OperationInputsAccess<&at::RecordFunction::inputs_>;

c10::ArrayRef<const c10::IValue>
operation_inputs(const at::RecordFunction &call) {
  return call.*operation_inputs_member();
}

} // namespace nntidy::detail
