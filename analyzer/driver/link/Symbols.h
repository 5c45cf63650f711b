// What a file declares, defines and names, from its tokens alone. That takes no
// flags and no headers, so a whole repository is read in the time of one parse.
#pragma once

#include "driver/cache/Archive.h"

namespace clang::nntidy::driver {

/// A function that another file could call or define.
struct Symbol {
  /// Of its name, its class or innermost namespace, and its number of
  /// parameters.
  Hash Key = 0;
  /// Of the first word of each parameter's type, past scopes and `const`.
  Hash Signature = 0;
  /// The name by which code comes to need it: a method's class, as its holder
  /// is called, or else its own.
  Hash Handle = 0;
  /// For a definition: no other file of its program can have it too.
  bool IsUnique = false;
  /// For a declaration.
  bool IsMethod = false;
};

struct Symbols {
  enum class Main : uint8_t { None, UnderIf, Always };

  /// Those without a body here, and those with one.
  std::vector<Symbol> Declared, Defined;
  /// Sorted handles of the names that it uses, and does not only declare.
  std::vector<Hash> Mentions;
  Main HasMain = Main::None;

  bool mentions(Hash Handle) const;
};

/// The same for `Net` and `NetImpl`.
Hash handleOf(StringRef Name);

/// Reads all branches of an `#if`, and expands no macro.
Symbols symbolsIn(StringRef Text);

} // namespace clang::nntidy::driver
