// Keeps a precompiled header quick to read.
#pragma once

#include "clang/AST/DeclCXX.h"

namespace clang::nntidy::driver {

/// Each instance of `shared_ptr<T>` declares its friends `weak_ptr` and
/// `make_shared` again. Clang reads all declarations of a template as soon as
/// it needs one, so any `shared_ptr` would load every other in LibTorch, with
/// its `T`.
///
/// This takes such declarations, of the class that was just instantiated, off
/// their templates' lists and out of name lookup. They add nothing to the
/// template, and still lead to it, so they go on granting access.
void unlistFriendTemplates(const CXXRecordDecl &Instance);

} // namespace clang::nntidy::driver
