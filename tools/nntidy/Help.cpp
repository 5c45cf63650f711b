#include "Help.h"

#include "CommandLine.h"
#include "clang/Basic/LLVM.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy {

namespace cl = llvm::cl;

constexpr StringRef Overview = R"(
Options:
  -h, --help     Print this help, or a command's
  -V, --version  Print the version

Examples:
  nntidy check                       Check the working folder
  nntidy check --fix --unsafe-fixes  Fix what it finds
  nntidy help check                  List a command's options
)";

/// What follows the options of each command.
constexpr std::pair<StringRef, StringRef> Endings[] = {{"check", R"(
Examples:
  nntidy check                        Check the working folder
  nntidy check -p build src           Use the flags of a CMake build
  nntidy check net.cpp -- -Iinclude   Give the compiler's flags yourself
  nntidy check --diff --unsafe-fixes  Show every fix, and change nothing
  nntidy check --statistics           Count the findings of each check
  nntidy check --stdin-filename net.cpp < draft
                                      Check text that is not saved yet
  nntidy check --checks='-*,torch-loop-*'
                                      Run one group of checks

The exit code is 0 if clean, 1 with findings, and 2 if something could not be
analysed or the call is wrong.
)"},
                                                       {"gen", R"(
Examples:
  nntidy gen                 Write the code of each marked class in this folder
  nntidy gen net.h           Write net.gen.h beside it
  nntidy gen --inline net.h  Write the code into the classes
  nntidy gen --check src     Exit with 1 if any code is out of date

After any error nothing is written, and the exit code is 2.
)"},
                                                       {"migrate", R"(
Examples:
  nntidy migrate src --diff  Show the edits, and change nothing
  nntidy migrate src         Make them, and write the generated headers
  nntidy migrate net.h       Move one file's classes, with their constructors

Keys and their order stay the same. A class that cannot move exactly is left
alone, with a warning that says why, and the exit code is still 0. After any
error nothing is written, and the exit code is 2.
)"},
                                                       {"tree", R"(
Examples:
  nntidy tree net.h                 Draw the modules of one file
  nntidy tree src --format=mermaid  Draw those of a folder as a flowchart
)"},
                                                       {"shapes", R"(
Examples:
  nntidy shapes mlp.h --input N,784
  nntidy shapes src --class ResNet --args '[2,2,2],classes=10' --input N,3,32,32

The exit code is 1 if the shapes do not fit, and 2 if the class is not found or
cannot take the arguments.
)"},
                                                       {"explain", R"(
Examples:
  nntidy explain                               List the checks
  nntidy explain torch-loop-missing-zero-grad  Print the page of one
)"},
                                                       {"init", R"(
Examples:
  nntidy init           Set up the project in the working folder
  nntidy init ../other  Set up another

It keeps what the files hold, and what it adds can be committed.
)"},
                                                       {"doctor", R"(
Examples:
  nntidy doctor                       Examine the working folder
  nntidy doctor src/net.cpp -p build  Show what one file is parsed with

The exit code is 1 if anything is missing.
)"}};

/// An option that none of these names stands under "Options".
constexpr std::pair<StringRef, StringRef> Sections[] = {
    {"Fixes", "fix unsafe-fixes diff"},
    {"Output", "format statistics quiet verbose"},
    {"CI and build systems",
     "baseline update-baseline shard hook allow-empty depfile depfile-target"},
    {"Parsing", "p j timeout full-parse"},
    {"Cache", "no-cache cache-dir cache-limit"}};

/// Wraps \p Text, which starts in \p Column.
static void printRow(StringRef Name, StringRef Text, size_t Column,
                     raw_ostream &Out) {
  constexpr size_t Width = 80;
  std::string Line = ("  " + Name + " ").str();
  Line.resize(std::max(Line.size(), Column - 1), ' ');
  for (const StringRef Word : llvm::split(Text, ' ')) {
    if (Line.size() + 1 + Word.size() > Width)
      Out << std::exchange(Line, std::string(Column - 1, ' ')) << '\n';
    Line += (" " + Word).str();
  }
  Out << Line << '\n';
}

void printOverview(ArrayRef<cl::SubCommand *> Commands, raw_ostream &Out) {
  constexpr size_t Column = 11;
  Out << "nntidy finds silent faults in LibTorch programs.\n\n"
         "Usage: nntidy COMMAND [OPTIONS]\n\nCommands:\n";
  for (const cl::SubCommand *Each : Commands)
    printRow(Each->getName(), Each->getDescription(), Column, Out);
  printRow("help", "Print this help, or a command's", Column, Out);
  Out << Overview;
}

static std::string spellingOf(const cl::Option &Option) {
  return (Option.ArgStr == "quiet" ? "-q, " : "") + dashed(Option.ArgStr) +
         (Option.ValueStr.empty() ? "" : " " + Option.ValueStr.str());
}

void printHelp(cl::SubCommand &Command, bool ShowsHidden, raw_ostream &Out) {
  constexpr size_t Column = 25;
  auto Left = optionsOf(Command);
  std::erase_if(Left, [&](const auto &Each) {
    return Each.second->getOptionHiddenFlag() >
           (ShowsHidden ? cl::Hidden : cl::NotHidden);
  });
  Out << Command.getDescription() << "\n\nUsage: nntidy " << Command.getName()
      << (Left.empty() ? " " : " [OPTIONS] ")
      << Command.PositionalOpts.front()->HelpStr << "\n\nOptions:\n";
  std::string Grouped;
  llvm::raw_string_ostream Later(Grouped);
  for (auto [Title, Names] : Sections)
    for (const StringRef Name : llvm::split(Names, ' '))
      if (const auto Found = Left.extract(Name)) {
        if (!Title.empty())
          Later << '\n' << std::exchange(Title, "") << ":\n";
        printRow(spellingOf(*Found.mapped()), Found.mapped()->HelpStr, Column,
                 Later);
      }
  for (const auto &[Name, Option] : Left)
    printRow(spellingOf(*Option), Option->HelpStr, Column, Out);
  printRow("-h, --help", "Print this help", Column, Out);
  Out << Grouped;
  for (const auto &[Name, Text] : Endings)
    if (Name == Command.getName())
      Out << Text;
}

} // namespace clang::nntidy
