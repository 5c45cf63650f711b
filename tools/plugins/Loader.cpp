// The file that users name to clang-tidy or the compiler. A plugin that cannot
// be linked into its host is skipped, and the host then passes every file. So
// this one needs nothing of LLVM, and loads the real plugin or ends the
// process.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <string>

namespace clang {
/// Null unless the host has it.
[[gnu::weak]] std::string getClangFullVersion();
} // namespace clang

[[noreturn]] static void refuse(const char *Why) {
  std::fprintf(stderr,
               "nntidy: error: this plugin needs Clang %d, and was loaded into "
               "another: %s\n",
               NNTIDY_LLVM_MAJOR, Why);
  std::_Exit(2);
}

[[gnu::constructor]] static void load() {
  if (!clang::getClangFullVersion)
    refuse("one that does not export its version");
  const std::string Host = clang::getClangFullVersion();
  const char *Number =
      std::strpbrk(Host.c_str() + Host.rfind("version") + 1, "0123456789");
  if (!Number || std::strtol(Number, nullptr, 10) != NNTIDY_LLVM_MAJOR)
    refuse(Host.c_str());
  if (!dlopen(NNTIDY_PLUGIN, RTLD_LAZY | RTLD_GLOBAL))
    refuse(dlerror());
}
