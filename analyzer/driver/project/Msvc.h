// Commands for cl.exe and clang-cl.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include <string>
#include <vector>

namespace clang::nntidy::driver {

bool isMsvcCommand(ArrayRef<std::string> Command);

/// The words of \p Line by Windows' rules; none if it runs another compiler.
std::vector<std::string> splitMsvcCommand(StringRef Line);

/// \p Words with the options that decide what a file means in GCC's spelling.
std::vector<std::string> fromMsvc(ArrayRef<const char *> Words);

} // namespace clang::nntidy::driver
