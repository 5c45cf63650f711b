// Follows a file's `#include` lines through the project without compiling it.
#pragma once

#include "driver/project/Flags.h"
#include "driver/project/Tree.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace clang::nntidy::driver {

/// Conditions are not evaluated, so this is a forecast. The parse confirms what
/// is relied on.
struct Includes {
  /// The project's headers that the file reaches.
  std::vector<std::string> Headers;
  /// How it spells the headers that are not found, under no condition.
  std::vector<std::string> Missing;
  /// How it spells the LibTorch headers that it includes, in order.
  std::vector<std::string> LibTorch;
  /// The same for what is worth precompiling: headers of LibTorch and of other
  /// large libraries that are included under no condition. A vendored library
  /// stands here by its path.
  std::vector<std::string> Heavy;
  /// It includes LibTorch, or may do so in a way that cannot be followed.
  bool MayUseLibTorch = false;
  /// It includes a header that needs the CUDA Toolkit's, or Python's.
  bool NeedsCuda = false, NeedsPython = false;
};

class IncludeScanner {
public:
  struct Directive {
    std::string Spelling;
    bool Angled;
    bool Conditional;
  };

  struct Summary {
    std::vector<Directive> Directives;
    bool MentionsTorch = false;
    bool Vendored = false;
    /// It has an `#include` of a macro, or could not be read.
    bool Opaque = false;
  };

  /// What to do about a header that is not found.
  struct Repair {
    /// Returns whether it added one.
    llvm::function_ref<bool(const Directive &)> AddFolder;
    /// The command was not written for the file, so it may lack the project's
    /// own folders.
    bool Guesses;
  };

  /// Also tells \p Command which headers are the project's after all, and which
  /// must be spelled another way.
  Includes scan(const std::string &File, Flags &Command, Tree &Whole,
                Repair Missing);

  const Summary &summaryOf(const std::string &File);

private:
  struct Found {
    std::string Path;
    bool IsSystem = false;
  };

  Found resolve(const Directive &Include, StringRef From, const Flags &Command);
  Found find(Directive &Include, StringRef From, Flags &Command, Tree &Whole,
             Repair Missing);
  std::optional<std::string> respell(std::string Folder, StringRef Spelling);
  void addNeedsOf(const Directive &LibTorch, const Flags &Command,
                  Includes &Into);
  bool usesLibTorch(const std::string &Header, const Flags &Command,
                    Tree &Whole);
  /// The canonical path of a regular file, or an empty string.
  const std::string &fileAt(StringRef Folder, StringRef Spelling);

  llvm::StringMap<Summary> Summaries;
  llvm::StringMap<std::string> Files;
  /// Each path as it is on disk; empty if it is there in no letter case.
  llvm::StringMap<std::string> RealCase;
  llvm::StringMap<bool> InLibTorch, UsesLibTorch;
};

} // namespace clang::nntidy::driver
