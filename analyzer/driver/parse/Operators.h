// Leaves the operators of `at::_ops` and `at::native` out of a precompiled
// header. They are half of LibTorch's files, and only the function bodies that
// are skipped use them.
#pragma once

#include "api/Library.h"
#include "driver/project/Flags.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Token.h"

namespace clang::nntidy::driver {

/// Has each `<ATen/ops/NAME_ops.h>` and `<ATen/ops/NAME_native.h>` stand for
/// the header that it builds on. A file that includes one itself still gets the
/// real one.
void skipOperatorHeaders(HeaderSearch &Search, const Flags &Command);

/// Notices code that names those namespaces.
class OperatorNames {
public:
  void read(const Token &Next, const api::LibraryFiles &Library);

  bool InUserCode = false, InLibrary = false;

private:
  /// The two tokens before the next.
  Token Last = {}, BeforeLast = {};
};

} // namespace clang::nntidy::driver
