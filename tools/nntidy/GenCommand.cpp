#include "ParseOptions.h"

#include "api/Marks.h"
#include "codegen/Emit.h"
#include "driver/Paths.h"
#include "driver/cache/Archive.h"
#include "driver/parse/Diagnostics.h"
#include "facts/Unit.h"
#include "report/Files.h"
#include "report/Text.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy {

namespace cl = llvm::cl;
namespace path = llvm::sys::path;

cl::SubCommand &genCommand() {
  static cl::SubCommand Command(
      "gen", "Write the registration code of classes with NNTIDY_MODULE");
  return Command;
}

static const cl::sub Command(genCommand());
static const cl::cat Own(ownOptions());

static cl::list<std::string> Files(cl::Positional, cl::OneOrMore,
                                   cl::desc("FILE... [-- FLAGS]"), Command,
                                   Own);
static cl::opt<std::string>
    Output("o", cl::value_desc("OUT"),
           cl::desc("The header (default: NAME.gen.h beside FILE)"), Command,
           Own);
static cl::opt<bool>
    OnlyCheck("check", cl::desc("Write nothing; exit 1 if it is out of date"),
              Command, Own);
static cl::opt<bool>
    Inline("inline",
           cl::desc("Write the code into the classes, in FILE itself"), Command,
           Own);
static cl::opt<std::string>
    Depfile("depfile", cl::value_desc("PATH"),
            cl::desc("Also write what the header depends on, as a Make rule"),
            Command, Own);
static cl::opt<std::string>
    DepfileTarget("depfile-target", cl::value_desc("NAME"),
                  cl::desc("The target of that rule (default: the header)"),
                  Command, Own);

namespace {

/// What the worker sends back.
struct Planned {
  std::vector<codegen::ClassPlan> Classes;
  std::vector<report::Message> Faults;
  /// The text that the plan's offsets are in.
  std::string Source;

  template <typename Archive> void fields(Archive &A) {
    A(Classes, Faults, Source);
  }
};

struct Generated {
  std::string Path;
  std::string Contents;
  std::vector<std::string> Inputs;
};

} // namespace

static std::string planFor(facts::Unit &Facts) {
  const SourceManager &Sources = Facts.code().context().getSourceManager();
  codegen::Plan Made = codegen::plan(Facts.code(), Inline);
  Planned Result{std::move(Made.Classes),
                 {},
                 Sources.getBufferData(Sources.getMainFileID()).str()};
  for (codegen::Fault &Each : Made.Faults)
    Result.Faults.push_back(
        driver::messageAt(Sources, Each.Site, std::move(Each.Text)));
  return driver::serialize(Result);
}

static std::string outputFor(StringRef File) {
  if (!Output.empty())
    return Output;
  SmallString<256> Beside(path::parent_path(File));
  path::append(Beside, codegen::headerNameFor(File));
  return std::string(Beside);
}

/// Nothing if there were errors, which it prints.
static std::optional<Generated> generate(const std::string &File,
                                         driver::CheckOptions Options) {
  Generated Result{Inline ? File : outputFor(File), "", {}};
  Options.Paths = {File};
  const driver::Reader Reads{Inline ? "gen --inline" : "gen", planFor,
                             path::filename(outputFor(File)).str()};
  std::optional<Planned> Plan;
  llvm::Expected<report::Report> Run = driver::read(
      Options, Reads, [&](const driver::Job &, const driver::Outcome &Got) {
        Plan = driver::deserialize<Planned>(Got.Payload);
        Result.Inputs = Got.Headers;
      });
  prepareOutput();
  if (!Run) {
    fail(Run.takeError());
    return std::nullopt;
  }
  if (Run->Problems.empty() && (!Plan || Plan->Classes.empty()))
    Run->Problems.push_back({File, "has no class with NNTIDY_MODULE", {}});
  else if (Run->Problems.empty() && !Plan->Faults.empty())
    Run->Problems.push_back({File, "nothing was generated", Plan->Faults});
  report::printProblems(*Run, llvm::errs());
  if (!Plan || !Run->Problems.empty())
    return std::nullopt;

  llvm::erase_if(Result.Inputs, [&](StringRef Input) {
    return Input.ends_with(api::GeneratedSuffix) ||
           Input == driver::canonical(Result.Path);
  });
  if (!Inline && !StringRef(Plan->Source).contains(Reads.Regenerates))
    remark(File + " does not include its generated code; end it with " +
           "#include \"" + Reads.Regenerates + "\"");
  Result.Contents = Inline
                        ? codegen::emitInline(File, Plan->Source, Plan->Classes)
                        : codegen::emitHeader(File, Plan->Classes);
  return Result;
}

/// An editor or git may have given the header a BOM or other line ends.
static bool isCurrent(const Generated &Wanted) {
  const auto Buffer = llvm::MemoryBuffer::getFile(Wanted.Path);
  if (!Buffer)
    return false;
  StringRef Text = (*Buffer)->getBuffer();
  if (Inline)
    return Text == Wanted.Contents;
  Text.consume_front("\xEF\xBB\xBF");
  std::string Plain = Text.str();
  llvm::erase(Plain, '\r');
  return Plain == Wanted.Contents;
}

static llvm::Error checkCall() {
  if (Inline && (!Output.empty() || !Depfile.empty()))
    return llvm::createStringError("--inline takes neither -o nor --depfile");
  if (Files.size() > 1 && (!Output.empty() || !Depfile.empty()))
    return llvm::createStringError("-o and --depfile need a single FILE");
  llvm::StringMap<std::string> Writers;
  for (const std::string &File : Files) {
    const std::string Source = driver::canonical(File);
    const std::string Header = driver::canonical(outputFor(File));
    if (Header == Source)
      return llvm::createStringError("-o would overwrite " + File);
    if (Inline && driver::isCudaFile(File))
      return llvm::createStringError("--inline does not write into CUDA files");
    if (const auto [Other, IsNew] = Writers.try_emplace(Header, Source);
        !Inline && Other->second != Source)
      return llvm::createStringError(File + " and " +
                                     report::displayPath(Other->second) +
                                     " would share " + outputFor(File));
  }
  return llvm::Error::success();
}

int runGen(CompilerFlags Flags) {
  llvm::Expected<driver::CheckOptions> Options = parseOptions(std::move(Flags));
  if (!Options)
    return fail(Options.takeError());
  if (llvm::Error Wrong = checkCall())
    return fail(std::move(Wrong));
  std::vector<Generated> Outputs;
  for (const std::string &File : Files)
    if (std::optional<Generated> Made = generate(File, *Options))
      Outputs.push_back(std::move(*Made));
  if (Outputs.size() != Files.size())
    return 2;

  int ExitCode = 0;
  for (const Generated &Each : Outputs) {
    if (isCurrent(Each))
      continue;
    if (OnlyCheck) {
      llvm::errs() << "nntidy: " << Each.Path
                   << " is out of date; run nntidy gen without --check\n";
      ExitCode = 1;
    } else if (llvm::Error Failure =
                   report::writeAtomically(Each.Path, Each.Contents)) {
      return fail(std::move(Failure));
    }
  }
  if (!Depfile.empty() && !OnlyCheck)
    if (llvm::Error Failure = report::writeAtomically(
            Depfile, codegen::emitDependencies(DepfileTarget.empty()
                                                   ? Outputs.front().Path
                                                   : DepfileTarget.getValue(),
                                               Outputs.front().Inputs)))
      return fail(std::move(Failure));
  return ExitCode;
}

} // namespace clang::nntidy
