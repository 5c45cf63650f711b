#include "Commands.h"

#include "driver/Check.h"
#include "report/Text.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Threading.h"

namespace clang::nntidy {

namespace cl = llvm::cl;

cl::SubCommand CheckCommand("check",
                            "Check files and folders, or the working folder");

static const cl::sub Command(CheckCommand);
static const cl::cat Own(ownOptions());

static cl::list<std::string>
    Paths(cl::Positional, cl::desc("[PATH...] [-- FLAGS]"), Command, Own);
static cl::opt<std::string>
    Database("p", cl::value_desc("BUILD"),
             cl::desc("The folder of compile_commands.json"), Command, Own);
static cl::opt<std::string>
    Checks("checks", cl::value_desc("GLOBS"),
           cl::desc("Turn checks on, or off with '-', after .clang-tidy has"),
           Command, Own);
enum class Format { Text };
static cl::opt<Format> Output("format", cl::desc("The form of the findings"),
                              cl::values(clEnumValN(Format::Text, "text",
                                                    "Clang's own (default)")),
                              Command, Own);
static cl::opt<unsigned>
    Parallel("j", cl::Prefix, cl::value_desc("N"),
             cl::desc("Files at a time (default: all cores)"), Command, Own);
static cl::opt<bool>
    FullParse("full-parse",
              cl::desc("Parse everything, as a compiler does; slow"), Command,
              Own);
static cl::opt<bool> NoCache("no-cache",
                             cl::desc("Neither read nor write the cache"),
                             Command, Own);
static cl::opt<std::string> CacheFolder(
    "cache-dir", cl::value_desc("DIR"),
    cl::desc("The cache (default: $NNTIDY_CACHE_DIR or ~/.cache/nntidy)"),
    Command, Own);
static cl::opt<unsigned>
    CacheLimit("cache-limit", cl::value_desc("MB"), cl::init(2048),
               cl::desc("The most that the cache keeps (default: 2048)"),
               Command, Own);
static cl::opt<unsigned>
    Timeout("timeout", cl::value_desc("SECONDS"), cl::init(120),
            cl::desc("The time allowed for one file (default: 120)"), Command,
            Own);
static cl::opt<bool>
    Verbose("verbose", cl::desc("Say how each file was parsed"), Command, Own);

static void showProgress(StringRef Line) {
  if (!llvm::errs().is_displayed() || Verbose)
    return;
  const unsigned Columns = llvm::sys::Process::StandardErrColumns();
  llvm::errs() << "\r\033[K" << Line.take_front((Columns ? Columns : 80) - 1);
}

int runCheck(std::optional<std::vector<std::string>> Flags) {
  if (Timeout == 0 || CacheLimit == 0)
    return fail(llvm::createStringError(
        "--timeout and --cache-limit must be at least 1"));
  if (Flags && !Database.empty())
    return fail(
        llvm::createStringError("give either -p or flags after --, not both"));
  driver::CheckOptions Options;
  Options.Paths = Paths.empty() ? std::vector<std::string>{"."}
                                : std::vector<std::string>(Paths);
  Options.Database = Database;
  Options.Flags = std::move(Flags);
  Options.Checks = Checks;
  Options.CacheFolder = CacheFolder;
  Options.UseCache = !NoCache;
  Options.CacheLimit = uint64_t{CacheLimit} << 20;
  Options.FullParse = FullParse;
  Options.Verbose = Verbose;
  Options.Parallel =
      llvm::hardware_concurrency(Parallel).compute_thread_count();
  Options.Timeout = std::chrono::seconds(Timeout);
  Options.Progress = showProgress;
  Options.Remark = [](const Twine &Text) {
    llvm::errs() << "nntidy: note: " << Text << '\n';
  };

  llvm::Expected<report::Report> Run = driver::check(Options);
  showProgress("");
  if (!Run)
    return fail(Run.takeError());
  const char *NoColour = std::getenv("NO_COLOR");
  for (llvm::raw_fd_ostream *Stream : {&llvm::outs(), &llvm::errs()})
    Stream->enable_colors(Stream->has_colors() && !(NoColour && *NoColour));
  report::printFindings(*Run, llvm::outs());
  llvm::outs().flush();
  report::printProblems(*Run, llvm::errs());
  report::printSummary(*Run, llvm::errs());
  return Run->exitCode();
}

} // namespace clang::nntidy
