// Makes up for the library bodies that the fast parse skips.
#pragma once

#include "clang/Basic/LLVM.h"

namespace clang {
class Decl;
class Sema;
} // namespace clang

namespace clang::nntidy::driver {

/// Instantiates the constructors of the user's templates that only
/// `make_shared`, a holder or `emplace_back` would have called.
void instantiateForwardedConstructors(Sema &Semantics,
                                      ArrayRef<Decl *> UserDeclarations);

} // namespace clang::nntidy::driver
