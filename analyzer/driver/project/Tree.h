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
  /// Templates of headers, such as `config.h.in`.
  std::vector<std::string> Templates;
  /// Folders that could not be read, and links that lead nowhere.
  std::vector<std::string> Unreadable;
  /// Files and folders with C++ that are not listed, and why.
  std::vector<std::pair<std::string, StringRef>> LeftOut;
  /// The folder holds more than `MaxEntries`, and the listing is not complete.
  bool TooLarge = false;

  static constexpr size_t MaxEntries = 500'000;
};

/// Leaves out hidden folders, build trees, Python and conda environments and
/// copies of LibTorch. \p Explain looks into those, to fill `LeftOut`.
Listing listSources(StringRef Folder, bool Explain = false,
                    size_t MaxEntries = Listing::MaxEntries);

/// The project around a folder: the git checkout, or else the outermost CMake
/// project, or else the working folder if that holds it.
std::string projectRootOf(StringRef Folder);

/// Lists itself on first use.
class Tree {
public:
  explicit Tree(std::string Root) : Root(std::move(Root)) {}

  StringRef root() const { return Root; }
  ArrayRef<std::string> files();

  /// Whether its files can be taken to belong together: it is a checkout or a
  /// CMake project, or else too small to be a home folder or the like.
  bool isProject() const;

  /// The folder from which \p Spelling names one of the project's headers. Of
  /// several, the nearest to the file \p From.
  std::optional<std::string> folderFor(StringRef Spelling, StringRef From);

  /// The nearest header, or else template of one, whose path ends in \p
  /// Spelling less its leading `../`.
  std::optional<std::string> fileFor(StringRef Spelling, StringRef From);

  /// Whether \p File lies in the project, and in no folder that is left out.
  bool owns(StringRef File);

  /// \p Spelling in the letter case of a header of the project that it names.
  std::optional<std::string> respell(StringRef Spelling);

private:
  llvm::StringMap<bool> Owned;
  std::string Root;
  std::optional<Listing> Contents;
  /// By the name in lower case.
  llvm::StringMap<SmallVector<StringRef, 1>> ByName, TemplatesByName;
};

} // namespace clang::nntidy::driver
