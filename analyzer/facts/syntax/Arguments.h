// Calls that compile, and do something else than their twins in Python.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct MisreadArgument {
  enum Kind {
    NormOrder,
    IgnoredArithmetic,
    PositiveBound,
    PositiveFill,
    SameOrder
  };
  Kind What;
  api::Call In;
  /// The list, the arithmetic or the number.
  const Expr *Argument;
};

std::vector<MisreadArgument> findMisreadArguments(const UserCode &Code);

} // namespace clang::nntidy::facts
