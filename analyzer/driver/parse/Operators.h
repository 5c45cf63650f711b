// Leaves the operators of `at::_ops` and `at::native` out of a precompiled
// header. They are half of LibTorch's files, and little but the function bodies
// that are skipped uses them.
#pragma once

#include "driver/project/Flags.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearch.h"

namespace clang::nntidy::driver {

/// Ends such a preamble. Clang remembers the names that are looked up in a
/// precompiled namespace only if it holds something.
inline constexpr StringRef OperatorNamespaces =
    "namespace at { namespace _ops { struct _LeftOut; } "
    "namespace native { struct _LeftOut; } }\n";

/// Has each `<ATen/ops/NAME_ops.h>` and `<ATen/ops/NAME_native.h>` stand for
/// the header that it builds on. A file that includes one itself still gets the
/// real one.
void skipOperatorHeaders(HeaderSearch &Search, const Flags &Command);

/// The headers that were left out and declare a name which the parse has looked
/// up in their namespace. It must be done again with those.
std::vector<std::string> missedOperatorHeaders(CompilerInstance &Compiler,
                                               const Flags &Command);

} // namespace clang::nntidy::driver
