// The part of a compile command that decides what a file means.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/VersionTuple.h"
#include <map>
#include <set>
#include <string>
#include <vector>

namespace clang::nntidy::driver {

struct IncludeFolder {
  /// In the order of the search.
  enum class Group { Quoted, Angled, System, Builtin, After };

  Group Kind;
  std::string Path;

  bool isSystem() const { return Kind >= Group::System; }
  bool operator==(const IncludeFolder &) const = default;
};

/// Holds only what is known to matter. Optimization, warnings, code generation
/// and the options of other compilers never get in, so they cannot upset Clang
/// or split a cache.
struct Flags {
  /// As the command names it, after any launcher such as ccache.
  std::string Compiler;
  /// The year of the standard, such as "17". Empty if not given.
  std::string Standard;
  /// Options that choose the target and the standard library.
  std::vector<std::string> Toolchain;
  std::vector<std::string> Language;
  /// `-DNAME=VALUE` and `-UNAME`, in order.
  std::vector<std::string> Macros;
  /// Sorted by group, and in the command's order within one.
  std::vector<IncludeFolder> Folders;
  /// Headers that are included before the first line.
  std::vector<std::string> Forced;
  /// A file of further options that could not be read, if any.
  std::string MissingResponseFile;
  /// How the file spells those of the project's headers that would otherwise
  /// count as system headers.
  std::set<std::string> OwnHeaders;
  /// Includes that the folders do not find, with their quotes or brackets, and
  /// the spelling or path that finds each.
  std::map<std::string, std::string> Respelled;
  /// What the user's code sees as `__GNUC__` and so on, if the compiler is GCC.
  llvm::VersionTuple Gcc;
  /// The folders of the targets that the output is for, as CMake names them.
  std::vector<std::string> Targets;

  /// Reads \p Command, whose relative paths start at \p Directory. A path that
  /// is neither an option nor the compiler is ignored.
  static Flags parse(ArrayRef<std::string> Command, StringRef Directory);

  /// Does nothing if the folder is searched already.
  void addFolder(IncludeFolder::Group Kind, std::string Path);

  /// The first of the folders that has \p Header, or an empty string.
  StringRef folderWith(StringRef Header) const;

  /// Clang's command line, without the file.
  std::vector<std::string> arguments() const;
};

/// The name in a `-D` or `-U` option.
StringRef macroName(StringRef Option);

/// Whether \p Spelling names a header of a large, well-known library. These
/// count as system headers, so they can be precompiled, unless they are the
/// project's and use LibTorch.
bool namesHeavyLibrary(StringRef Spelling);

} // namespace clang::nntidy::driver
