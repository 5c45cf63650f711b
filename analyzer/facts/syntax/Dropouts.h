// Dropout that a module's mode does not reach.
#pragma once

#include "api/Autograd.h"
#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct BlindDropout {
  const Expr *Site;
  /// The literal `true`, if there is one.
  const Expr *Flag = nullptr;
  /// Empty for a layer that is built on the spot.
  std::optional<api::Dropout> Function = std::nullopt;
  bool InTemplate = false;
};

std::vector<BlindDropout> findBlindDropouts(const UserCode &Code);

} // namespace clang::nntidy::facts
