#include "Commands.h"

#include "clang/Basic/Version.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>

namespace cl = llvm::cl;

cl::OptionCategory &clang::nntidy::ownOptions() {
  static cl::OptionCategory Category("nntidy options");
  return Category;
}

int clang::nntidy::fail(const llvm::Twine &Reason) {
  llvm::errs() << "nntidy: error: " << Reason << '\n';
  return 2;
}

int clang::nntidy::fail(llvm::Error Failure) {
  return fail(llvm::toString(std::move(Failure)));
}

void clang::nntidy::remark(const llvm::Twine &Text) {
  llvm::errs() << "nntidy: note: " << Text << '\n';
}

/// Output that was lost must not look like a run with nothing to say.
static void exitIfOutputWasLost() {
  llvm::outs().flush();
  if (llvm::outs().has_error())
    clang::nntidy::fail("cannot write the output: " +
                        llvm::outs().error().message());
  if (llvm::outs().has_error() || llvm::errs().has_error())
    std::_Exit(2);
}

int main(int Count, char **Words) {
  using namespace clang::nntidy;
  // A write that these would kill then fails, and is reported.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // Made before the handler is added, the streams outlive it.
  llvm::outs().flush();
  llvm::errs().flush();
  std::atexit(exitIfOutputWasLost);
  char **const End = Words + Count;
  char **const Dashes = std::find(Words, End, llvm::StringRef("--"));
  CompilerFlags Flags;
  if (Dashes != End)
    Flags.emplace(Dashes + 1, End);

  cl::SetVersionPrinter([](llvm::raw_ostream &Out) {
    Out << "nntidy " NNTIDY_VERSION " (LLVM " CLANG_VERSION_STRING ")\n";
  });
  for (cl::SubCommand *Command :
       {&cl::SubCommand::getTopLevel(), &checkCommand(), &genCommand(),
        &treeCommand(), &shapesCommand(), &explainCommand(), &initCommand(),
        &doctorCommand()})
    cl::HideUnrelatedOptions(ownOptions(), *Command);
  if (!cl::ParseCommandLineOptions(
          static_cast<int>(Dashes - Words), Words,
          "Finds silent faults in LibTorch programs.\n\n"
          "Exit codes: 0 clean, 1 findings, 2 something could not be "
          "analysed.\n",
          &llvm::errs()))
    return 2;
  if (checkCommand())
    return runCheck(std::move(Flags));
  if (genCommand())
    return runGen(std::move(Flags));
  if (treeCommand())
    return runTree(std::move(Flags));
  if (shapesCommand())
    return runShapes(std::move(Flags));
  if (initCommand())
    return runInit();
  if (doctorCommand())
    return runDoctor(std::move(Flags));
  if (explainCommand())
    return runExplain();
  return fail("a command is needed, such as 'nntidy check [PATH...]'; 'nntidy "
              "--help' lists them");
}
