// From a plan to text.
#pragma once

#include "codegen/Plan.h"

namespace clang::nntidy::codegen {

/// The name of the header for the file \p Source, without a folder.
std::string headerNameFor(StringRef Source);

std::string emitHeader(StringRef Source, ArrayRef<ClassPlan> Classes);

/// \p Text, the contents of \p Source, with the code in its classes and without
/// the `#include` of its header. Code that differs only in format is kept.
std::string emitInline(StringRef Source, StringRef Text,
                       ArrayRef<ClassPlan> Classes);

/// What is to stand in \p Text after the mark of \p Class.
std::string inlineBody(StringRef Text, const ClassPlan &Class);

} // namespace clang::nntidy::codegen
