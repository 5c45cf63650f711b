// What a project's CMake files need once its classes are marked.
#pragma once

#include "clang/Basic/LLVM.h"
#include <string>

namespace clang::nntidy {

/// The lines for each `CMakeLists.txt` that builds one of the \p Moved files,
/// less those that it has. The \p Marked ones have generated headers.
void printCMakeAdvice(ArrayRef<std::string> Moved, ArrayRef<std::string> Marked,
                      raw_ostream &Out);

} // namespace clang::nntidy
