// Finds the standard library that a command's compiler would use.
#pragma once

#include "driver/project/Flags.h"
#include "llvm/ADT/StringMap.h"

namespace clang::nntidy::driver {

inline constexpr StringRef AdviceOnStandardLibrary =
    "install g++, or name a compiler in CXX";

/// The folder whose `include` holds Clang's own headers.
std::string resourceFolder();

/// Judges by the files around a compiler and never runs it, because a
/// compilation database may name any program.
class Toolchains {
public:
  /// Takes over `CPATH` and `CPLUS_INCLUDE_PATH`, so that Clang does not read
  /// them behind the caches' backs.
  Toolchains();

  /// Adds the folders of the standard library, the C library and Clang's own
  /// headers. Falls back to `$CXX`, `c++`, and the compiler that built nntidy.
  void complete(Flags &Command);

private:
  std::vector<std::string> FromCPath, FromCxxPath;
  llvm::StringMap<std::vector<std::string>> Known;
  llvm::StringMap<llvm::VersionTuple> Versions;
};

} // namespace clang::nntidy::driver
