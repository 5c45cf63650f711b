// Finds LibTorch and other installed libraries when the flags do not.
#pragma once

#include "driver/project/Flags.h"
#include "llvm/ADT/StringMap.h"
#include <optional>

namespace clang::nntidy::driver {

class Store;

inline constexpr StringRef AdviceOnLibTorch =
    "install it with 'pip install torch', set Torch_DIR or CMAKE_PREFIX_PATH, "
    "or pass a build folder with -p";

class Libraries {
public:
  /// \p Cache may be null.
  explicit Libraries(const Store *Cache = nullptr) : Cache(Cache) {}

  /// Adds LibTorch's folders unless \p Command has them. A copy in
  /// \p ProjectRoot comes after `Torch_DIR` and `CMAKE_PREFIX_PATH`, and before
  /// the rest. False if there is no LibTorch.
  bool addLibTorch(Flags &Command, StringRef ProjectRoot);

  /// The newest standard that the command's LibTorch can be parsed in.
  std::string defaultStandard(const Flags &Command);

  /// The folder of an installed library that has the header \p Spelling, but
  /// keeps it where compilers do not look, as OpenCV and Eigen do.
  std::optional<std::string> folderFor(StringRef Spelling,
                                       const Flags &Command);

private:
  /// The include root of the first LibTorch that \p Command has, if any.
  std::optional<std::string> rootIn(const Flags &Command, bool Builtin);

  const Store *Cache;
  llvm::StringMap<std::string> Installed;
  llvm::StringMap<bool> IsRoot, IsFile;
  llvm::StringMap<std::string> Standards;
};

} // namespace clang::nntidy::driver
