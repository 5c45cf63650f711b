// Output in Clang's form.
#pragma once

#include "report/Finding.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

namespace clang::nntidy::report {

constexpr const char *AdviceOnHeaders =
    "pass a build folder with -p, or include folders with -- -I DIR";

/// \p Path relative to the folder \p Root, if it lies in it.
std::string pathFrom(llvm::StringRef Root, llvm::StringRef Path);

/// \p Path relative to the working folder, if it lies in it.
std::string displayPath(llvm::StringRef Path);

/// A `file:` URI for an absolute \p Path, and a relative one for any other.
std::string uriOf(llvm::StringRef Path);

void printWarning(const Message &Said, llvm::raw_ostream &Out);
void printNote(const Message &Said, llvm::raw_ostream &Out);
void printFindings(const Report &Run, llvm::raw_ostream &Out);
void printProblems(const Report &Run, llvm::raw_ostream &Out);
void printDropped(const Report &Run, llvm::raw_ostream &Out);
void printOmissions(const Report &Run, llvm::raw_ostream &Out);
void printSummary(const Report &Run, llvm::raw_ostream &Out);

/// \p Text as a JSON string, which must be valid UTF-8.
inline llvm::json::Value jsonText(llvm::StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

} // namespace clang::nntidy::report
