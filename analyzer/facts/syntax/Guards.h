// Guards that cover nothing.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct DeadGuard {
  enum class Cause { Unnamed, Function, NothingFollows };
  enum class Purpose { Gradients, Autocast, Average };
  Cause How;
  Purpose For;
  const FunctionDecl *In;
  SourceLocation Site;
  /// For `Unnamed`: the temporary. For `Function`: its parentheses.
  const Expr *Temporary = nullptr;
  SourceRange Parentheses = {};
};

std::vector<DeadGuard> findDeadGuards(const UserCode &Code);

} // namespace clang::nntidy::facts
