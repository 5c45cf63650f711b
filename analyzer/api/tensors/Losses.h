// What losses expect of their inputs, and what operations do to the meaning of
// a tensor's values.
#pragma once

#include "api/tensors/Application.h"

namespace clang::nntidy::api {

/// What a loss wants as its input, if not logits.
enum class Expectation { Nothing, Probabilities, LogProbabilities };
Expectation expectationOf(StringRef Loss);
bool takesBinaryLogits(StringRef Loss);
/// These take the name of a function or of a layer.
bool isOverClasses(StringRef Loss);
bool takesProbabilities(StringRef Loss);
bool isOrdering(StringRef Operation);
bool isScaling(StringRef Operation);
bool sumsExponentials(StringRef Operation);
/// `nll_loss` with no reduction is a way to pick one value of each row.
bool onlyPicks(Application &Loss);
/// Whether it gives a tensor an axis of 1 because it is asked to.
bool addsAxis(StringRef Operation);

} // namespace clang::nntidy::api
