#include "driver/Trial.h"

#include "checks/Catalogue.h"
#include "clang-tidy/GlobList.h"
#include "report/Unsaved.h"

namespace clang::nntidy::driver {

using report::Finding;

/// One fix may overlap another, so fixing goes in rounds.
constexpr unsigned MaxRounds = 20;
/// After so many failed trials of one job, its fixes are no longer told apart.
constexpr unsigned MaxFailures = 32;

void addJudges(Job &Work) {
  const tidy::GlobList Default(checks::DefaultChecks);
  std::string Globs = Work.Options.Checks.value_or("");
  for (const auto [Index, Name] : llvm::enumerate(checks::checkNames()))
    if (!Work.Checks.test(Index) && Default.contains(Name))
      Globs += "," + Name.str();
  Work.Options.Checks = Globs;
}

namespace {

using Batch = std::vector<const Finding *>;

/// A finding, apart from the lines that a fix moves.
using Fault = std::tuple<std::string, std::string, std::string>;
Fault faultOf(const Finding &Found) {
  return {Found.Warning.File, Found.Check, Found.Warning.Text};
}

/// The same, apart from its like elsewhere in the file.
using Identity = std::tuple<Fault, std::string, unsigned>;
Identity identityOf(const Finding &Found) {
  return {faultOf(Found), Found.Warning.Source, Found.Warning.Column};
}

/// What some fixes made of the jobs that read their files.
struct Attempt {
  report::Patch Changes;
  std::map<size_t, Analysed> Outcomes;
  /// For each job that is the worse for them, what they did.
  std::map<size_t, std::string> Harm;
};

class Trial {
public:
  Trial(Runner &Work, const report::Report &Planned, std::vector<Analysed> All,
        const FixOptions &Options);

  llvm::Expected<Mended> run();

private:
  report::Report report() const;
  std::set<size_t> readersOf(const Finding &Found) const;
  llvm::Expected<Attempt> attempt(const Batch &Fixes);
  llvm::Error sift(const Batch &Fixes, const Attempt &Tried, Batch &Good);
  llvm::Error makeRound(Batch Fixes);
  void markDropped(report::Report &Run) const;

  Runner &Work;
  const report::Report &Planned;
  std::vector<Analysed> All;
  const FixOptions &Options;
  /// The jobs that read each file.
  std::map<std::string, std::vector<size_t>> Readers;
  std::map<size_t, unsigned> Failures;
  std::map<Identity, std::string> Dropped;
  report::Patch Changes;
  unsigned Fixed = 0;
};

} // namespace

/// Only eval() shows that a model is being evaluated, so the lack of a guard
/// there comes to light with it. The next round adds the guard.
static bool isOnlyRevealed(const Finding &New, const Batch &Fixes) {
  return New.Check == "torch-mode-missing-no-grad" && !New.Cure.Edits.empty() &&
         llvm::any_of(Fixes, [&](const Finding *Each) {
           return Each->Check == "torch-mode-missing-eval" &&
                  Each->Warning.File == New.Warning.File;
         });
}

/// What \p Fixes did to a job; empty if they did nothing but mend.
static std::string harmOf(const Batch &Fixes, const Outcome &Before,
                          const Analysed &Now) {
  if (!Now.Result)
    return "with it, " + Now.Failure;
  for (const auto &[Old, New] :
       llvm::zip(Before.Readings, Now.Result->Readings)) {
    std::multiset<StringRef> Errors;
    for (const report::Message &Each : Old.Errors)
      Errors.insert(Each.Text);
    for (const report::Message &Each : New.Errors)
      if (!Errors.extract(Each.Text))
        return "it brings an error: " + Each.Text;
    if (New.ErrorCount > Old.ErrorCount)
      return "it brings an error";
  }

  std::multiset<Fault> Left;
  std::set<report::Message> Places;
  for (const Finding &Each : Before.Findings) {
    Left.insert(faultOf(Each));
    Places.insert(Each.Warning);
  }
  std::set<Fault> Mended;
  for (const Finding *Each : Fixes)
    if (Places.contains(Each->Warning)) {
      Left.extract(faultOf(*Each));
      Mended.insert(faultOf(*Each));
    }
  for (const Finding &Each : Now.Result->Findings)
    if (!Left.extract(faultOf(Each)) && !isOnlyRevealed(Each, Fixes))
      return Mended.contains(faultOf(Each))
                 ? "the finding stays"
                 : "it brings a new finding of " + Each.Check;
  return "";
}

Trial::Trial(Runner &Work, const report::Report &Planned,
             std::vector<Analysed> Jobs, const FixOptions &Options)
    : Work(Work), Planned(Planned), All(std::move(Jobs)), Options(Options) {
  for (const auto [Index, Each] : llvm::enumerate(All))
    if (Each.Result)
      for (const std::string &File : Each.Result->Headers)
        Readers[File].push_back(Index);
}

report::Report Trial::report() const {
  report::Report Run = assemble(Planned, All);
  if (Options.Accepted)
    Options.Accepted->filter(Run);
  // Standard output has room for one file, and no other is to be written.
  if (const report::FileText *Input = report::standardInput())
    for (Finding &Each : Run.Findings)
      if (llvm::any_of(Each.Cure.Edits, [&](const report::Edit &Change) {
            return Change.File != Input->Path;
          }))
        Each.dropFix();
  return Run;
}

std::set<size_t> Trial::readersOf(const Finding &Found) const {
  std::set<size_t> Jobs;
  for (const report::Edit &Each : Found.Cure.Edits)
    if (const auto Known = Readers.find(Each.File); Known != Readers.end())
      Jobs.insert(Known->second.begin(), Known->second.end());
  return Jobs;
}

llvm::Expected<Attempt> Trial::attempt(const Batch &Fixes) {
  Attempt Tried{Changes, {}, {}};
  if (llvm::Error Failure = Tried.Changes.add(Fixes))
    return Failure;
  Drafts Unsaved = currentDrafts();
  for (const auto &[Path, File] : Tried.Changes.files())
    Unsaved[Path] = File.After;
  std::map<size_t, Batch> ByJob;
  for (const Finding *Each : Fixes)
    for (const size_t Index : readersOf(*Each))
      ByJob[Index].push_back(Each);
  std::vector<size_t> Indices;
  std::vector<Job> Jobs;
  for (const auto &[Index, Own] : ByJob) {
    Indices.push_back(Index);
    Jobs.emplace_back(All[Index].Work).Unsaved = &Unsaved;
  }
  Work.run(Jobs, [&](const Job &Done, const Outcome *Result,
                     StringRef Failure) {
    const size_t Index = Indices[&Done - Jobs.data()];
    Analysed &Now = Tried.Outcomes[Index];
    Now = {All[Index].Work, Result ? std::optional(*Result) : std::nullopt,
           Failure.str(), All[Index].CalledElsewhere};
    if (std::string Harm =
            harmOf(ByJob[Index], All[Index].Result.value_or(Outcome()), Now);
        !Harm.empty())
      Tried.Harm[Index] = std::move(Harm);
  });
  return Tried;
}

/// Halves \p Fixes, which gave \p Tried, until the harmful ones stand alone.
llvm::Error Trial::sift(const Batch &Fixes, const Attempt &Tried, Batch &Good) {
  Batch Suspects;
  for (const Finding *Each : Fixes)
    (llvm::any_of(readersOf(*Each),
                  [&](size_t Index) { return Tried.Harm.contains(Index); })
         ? Suspects
         : Good)
        .push_back(Each);
  if (Suspects.empty())
    return llvm::Error::success();
  bool Exhausted = true;
  for (const auto &[Index, Harm] : Tried.Harm)
    Exhausted &= ++Failures[Index] > MaxFailures;
  if (Suspects.size() == 1 || Exhausted) {
    for (const Finding *Each : Suspects)
      Dropped[identityOf(*Each)] =
          (Suspects.size() == 1 ? "" : "among others, ") +
          Tried.Harm.begin()->second;
    return llvm::Error::success();
  }
  const auto Middle = Suspects.begin() + (std::ssize(Suspects) / 2);
  for (const Batch &Half :
       {Batch(Suspects.begin(), Middle), Batch(Middle, Suspects.end())}) {
    llvm::Expected<Attempt> Next = attempt(Half);
    if (!Next)
      return Next.takeError();
    if (llvm::Error Failure = sift(Half, *Next, Good))
      return Failure;
  }
  return llvm::Error::success();
}

llvm::Error Trial::makeRound(Batch Fixes) {
  while (!Fixes.empty()) {
    llvm::Expected<Attempt> Tried = attempt(Fixes);
    if (!Tried)
      return Tried.takeError();
    if (Tried->Harm.empty()) {
      Changes = std::move(Tried->Changes);
      for (auto &[Index, Now] : Tried->Outcomes)
        All[Index] = std::move(Now);
      Fixed += Fixes.size();
      break;
    }
    Batch Good;
    if (llvm::Error Failure = sift(Fixes, *Tried, Good))
      return Failure;
    // The findings lie in one vector, so this puts them back in its order.
    llvm::sort(Good);
    // They do harm only together. The next round tries the rest on top.
    if (Good.size() == Fixes.size())
      Good.resize(Good.size() / 2);
    Fixes = std::move(Good);
  }
  return llvm::Error::success();
}

void Trial::markDropped(report::Report &Run) const {
  for (Finding &Each : Run.Findings)
    if (const auto Known = Dropped.find(identityOf(Each));
        Known != Dropped.end() && !Each.Cure.Edits.empty()) {
      Run.Dropped.push_back(Each.Warning);
      Run.Dropped.back().Text = "the fix for " + Each.Check +
                                " was tried and dropped; " + Known->second;
      Each.dropFix();
    }
}

llvm::Expected<Mended> Trial::run() {
  Mended Result{report(), {}, {}};
  for (unsigned Round = 0;; ++Round) {
    Result.After = report();
    markDropped(Result.After);
    const Batch Fixes = report::fixableTogether(Result.After, Options.Unsafe);
    if (Fixes.empty() || Round == MaxRounds)
      break;
    if (llvm::Error Failure = makeRound(Fixes))
      return Failure;
  }
  markDropped(Result.Before);
  Result.After.Fixed = Fixed;
  Result.Changes = std::move(Changes);
  return Result;
}

llvm::Expected<Mended> tryFixes(Runner &Work, const report::Report &Planned,
                                std::vector<Analysed> All,
                                const FixOptions &Options) {
  return Trial(Work, Planned, std::move(All), Options).run();
}

} // namespace clang::nntidy::driver
