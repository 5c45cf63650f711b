#include "driver/Check.h"

#include "api/Marks.h"
#include "driver/Paths.h"
#include "driver/Planner.h"
#include "driver/Runner.h"
#include "llvm/Support/FileSystem.h"

namespace clang::nntidy::driver {

static bool concerns(const report::Finding &Found,
                     const std::vector<std::string> &Files) {
  const auto IsIn = [&](const report::Message &At) {
    return llvm::binary_search(Files, At.File);
  };
  return Files.empty() || IsIn(Found.Warning) ||
         llvm::any_of(Found.Notes, IsIn);
}

static std::string describeErrors(const Outcome &Result, bool Generating) {
  const std::vector<std::string> &Missing = Result.MissingHeaders;
  if (llvm::any_of(Missing,
                   [](StringRef Header) { return Header == "torch/torch.h"; }))
    return "not analysed, because LibTorch was not found; set Torch_DIR or "
           "CMAKE_PREFIX_PATH, or pass a build folder with -p";
  if (!Missing.empty())
    return (Generating ? "nothing was generated, for lack of '"
                       : "analysed only in part, for lack of '") +
           llvm::join(Missing, "', '") +
           "'; pass a build folder with -p, or include folders with -- -I DIR";
  if (Result.ErrorCount == 0)
    return "has a NOLINT or an option that is not valid";
  if (Generating)
    return "does not compile, so nothing was generated";
  if (StringRef(Result.Errors.front().File).ends_with(api::GeneratedSuffix))
    return "its generated code does not compile; run 'nntidy gen'";
  return "does not compile (" + std::to_string(Result.ErrorCount) +
         (Result.ErrorCount == 1 ? " error" : " errors") +
         "); classes and functions with errors were not analysed";
}

/// Without the user's cache, a run of several files still gains from a
/// preamble, so it gets a folder of its own, which \p Scratch then names.
static std::optional<Store> openCache(const CheckOptions &Options, size_t Jobs,
                                      SmallVectorImpl<char> &Scratch) {
  if (Options.UseCache) {
    llvm::Expected<Store> Opened =
        Store::open(Options.CacheFolder.empty() ? Store::defaultFolder()
                                                : Options.CacheFolder);
    if (Opened)
      return std::move(*Opened);
    Options.Remark("running without a cache: " +
                   llvm::toString(Opened.takeError()));
  }
  if (Jobs <= Options.Parallel || Options.FullParse ||
      llvm::sys::fs::createUniqueDirectory("nntidy", Scratch))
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

static llvm::Expected<report::Report>
run(const CheckOptions &Options, const Reader *Reads,
    llvm::function_ref<void(const Job &, const Outcome &)> Pass) {
  const bool Alone = Reads && !Reads->Regenerates.empty();
  auto Config = Alone ? Configuration::withoutFiles()
                      : Configuration::create(Options.Checks);
  if (!Config)
    return Config.takeError();
  report::Report Run;
  Project Files({Options.Database, Options.Flags}, *Config);
  Planner Plan(Files, Run, Options);
  llvm::Expected<std::vector<Job>> Jobs =
      Alone ? planAlone(Files, Options.Paths.front())
            : Plan.start(Options.Paths);
  if (!Jobs)
    return Jobs.takeError();

  SmallString<128> Scratch;
  const std::optional<Store> Cache = openCache(Options, Jobs->size(), Scratch);
  const auto Remove = [](const SmallString<128> *Folder) {
    if (!Folder->empty())
      std::ignore = llvm::sys::fs::remove_directories(*Folder);
  };
  const std::unique_ptr<const SmallString<128>, decltype(Remove)> CleanUp(
      &Scratch);
  Runner Work(Options, Cache ? &*Cache : nullptr);
  const auto Receive = [&](const Job &Done, const Outcome *Result,
                           StringRef Failure) {
    Plan.cover(Done,
               Result ? ArrayRef(Result->Headers) : ArrayRef<std::string>());
    if (!Result) {
      Run.Problems.push_back({Done.File, Failure.str(), {}});
      return;
    }
    if (!Result->Errors.empty())
      Run.Problems.push_back(
          {Done.File, describeErrors(*Result, Alone), Result->Errors});
    if (Pass)
      Pass(Done, *Result);
    Run.Inputs.insert(Result->Headers.begin(), Result->Headers.end());
    for (const std::string &File :
         Done.OnBehalfOf.empty() ? Result->Headers : Done.OnBehalfOf)
      Run.Files.insert(File);
    llvm::copy_if(Result->Findings, std::back_inserter(Run.Findings),
                  [&](const report::Finding &Found) {
                    return concerns(Found, Done.OnBehalfOf);
                  });
    llvm::copy_if(Result->Omissions, std::back_inserter(Run.Omissions),
                  [&](const report::Omission &Left) {
                    return Done.OnBehalfOf.empty() ||
                           llvm::binary_search(Done.OnBehalfOf, Left.File);
                  });
  };
  while (!Jobs->empty()) {
    for (Job &Each : *Jobs)
      Each.Reads = Reads;
    Work.run(*Jobs, Receive);
    Jobs = Plan.next();
    if (!Jobs)
      return Jobs.takeError();
  }
  if (Cache && Work.hasParsed())
    Cache->trim(Options.CacheLimit);
  Run.Inputs.insert(Config->files().begin(), Config->files().end());
  Run.normalize();
  return Run;
}

llvm::Expected<report::Report> check(const CheckOptions &Options) {
  return run(Options, nullptr, nullptr);
}

llvm::Expected<report::Report>
read(const CheckOptions &Options, const Reader &Reads,
     llvm::function_ref<void(const Job &, const Outcome &)> Receive) {
  return run(Options, &Reads, Receive);
}

} // namespace clang::nntidy::driver
