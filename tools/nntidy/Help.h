// What `nntidy help` prints.
#pragma once

#include "Commands.h"

namespace clang::nntidy {

void printOverview(llvm::ArrayRef<llvm::cl::SubCommand *> Commands,
                   llvm::raw_ostream &Out);

/// \p ShowsHidden adds the options for whoever debugs nntidy.
void printHelp(llvm::cl::SubCommand &Command, bool ShowsHidden,
               llvm::raw_ostream &Out);

} // namespace clang::nntidy
