#include "ParseOptions.h"

#include "report/Patch.h"
#include "report/Text.h"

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
    Checks("checks", cl::value_desc("GLOBS"),
           cl::desc("Turn checks on, or off with '-', after .clang-tidy has"),
           Command, Own);
enum class Format { Text };
static cl::opt<Format> Output("format", cl::desc("The form of the findings"),
                              cl::values(clEnumValN(Format::Text, "text",
                                                    "Clang's own (default)")),
                              Command, Own);
static cl::opt<bool>
    FullParse("full-parse",
              cl::desc("Parse everything, as a compiler does; slow"), Command,
              Own);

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

/// One fix may overlap another, or bring the next fault to light.
static llvm::Error fixInRounds(const driver::CheckOptions &Options,
                               report::Report &Run) {
  constexpr unsigned MaxRounds = 20;
  unsigned Fixed = 0;
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    llvm::Expected<report::Patch> Changes = report::planFixes(Run, UnsafeFixes);
    if (!Changes)
      return Changes.takeError();
    if (Changes->Fixes == 0)
      break;
    if (llvm::Error Failure = report::applyPatch(*Changes))
      return Failure;
    Fixed += Changes->Fixes;
    if (llvm::Error Failure = driver::check(Options).moveInto(Run))
      return Failure;
  }
  Run.Fixed = Fixed;
  return llvm::Error::success();
}

static llvm::Error printDiff(const report::Report &Run) {
  llvm::Expected<report::Patch> Changes = report::planFixes(Run, UnsafeFixes);
  if (!Changes)
    return Changes.takeError();
  report::printPatch(*Changes, llvm::outs());
  return llvm::Error::success();
}

int runCheck(CompilerFlags Flags) {
  llvm::Expected<driver::CheckOptions> Options = parseOptions(std::move(Flags));
  if (!Options)
    return fail(Options.takeError());
  Options->Paths = Paths.empty() ? std::vector<std::string>{"."}
                                 : std::vector<std::string>(Paths);
  Options->Checks = Checks;
  Options->FullParse = FullParse;
  if (UnsafeFixes && !ApplyFixes && !Diff)
    return fail("--unsafe-fixes needs --fix or --diff");

  llvm::Expected<report::Report> Run = driver::check(*Options);
  if (Run && ApplyFixes && !Diff)
    if (llvm::Error Failure = fixInRounds(*Options, *Run))
      Run = std::move(Failure);
  prepareOutput();
  if (!Run)
    return fail(Run.takeError());
  if (!Diff)
    report::printFindings(*Run, llvm::outs());
  else if (llvm::Error Failure = printDiff(*Run))
    return fail(std::move(Failure));
  llvm::outs().flush();
  report::printProblems(*Run, llvm::errs());
  report::printSummary(*Run, llvm::errs());
  return Run->exitCode();
}

} // namespace clang::nntidy
