#include "Commands.h"

#include "clang/Basic/Version.h"
#include "llvm/Support/raw_ostream.h"

namespace cl = llvm::cl;

cl::OptionCategory &clang::nntidy::ownOptions() {
  static cl::OptionCategory Category("nntidy options");
  return Category;
}

int clang::nntidy::fail(llvm::Error Failure) {
  llvm::errs() << "nntidy: error: " << llvm::toString(std::move(Failure))
               << '\n';
  return 2;
}

int main(int Count, char **Words) {
  using namespace clang::nntidy;
  char **const End = Words + Count;
  char **const Dashes = std::find(Words, End, llvm::StringRef("--"));
  std::optional<std::vector<std::string>> Flags;
  if (Dashes != End)
    Flags.emplace(Dashes + 1, End);

  cl::SetVersionPrinter([](llvm::raw_ostream &Out) {
    Out << "nntidy " NNTIDY_VERSION " (LLVM " CLANG_VERSION_STRING ")\n";
  });
  for (cl::SubCommand *Command :
       {&cl::SubCommand::getTopLevel(), &CheckCommand, &ExplainCommand})
    cl::HideUnrelatedOptions(ownOptions(), *Command);
  if (!cl::ParseCommandLineOptions(
          static_cast<int>(Dashes - Words), Words,
          "Finds silent faults in LibTorch programs.\n\n"
          "Exit codes: 0 clean, 1 findings, 2 something could not be "
          "analysed.\n",
          &llvm::errs()))
    return 2;
  if (CheckCommand)
    return runCheck(std::move(Flags));
  if (ExplainCommand)
    return runExplain();
  return fail(
      llvm::createStringError("a command is needed: 'nntidy check [PATH...]' "
                              "or 'nntidy explain [CHECK]'"));
}
