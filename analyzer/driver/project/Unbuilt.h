// The generated headers that a CMake project has yet to build.
#pragma once

#include "driver/Job.h"
#include "llvm/ADT/StringSet.h"

namespace clang::nntidy::driver {

class UnbuiltHeaders {
public:
  /// Notes the files of \p Done that `nntidy_generate` is given, and whose
  /// headers are included and not found.
  void add(const Job &Done);

  /// Takes the findings that their code is missing out of \p Run, and returns
  /// how many there were.
  size_t excuse(report::Report &Run) const;

private:
  bool isListed(const std::string &File, llvm::StringRef From);

  llvm::StringSet<> Files;
  /// What the `CMakeLists.txt` of each folder gives to `nntidy_generate`.
  llvm::StringMap<std::vector<std::string>> Lists;
};

} // namespace clang::nntidy::driver
