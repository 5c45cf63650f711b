#include "driver/Analysed.h"

#include "api/Library.h"
#include "api/Marks.h"
#include "driver/Selection.h"
#include "driver/project/Libraries.h"
#include "driver/project/StandIns.h"
#include "report/Text.h"
#include "llvm/ADT/StringSet.h"

namespace clang::nntidy::driver {

static report::Problem problemOf(const Job &Done, const Reading &Result) {
  const auto Missing = llvm::map_range(Result.MissingHeaders,
                                       std::mem_fn(&report::Message::Text));
  const auto Fails = [&](const Twine &Summary) {
    return report::Problem{Done.File,
                           Summary.str() + adviceOnStandIns(Done.Command),
                           Result.Errors};
  };
  if (llvm::is_contained(Missing, "torch/torch.h") ||
      (llvm::any_of(Missing, api::namesLibTorchHeader) &&
       Done.Command.folderWith("ATen/ATen.h").empty()))
    return Fails("not analysed, because LibTorch was not found; " +
                 AdviceOnLibTorch);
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
  Partial.IsPartial = true;
  Partial.Missing = Result.MissingHeaders;
  return Partial;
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

static void addProblems(const Job &Done, const Outcome &Result,
                        report::Report &Run) {
  using enum report::Omission::Cause;
  for (const auto &[Source, Own] : llvm::zip(Done.sources(), Result.Readings)) {
    if (Own.Errors.empty())
      continue;
    report::Problem New = problemOf(Source, Own);
    New.IsPartial &= Result.WasAnalysed;
    if (!Source.IsAskedFor)
      Run.Omissions.push_back({New.File, 0, Unlinked, New.Summary});
    else if (New.IsPartial && !Own.UsesLibTorch && !Source.IsNamed &&
             !Source.Reads)
      Run.Omissions.push_back(
          {New.File, 0, WithoutLibTorch, "does not include LibTorch"});
    else
      Run.Problems.push_back(std::move(New));
  }
}

report::Report assemble(report::Report Run, ArrayRef<Analysed> All) {
  Run.Findings = findingsOf(All, Run.Omissions);
  for (const Analysed &Each : All) {
    const Job &Done = Each.Work;
    if (Done.IsWitness)
      continue;
    if (!Each.Result) {
      Run.Problems.push_back({Done.File, Each.Failure, {}});
      continue;
    }
    const Outcome &Result = *Each.Result;
    addProblems(Done, Result, Run);
    Run.Inputs.insert(Result.Headers.begin(), Result.Headers.end());
    for (const std::string &File :
         Done.OnBehalfOf.empty() ? Result.Headers : Done.OnBehalfOf)
      Run.Files.insert(File);
    // Other programs may have findings in a source that was not asked for.
    for (const Job &Source : Done.sources())
      if (!Source.IsAskedFor)
        Run.Files.erase(Source.File);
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
