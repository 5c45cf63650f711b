// Runs the checks on a syntax tree, with clang-tidy's rules for `NOLINT` and
// header filters.
#pragma once

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "clang/Frontend/CompilerInstance.h"

namespace clang::nntidy::driver {

/// The top-level declarations that this parse read from the user's files.
std::vector<Decl *> userDeclarations(ASTContext &Context);

/// Reads only what is in the context's traversal scope.
std::vector<tidy::ClangTidyError>
runChecks(CompilerInstance &Compiler, StringRef File,
          const tidy::ClangTidyOptions &Options);

/// Where \p Said points. Invalid if it has no place.
SourceLocation locationOf(const tooling::DiagnosticMessage &Said,
                          SourceManager &Sources);

} // namespace clang::nntidy::driver
