#include "driver/Analysed.h"

#include "api/Marks.h"
#include "checks/Catalogue.h"
#include "driver/project/StandIns.h"
#include "llvm/ADT/StringSet.h"

namespace clang::nntidy::driver {

static bool concerns(const report::Finding &Found,
                     const std::vector<std::string> &Files) {
  const auto IsIn = [&](const report::Message &At) {
    return llvm::binary_search(Files, At.File);
  };
  return Files.empty() || IsIn(Found.Warning) ||
         llvm::any_of(Found.Notes, IsIn);
}

static std::string describeErrors(const Outcome &Result, bool Generating) {
  const std::vector<std::string> &Missing = Result.MissingHeaders;
  if (llvm::any_of(Missing,
                   [](StringRef Header) { return Header == "torch/torch.h"; }))
    return "not analysed, because LibTorch was not found; set Torch_DIR or "
           "CMAKE_PREFIX_PATH, or pass a build folder with -p";
  if (!Missing.empty())
    return (Generating ? "nothing was generated, for lack of '"
                       : "analysed only in part, for lack of '") +
           llvm::join(Missing, "', '") +
           "'; pass a build folder with -p, or include folders with -- -I DIR";
  if (Result.ErrorCount == 0)
    return "has a NOLINT or an option that is not valid";
  if (Generating)
    return "does not compile, so nothing was generated";
  if (StringRef(Result.Errors.front().File).ends_with(api::GeneratedSuffix))
    return "its generated code does not compile; run 'nntidy gen'";
  return "does not compile (" + std::to_string(Result.ErrorCount) +
         (Result.ErrorCount == 1 ? " error" : " errors") +
         "); classes and functions with errors were not analysed";
}

/// False for a check that ran only to judge fixes.
static bool isWanted(const report::Finding &Found, const Job &Done) {
  const ArrayRef<StringRef> Names = checks::checkNames();
  return Done.Checks.test(llvm::find(Names, Found.Check) - Names.begin());
}

/// Code that one command switches off may be analysed under another.
static void dropSeenElsewhere(std::vector<report::Omission> &Omissions,
                              ArrayRef<Analysed> All) {
  const auto IsPreprocessed = [](const report::Omission &Each) {
    return Each.Why == report::Omission::Cause::Preprocessed;
  };
  llvm::StringSet<> Seen;
  for (const Analysed &Each : All) {
    if (!Each.Result)
      continue;
    const Outcome &Result = *Each.Result;
    llvm::StringSet<> Hidden;
    for (const report::Omission &Left :
         llvm::make_filter_range(Result.Omissions, IsPreprocessed))
      Hidden.insert(Left.File);
    for (const std::string &File : Result.Headers)
      if (!Hidden.contains(File))
        Seen.insert(File);
  }
  llvm::erase_if(Omissions, [&](const report::Omission &Each) {
    return IsPreprocessed(Each) && Seen.contains(Each.File);
  });
}

report::Report assemble(report::Report Run, ArrayRef<Analysed> All) {
  for (const Analysed &Each : All) {
    const Job &Done = Each.Work;
    if (!Each.Result) {
      Run.Problems.push_back({Done.File, Each.Failure, {}});
      continue;
    }
    const Outcome &Result = *Each.Result;
    if (!Result.Errors.empty())
      Run.Problems.push_back({Done.File,
                              describeErrors(Result, Done.regenerates()) +
                                  adviceOnStandIns(Done.Command),
                              Result.Errors});
    Run.Inputs.insert(Result.Headers.begin(), Result.Headers.end());
    for (const std::string &File :
         Done.OnBehalfOf.empty() ? Result.Headers : Done.OnBehalfOf)
      Run.Files.insert(File);
    for (const report::Finding &Found : Result.Findings)
      if (isWanted(Found, Done) && concerns(Found, Done.OnBehalfOf))
        Run.Findings.push_back(Found);
    for (const report::Omission &Left : Result.Omissions)
      if (Done.OnBehalfOf.empty() ||
          llvm::binary_search(Done.OnBehalfOf, Left.File))
        Run.Omissions.push_back(Left);
  }
  dropSeenElsewhere(Run.Omissions, All);
  Run.normalize();
  return Run;
}

} // namespace clang::nntidy::driver
