// What may have become of an object between its construction and a call.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

/// By `keyOf`: the functions that give each member another value, or add to it,
/// other than its own constructors.
using Writers = llvm::DenseMap<SourceKey, SmallVector<SourceKey, 2>>;
Writers findWriters(const UserCode &Code);

} // namespace clang::nntidy::facts
