// The subcommands. Each returns the program's exit code.
#pragma once

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace clang::nntidy {

extern llvm::cl::SubCommand CheckCommand, ExplainCommand;

/// Holds nntidy's options, so that `--help` can leave out LLVM's.
llvm::cl::OptionCategory &ownOptions();

/// \p Flags are the words after `--`.
int runCheck(std::optional<std::vector<std::string>> Flags);
int runExplain();

/// Prints the error, and returns the exit code for a call that is wrong.
int fail(llvm::Error Failure);

} // namespace clang::nntidy
