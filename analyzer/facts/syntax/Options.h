// Optimizer options that are set and never take effect.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct LostOption {
  enum class Cause {
    OnCopy, ///< `Other` is where the copy is made.
    OnDefaults,
    Replaced, ///< `Other` is the optimizer's own value.
  };
  Cause How;
  SourceLocation Site;
  StringRef Option;
  SourceLocation Other = {};
};

std::vector<LostOption> findLostOptions(const UserCode &Code);

} // namespace clang::nntidy::facts
