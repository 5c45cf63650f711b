#include "driver/parse/Callers.h"

#include "api/Operations.h"
#include "driver/Paths.h"
#include "facts/Unit.h"

namespace clang::nntidy::driver {

/// Whether what a caller does before or after the call can make it false.
static bool dependsOnCaller(const report::Finding &Found) {
  return llvm::any_of(
      std::array{"missing-no-grad", "retained-graph", "scheduler-order",
                 "cleared-gradients", "step-before-backward", "unregistered-",
                 "stale-member"},
      [&](StringRef Kind) { return StringRef(Found.Check).contains(Kind); });
}

void describeCallers(facts::Unit &Facts, Outcome &Result) {
  const facts::UserCode &Code = Facts.code();
  const SourceManager &Sources = Code.context().getSourceManager();
  llvm::DenseMap<FileID, std::string> Paths;
  // By file, with the last line of each.
  llvm::StringMap<std::vector<std::pair<Function, unsigned>>> Uncalled;
  for (const FunctionDecl *Each : Code.functions()) {
    const CharSourceRange Range =
        Sources.getExpansionRange(Each->getSourceRange());
    const auto [Path, IsNew] =
        Paths.try_emplace(Sources.getFileID(Range.getBegin()));
    if (IsNew)
      Path->second = canonical(Sources.getFilename(Range.getBegin()));
    const Function Own{Path->second,
                       Sources.getExpansionLineNumber(Range.getBegin()),
                       Each->getNameAsString()};
    if (Code.hasCaller(Each))
      Result.Called.push_back(Own.place());
    else if (!api::isForward(Each) && !isa<CXXConstructorDecl>(Each))
      Uncalled[Own.File].emplace_back(
          Own, Sources.getExpansionLineNumber(Range.getEnd()));
  }
  for (const report::Finding &Found : Result.Findings) {
    std::vector<Function> &Around = Result.Uncalled.emplace_back();
    const auto Add = [&](const report::Message &At) {
      for (const auto &[Each, Last] : Uncalled[At.File])
        if (Each.Line <= At.Line && At.Line <= Last)
          Around.push_back(Each);
    };
    if (dependsOnCaller(Found)) {
      Add(Found.Warning);
      llvm::for_each(Found.Notes, Add);
    }
  }
}

} // namespace clang::nntidy::driver
