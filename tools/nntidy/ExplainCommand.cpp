#include "Commands.h"
#include "Pages.h"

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

int runExplain() {
  for (const report::Rule &Each : rules()) {
    if (Name.empty())
      llvm::outs() << llvm::left_justify(Each.Name, 37) << Each.Summary << '\n';
    if (Name == Each.Name) {
      llvm::outs() << Each.Page;
      return 0;
    }
  }
  return Name.empty() ? 0 : fail(checks::unknownCheck(Name));
}

} // namespace clang::nntidy
