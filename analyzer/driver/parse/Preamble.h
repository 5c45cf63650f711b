// A precompiled header of library code, built with function bodies skipped.
#pragma once

#include "driver/cache/Inputs.h"
#include "driver/project/Flags.h"

namespace clang::nntidy::driver {

struct Preamble {
  /// How the headers in it are spelled.
  std::vector<std::string> Headers;
  /// The `-D` and `-U` options that are built in.
  std::vector<std::string> Macros;
  /// False if the headers do not compile alone, or reach the user's own.
  bool Usable = false;
  /// The hash of the precompiled file, which is also its name in the cache.
  Hash Id = 0;
  /// That file's size, inode and time, by which damage shows.
  Hash Stamp = 0;
  std::vector<Input> Inputs;
  /// Every name that was searched for along the include path, sorted. A folder
  /// that has none of them cannot change what the headers mean.
  std::vector<std::string> Searched;
  /// Sorted hashes of every identifier in the headers. A macro with another
  /// name cannot change what they mean.
  std::vector<uint32_t> Identifiers;

  /// Where the precompiled file is, and the preamble that it extends.
  std::string Path;
  const Preamble *Base = nullptr;

  bool mentions(StringRef Identifier) const;

  /// Reads the whole precompiled file of this layer, to look for damage.
  bool isIntact() const;

  template <typename Archive> void fields(Archive &A) {
    A(Headers, Macros, Usable, Id, Stamp, Inputs, Searched, Identifiers);
  }
};

/// Precompiles \p Headers on top of \p Base, which may be null. \p Bytes gets
/// the file if the result is usable.
Preamble precompile(const Flags &Command, ArrayRef<std::string> Headers,
                    const Preamble *Base, StringRef CacheFolder,
                    SmallVectorImpl<char> &Bytes);

} // namespace clang::nntidy::driver
