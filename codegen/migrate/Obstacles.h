// What rules a move out, apart from the order of construction.
#pragma once

#include "codegen/migrate/Layout.h"
#include "facts/Unit.h"

namespace clang::nntidy::migrate {

/// In the class's bases and text.
Refused findObstacleInClass(const facts::UserCode &Code,
                            const CXXRecordDecl *Class);

/// In the text of the functions that construct it.
Refused findObstacleInBuilders(const facts::UserCode &Code,
                               const CXXRecordDecl *Class,
                               const Construction &Built);

/// Where a mark would hide a fault, or the runtime would act otherwise.
Refused findObstacleInMembers(facts::Unit &Facts, const CXXRecordDecl *Class,
                              const Construction &Built, const Layout &Members);

} // namespace clang::nntidy::migrate
