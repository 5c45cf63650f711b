#include "driver/cache/Results.h"

#include "driver/Paths.h"
#include "driver/parse/Joint.h"
#include "clang/Basic/Version.h"
#include <link.h>

namespace clang::nntidy::driver {
namespace {

/// The outcome names a file by where its path led. If a link on the way has
/// changed, equal contents do not make it the same file.
struct Route {
  std::string Path, Target;

  template <typename Archive> void fields(Archive &A) { A(Path, Target); }
};

struct Entry {
  Outcome Result;
  std::vector<Input> Inputs;
  Layers Precompiled;
  Hash PreambleId = 0;
  std::vector<Route> Routes = {};

  template <typename Archive> void fields(Archive &A) {
    A(Result, Inputs, Precompiled, PreambleId, Routes);
  }
};

} // namespace

/// A hash of all that the preamble was made from. Its own id will not do, since
/// an edit in a skipped body changes no byte of it, and a rebuild may change
/// any.
static Hash identityOf(const Preamble *Loaded) {
  Hash Sum = 0;
  for (; Loaded; Loaded = Loaded->Base)
    for (const Input &Each : Loaded->Inputs)
      if (Each.How == Input::Seen::Read)
        Sum += hashOf(Each.Path) ^ Each.Content;
  return Sum;
}

/// The notes of this program, among which is the linker's hash of it.
static std::string buildId() {
  std::string Notes;
  ::dl_iterate_phdr(
      [](dl_phdr_info *Program, size_t, void *Into) {
        for (const auto &Part :
             ArrayRef(Program->dlpi_phdr, Program->dlpi_phnum))
          if (Part.p_type == PT_NOTE)
            static_cast<std::string *>(Into)->append(
                // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader's form
                reinterpret_cast<const char *>(Program->dlpi_addr +
                                               Part.p_vaddr),
                Part.p_memsz);
        return 1;
      },
      &Notes);
  return Notes;
}

Results::Results(const Store &Cache, Preambles &Headers, InputChecker &Checker,
                 bool FullParse)
    : Cache(Cache), Headers(Headers), Checker(Checker) {
  Program = hashAll(buildId(), getClangFullVersion(), FullParse);
}

Hash Results::keyOf(const Job &Work) const {
  std::vector<std::string> Words = Work.Command.arguments();
  Words.push_back(Work.Command.Gcc.getAsString());
  for (const auto &[Written, Found] : Work.Command.Respelled)
    Words.insert(Words.end(), {Written, Found});
  Words.push_back(jointText(Work));
  return hashAll(
      Program, Work.File, Words, tidy::configurationAsText(Work.Options),
      Work.Reads ? Work.Reads->Name + "/" + Work.Reads->Regenerates : "");
}

std::optional<Outcome> Results::find(const Job &Work) {
  std::optional<Entry> Stored = Cache.read<Entry>(keyOf(Work), ".result");
  if (!Stored || !Checker.areCurrent(Stored->Inputs) ||
      llvm::any_of(Stored->Routes, [](const Route &Each) {
        return canonical(Each.Path) != Each.Target;
      }))
    return std::nullopt;
  if (!Stored->Precompiled.empty()) {
    const Preamble *Loaded = Headers.find(Work.Command, Stored->Precompiled);
    if (!Loaded || identityOf(Loaded) != Stored->PreambleId)
      return std::nullopt;
  }
  return std::move(Stored->Result);
}

void Results::add(const Job &Work, const Outcome &Result,
                  std::vector<Input> Inputs, const Preamble *Loaded) const {
  Entry New{Result, std::move(Inputs), {}, identityOf(Loaded)};
  const std::set<std::string> Own(Result.Headers.begin(), Result.Headers.end());
  for (const Input &Each : New.Inputs)
    if (Each.How == Input::Seen::Read)
      if (std::string Target = canonical(Each.Path); Own.contains(Target))
        New.Routes.push_back({Each.Path, std::move(Target)});
  for (; Loaded; Loaded = Loaded->Base)
    New.Precompiled.insert(New.Precompiled.begin(), Loaded->Headers);
  Cache.write(keyOf(Work), ".result", serialize(New));
}

} // namespace clang::nntidy::driver
