// Finds the compile commands of a file.
#pragma once

#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace clang::nntidy::driver {

struct Commands {
  /// At least one.
  std::vector<tooling::CompileCommand> Each;
  /// They were written for this very file, and so have its include folders.
  bool Exact = false;
  /// Empty if they come from none.
  std::string Database = {};
};

class Databases {
public:
  /// \p Given is `-p`: a database or its folder. \p Fixed is `-- FLAGS`.
  Databases(std::string Given, std::optional<std::vector<std::string>> Fixed)
      : Given(std::move(Given)), Fixed(std::move(Fixed)) {}

  /// Fails if `-p` names no database that can be read.
  llvm::Error validate();

  /// Uses the nearest database in a parent folder of \p File or in a `build*`
  /// folder there. A file that it lacks gets the flags of a similar one.
  llvm::Expected<Commands> commandsFor(StringRef File);

private:
  struct Database {
    std::unique_ptr<tooling::CompilationDatabase> Entries;
    std::string Error;
    /// It lists files one by one, and \p Entries guesses for the rest.
    bool ListsFiles = false;
  };

  const Database &load(const std::string &Path);
  ArrayRef<std::string> databasesIn(StringRef Folder);

  std::string Given;
  std::optional<std::vector<std::string>> Fixed;
  llvm::StringMap<Database> Loaded;
  llvm::StringMap<std::vector<std::string>> ByFolder;
};

} // namespace clang::nntidy::driver
