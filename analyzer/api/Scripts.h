// TorchScript.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// What a call does with a TorchScript module.
enum class ScriptCall {
  None,
  Load,
  /// It folds the parameters into constants, or hands them out.
  Freeze,
  GetMethod,
  /// Runs a method other than through `forward()`.
  RunMethod,
  /// Takes a number, a flag or a text out of a result.
  ReadPlain,
};
ScriptCall scriptCallOf(const Call &C);

} // namespace clang::nntidy::api
