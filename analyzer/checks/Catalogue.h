// The checks, for every host.
#pragma once

#include "clang-tidy/ClangTidyCheck.h"

namespace clang::nntidy::checks {

/// The checks that run unless the configuration says otherwise.
inline constexpr StringRef DefaultChecks = "torch-*,-torch-advice-*";

ArrayRef<StringRef> checkNames();

/// The error for a name that no check has, with the nearest one that does
/// exist.
llvm::Error unknownCheck(StringRef Name);

using Factory = std::unique_ptr<tidy::ClangTidyCheck>(StringRef,
                                                      tidy::ClangTidyContext *);
#define NNTIDY_CHECK(NAME, CLASS) Factory make##CLASS;
#include "checks/Catalogue.def"

/// Ends a check's file, and makes its class known to the table.
#define NNTIDY_DEFINE_CHECK(CLASS)                                             \
  std::unique_ptr<tidy::ClangTidyCheck> make##CLASS(                           \
      StringRef Name, tidy::ClangTidyContext *Context) {                       \
    return std::make_unique<CLASS>(Name, Context);                             \
  }

} // namespace clang::nntidy::checks
