#include "ParseOptions.h"

#include "Generation.h"
#include "MarkedFiles.h"
#include "api/Marks.h"
#include "codegen/Emit.h"
#include "driver/Paths.h"
#include "report/Files.h"
#include "report/Text.h"
#include "llvm/Support/FileSystem.h"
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

static cl::list<std::string>
    Paths(cl::Positional, cl::desc("[PATH...] [-- FLAGS]"), Command, Own);
static cl::opt<std::string>
    Output("o", cl::value_desc("OUT"),
           cl::desc("The header (default: NAME.gen.h beside the file)"),
           Command, Own);
static cl::opt<bool>
    OnlyCheck("check", cl::desc("Write nothing; exit 1 if it is out of date"),
              Command, Own);
static cl::opt<bool>
    Inline("inline",
           cl::desc("Write the code into the classes, in the file itself"),
           Command, Own);
static cl::opt<bool> AllowEmpty(
    "allow-empty",
    cl::desc(
        "Give a named file with no marked class an empty header, and no error"),
    Command, Own);

namespace {

struct Generated {
  std::string Path;
  std::string Contents;
  std::vector<std::string> Inputs;
  bool InClass;
};

} // namespace

static std::string outputFor(StringRef File) {
  if (!Output.empty())
    return Output;
  SmallString<256> Beside(path::parent_path(File));
  path::append(Beside, codegen::headerNameFor(File));
  return std::string(Beside);
}

/// Adds the code of \p Wanted to \p Outputs. Returns false if there were
/// errors, which it prints.
static bool generate(const MarkedFile &Wanted,
                     const driver::CheckOptions &Options,
                     std::vector<Generated> &Outputs) {
  const std::string &File = Wanted.Path;
  const bool InClass = Inline || Wanted.HasInlineCode;
  Generated Result{InClass ? File : outputFor(File), "", {}, InClass};
  // The parse sees such a file without its device code.
  if (InClass && driver::isCudaFile(File)) {
    fail("--inline does not write into CUDA files such as " + File);
    return false;
  }
  const std::string Header = path::filename(outputFor(File)).str();
  llvm::Expected<Generation> Made = planFile(File, Header, InClass, Options);
  prepareOutput();
  if (!Made) {
    fail(Made.takeError());
    return false;
  }
  auto &[Plan, Run, Inputs] = *Made;
  Result.Inputs = std::move(Inputs);
  const bool IsUnmarked =
      Run.Problems.empty() && (!Plan || Plan->Classes.empty());
  if (IsUnmarked && Wanted.WasSearched)
    return true;
  if (IsUnmarked && !(AllowEmpty && Plan))
    Run.Problems.push_back({File, "has no class with NNTIDY_MODULE", {}});
  if (Run.Problems.empty() && Plan && !Plan->Faults.empty())
    Run.Problems.push_back({File, "nothing was generated", Plan->Faults});
  report::printProblems(Run, llvm::errs());
  if (!Plan || !Run.Problems.empty())
    return false;

  const std::string Written = driver::canonical(Result.Path);
  llvm::erase_if(Result.Inputs, [&](StringRef Input) {
    return Input.ends_with(api::GeneratedSuffix) || Input == Written;
  });
  if (!InClass && !IsUnmarked && !StringRef(Plan->Source).contains(Header))
    remark(File + " does not include its generated code; end it with " +
           "#include \"" + Header + "\"");
  Result.Contents = InClass
                        ? codegen::emitInline(File, Plan->Source, Plan->Classes)
                        : codegen::emitHeader(File, Plan->Classes);
  Outputs.push_back(std::move(Result));
  return true;
}

/// An editor or git may have given the header a BOM or other line ends.
static bool isCurrent(const Generated &Wanted, StringRef Text) {
  if (Wanted.InClass)
    return Text == Wanted.Contents;
  Text.consume_front("\xEF\xBB\xBF");
  std::string Plain = Text.str();
  llvm::erase(Plain, '\r');
  return Plain == Wanted.Contents;
}

/// What writing to \p Path would replace. A pipe or a device holds nothing.
static llvm::Expected<std::string> contentsOf(const std::string &Path) {
  if (!llvm::sys::fs::is_regular_file(Path))
    return "";
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer)
    return llvm::createFileError(Path, Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

/// Those of \p Outputs that are out of date. Fails if one would replace what
/// someone else wrote.
static llvm::Expected<std::vector<report::FileText>>
changesOf(ArrayRef<Generated> Outputs) {
  std::vector<report::FileText> Changes;
  for (const Generated &Each : Outputs) {
    llvm::Expected<std::string> Old = contentsOf(Each.Path);
    if (!Old)
      return Old.takeError();
    if (!Each.InClass && !isGeneratedOrEmpty(*Old))
      return llvm::createStringError(
          Each.Path + " was not written by nntidy gen; move it away, or name "
                      "another header with -o");
    if (!isCurrent(Each, *Old))
      Changes.push_back({Each.Path, Each.Contents});
  }
  return Changes;
}

static llvm::Error checkCall(ArrayRef<MarkedFile> Wanted) {
  if (Inline && (!Output.empty() || wantsDepfile()))
    return llvm::createStringError("--inline takes neither -o nor --depfile");
  if ((Paths.size() != 1 || llvm::sys::fs::is_directory(Paths.front())) &&
      (!Output.empty() || wantsDepfile()))
    return llvm::createStringError("-o and --depfile need a single file");
  llvm::StringMap<std::string> Writers;
  for (const MarkedFile &Each : Wanted) {
    if (Each.HasInlineCode)
      continue;
    const std::string &File = Each.Path;
    const std::string Source = driver::canonical(File);
    const std::string Header = driver::canonical(outputFor(File));
    if (Header == Source)
      return llvm::createStringError("-o would overwrite " + File);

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
  const bool IsHook = Options->SkipsUnrelated;
  Options->Paths = pathsOrHere(Paths);
  llvm::Expected<std::vector<MarkedFile>> Wanted = markedFiles(*Options);
  if (!Wanted)
    return fail(Wanted.takeError());
  if (llvm::Error Wrong = checkCall(*Wanted))
    return fail(std::move(Wrong));
  std::vector<Generated> Outputs;
  bool Failed = false;
  for (const MarkedFile &File : *Wanted)
    Failed |= !generate(File, *Options, Outputs);
  if (Failed)
    return 2;
  if (Outputs.empty() && !IsHook)
    remark("there is no class with NNTIDY_MODULE in " +
           llvm::join(Options->Paths, ", "));

  llvm::Expected<std::vector<report::FileText>> Changes = changesOf(Outputs);
  if (!Changes)
    return fail(Changes.takeError());
  if (!OnlyCheck)
    if (llvm::Error Failure = report::writeFiles(*Changes))
      return fail(std::move(Failure));
  int ExitCode = 0;
  // pre-commit does not notice a new file.
  if (OnlyCheck || IsHook)
    for (const report::FileText &Each : *Changes) {
      llvm::errs() << "nntidy: " << Each.Path
                   << (OnlyCheck
                           ? " is out of date; run nntidy gen without --check\n"
                           : " was written; add it to the commit\n");
      ExitCode = 1;
    }
  else if (llvm::any_of(*Wanted, std::mem_fn(&MarkedFile::WasSearched)))
    for (const report::FileText &Each : *Changes)
      remark(Each.Path + " was written");
  if (!OnlyCheck && !Outputs.empty())
    if (llvm::Error Failure =
            writeDepfile(Outputs.front().Path, Outputs.front().Inputs))
      return fail(std::move(Failure));
  return ExitCode;
}

} // namespace clang::nntidy
