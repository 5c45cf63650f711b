// The dtype of a result.
#pragma once

#include "api/tensors/Rules.h"

namespace clang::nntidy::api {

/// Also makes the demands of \p How.
Dtype resultDtype(DtypeRule How, Application &Use);

/// What LibTorch computes in, given these tensors and numbers.
Dtype promoted(ArrayRef<const Operand *> Inputs, Dtype Default);

bool needSameDtype(Application &Use, const Operand &A, const Operand &B);

} // namespace clang::nntidy::api
