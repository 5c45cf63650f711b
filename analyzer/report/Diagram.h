// Trees of labels, drawn as text and for Mermaid.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace clang::nntidy::report {

struct Node {
  std::string Label;
  bool Faulty = false;
  std::vector<Node> Children = {};
};

/// \p Text with its control characters escaped.
std::string printable(llvm::StringRef Text);

void drawAsText(llvm::ArrayRef<Node> Roots, llvm::raw_ostream &Out);
void drawAsMermaid(llvm::ArrayRef<Node> Roots, llvm::raw_ostream &Out);

} // namespace clang::nntidy::report
