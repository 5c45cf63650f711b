#include "driver/project/Databases.h"

#include "driver/Paths.h"
#include "driver/project/Msvc.h"
#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

static void addDatabaseIn(const Twine &Folder,
                          std::vector<std::string> &Found) {
  for (const char *Name : {"/compile_commands.json", "/compile_flags.txt"})
    if (fs::is_regular_file(Folder + Name)) {
      Found.push_back((Folder + Name).str());
      return;
    }
}

ArrayRef<std::string> Databases::databasesIn(StringRef Folder) {
  const auto [Entry, IsNew] = ByFolder.try_emplace(Folder);
  if (!IsNew)
    return Entry->second;
  addDatabaseIn(Folder, Entry->second);
  for (const std::string &Child : listFolder(Folder)) {
    const StringRef Name = path::filename(Child);
    if (!Name.starts_with("build") && !Name.starts_with("cmake-build"))
      continue;
    const size_t Before = Entry->second.size();
    addDatabaseIn(Child, Entry->second);
    // Presets build in `build/debug` and the like.
    if (Entry->second.size() == Before)
      for (const std::string &Preset : listFolder(Child))
        addDatabaseIn(Preset, Entry->second);
  }
  return Entry->second;
}

const Databases::Database &Databases::load(const std::string &Path) {
  const auto [Entry, IsNew] = Loaded.try_emplace(Path);
  Database &Result = Entry->second;
  if (!IsNew)
    return Result;
  const auto File = llvm::MemoryBuffer::getFile(Path);
  if (!File) {
    Result.Error = File.getError().message();
    return Result;
  }
  StringRef Text = (*File)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  if (!StringRef(Path).ends_with(".json")) {
    Result.Entries = tooling::FixedCompilationDatabase::loadFromBuffer(
        path::parent_path(Path), Text, Result.Error);
    return Result;
  }
  // Clang's reader takes a file that is cut short for a shorter one, and never
  // finds an entry whose directory is relative.
  llvm::Expected<llvm::json::Value> Parsed = llvm::json::parse(Text);
  if (!Parsed) {
    Result.Error = llvm::toString(Parsed.takeError());
    return Result;
  }
  if (llvm::json::Array *List = Parsed->getAsArray())
    for (llvm::json::Value &Each : *List)
      if (llvm::json::Object *Command = Each.getAsObject()) {
        if (const auto Folder = Command->getString("directory");
            Folder && path::is_relative(*Folder))
          (*Command)["directory"] = canonical(*Folder, path::parent_path(Path));
        if (auto Words =
                splitMsvcCommand(Command->getString("command").value_or(""));
            !Words.empty()) {
          (*Command)["arguments"] = Words;
          Command->erase("command");
        }
      }
  Result.ListsFiles = true;
  if (auto Entries = tooling::JSONCompilationDatabase::loadFromBuffer(
          llvm::formatv("{0}", *Parsed).str(), Result.Error,
          tooling::JSONCommandLineSyntax::Gnu))
    Result.Entries = tooling::inferMissingCompileCommands(std::move(Entries));
  return Result;
}

llvm::Error Databases::validate() {
  return Given.empty() ? llvm::Error::success()
                       : commandsFor(canonical("any.cpp")).takeError();
}

llvm::Expected<Commands> Databases::commandsFor(StringRef File) {
  Commands Found{
      {{canonical("."), File, Fixed.value_or(std::vector<std::string>()), ""}}};
  Found.Each.front().CommandLine.insert(Found.Each.front().CommandLine.begin(),
                                        "");
  if (Fixed)
    return Found;

  std::vector<std::string> Candidates;
  if (Given.empty()) {
    for (StringRef Up = path::parent_path(File);
         !Up.empty() && Candidates.empty(); Up = path::parent_path(Up)) {
      Candidates = databasesIn(Up);
      // What lies above a checkout belongs to another project.
      if (fs::exists(Up + "/.git/HEAD"))
        break;
    }
  } else if (fs::is_regular_file(Given)) {
    Candidates = {canonical(Given)};
  } else {
    addDatabaseIn(canonical(Given), Candidates);
    if (Candidates.empty())
      return llvm::createStringError("-p " + Given +
                                     ": there is no compile_commands.json or "
                                     "compile_flags.txt there");
  }

  for (const std::string &Path : Candidates) {
    const Database &Each = load(Path);
    if (!Each.Entries)
      return llvm::createStringError("cannot read " + Path + ": " + Each.Error);
    std::vector<tooling::CompileCommand> Listed =
        Each.Entries->getCompileCommands(File);
    if (Listed.empty())
      continue;
    if (Each.ListsFiles && Listed.front().Heuristic.empty())
      return Commands{std::move(Listed), /*Exact=*/true, Path};
    if (Found.Database.empty())
      Found = {std::move(Listed), /*Exact=*/false, Path};
  }
  return Found;
}

} // namespace clang::nntidy::driver
