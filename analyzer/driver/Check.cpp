#include "driver/Check.h"

#include "driver/Paths.h"
#include "driver/Planner.h"
#include "driver/Trial.h"
#include "driver/link/Joining.h"
#include "driver/project/Unbuilt.h"
#include "llvm/Support/FileSystem.h"

namespace clang::nntidy::driver {

static std::optional<Store> openCache(const CheckOptions &Options) {
  if (!Options.UseCache)
    return std::nullopt;
  llvm::Expected<Store> Opened =
      Store::open(Options.CacheFolder.empty() ? Store::defaultFolder()
                                              : Options.CacheFolder);
  if (Opened)
    return std::move(*Opened);
  Options.Remark("running without a cache: " +
                 llvm::toString(Opened.takeError()));
  return std::nullopt;
}

/// Without the user's cache, a run of several parses still gains from a
/// preamble, so it gets a folder of its own, which \p Scratch then names.
static std::optional<Store> openScratch(SmallVectorImpl<char> &Scratch) {
  if (llvm::sys::fs::createUniqueDirectory("nntidy", Scratch))
    return std::nullopt;
  return llvm::expectedToOptional(
      Store::open({Scratch.data(), Scratch.size()}));
}

/// The one job that regenerates \p File.
static llvm::Expected<std::vector<Job>> planAlone(Project &Files,
                                                  const std::string &File) {
  llvm::sys::fs::file_status Status;
  if (const std::error_code Failure = llvm::sys::fs::status(File, Status))
    return llvm::createFileError(File, Failure);
  if (!llvm::sys::fs::is_regular_file(Status))
    return llvm::createStringError(File + " is not a regular file");
  llvm::Expected<std::vector<Job>> Jobs = Files.jobsFor(canonical(File));
  if (Jobs)
    Jobs->resize(1);
  return Jobs;
}

static void raiseToCpp20(Job &Work) {
  if (!StringRef(Work.Command.Standard).starts_with("2"))
    Work.Command.Standard = "20";
  llvm::for_each(Work.Members, raiseToCpp20);
}

static llvm::Expected<Mended>
run(const CheckOptions &Options, const FixOptions *Fixing, const Reader *Reads,
    llvm::function_ref<void(const Job &, const Outcome &)> Pass) {
  const bool Alone = Reads && !Reads->Regenerates.empty();
  auto Config = Alone ? Configuration::withoutFiles()
                      : Configuration::create(Options.Checks);
  if (!Config)
    return Config.takeError();
  report::Report Run;
  Run.AllowsPartial = Options.AllowsPartial;
  Databases Commands(Options.Database, Options.Flags);
  if (llvm::Error Failure = Commands.validate())
    return Failure;
  std::optional<Store> Cache = openCache(Options);
  Project Files(std::move(Commands), *Config, Cache ? &*Cache : nullptr);
  llvm::Expected<Exclusions> Skipped = Exclusions::create(Options.Excluded);
  if (!Skipped)
    return Skipped.takeError();
  Planner Plan(Files, *Skipped, Run, Options);
  llvm::Expected<std::vector<Job>> Jobs =
      Alone ? planAlone(Files, Options.Paths.front())
            : Plan.start(Options.Paths);
  if (!Jobs)
    return Jobs.takeError();

  SmallString<128> Scratch;
  if (!Cache && !Options.FullParse &&
      (Fixing || Jobs->size() > Options.Parallel))
    Cache = openScratch(Scratch);
  const auto Remove = [](const SmallString<128> *Folder) {
    if (!Folder->empty())
      std::ignore = llvm::sys::fs::remove_directories(*Folder);
  };
  const std::unique_ptr<const SmallString<128>, decltype(Remove)> CleanUp(
      &Scratch);
  Runner Work(Options, Cache ? &*Cache : nullptr);
  std::vector<Analysed> All;
  UnbuiltHeaders Unbuilt;
  const auto Receive = [&](const Job &Done, const Outcome *Result,
                           StringRef Failure) {
    Plan.cover(Done,
               Result ? ArrayRef(Result->Headers) : ArrayRef<std::string>());
    Unbuilt.add(Done);
    if (Result && Pass)
      Pass(Done, *Result);
    All.push_back(
        {Done, Result ? std::optional(*Result) : std::nullopt, Failure.str()});
    if (Result)
      All.back().CalledElsewhere = Plan.calledElsewhere(*Result);
  };
  const Drafts Unsaved = currentDrafts();
  const auto RunAll = [&](std::vector<Job> Round) {
    for (Job &Each : Round) {
      Each.Reads = Reads;
      Each.Unsaved = Unsaved.empty() ? nullptr : &Unsaved;
      Each.StandsAlone = Options.SingleFile;
      if (Options.NeedsCpp20)
        raiseToCpp20(Each);
      if (Fixing)
        addJudges(Each);
    }
    runJoined(Work, std::move(Round), Run, Receive);
  };
  for (; !Jobs->empty(); *Jobs = Plan.next())
    RunAll(std::move(*Jobs));
  RunAll(Plan.witnessesFor(All, Fixing != nullptr));
  Run.Inputs.insert(Config->files().begin(), Config->files().end());
  llvm::Expected<Mended> Result =
      Fixing ? tryFixes(Work, Run, std::move(All), *Fixing)
             : Mended{assemble(std::move(Run), All), {}, {}};
  if (Result) {
    Unbuilt.excuse(Result->After);
    if (const size_t Classes = Unbuilt.excuse(Result->Before))
      Options.Remark("the generated code of " + Twine(Classes) +
                     (Classes == 1 ? " class" : " classes") +
                     " is not built yet; build the CMake project once" +
                     (Options.Database.empty()
                          ? ", or pass its build folder with -p"
                          : ""));
  }
  if (Cache && Work.hasParsed())
    Cache->trim(Options.CacheLimit);
  return Result;
}

static llvm::Expected<report::Report> reportOf(llvm::Expected<Mended> Run) {
  if (!Run)
    return Run.takeError();
  return std::move(Run->Before);
}

llvm::Expected<report::Report> check(const CheckOptions &Options) {
  return reportOf(run(Options, nullptr, nullptr, nullptr));
}

llvm::Expected<Mended> mend(const CheckOptions &Options,
                            const FixOptions &Fixing) {
  return run(Options, &Fixing, nullptr, nullptr);
}

llvm::Expected<report::Report>
read(const CheckOptions &Options, const Reader &Reads,
     llvm::function_ref<void(const Job &, const Outcome &)> Receive) {
  return reportOf(run(Options, nullptr, &Reads, Receive));
}

} // namespace clang::nntidy::driver
