#include "CommandLine.h"
#include "Help.h"

#include "clang/Basic/LLVM.h"
#include "clang/Basic/Version.h"
#include "llvm/ADT/SmallVectorExtras.h"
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

/// Output that was lost must not look like a run with nothing to say.
static void exitIfOutputWasLost() {
  llvm::outs().flush();
  if (llvm::outs().has_error())
    clang::nntidy::fail("cannot write the output: " +
                        llvm::outs().error().message());
  if (llvm::outs().has_error() || llvm::errs().has_error())
    std::_Exit(2);
}

namespace clang::nntidy {

static int runChosen(CompilerFlags Flags) {
  if (checkCommand())
    return runCheck(std::move(Flags));
  if (genCommand())
    return runGen(std::move(Flags));
  if (migrateCommand())
    return runMigrate(std::move(Flags));
  if (treeCommand())
    return runTree(std::move(Flags));
  if (shapesCommand())
    return runShapes(std::move(Flags));
  if (doctorCommand())
    return runDoctor(std::move(Flags));
  return initCommand() ? runInit() : runExplain();
}

/// \p Words begin with the program's name.
static int run(ArrayRef<const char *> Words, CompilerFlags Flags) {
  cl::SubCommand *const Commands[] = {
      &checkCommand(),  &genCommand(),     &migrateCommand(), &treeCommand(),
      &shapesCommand(), &explainCommand(), &initCommand(),    &doctorCommand()};
  if (Words.size() < 2) {
    printOverview(Commands, llvm::errs());
    return 2;
  }
  const auto Has = [&](StringRef Option) {
    return llvm::any_of(Words.drop_front(),
                        [&](StringRef Word) { return spells(Word, Option); });
  };
  StringRef Name = Words[1];
  if (Name == "version" || Has("version") || Has("V")) {
    llvm::outs() << "nntidy " NNTIDY_VERSION " (LLVM " CLANG_VERSION_STRING
                    ")\n";
    return 0;
  }
  const bool WantsHelp = Name == "help" || Has("h") || Has("help") ||
                         Has("help-hidden") || Has("help-list");
  if (WantsHelp && (Name == "help" || Name.starts_with("-"))) {
    Name = Words.size() > 2 ? Words[2] : "help";
    if (Name == "help" || Name == "version" || Name.starts_with("-")) {
      printOverview(Commands, llvm::outs());
      return 0;
    }
  }
  if (Name.starts_with("-"))
    return fail("a command must come before '" + Name +
                "'; 'nntidy help' lists them");
  auto Names =
      llvm::map_to_vector(Commands, std::mem_fn(&cl::SubCommand::getName));
  const size_t Index = llvm::find(Names, Name) - Names.begin();
  if (Index == Names.size()) {
    Names.append({"help", "version"});
    return fail("unknown command '" + Name + "'; " +
                advice(Name, Names, "'nntidy help' lists them"));
  }
  if (WantsHelp) {
    printHelp(*Commands[Index], Has("help-hidden"), llvm::outs());
    return 0;
  }
  return readOptions(*Commands[Index], Words) ? runChosen(std::move(Flags)) : 2;
}

} // namespace clang::nntidy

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

  llvm::BumpPtrAllocator Storage;
  llvm::SmallVector<const char *> Own(Words, Dashes);
  if (llvm::Error Failure =
          cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
              .expandResponseFiles(Own))
    return fail(std::move(Failure));
  return run(Own, std::move(Flags));
}
