// Gradients that are clipped while they still carry the factor of a scaler.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct ScaledClip {
  SourceLocation Clip, Unscaling;
};
std::vector<ScaledClip> findScaledClips(const UserCode &Code);

} // namespace clang::nntidy::facts
