// Shares precompiled headers between files, runs and projects.
#pragma once

#include "driver/cache/Store.h"
#include "driver/parse/Preamble.h"
#include <map>

namespace clang::nntidy::driver {

/// Lists of headers; each is precompiled on top of the one before.
using Layers = std::vector<std::vector<std::string>>;

/// A preamble is built with only those of a file's macros and include folders
/// that can affect it, which is what lets projects share one. Which those are
/// is learnt from the build: when it turns out to mention a macro that was left
/// out, or to search for a name that such a folder has, they are put in and it
/// is built again.
class Preambles {
public:
  Preambles(const Store &Cache, InputChecker &Checker)
      : Cache(Cache), Checker(Checker) {}

  /// The last of \p Wanted if all are cached and current, and else null. The
  /// result may be one that is known not to be usable.
  const Preamble *find(const Flags &Command, const Layers &Wanted) {
    return get(Command, Wanted, /*Build=*/false);
  }

  /// Takes note of \p Wanted if a worker has built it since it was looked for,
  /// so that later workers need not validate it each.
  void refresh(const Flags &Command, const Layers &Wanted) {
    if (std::erase_if(Known, [](const auto &Each) { return !Each.second; }))
      find(Command, Wanted);
  }

  /// Builds what is missing. Null if that cannot be stored.
  const Preamble *obtain(const Flags &Command, const Layers &Wanted) {
    return get(Command, Wanted, /*Build=*/true);
  }

  /// Removes \p Suspect and those under it from the cache if their contents are
  /// damaged in a way that size and time do not show.
  static void verify(const Preamble *Suspect);

private:
  const Preamble *get(const Flags &Command, const Layers &Wanted, bool Build);
  const Preamble *getExactly(const Flags &Shared, ArrayRef<std::string> Headers,
                             const Preamble *Base, bool Build);
  std::optional<Preamble> load(Hash Key, InputChecker &Files) const;
  std::optional<Preamble> build(Hash Key, const Flags &Shared,
                                ArrayRef<std::string> Headers,
                                const Preamble *Base) const;
  bool isAffectedBy(const Preamble &Built, const std::string &Folder);

  const Store &Cache;
  InputChecker &Checker;
  std::map<Hash, std::optional<Preamble>> Known;
  std::map<std::pair<const Preamble *, std::string>, bool> Shadows;
};

} // namespace clang::nntidy::driver
