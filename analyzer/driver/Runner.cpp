#include "driver/Runner.h"

#include "driver/Layering.h"
#include "driver/Workers.h"
#include "driver/parse/Analysis.h"
#include "report/Text.h"
#include "report/Unsaved.h"

namespace clang::nntidy::driver {

/// What a job is called in the progress line and under `--verbose`.
static std::string nameOf(const Job &Work) {
  std::string Name = report::displayPath(Work.File);
  if (!Work.Members.empty())
    Name += " and " + std::to_string(Work.Members.size() - 1) + " more";
  return Name;
}

/// Under `--verbose`, says \p How for each source.
static void tell(const Job &Work, const Twine &How) {
  std::string Lines;
  for (const Job &Source : Work.sources())
    Lines +=
        ("nntidy: " + report::displayPath(Source.File) +
         (Work.Unsaved && !report::standardInput() ? ", with fixes: " : ": ") +
         How +
         (Work.Members.empty() ? "" : ", in the program of " + nameOf(Work)) +
         "\n")
            .str();
  llvm::errs() << Lines;
}

Runner::Runner(const CheckOptions &Options, const Store *Cache)
    : Options(Options), Cache(Cache) {
  if (Cache)
    Known.emplace(*Cache, Headers.emplace(*Cache, Checker), Checker,
                  Options.FullParse);
}

/// Runs in a worker.
std::string Runner::parse(const Job &Work, const Layers &Wanted) {
  const Preamble *Offered =
      Headers ? Headers->obtain(Work.Command, Wanted) : nullptr;
  if (Offered && !Offered->Usable)
    Offered = Offered->Base;
  Analysis Done =
      analyse(Work, Options.FullParse, Offered, Cache ? Cache->folder() : "");
  if (Done.Loaded != Offered)
    Preambles::verify(Offered);
  if (Known && !Work.Unsaved)
    Known->add(Work, Done.Result, std::move(Done.Inputs), Done.Loaded);
  if (Options.Verbose) {
    std::string How =
        Options.FullParse ? "full parse" : "no precompiled header";
    if (Done.Loaded)
      How = "precompiled";
    for (const Preamble *Layer = Done.Loaded; Layer; Layer = Layer->Base)
      How += " <" + llvm::join(Layer->Headers, "> <") + ">";
    tell(Work, How);
  }
  return serialize(Done.Result);
}

std::vector<const Job *> Runner::parseAll(ArrayRef<const Job *> Jobs,
                                          ArrayRef<Layers> Wanted,
                                          Receiver Receive) {
  std::vector<const Job *> Again;
  size_t Ended = 0;
  runInWorkers(
      Jobs.size(), Options.Parallel,
      [&](size_t I) {
        return Options.Timeout * std::ssize(Jobs[I]->sources());
      },
      [&](size_t I) { return parse(*Jobs[I], Wanted[I]); },
      [&](size_t I, const TaskResult &Task) {
        Options.Progress(("[" + Twine(++Ended) + "/" + Twine(Jobs.size()) +
                          "] " + nameOf(*Jobs[I]))
                             .str());
        if (Headers && Ended < Jobs.size())
          Headers->refresh(Jobs[I]->Command, Wanted[I]);
        const std::optional<Outcome> Result = deserialize<Outcome>(Task.Output);
        if (Result || Task.TimedOut || Wanted[I].empty() || !Headers) {
          Receive(*Jobs[I], Result ? &*Result : nullptr,
                  Task.Failure.empty() ? "the analysis ended without a result"
                                       : Task.Failure);
          return;
        }
        Preambles::verify(Headers->find(Jobs[I]->Command, Wanted[I]));
        Again.push_back(Jobs[I]);
      });
  return Again;
}

void Runner::run(ArrayRef<Job> Jobs, Receiver Receive) {
  std::vector<const Job *> ToParse;
  for (const Job &Work : Jobs) {
    const std::optional<Outcome> Result =
        Known && !Work.Unsaved ? Known->find(Work) : std::nullopt;
    if (!Result) {
      ToParse.push_back(&Work);
      continue;
    }
    if (Options.Verbose)
      tell(Work, "cached");
    Receive(Work, &*Result, "");
  }
  if (ToParse.empty())
    return;
  Parsed = true;
  // The longest go first, so that no core waits for one at the end.
  llvm::stable_sort(ToParse, [](const Job *A, const Job *B) {
    return A->Members.size() > B->Members.size();
  });
  std::vector<Layers> Wanted(ToParse.size());
  bool Precompiles = false;
  if (Headers && !Options.FullParse) {
    Wanted = chooseLayers(ToParse, *Headers);
    Precompiles =
        !Wanted.front().empty() &&
        !Headers->find(ToParse.front()->Command, {Wanted.front().front()});
  }
  Options.Progress(Precompiles ? "precompiling LibTorch's headers, once"
                               : "[0/" + std::to_string(ToParse.size()) + "]");
  const std::vector<const Job *> Again = parseAll(ToParse, Wanted, Receive);
  parseAll(Again, std::vector<Layers>(Again.size()), Receive);
}

} // namespace clang::nntidy::driver
