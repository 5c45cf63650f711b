// The subcommands. Each returns the program's exit code.
#pragma once

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace clang::nntidy {

llvm::cl::SubCommand &checkCommand(), &genCommand(), &migrateCommand(),
    &treeCommand(), &shapesCommand(), &explainCommand(), &initCommand(),
    &doctorCommand();

/// Holds nntidy's options, to tell them from those of LLVM's libraries.
llvm::cl::OptionCategory &ownOptions();

/// The words after `--`.
using CompilerFlags = std::optional<std::vector<std::string>>;

int runCheck(CompilerFlags Flags);
int runGen(CompilerFlags Flags);
int runMigrate(CompilerFlags Flags);
int runTree(CompilerFlags Flags);
int runShapes(CompilerFlags Flags);
int runDoctor(CompilerFlags Flags);
int runExplain();
int runInit();

/// Prints the error, and returns the exit code for a call that is wrong.
int fail(llvm::Error Failure);
int fail(const llvm::Twine &Reason);

/// Prints what the user should know, and does not change the exit code.
/// `--quiet` leaves it out.
void remark(const llvm::Twine &Text);

} // namespace clang::nntidy
