// Gradients that are clipped while they still carry the factor of a scaler.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct ScaledClip {
  SourceLocation Clip, Unscaling;
};
/// For a scaler of the user's own.
std::vector<ScaledClip> findScaledClips(const UserCode &Code);

/// Whether any code does more with the factor of a `nntidy::GradScaler` than to
/// print or log it.
bool keepsScale(const UserCode &Code);

} // namespace clang::nntidy::facts
