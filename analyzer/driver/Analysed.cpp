#include "driver/Analysed.h"

#include "api/Marks.h"
#include "checks/Catalogue.h"
#include "driver/project/StandIns.h"
#include "report/Text.h"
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

static report::Problem problemOf(const Job &Done, const Outcome &Result) {
  const auto Missing = llvm::map_range(Result.MissingHeaders,
                                       std::mem_fn(&report::Message::Text));
  const auto Fails = [&](const Twine &Summary) {
    return report::Problem{Done.File,
                           Summary.str() + adviceOnStandIns(Done.Command),
                           Result.Errors};
  };
  if (llvm::is_contained(Missing, "torch/torch.h"))
    return Fails("not analysed, because LibTorch was not found; set Torch_DIR "
                 "or CMAKE_PREFIX_PATH, or pass a build folder with -p");
  if (Result.ErrorCount == 0)
    return Fails("has a NOLINT or an option that is not valid");
  const std::string Lack = "for lack of '" + llvm::join(Missing, "', '") +
                           "'; " + report::AdviceOnHeaders;
  if (Done.regenerates())
    return Missing.empty() ? Fails("does not compile, so nothing was generated")
                           : Fails("nothing was generated, " + Lack);
  if (Missing.empty() &&
      StringRef(Result.Errors.front().File).ends_with(api::GeneratedSuffix))
    return Fails("its generated code does not compile; run 'nntidy gen'");
  report::Problem Partial =
      Missing.empty() ? Fails("does not compile (" + Twine(Result.ErrorCount) +
                              (Result.ErrorCount == 1 ? " error" : " errors") +
                              "); code with errors was not analysed")
                      : Fails("analysed only in part, " + Lack);
  Partial.IsPartial = Result.WasAnalysed;
  Partial.Missing = Result.MissingHeaders;
  return Partial;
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

/// An excluded header is still read, through the sources that include it.
static void dropExcluded(report::Report &Run) {
  llvm::StringSet<> Excluded;
  for (const report::Omission &Each : Run.Omissions)
    if (Each.Why == report::Omission::Cause::Excluded)
      Excluded.insert(Each.File);
  llvm::erase_if(Run.Findings, [&](const report::Finding &Found) {
    return Excluded.contains(Found.Warning.File);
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
      Run.Problems.push_back(problemOf(Done, Result));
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
  dropExcluded(Run);
  Run.normalize();
  return Run;
}

} // namespace clang::nntidy::driver
