// The files of a project.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include <optional>
#include <vector>

namespace clang::nntidy::driver {

struct Listing {
  /// C++ and CUDA sources and headers, sorted.
  std::vector<std::string> Files;
  /// Folders that could not be read, and links that lead nowhere.
  std::vector<std::string> Unreadable;
  /// The folder holds more than `MaxEntries`, and the listing is not complete.
  bool TooLarge = false;

  static constexpr size_t MaxEntries = 500'000;
};

/// Leaves out hidden folders, build trees, Python and conda environments and
/// copies of LibTorch.
Listing listSources(StringRef Folder);

/// The project around a folder: the git checkout, or else the outermost CMake
/// project, or else the working folder if that holds it.
std::string projectRootOf(StringRef Folder);

/// Lists itself on first use.
class Tree {
public:
  explicit Tree(std::string Root) : Root(std::move(Root)) {}

  StringRef root() const { return Root; }
  ArrayRef<std::string> files();

  /// The folder from which \p Spelling names one of the project's headers. Of
  /// several, the nearest to the file \p From.
  std::optional<std::string> folderFor(StringRef Spelling, StringRef From);

private:
  std::string Root;
  std::optional<Listing> Contents;
  llvm::StringMap<SmallVector<StringRef, 1>> ByName;
};

} // namespace clang::nntidy::driver
