#include "driver/project/Configuration.h"

#include "checks/Catalogue.h"
#include "clang-tidy/GlobList.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

namespace clang::nntidy::driver {

static SmallVector<StringRef> splitGlobs(StringRef Globs) {
  SmallVector<StringRef> Each;
  llvm::SplitString(Globs, Each, ", \t\r\n");
  return Each;
}

std::string torchGlobsIn(StringRef Globs) {
  SmallVector<StringRef> Each = splitGlobs(Globs);
  llvm::erase_if(Each, [](StringRef Glob) {
    return !Glob.ltrim("-*").starts_with("torch");
  });
  return llvm::join(Each, ",");
}

static bool matchesAny(StringRef Globs, ArrayRef<StringRef> Names) {
  const tidy::GlobList List(Globs);
  return llvm::any_of(Names,
                      [&](StringRef Name) { return List.contains(Name); });
}

bool Settings::excludes(StringRef Header) const {
  const std::string Excluded = Options.ExcludeHeaderFilterRegex.value_or("");
  return !llvm::Regex(Options.HeaderFilterRegex.value_or(".*")).match(Header) ||
         (!Excluded.empty() && llvm::Regex(Excluded).match(Header));
}

static llvm::Error validate(StringRef Glob) {
  Glob.consume_front("-");
  return matchesAny(Glob, checks::checkNames()) ? llvm::Error::success()
                                                : checks::unknownCheck(Glob);
}

static llvm::Expected<tidy::ClangTidyOptions> read(const std::string &Path) {
  const auto File = llvm::MemoryBuffer::getFile(Path);
  if (!File)
    return llvm::createFileError(Path, File.getError());
  std::string Reason;
  llvm::ErrorOr<tidy::ClangTidyOptions> Options =
      tidy::parseConfigurationWithDiags(
          **File, [&](const llvm::SMDiagnostic &Error) {
            if (Reason.empty() && Error.getKind() == llvm::SourceMgr::DK_Error)
              Reason = "line " + std::to_string(Error.getLineNo()) + ": " +
                       Error.getMessage().str();
          });
  if (!Options)
    return llvm::createStringError(Path + " is not valid: " + Reason);
  for (std::optional<std::string> *List :
       {&Options->Checks, &Options->WarningsAsErrors}) {
    const std::string Globs = torchGlobsIn(List->value_or(""));
    for (const StringRef Glob : splitGlobs(Globs))
      if (llvm::Error Unknown = validate(Glob))
        return llvm::createStringError(Path + ": " +
                                       llvm::toString(std::move(Unknown)));
    *List = Globs;
  }
  // clang-tidy writes an empty filter into the files that it dumps.
  if (Options->HeaderFilterRegex == "")
    Options->HeaderFilterRegex.reset();
  for (const std::string &Filter :
       {Options->HeaderFilterRegex.value_or(""),
        Options->ExcludeHeaderFilterRegex.value_or("")})
    if (!Filter.empty() && !llvm::Regex(Filter).isValid(Reason))
      return llvm::createStringError(
          Twine(Path) + ": the header filter '" + Filter +
          "' is not a regular expression: " + Reason);
  return std::move(*Options);
}

llvm::Expected<Configuration> Configuration::create(StringRef Globs) {
  Configuration Result;
  for (const StringRef Glob : splitGlobs(Globs))
    if (llvm::Error Unknown = validate(Glob))
      return Unknown;
  Result.Overrides.Checks = llvm::join(splitGlobs(Globs), ",");
  if (!matchesAny("torch-*," + *Result.Overrides.Checks, checks::checkNames()))
    return llvm::createStringError("--checks=" + Globs + " leaves no check on");
  return Result;
}

// clang-tidy's own provider reports a file that is not valid and then goes on
// without it, which here would be a silent pass.
llvm::Expected<const Settings *> Configuration::settingsFor(StringRef File) {
  const StringRef Folder = llvm::sys::path::parent_path(File);
  if (const auto Known = ByFolder.find(Folder); Known != ByFolder.end())
    return &Known->second;
  std::vector<tidy::ClangTidyOptions> Layers{Overrides};
  for (StringRef Up = Folder; ReadsFiles && !Up.empty();
       Up = llvm::sys::path::parent_path(Up)) {
    const std::string Path = (Up + "/.clang-tidy").str();
    if (!llvm::sys::fs::is_regular_file(Path))
      continue;
    llvm::Expected<tidy::ClangTidyOptions> Options = read(Path);
    if (!Options)
      return Options.takeError();
    Read.insert(Path);
    if (!Layers.emplace_back(std::move(*Options))
             .InheritParentConfig.value_or(false))
      break;
  }
  Settings &Result = ByFolder[Folder];
  Result.Options = tidy::ClangTidyOptions::getDefaults();
  Result.Options.Checks = checks::DefaultChecks.str();
  Result.Options.HeaderFilterRegex = ".*";
  unsigned Priority = 0;
  for (const tidy::ClangTidyOptions &Layer : llvm::reverse(Layers))
    Result.Options.mergeWith(Layer, ++Priority);
  const std::string Globs =
      llvm::join(splitGlobs(Result.Options.Checks.value_or("")), ",");
  Result.Options.Checks = Globs;
  const tidy::GlobList On(Globs);
  for (const auto [Index, Name] : llvm::enumerate(checks::checkNames()))
    Result.Enabled.set(Index, On.contains(Name));
  return &Result;
}

} // namespace clang::nntidy::driver
