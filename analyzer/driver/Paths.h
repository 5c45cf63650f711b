// File names, and what lies around the program.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace clang::nntidy::driver {

/// The one name of a file or folder: absolute, with links resolved if it
/// exists. A relative \p Path is taken from \p Base, or else from the working
/// folder.
std::string canonical(const Twine &Path, StringRef Base = "");

bool isSourceFile(StringRef Path);
bool isHeaderFile(StringRef Path);
bool isCudaFile(StringRef Path);

/// A C++20 module, Objective-C++ or HIP, none of which is read.
bool isOtherDialect(StringRef Path);

/// Whether \p Path is \p Folder or lies in it.
bool isWithin(StringRef Path, StringRef Folder);

/// How many folders \p Path shares with \p From, and minus how many it then
/// goes down. The greater is the nearer.
using Nearness = std::pair<ptrdiff_t, ptrdiff_t>;
Nearness nearness(StringRef Path, StringRef From);

/// The paths in \p Folder, sorted. Empty if it cannot be read.
std::vector<std::string> listFolder(const Twine &Folder);

/// The entries of an environment variable that lists paths.
std::vector<std::string> pathsInVariable(const char *Name);

/// The folder that holds nntidy's `bin`, `lib` and `include`.
std::string ownPrefix();

/// The path of the `compiler` or the `libtorch` that built nntidy. Empty in a
/// stand-alone package, which knows nothing of the machine that built it.
std::string builtWith(StringRef Part);

/// What \p Program prints; empty if it fails.
std::string outputOf(StringRef Program, std::vector<StringRef> Arguments);

} // namespace clang::nntidy::driver
