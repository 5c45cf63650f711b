// Leaves `at::_ops` out of a precompiled header. It is a quarter of LibTorch's
// files, and only the function bodies that are skipped use it.
#pragma once

#include "driver/project/Flags.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Token.h"

namespace clang::nntidy::driver {

/// Has each `<ATen/ops/NAME_ops.h>` stand for just the header that it includes.
/// A file that includes one itself still gets the real one.
void skipOperatorHeaders(HeaderSearch &Search, const Flags &Command);

/// Notices code that names what is left out.
class OperatorNames {
public:
  void read(const Token &Next);
  bool wereSeen() const { return Seen; }

private:
  bool AfterName = false, AfterColons = false, Seen = false;
};

} // namespace clang::nntidy::driver
