// LibTorch's `clone()` runs `reset()` on the copy, and the runtime's copies
// each member. A `Cloneable` moves only where the two give the same.
#pragma once

#include "codegen/migrate/Layout.h"

namespace clang::nntidy::migrate {

/// The class in \p Type that a `Cloneable` owner cannot clone; null if none.
const CXXRecordDecl *unclonableIn(QualType Type);

/// The members that `reset()` gives a value, and that `clone()` then leaves as
/// they are: all but the modules.
SmallVector<const FieldDecl *> resetBy(const facts::UserCode &Code,
                                       const CXXRecordDecl *Class,
                                       const Construction &Built);

Refused findObstacleToCloning(const facts::UserCode &Code,
                              const CXXRecordDecl *Class,
                              const Construction &Built, const Layout &Members);

} // namespace clang::nntidy::migrate
