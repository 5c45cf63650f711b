#include "driver/link/Joining.h"

#include "driver/Analysed.h"
#include "driver/link/Programs.h"

namespace clang::nntidy::driver {

/// \p Part, with what was decided for the \p Whole that it comes from.
static Job partOf(const Job &Whole, Job Part) {
  Part.Reads = Whole.Reads;
  Part.Unsaved = Whole.Unsaved;
  Part.Turn = Whole.Turn;
  Part.IsWitness = Whole.IsWitness;
  Part.Options.Checks = Whole.Options.Checks;
  return Part;
}

/// A missing header explains any error, so only the others are looked into.
static bool mayClash(const Reading &Own) {
  return Own.ErrorCount > 0 && Own.MissingHeaders.empty();
}

/// Marks the sources whose errors are gone when they are parsed alone. A known
/// misfit goes first, since it may have caused the others' errors.
static void findClashes(Runner &Work, MutableArrayRef<Analysed> Programs) {
  std::vector<Job> Alone;
  std::vector<Reading *> Joined;
  for (Analysed &Each : Programs)
    if (Each.Result &&
        llvm::all_of(Each.Result->Readings,
                     [](const Reading &Own) { return Own.Misfit.empty(); }))
      for (const auto &[Source, Own] :
           llvm::zip(Each.Work.Members, Each.Result->Readings))
        if (mayClash(Own)) {
          Alone.push_back(partOf(Each.Work, Source));
          Joined.push_back(&Own);
        }
  Work.run(Alone, [&](const Job &Done, const Outcome *Result, StringRef) {
    if (Reading &Own = *Joined[&Done - Alone.data()];
        Result && Result->Readings.front().ErrorCount == 0)
      Own.Misfit =
          "among the other sources it has an error: " + Own.Errors.front().Text;
  });
}

/// The jobs that take the place of \p Program; none if it stands.
static std::vector<Job> split(const Analysed &Program, report::Report &Run) {
  std::vector<Job> Jobs, Rest;
  for (const auto [Index, Source] : llvm::enumerate(Program.Work.Members)) {
    const std::string Why = !Program.Result ? Program.Failure
                            : !Program.Result->WasAnalysed
                                ? "the parse of the whole stopped at an error"
                                : Program.Result->Readings[Index].Misfit;
    (Why.empty() ? Rest : Jobs).push_back(partOf(Program.Work, Source));
    if (!Why.empty() && !Program.Work.IsWitness)
      Run.Omissions.push_back(leftAlone(Source.File, Why));
  }
  if (!Jobs.empty() && !Rest.empty())
    Jobs.push_back(partOf(Program.Work, jointJob(std::move(Rest))));
  return Jobs;
}

void runJoined(Runner &Work, std::vector<Job> Jobs, report::Report &Run,
               Runner::Receiver Receive) {
  while (!Jobs.empty()) {
    std::vector<Analysed> Programs;
    Work.run(Jobs,
             [&](const Job &Done, const Outcome *Result, StringRef Failure) {
               if (Done.Members.empty())
                 Receive(Done, Result, Failure);
               else
                 Programs.push_back(
                     {Done, Result ? std::optional(*Result) : std::nullopt,
                      Failure.str()});
             });
    findClashes(Work, Programs);
    Jobs.clear();
    for (const Analysed &Each : Programs) {
      std::vector<Job> Parts = split(Each, Run);
      if (Parts.empty() && Each.Result)
        Receive(Each.Work, &*Each.Result, "");
      llvm::move(Parts, std::back_inserter(Jobs));
    }
  }
}

} // namespace clang::nntidy::driver
