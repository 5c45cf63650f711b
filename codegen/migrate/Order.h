// The order in which the slots must register.
#pragma once

#include "codegen/migrate/Layout.h"

namespace clang::nntidy::migrate {

/// One registration: of which slot, and of which of its elements.
struct Turn {
  size_t Slot, Element;
  const CallExpr *Site;
};

/// Sorts the slots so that they give each of the \p Sequences. There is one for
/// each path and role, since LibTorch keeps parameters, buffers and submodules
/// apart.
Refused putInOrder(ArrayRef<std::vector<Turn>> Sequences, Layout &Into);

} // namespace clang::nntidy::migrate
