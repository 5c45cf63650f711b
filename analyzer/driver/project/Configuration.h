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

/// Starts from the default checks. Of a file's globs only those that name
/// `torch` count, so a project's `-*` does not switch nntidy off.
class Configuration {
public:
  /// Fails if \p Globs, from `--checks`, name an unknown check or leave none
  /// on.
  static llvm::Expected<Configuration> create(StringRef Globs);

  /// Fails if a file on the way is not valid, or names an unknown check.
  llvm::Expected<const Settings *> settingsFor(StringRef File);

  /// Checks that were asked for and that this version does not have.
  const std::set<std::string> &unavailable() const { return Unavailable; }

private:
  Configuration() = default;
  llvm::Error validate(StringRef Glob);
  llvm::Expected<tidy::ClangTidyOptions> read(const std::string &Path);

  tidy::ClangTidyOptions Overrides;
  llvm::StringMap<Settings> ByFolder;
  std::set<std::string> Unavailable;
};

} // namespace clang::nntidy::driver
