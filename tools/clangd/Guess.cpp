// Gives a file for which clangd has no compile command the flags that `nntidy
// check` finds for it. No file in the project then has to name this machine's
// folders.
#include "driver/Paths.h"
#include "driver/project/Project.h"
#include "llvm/Support/FileSystem.h"
#include <mutex>

using clang::tooling::CompileCommand;
using llvm::StringRef;
using namespace clang::nntidy;
using Group = driver::IncludeFolder::Group;

struct Mangler;

void realMangle(const Mangler *Self, CompileCommand &Command,
                StringRef File) asm("__real_" NNTIDY_MANGLE);
void mangle(const Mangler *Self, CompileCommand &Command,
            StringRef File) asm("__wrap_" NNTIDY_MANGLE);

/// clangd asks at each keystroke, and only a saved `#include` changes the
/// answer.
static std::optional<driver::Flags> guessFor(const std::string &File) {
  struct Guess {
    llvm::sys::TimePoint<> Saved;
    std::optional<driver::Flags> Command;
  };
  static std::mutex Mutex;
  static llvm::StringMap<Guess> Known;
  const std::scoped_lock Lock(Mutex);
  llvm::sys::fs::file_status Status;
  std::ignore = llvm::sys::fs::status(File, Status);
  const auto [Entry, IsNew] = Known.try_emplace(File);
  if (IsNew || Entry->second.Saved != Status.getLastModificationTime())
    Entry->second = {Status.getLastModificationTime(),
                     llvm::expectedToOptional(driver::flagsFor(
                         File, driver::Databases("", std::nullopt)))};
  return Entry->second.Command;
}

static std::vector<std::string> languageOf(const driver::Flags &Guessed,
                                           StringRef File) {
  std::vector<std::string> Words{driver::isHeaderFile(File) ? "-xc++-header"
                                                            : "-xc++",
                                 "-std=c++" + Guessed.Standard};
  llvm::append_range(Words, Guessed.Language);
  llvm::append_range(Words, Guessed.Macros);
  for (const std::string &Header : Guessed.Forced)
    Words.insert(Words.end(), {"-include", Header});
  return Words;
}

static std::vector<std::string> foldersOf(driver::Flags Guessed) {
  // The runtime's headers are found before the first `#include` of one is
  // saved.
  Guessed.addFolder(Group::After, driver::ownPrefix() + "/include");
  std::vector<std::string> Words;
  Words.reserve(Guessed.Folders.size());
  // The standard library that clangd finds comes before the guessed one.
  for (const auto &[Kind, Path] : Guessed.Folders)
    Words.push_back((Kind == Group::Quoted   ? "-iquote"
                     : Kind == Group::Angled ? "-I"
                     : Kind == Group::System ? "-isystem"
                                             : "-idirafter") +
                    Path);
  return Words;
}

/// The real function adds what `.clangd` says. That must win, and the last
/// `-std` does, but the first folder.
void mangle(const Mangler *Self, CompileCommand &Command, StringRef File) {
  std::optional<driver::Flags> Guessed;
  if (Command.Heuristic == "clangd fallback" &&
      (driver::isSourceFile(File) || driver::isHeaderFile(File)))
    Guessed = guessFor(driver::canonical(File));
  std::vector<std::string> &Words = Command.CommandLine;
  const auto Insert = [&](auto Where, const std::vector<std::string> &More) {
    Words.insert(Where, More.begin(), More.end());
  };
  if (Guessed) {
    llvm::erase(Words, "-xobjective-c++-header");
    Insert(Words.begin() + 1, languageOf(*Guessed, File));
  }
  realMangle(Self, Command, File);
  if (Guessed)
    Insert(llvm::find(Words, "--"), foldersOf(*Guessed));
}
