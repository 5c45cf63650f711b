#include "driver/project/Project.h"

#include "api/Library.h"
#include "api/Marks.h"
#include "driver/Paths.h"
#include "driver/project/StandIns.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

namespace path = llvm::sys::path;
using Group = IncludeFolder::Group;

Tree &Project::treeOf(StringRef File) {
  const auto [Root, IsNew] = Roots.try_emplace(path::parent_path(File));
  if (IsNew)
    Root->second = projectRootOf(Root->first());
  return Trees.try_emplace(Root->second, Root->second).first->second;
}

/// CMake's `target_precompile_headers` forces a system header that includes the
/// user's, which would hide those from the checks. They are forced directly.
void Project::openCMakePreamble(Flags &Command) {
  std::vector<std::string> Forced;
  for (const std::string &Header : Command.Forced) {
    if (!path::filename(Header).starts_with("cmake_pch.")) {
      Forced.push_back(Header);
      continue;
    }
    for (const IncludeScanner::Directive &Include :
         Scanner.summaryOf(Header).Directives)
      Forced.push_back(Include.Spelling);
  }
  Command.Forced = std::move(Forced);
}

bool Project::addFolderFor(const IncludeScanner::Directive &Include, Job &For,
                           bool Exact) {
  if (Include.Conditional && Include.Angled &&
      !namesHeavyLibrary(Include.Spelling))
    return false;
  // Another model's generated header will not do for one that is missing.
  if (StringRef(Include.Spelling).ends_with(api::GeneratedSuffix) &&
      !StringRef(Include.Spelling).contains('/'))
    return false;
  if (!Exact)
    if (const auto Own =
            treeOf(For.File).folderFor(Include.Spelling, For.File)) {
      For.Command.addFolder(Include.Angled ? Group::Angled : Group::Quoted,
                            *Own);
      return true;
    }
  const auto Library = Installed.folderFor(Include.Spelling, For.Command);
  if (Library)
    For.Command.addFolder(Group::After, *Library);
  return Library.has_value();
}

Job Project::prepare(const std::string &File,
                     const tooling::CompileCommand &Given, bool Exact,
                     const Settings &Chosen) {
  const tidy::ClangTidyOptions &Options = Chosen.Options;
  std::vector<std::string> Words = Given.CommandLine;
  const auto FirstOption = llvm::find_if(
      Words, [](StringRef Word) { return Word.starts_with("-"); });
  if (Options.ExtraArgsBefore)
    Words.insert(FirstOption, Options.ExtraArgsBefore->begin(),
                 Options.ExtraArgsBefore->end());
  if (Options.ExtraArgs)
    llvm::append_range(Words, *Options.ExtraArgs);

  Job Result{
      File, Flags::parse(Words, Given.Directory), {}, Options, Chosen.Enabled,
      {}};
  Flags &Command = Result.Command;
  openCMakePreamble(Command);
  Compilers.complete(Command);
  Installed.addLibTorch(Command, treeOf(File).root());
  if (Command.Standard.empty())
    Command.Standard = Installed.defaultStandard(Command);
  // nvcc includes it without being asked.
  if (isCudaFile(File))
    Command.Forced.insert(Command.Forced.begin(), "cuda_runtime.h");
  const auto Scan = [&] {
    return Scanner.scan(File, Command, treeOf(File),
                        {[&](const IncludeScanner::Directive &Include) {
                           return addFolderFor(Include, Result, Exact);
                         },
                         /*Guesses=*/!Exact});
  };
  Result.Reaches = Scan();
  if (addStandIns(Command, Result.Reaches))
    Result.Reaches = Scan();
  return Result;
}

llvm::Expected<std::vector<Job>> Project::jobsFor(const std::string &File) {
  llvm::Expected<const Settings *> Chosen = Config.settingsFor(File);
  if (!Chosen)
    return Chosen.takeError();
  std::vector<Job> Jobs;
  if ((*Chosen)->Enabled.none())
    return Jobs;
  static const bool IsWhole =
      llvm::sys::fs::exists(resourceFolder() + "/include");
  if (!IsWhole)
    return llvm::createStringError(
        "Clang's own headers are not in " + resourceFolder() +
        "; keep nntidy's bin and share folders together, or install it again");
  llvm::Expected<driver::Commands> Found = Commands.commandsFor(File);
  if (!Found)
    return Found.takeError();
  for (const tooling::CompileCommand &Each : Found->Each) {
    Job Next = prepare(File, Each, Found->Exact, **Chosen);
    if (!Next.Command.MissingResponseFile.empty())
      return llvm::createStringError(
          "the command for " + File + " takes options from " +
          Next.Command.MissingResponseFile + ", which cannot be read");
    if (!Next.Reaches.LibTorch.empty() &&
        Next.Command.folderWith("vector").empty())
      return llvm::createStringError(
          "there is no C++ standard library to parse with; " +
          AdviceOnStandardLibrary);
    const auto Same = llvm::find_if(Jobs, [&](const Job &Earlier) {
      return Earlier.Command.arguments() == Next.Command.arguments();
    });
    if (!Found->Exact)
      Next.Command.Targets.clear();
    if (Same == Jobs.end())
      Jobs.push_back(std::move(Next));
    else
      llvm::append_range(Same->Command.Targets, Next.Command.Targets);
  }
  return Jobs;
}

bool Project::findsSameHeaders(const Job &Source, Flags Other) {
  if (Other.Folders == Source.Command.Folders &&
      Other.Respelled == Source.Command.Respelled)
    return true;
  for (const auto &[Written, Found] : Source.Command.Respelled)
    if (Other.Respelled[Written] != Found)
      return false;
  Other.Forced = Source.Command.Forced;
  std::vector<std::string> Headers =
      Scanner
          .scan(Source.File, Other, treeOf(Source.File),
                {[](const IncludeScanner::Directive &) { return false; },
                 /*Guesses=*/true})
          .Headers;
  llvm::sort(Headers);
  return llvm::all_of(Source.Reaches.Headers, [&](const std::string &Header) {
    return llvm::binary_search(Headers, Header);
  });
}

llvm::Expected<Flags> flagsFor(const std::string &File, Databases Commands) {
  Configuration Defaults = llvm::cantFail(Configuration::withoutFiles());
  llvm::Expected<std::vector<Job>> Jobs =
      Project(std::move(Commands), Defaults).jobsFor(File);
  if (!Jobs)
    return Jobs.takeError();
  return std::move(Jobs->front().Command);
}

} // namespace clang::nntidy::driver
