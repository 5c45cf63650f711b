// Draws registration trees.
#pragma once

#include "facts/registry/Outline.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace clang::nntidy::report {

/// A class that others hold is drawn under the first member that holds it.
void printTreeAsText(llvm::ArrayRef<facts::Outline> Modules,
                     llvm::raw_ostream &Out);
void printTreeAsMermaid(llvm::ArrayRef<facts::Outline> Modules,
                        llvm::raw_ostream &Out);

/// Each class once. A member's `type` names the entry of its class.
void printTreeAsJson(llvm::ArrayRef<facts::Outline> Modules,
                     llvm::raw_ostream &Out);

} // namespace clang::nntidy::report
