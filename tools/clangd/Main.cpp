// clangd with the checks linked in, and on unless `.clang-tidy` turns them off.
// clangd installs no headers, so the linker's --wrap stands between it and some
// of its own functions.
#include "checks/Catalogue.h"
#include "driver/project/Configuration.h"
#include "driver/project/Toolchain.h"

using clang::tidy::ClangTidyOptions;
using llvm::StringRef;
using Provider = llvm::function_ref<void(ClangTidyOptions &, StringRef)>;

namespace clang::clangd {
int clangdMain(int Count, char **Words);
} // namespace clang::clangd

std::optional<bool> realIsFast(StringRef Check) asm("__real_" NNTIDY_IS_FAST);
std::optional<bool> isFast(StringRef Check) asm("__wrap_" NNTIDY_IS_FAST);
ClangTidyOptions
realOptionsFor(Provider From, StringRef File) asm("__real_" NNTIDY_OPTIONS_FOR);
ClangTidyOptions optionsFor(Provider From,
                            StringRef File) asm("__wrap_" NNTIDY_OPTIONS_FOR);

/// clangd drops a check that it does not know to be fast.
std::optional<bool> isFast(StringRef Check) {
  return Check.starts_with("torch-") ? true : realIsFast(Check);
}

/// As in `nntidy check`, only a glob that names `torch` changes these checks.
ClangTidyOptions optionsFor(Provider From, StringRef File) {
  ClangTidyOptions Options = realOptionsFor(From, File);
  const std::string Own = Options.Checks.value_or("");
  Options.Checks = Own + "," + clang::nntidy::checks::DefaultChecks.str() +
                   "," + clang::nntidy::driver::torchGlobsIn(Own);
  return Options;
}

int main(int Count, char **Words) {
  // clangd looks for Clang's headers beside itself. The user's option, being
  // later, wins.
  std::string Resources =
      "--resource-dir=" + clang::nntidy::driver::resourceFolder();
  std::vector<char *> All(Words, Words + Count + 1);
  All.insert(All.begin() + 1, Resources.data());
  return clang::clangd::clangdMain(Count + 1, All.data());
}
