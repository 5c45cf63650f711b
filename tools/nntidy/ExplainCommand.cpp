#include "Commands.h"

#include "checks/Catalogue.h"
#include "llvm/Support/Format.h"

namespace clang::nntidy {

namespace cl = llvm::cl;

cl::SubCommand &explainCommand() {
  static cl::SubCommand Command("explain",
                                "Print a check's page, or list the checks");
  return Command;
}

static cl::opt<std::string> Name(cl::Positional, cl::desc("[CHECK]"),
                                 cl::sub(explainCommand()),
                                 cl::cat(ownOptions()));

static StringRef pageOf(StringRef Check) {
  static constexpr std::pair<StringRef, StringRef> Pages[] = {
#include "Pages.inc"
  };
  for (const auto &[Title, Text] : Pages)
    if (Title == Check)
      return Text;
  return {};
}

int runExplain() {
  if (Name.empty()) {
    // A page is its title, an empty line, and a summary of one line.
    for (const StringRef Check : checks::checkNames())
      llvm::outs() << llvm::left_justify(Check, 37)
                   << pageOf(Check).split("\n\n").second.split('\n').first
                   << '\n';
    return 0;
  }
  if (!llvm::is_contained(checks::checkNames(), Name))
    return fail(checks::unknownCheck(Name));
  llvm::outs() << pageOf(Name);
  return 0;
}

} // namespace clang::nntidy
