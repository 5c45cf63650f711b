// The edits that move one class.
#pragma once

#include "codegen/migrate/Layout.h"

namespace clang::nntidy::migrate {

/// The base of LibTorch's that \p Class names itself; null if there is none.
const CXXBaseSpecifier *libraryBaseOf(const CXXRecordDecl *Class);

/// Its base, `NNTIDY_MODULE`, and the marks on its members.
Refused rewriteClass(const facts::UserCode &Code, const CXXRecordDecl *Class,
                     const Construction &Built, const Layout &Members,
                     checks::Fix &Into);

/// The `register_*` calls, what only served them, and `register_members()`.
Refused rewriteConstruction(const facts::UserCode &Code,
                            const CXXRecordDecl *Class,
                            const Construction &Built, const Layout &Members,
                            checks::Fix &Into);

} // namespace clang::nntidy::migrate
