// Reads `.clang-tidy` and `--checks`.
#pragma once

#include "clang-tidy/ClangTidyOptions.h"
#include "llvm/Support/Error.h"
#include <bitset>
#include <set>

namespace clang::nntidy::driver {

/// By position in the catalogue.
using CheckSet = std::bitset<64>;

struct Settings {
  tidy::ClangTidyOptions Options;
  CheckSet Enabled;

  /// Whether the header filters leave \p Header out.
  bool excludes(StringRef Header) const;
};

/// Those of \p Globs that name `torch`.
std::string torchGlobsIn(StringRef Globs);

/// Starts from the default checks. Of a file's globs only those that name
/// `torch` count, so a project's `-*` does not switch nntidy off.
class Configuration {
public:
  /// Fails if \p Globs, from `--checks`, name an unknown check or leave none
  /// on.
  static llvm::Expected<Configuration> create(StringRef Globs);

  /// The defaults, whatever any `.clang-tidy` says.
  static llvm::Expected<Configuration> withoutFiles() {
    Configuration Result;
    Result.ReadsFiles = false;
    return Result;
  }

  /// Fails if a file on the way is not valid, or names an unknown check.
  llvm::Expected<const Settings *> settingsFor(StringRef File);

  /// The files that it has read.
  const std::set<std::string> &files() const { return Read; }

private:
  Configuration() = default;
  std::set<std::string> Read;

  tidy::ClangTidyOptions Overrides;
  bool ReadsFiles = true;
  llvm::StringMap<Settings> ByFolder;
};

} // namespace clang::nntidy::driver
