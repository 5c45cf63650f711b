#include "CMakeAdvice.h"

#include "driver/project/CMake.h"
#include "report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <map>

namespace clang::nntidy {

namespace path = llvm::sys::path;
using Commands = std::vector<driver::CMakeCommand>;

static bool definesTarget(const driver::CMakeCommand &Each) {
  return (Each.Name == "add_executable" || Each.Name == "add_library") &&
         !Each.Words.empty() && !llvm::is_contained(Each.Words, "IMPORTED") &&
         !llvm::is_contained(Each.Words, "ALIAS");
}

static Commands commandsIn(StringRef Folder) {
  return driver::cmakeCommandsIn(Folder, *llvm::vfs::getRealFileSystem());
}

/// The nearest folder above \p File whose list has a target, or else the
/// nearest with a list. Empty if there is none.
static StringRef ownerOf(StringRef File) {
  StringRef Nearest;
  for (StringRef Up = path::parent_path(File); !Up.empty();
       Up = path::parent_path(Up)) {
    const Commands Own = commandsIn(Up);
    if (llvm::any_of(Own, definesTarget))
      return Up;
    if (!Own.empty() && Nearest.empty())
      Nearest = Up;
    if (llvm::sys::fs::exists(Up + "/.git"))
      break;
  }
  return Nearest;
}

/// The targets that list a source with the name of one of the \p Files, or else
/// all. The words of each begin with its name.
static Commands targetsFor(const Commands &All, ArrayRef<std::string> Files) {
  Commands Targets, Listing;
  llvm::copy_if(All, std::back_inserter(Targets), definesTarget);
  llvm::copy_if(Targets, std::back_inserter(Listing), [&](const auto &Target) {
    return llvm::any_of(llvm::drop_begin(Target.Words), [&](StringRef Word) {
      return llvm::any_of(Files, [&](StringRef File) {
        return path::stem(Word) == path::stem(File);
      });
    });
  });
  if (Targets.empty())
    Targets.push_back({"add_executable", {"YOUR_TARGET"}});
  return Listing.empty() ? Targets : Listing;
}

static std::string asWord(StringRef Path) {
  std::string Escaped;
  for (const char C : Path)
    Escaped +=
        StringRef("\"\\$;").contains(C) ? std::string{'\\', C} : std::string{C};
  return Path.find_first_of(" \t\"\\$;#()") == StringRef::npos
             ? Escaped
             : '"' + Escaped + '"';
}

static std::vector<std::string> linesFor(StringRef Folder,
                                         ArrayRef<std::string> Files,
                                         ArrayRef<std::string> Marked) {
  const Commands All = Folder.empty() ? Commands() : commandsIn(Folder);
  const auto Has = [&](StringRef Name, ArrayRef<std::string> Words) {
    return llvm::any_of(All, [&](const driver::CMakeCommand &Each) {
      return Each.Name == Name && llvm::all_of(Words, [&](StringRef Word) {
               return llvm::is_contained(Each.Words, Word);
             });
    });
  };
  std::vector<std::string> Lines;
  llvm::StringSet<> Seen;
  if (!Has("find_package", {"nntidy"}))
    Lines.emplace_back("find_package(nntidy REQUIRED)");
  for (const auto &[Kind, Words] : targetsFor(All, Files)) {
    const std::string &Target = Words.front();
    // Each branch of an `if()` may define it.
    if (!Seen.insert(Target).second)
      continue;
    // CMake refuses a keyword for a target that is linked without one.
    StringRef Scope = Kind == "add_library" ? "PUBLIC " : "PRIVATE ";
    if (Has("target_link_libraries", {Target}) &&
        llvm::none_of(std::array{"PRIVATE", "PUBLIC", "INTERFACE"},
                      [&](const char *Keyword) {
                        return Has("target_link_libraries", {Target, Keyword});
                      }))
      Scope = "";
    if (llvm::is_contained(Words, "INTERFACE"))
      Scope = "INTERFACE ";
    if (!Has("target_link_libraries", {Target, "nntidy::runtime"}))
      Lines.push_back(
          ("target_link_libraries(" + Target + " " + Scope + "nntidy::runtime)")
              .str());
    std::vector<std::string> Headers;
    for (const std::string &File : Files)
      if (const std::string Name = Folder.empty()
                                       ? report::displayPath(File)
                                       : report::pathFrom(Folder, File);
          llvm::is_contained(Marked, File) &&
          !Has("nntidy_generate", {Target, Name}))
        Headers.push_back(asWord(Name));
    const std::string Gap = Headers.size() > 3 ? "\n    " : " ";
    if (!Headers.empty())
      Lines.push_back(("nntidy_generate(" + Twine(Target) + " HEADERS" + Gap +
                       llvm::join(Headers, Gap) + ")")
                          .str());
  }
  return Lines;
}

void printCMakeAdvice(ArrayRef<std::string> Moved, ArrayRef<std::string> Marked,
                      raw_ostream &Out) {
  std::map<StringRef, std::vector<std::string>> ByFolder;
  for (const std::string &File : Moved)
    ByFolder[ownerOf(File)].push_back(File);
  for (const auto &[Folder, Files] : ByFolder) {
    const std::vector<std::string> Lines = linesFor(Folder, Files, Marked);
    if (!Lines.empty())
      Out << "Add to "
          << (Folder.empty()
                  ? "your CMakeLists.txt"
                  : report::displayPath((Folder + "/CMakeLists.txt").str()))
          << ":\n  " << llvm::join(Lines, "\n  ") << '\n';
  }
}

} // namespace clang::nntidy
