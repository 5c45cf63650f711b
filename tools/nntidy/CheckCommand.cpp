#include "ParseOptions.h"

#include "Dump.h"
#include "Pages.h"
#include "driver/Paths.h"
#include "driver/Repository.h"
#include "report/Statistics.h"
#include "report/Text.h"
#include "report/Unsaved.h"
#include "llvm/Support/FileSystem.h"

namespace clang::nntidy {

namespace cl = llvm::cl;

cl::SubCommand &checkCommand() {
  static cl::SubCommand Command(
      "check", "Check files and folders, or the working folder");
  return Command;
}

static const cl::sub Command(checkCommand());
static const cl::cat Own(ownOptions());

static cl::list<std::string>
    Paths(cl::Positional, cl::desc("[PATH...] [-- FLAGS]"), Command, Own);
static cl::opt<std::string>
    InputName("stdin-filename", cl::value_desc("PATH"),
              cl::desc("Check standard input as if it were saved there. The "
                       "path '-' reads it without a name"),
              Command, Own);
static cl::opt<std::string>
    Checks("checks", cl::value_desc("GLOBS"),
           cl::desc("Turn checks on, or off with '-', after .clang-tidy has"),
           Command, Own);
enum class Format { Text, Json, Sarif, GitHub };
static ChoiceOption<Format>
    Output("format", cl::value_desc("FORMAT"),
           cl::desc("text (default), json, sarif, or github for annotations in "
                    "GitHub Actions"),
           cl::values(clEnumValN(Format::Text, "text", ""),
                      clEnumValN(Format::Json, "json", ""),
                      clEnumValN(Format::Sarif, "sarif", ""),
                      clEnumValN(Format::GitHub, "github", "")),
           Command, Own);
static cl::opt<bool> Statistics(
    "statistics",
    cl::desc("Count the findings of each check, and do not list them"), Command,
    Own);
static cl::opt<bool>
    FullParse("full-parse",
              cl::desc("Parse everything, as a compiler does; slow"), Command,
              Own);

static cl::opt<bool> SingleFile(
    "single-file",
    cl::desc("Check each source alone, as an editor or compiler does"), Command,
    Own);
static cl::opt<bool> AllowPartial(
    "allow-partial",
    cl::desc("Let the findings decide the exit code, though headers are "
             "missing or code does not compile"),
    Command, Own);

static cl::opt<bool> ApplyFixes("fix", cl::desc("Apply the safe fixes"),
                                Command, Own);
static cl::opt<bool> UnsafeFixes(
    "unsafe-fixes",
    cl::desc(
        "With --fix or --diff: also those that change what the program does"),
    Command, Own);
static cl::opt<bool>
    Diff("diff", cl::desc("Print the fixes as a patch, and change nothing"),
         Command, Own);

static cl::opt<std::string> BaselinePath(
    "baseline", cl::value_desc("FILE"),
    cl::desc("Report only the findings that this file does not list"), Command,
    Own);
static cl::opt<bool>
    UpdateBaseline("update-baseline",
                   cl::desc("Write today's findings into the baseline"),
                   Command, Own);
static cl::opt<std::string>
    Shard("shard", cl::value_desc("I/N"), cl::init("1/1"),
          cl::desc("Check only part I of N, counting from 1"), Command, Own);

static cl::opt<std::string> DumpState(
    "dump-state", cl::value_desc("[FILE:]LINE"), cl::Hidden,
    cl::desc("In place of findings, print what the analysis knows at a line"),
    Command, Own);

static llvm::Error readStandardInput(driver::CheckOptions &Options) {
  const bool IsNamed = InputName.getNumOccurrences() > 0;
  if (!IsNamed && !llvm::is_contained(Paths, "-"))
    return llvm::Error::success();
  if (llvm::any_of(Paths, [](StringRef Path) { return Path != "-"; }))
    return llvm::createStringError(
        "give either standard input or paths, not both");
  if (UpdateBaseline)
    return llvm::createStringError(
        "--update-baseline takes saved files, not standard input");
  const std::string Name = IsNamed ? InputName.getValue() : "<stdin>";
  if (Name.empty() || Name.ends_with('/') || llvm::sys::fs::is_directory(Name))
    return llvm::createStringError("--stdin-filename must name a file, not '" +
                                   Name + "'");
  const auto Text = llvm::MemoryBuffer::getSTDIN();
  if (!Text)
    return llvm::createStringError("cannot read standard input: " +
                                   Text.getError().message());
  report::setStandardInput({Name, (*Text)->getBuffer().str()});
  Options.Paths = {llvm::sys::fs::exists(Name) ? Name
                                               : report::standardInput()->Path};
  // Text without a name may be a copy of one of the program's sources.
  Options.SingleFile |= !IsNamed;
  return llvm::Error::success();
}

/// Whether the fixed text goes to standard output.
static bool isFilter() {
  return report::standardInput() && ApplyFixes && !Diff;
}

static void printFixedInput(const report::Patch &Changes) {
  for (const auto &[Path, File] : Changes.files())
    report::setStandardInput({Path, File.After});
  (llvm::outs() << report::standardInput()->Contents).flush();
}

static llvm::Error completeOptions(driver::CheckOptions &Options) {
  Options.Paths = pathsOrHere(Paths);
  Options.Checks = Checks;
  Options.FullParse = FullParse;
  Options.SingleFile = SingleFile;
  Options.AllowsPartial = AllowPartial;
  if (UnsafeFixes && !ApplyFixes && !Diff)
    return llvm::createStringError("--unsafe-fixes needs --fix or --diff");
  if (Diff && Output != Format::Text)
    return llvm::createStringError(
        "--diff prints a patch, and takes no --format");
  if (Statistics && Diff)
    return llvm::createStringError(
        "give either --statistics or --diff, not both");
  if (Statistics && Output != Format::Text && Output != Format::Json)
    return llvm::createStringError("--statistics takes --format=text or json");
  if (UpdateBaseline && BaselinePath.empty())
    return llvm::createStringError("--update-baseline needs --baseline FILE");
  const auto [Part, Count] = StringRef(Shard).split('/');
  if (Part.getAsInteger(10, Options.Shard) ||
      Count.getAsInteger(10, Options.Shards) || Options.Shard == 0 ||
      Options.Shard > Options.Shards)
    return llvm::createStringError("--shard must be I/N, with I from 1 to N");
  --Options.Shard;
  return readStandardInput(Options);
}

static void tellOfUnsafeFixes(const report::Report &Left) {
  const size_t Count =
      llvm::count_if(Left.Findings, [](const report::Finding &Each) {
        return !Each.Cure.Edits.empty() && !Each.Cure.IsSafe;
      });
  if (Count && !UnsafeFixes)
    remark(Twine(Count) +
           (Count == 1 ? " unsafe fix is held back; see it"
                       : " unsafe fixes are held back; see them") +
           " with --diff --unsafe-fixes");
}

/// What the run is to report. With `--diff` it prints the patch.
static llvm::Expected<report::Report>
checkAndFix(const driver::CheckOptions &Options,
            const report::Baseline *Accepted) {
  if (!ApplyFixes && !Diff) {
    llvm::Expected<report::Report> Run = driver::check(Options);
    if (Run && Accepted)
      Accepted->filter(*Run);
    return Run;
  }
  llvm::Expected<driver::Mended> Tried =
      driver::mend(Options, {UnsafeFixes, Accepted});
  if (!Tried)
    return Tried.takeError();
  if (Diff) {
    prepareOutput();
    report::printDiff(Tried->Changes, llvm::outs());
    llvm::outs().flush();
    tellOfUnsafeFixes(Tried->After);
    return std::move(Tried->Before);
  }
  if (isFilter()) {
    prepareOutput();
    printFixedInput(Tried->Changes);
  } else if (llvm::Error Failure = Tried->Changes.write()) {
    return llvm::createStringError(llvm::toString(std::move(Failure)) +
                                   "; no fix was applied");
  }
  tellOfUnsafeFixes(Tried->After);
  return std::move(Tried->After);
}

static void print(report::Report Run, const driver::CheckOptions &Options) {
  const std::string Root = driver::repositoryRootOf(Options.Paths.front());
  llvm::raw_ostream &Out = isFilter() ? llvm::errs() : llvm::outs();
  if (Statistics && Output == Format::Json)
    report::printStatisticsAsJson(Run, Out);
  else if (Statistics)
    report::printStatistics(Run, Out);
  else if (Output == Format::Json)
    report::printJson(Run, Out);
  else if (Output == Format::Sarif)
    report::printSarif(Run, rules(), NNTIDY_VERSION, Root, Out);
  else if (Output == Format::GitHub)
    report::printGitHub(Run, Root, Out);
  else if (!Diff)
    report::printFindings(Run, Out);
  Out.flush();
  if (isQuiet()) {
    // Under --allow-partial some problems are only notes.
    std::erase_if(Run.Problems, [&](const report::Problem &Each) {
      return !Run.isFailure(Each);
    });
    report::printProblems(Run, llvm::errs());
    return;
  }
  report::printDropped(Run, llvm::errs());
  if (Options.Verbose)
    report::printOmissions(Run, llvm::errs());
  report::printProblems(Run, llvm::errs());
  report::printSummary(Run, llvm::errs());
}

static llvm::Expected<int> checkWith(driver::CheckOptions Options) {
  if (llvm::Error Wrong = completeOptions(Options))
    return Wrong;
  if (!DumpState.empty())
    return dumpState(std::move(Options), DumpState);
  std::optional<report::Baseline> Accepted;
  if (!BaselinePath.empty())
    if (llvm::Error Failure =
            report::Baseline::read(driver::canonical(BaselinePath),
                                   UpdateBaseline)
                .moveInto(Accepted))
      return Failure;
  llvm::Expected<report::Report> Run =
      checkAndFix(Options, Accepted && !UpdateBaseline ? &*Accepted : nullptr);
  prepareOutput();
  if (!Run)
    return Run.takeError();
  if (Accepted && UpdateBaseline) {
    if (Run->hasFailed())
      remark(
          "the baseline stays as it was, because some files were not analysed");
    else if (llvm::Error Failure = Accepted->update(*Run))
      return Failure;
    Accepted->filter(*Run);
  }
  print(*Run, Options);
  std::vector<std::string> Inputs(Run->Inputs.begin(), Run->Inputs.end());
  if (Accepted)
    Inputs.push_back(driver::canonical(BaselinePath));
  if (llvm::Error Failure = writeDepfile("", Inputs))
    return Failure;
  return Run->exitCode();
}

int runCheck(CompilerFlags Flags) {
  llvm::Expected<driver::CheckOptions> Options = parseOptions(std::move(Flags));
  llvm::Expected<int> ExitCode =
      Options ? checkWith(std::move(*Options)) : Options.takeError();
  return ExitCode ? *ExitCode : fail(ExitCode.takeError());
}

} // namespace clang::nntidy
