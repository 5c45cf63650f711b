// The options of every subcommand that parses code.
#pragma once

#include "CommandLine.h"
#include "driver/Check.h"

namespace clang::nntidy {

/// What the command line says about flags, the cache and workers.
llvm::Expected<driver::CheckOptions> parseOptions(CompilerFlags Flags);

/// Clears the progress line, and turns colours on where they are wanted.
void prepareOutput();

bool isQuiet();

bool wantsDepfile();

/// Does nothing unless one is wanted. \p Output may be empty.
llvm::Error writeDepfile(StringRef Output, ArrayRef<std::string> Inputs);

/// The working folder stands in where no path is \p Given.
std::vector<std::string> pathsOrHere(ArrayRef<std::string> Given);

} // namespace clang::nntidy
