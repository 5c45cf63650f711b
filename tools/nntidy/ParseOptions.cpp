#include "ParseOptions.h"

#include "driver/Paths.h"
#include "report/Dependencies.h"
#include "report/Files.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"

namespace clang::nntidy {

namespace cl = llvm::cl;

static cl::SubCommandGroup Parsers{&checkCommand(),   &genCommand(),
                                   &migrateCommand(), &treeCommand(),
                                   &shapesCommand(),  &doctorCommand()};
static const cl::sub Commands(Parsers);
static const cl::cat Own(ownOptions());

static cl::opt<std::string>
    Database("p", cl::value_desc("BUILD"),
             cl::desc("The folder of compile_commands.json"), Commands, Own);
static NumberOption
    Parallel("j", cl::Prefix, cl::value_desc("N"),
             cl::desc("Programs at a time (default: all cores)"), Commands,
             Own);
static cl::opt<bool> NoCache("no-cache",
                             cl::desc("Neither read nor write the cache"),
                             Commands, Own);
static cl::opt<std::string> CacheFolder(
    "cache-dir", cl::value_desc("DIR"),
    cl::desc("The cache (default: $NNTIDY_CACHE_DIR or ~/.cache/nntidy)"),
    Commands, Own);
static NumberOption
    CacheLimit("cache-limit", cl::value_desc("MB"), cl::init(2048),
               cl::desc("The most that the cache keeps (default: 2048)"),
               Commands, Own);
static NumberOption
    Timeout("timeout", cl::value_desc("SECONDS"), cl::init(120),
            cl::desc("The time allowed for one file (default: 120)"), Commands,
            Own);
static cl::opt<bool>
    Verbose("verbose",
            cl::desc("Say how each file was parsed, and what was left out"),
            Commands, Own);

static cl::SubCommandGroup Reporters{&checkCommand(), &genCommand(),
                                     &migrateCommand(), &treeCommand(),
                                     &shapesCommand()};
static cl::opt<bool> Quiet(
    "quiet",
    cl::desc("Print only results and errors: no progress, notes or summary"),
    cl::sub(Reporters), Own);
static cl::alias QuietLetter("q", cl::desc("--quiet"), cl::aliasopt(Quiet),
                             cl::ReallyHidden);

static cl::SubCommandGroup Searchers{&checkCommand(), &genCommand(),
                                     &migrateCommand()};
static cl::list<std::string>
    Excluded("exclude", cl::value_desc("GLOBS"), cl::CommaSeparated,
             cl::desc("Skip the files and folders that match"),
             cl::sub(Searchers), Own);

static cl::SubCommandGroup BuildSteps{&checkCommand(), &genCommand()};
static cl::opt<bool> Hook("hook",
                          cl::desc("For pre-commit and build systems: skip "
                                   "files that do not concern nntidy"),
                          cl::sub(BuildSteps), Own);
static cl::opt<std::string>
    Depfile("depfile", cl::value_desc("PATH"),
            cl::desc("Also write the files that were read, as a Make rule"),
            cl::sub(BuildSteps), Own);
static cl::opt<std::string>
    DepfileTarget("depfile-target", cl::value_desc("NAME"),
                  cl::desc("The target of that rule (default: the output)"),
                  cl::sub(BuildSteps), Own);

llvm::Error writeDepfile(StringRef Output, ArrayRef<std::string> Inputs) {
  if (Depfile.empty())
    return llvm::Error::success();
  if (const std::string Path = driver::canonical(Depfile);
      llvm::is_contained(Inputs, Path) ||
      (!Output.empty() && Path == driver::canonical(Output)))
    return llvm::createStringError("--depfile would overwrite " + Depfile);
  const StringRef Target = !DepfileTarget.empty() ? StringRef(DepfileTarget)
                           : Output.empty()       ? StringRef(Depfile)
                                                  : Output;
  return report::writeFiles(
      report::FileText{Depfile, report::dependencyRule(Target, Inputs)});
}

bool wantsDepfile() { return !Depfile.empty(); }

bool isQuiet() { return Quiet; }

static void showProgress(StringRef Line) {
  if (!llvm::errs().is_displayed() || Verbose || Quiet)
    return;
  const unsigned Columns = llvm::sys::Process::StandardErrColumns();
  llvm::errs() << "\r\033[K" << Line.take_front((Columns ? Columns : 80) - 1);
}

void remark(const Twine &Text) {
  showProgress("");
  if (!Quiet)
    llvm::errs() << "nntidy: note: " << Text << '\n';
}

llvm::Expected<driver::CheckOptions> parseOptions(CompilerFlags Flags) {
  if (Quiet && Verbose)
    return llvm::createStringError(
        "give either --quiet or --verbose, not both");
  if (Timeout == 0 || CacheLimit == 0)
    return llvm::createStringError(
        "--timeout and --cache-limit must be at least 1");
  if (Flags && !Database.empty())
    return llvm::createStringError(
        "give either -p or flags after --, not both");
  driver::CheckOptions Options;
  Options.Excluded = Excluded;
  Options.Database = Database;
  Options.Flags = std::move(Flags);
  Options.CacheFolder = CacheFolder;
  Options.UseCache = !NoCache;
  Options.CacheLimit = uint64_t{CacheLimit} << 20;
  Options.Verbose = Verbose;
  Options.SkipsUnrelated = Hook;
  Options.Parallel =
      llvm::hardware_concurrency(Parallel).compute_thread_count();
  Options.Timeout = std::chrono::seconds(Timeout);
  Options.Progress = showProgress;
  Options.Remark = remark;
  return Options;
}

void prepareOutput() {
  showProgress("");
  const char *NoColour = std::getenv("NO_COLOR");
  for (llvm::raw_fd_ostream *Stream : {&llvm::outs(), &llvm::errs()})
    Stream->enable_colors(Stream->has_colors() && !(NoColour && *NoColour));
}

std::vector<std::string> pathsOrHere(ArrayRef<std::string> Given) {
  return Given.empty() ? std::vector<std::string>{"."} : Given.vec();
}

} // namespace clang::nntidy
