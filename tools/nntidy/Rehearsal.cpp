#include "Rehearsal.h"

#include "Generation.h"
#include "codegen/Emit.h"
#include "codegen/migrate/Includes.h"
#include "driver/Paths.h"
#include "driver/cache/Archive.h"
#include "report/Text.h"
#include "report/Unsaved.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy {

namespace path = llvm::sys::path;
using migrate::Migration;
using migrate::Move;
using report::textOf;

static report::UnsavedFiles textsAfter(const report::Patch &Changes) {
  report::UnsavedFiles Texts;
  for (const auto &[Path, File] : Changes.files())
    Texts[Path] = File.After;
  return Texts;
}

namespace {

/// While it lives, every parse sees the files as a patch leaves them.
struct Pretence {
  explicit Pretence(const report::Patch &Changes) {
    report::setUnsavedFiles(textsAfter(Changes));
  }
  Pretence(const Pretence &) = delete;
  Pretence &operator=(const Pretence &) = delete;
  ~Pretence() { report::setUnsavedFiles({}); }
};

} // namespace

static llvm::Error unverified(const Twine &Why) {
  return llvm::createStringError(
      "the edits cannot be verified, so nothing was written: " + Why);
}

static std::string headerOf(StringRef File) {
  return (path::parent_path(File) + "/" + codegen::headerNameFor(File)).str();
}

/// Where the place of \p At, in the edited file, was before the edits.
static unsigned offsetBefore(const report::Patch::File &File,
                             const report::Message &At) {
  size_t Offset = 0;
  for (unsigned Line = 1; Line < At.Line; ++Line)
    Offset = File.After.find('\n', Offset) + 1;
  Offset += At.Column - 1;
  for (const report::Edit &Each : File.Edits) {
    if (Offset < Each.Offset + Each.Text.size())
      return std::min<size_t>(Offset, Each.Offset);
    Offset = Offset + Each.Length - Each.Text.size();
  }
  return Offset;
}

/// Leaves alone the one of the \p Suspects whose code has the \p Error. Failing
/// that, those in the \p Files that its line names; and failing that, all in
/// them.
static void blame(Migration &Moves, ArrayRef<const Move *> Suspects,
                  const report::Patch &Changes, const report::Message &Error,
                  ArrayRef<std::string> Files, const Twine &Reason) {
  const auto Edited = Changes.files().find(Error.File);
  const unsigned Offset =
      Edited == Changes.files().end() ? 0 : offsetBefore(Edited->second, Error);
  std::vector<const Move *> Holding, Named, Near;
  for (const Move *Each : Suspects) {
    if (!llvm::is_contained(Files, Each->At.File))
      continue;
    if (Offset && llvm::any_of(Each->Spans, [&](const migrate::Span &Part) {
          return Part.File == Error.File && Part.Begin <= Offset &&
                 Offset < Part.End;
        }))
      Holding.push_back(Each);
    if (StringRef(Error.Text + Error.Source).contains(Each->At.Text))
      Named.push_back(Each);
    Near.push_back(Each);
  }
  if (Holding.empty())
    Holding = Named.empty() ? Near : Named;
  for (const Move *Each : Holding) {
    report::Message Why = Each->At;
    Why.Text = Reason.str();
    Moves.leave(Each->Class, std::move(Why));
  }
}

Rehearsal::Rehearsal(driver::CheckOptions Given) : Options(std::move(Given)) {
  Options.Checks = "torch-*";
  Options.SingleFile = false;
  Options.AllowsPartial = true;
}

llvm::Expected<report::Report> Rehearsal::read(
    const driver::CheckOptions &Asked,
    llvm::function_ref<void(const driver::Job &, const driver::Outcome &,
                            migrate::Survey)>
        Receive) const {
  const driver::Reader Reads{"migrate", [](facts::Unit &Facts) {
                               return driver::serialize(migrate::survey(Facts));
                             }};
  return driver::read(
      Asked, Reads, [&](const driver::Job &Done, const driver::Outcome &Got) {
        Receive(Done, Got,
                driver::deserialize<migrate::Survey>(Got.Payload)
                    .value_or(migrate::Survey()));
      });
}

llvm::Expected<report::Report> Rehearsal::survey(Migration &Into) {
  return read(Options, [&](const driver::Job &Done, const driver::Outcome &Got,
                           migrate::Survey Found) {
    Into.add(std::move(Found));
    Parse &Own = Parses.emplace_back(Parse{{}, Got.Headers});
    for (const auto &[Source, Reading] :
         llvm::zip(Done.sources(), Got.Readings)) {
      Own.Sources.push_back(Source.File);
      Own.Headers.push_back(driver::canonical(Source.File));
      unsigned &Count = ErrorCounts[Own.Headers.back()];
      Count = std::max(Count, Reading.ErrorCount);
      for (const report::Message &Error : Reading.Errors)
        KnownErrors.emplace(Error.File, Error.Text);
    }
  });
}

std::map<std::string, Rehearsal::Home>
Rehearsal::homesOf(const Migration &Moves) {
  std::map<std::string, Home> Homes;
  for (const Move *Each : Moves.moving()) {
    const migrate::Span &Own = Each->Spans.front();
    Home &Known = Homes.try_emplace(Own.File, Home{Own}).first->second;
    Known.Classes.End = std::max(Known.Classes.End, Own.End);
    Known.InClass |= Each->NeedsInline;
  }
  for (auto &[File, Own] : Homes) {
    // `net.h` and `net.cpp` cannot both have `net.gen.h`. The header gets it.
    const auto IsRival = [&](const std::string &Other) {
      return Other != File && path::stem(Other) == path::stem(File) &&
             (StringRef(textOf(Other)).contains("NNTIDY_MODULE") ||
              (Homes.contains(Other) &&
               std::pair(driver::isHeaderFile(Other), Other) >
                   std::pair(driver::isHeaderFile(File), File))) &&
             !hasInlineCode(textOf(Other));
    };
    Own.InClass |=
        hasInlineCode(textOf(File)) ||
        !isGeneratedOrEmpty(textOf(headerOf(File))) ||
        llvm::any_of(driver::listFolder(path::parent_path(File)), IsRival);
  }
  return Homes;
}

llvm::Expected<Rehearsal::Result> Rehearsal::edit(Migration &Moves) {
  const std::vector<const Move *> Suspects = Moves.moving();
  const std::map<std::string, Home> Homes = homesOf(Moves);
  std::vector<report::Edit> Edits = Moves.edits(), InlineCode;
  for (const auto &[File, Own] : Homes)
    llvm::append_range(Edits,
                       migrate::includesAround(
                           Own.Classes, textOf(File),
                           Own.InClass ? "" : codegen::headerNameFor(File)));
  Result Made;
  if (llvm::Error Failure = Made.Changes.add(Edits))
    return Failure;
  std::map<std::string, std::string> Headers;
  for (const auto &[File, Own] : Homes) {
    const Pretence Edited(Made.Changes);
    llvm::Expected<Generation> Code =
        planFile(File, codegen::headerNameFor(File), Own.InClass, Options);
    if (!Code)
      return Code.takeError();
    const auto &Plan = Code->Plan;
    for (const report::Problem &Each : Code->Run.Problems) {
      const report::Message Error =
          Each.Errors.empty() ? report::Message{"", 0, 0, Each.Summary, ""}
                              : Each.Errors.front();
      blame(Moves, Suspects, Made.Changes,
            Each.Missing.empty() ? Error : report::Message(), File,
            "'nntidy gen' could not compile its edited file: " + Error.Text +
                (Each.Missing.empty()
                     ? ""
                     : std::string("; ") + report::AdviceOnHeaders));
    }
    if (!Code->Run.Problems.empty())
      continue;
    if (!Plan)
      return unverified(File + " was not parsed");
    for (const report::Message &Fault : Plan->Faults)
      blame(Moves, Suspects, Made.Changes, Fault, File, Fault.Text);
    if (!Own.InClass) {
      Headers[headerOf(File)] = codegen::emitHeader(File, Plan->Classes);
      Made.Marked.push_back(File);
      continue;
    }
    for (const codegen::ClassPlan &Class : Plan->Classes)
      if (Plan->Source[Class.Tail + Class.TailLength - 1] == ';')
        InlineCode.push_back({File, 0, Class.Tail, Class.TailLength,
                              codegen::inlineBody(Plan->Source, Class)});
  }
  if (llvm::Error Failure = Made.Changes.add(InlineCode))
    return Failure;
  for (auto &[Header, Text] : Headers)
    Made.Changes.put(Header, std::move(Text));
  return Made;
}

llvm::Error Rehearsal::verify(Migration &Moves, const report::Patch &Changes) {
  report::UnsavedFiles Texts = textsAfter(Changes);
  const auto IsNew = [&](const std::string &File) {
    const auto Old = Verified.find(File), New = Texts.find(File);
    return Old == Verified.end() || New == Texts.end()
               ? (Old == Verified.end()) != (New == Texts.end())
               : Old->second != New->second;
  };
  driver::CheckOptions Asked = Options;
  Asked.Paths.clear();
  for (const Parse &Each : Parses)
    if (llvm::any_of(Each.Headers, IsNew))
      llvm::append_range(Asked.Paths, Each.Sources);
  Verified = std::move(Texts);
  if (Asked.Paths.empty())
    return llvm::Error::success();

  const Pretence Edited(Changes);
  std::set<std::pair<report::Message, std::vector<std::string>>> Errors;
  std::vector<migrate::Keys> Registered;
  llvm::Expected<report::Report> Run =
      read(Asked, [&](const driver::Job &Done, const driver::Outcome &Got,
                      migrate::Survey Found) {
        llvm::move(Found.Registered, std::back_inserter(Registered));
        std::vector<std::string> Files = Got.Headers;
        for (const driver::Job &Source : Done.sources())
          Files.push_back(driver::canonical(Source.File));
        for (const auto &[Source, Reading] :
             llvm::zip(Done.sources(), Got.Readings)) {
          // The others may only follow from it.
          const auto First =
              llvm::find_if(Reading.Errors, [&](const auto &Each) {
                return !KnownErrors.contains({Each.File, Each.Text});
              });
          const auto Known = ErrorCounts.find(driver::canonical(Source.File));
          if (Known == ErrorCounts.end())
            continue;
          if (First != Reading.Errors.end())
            Errors.emplace(*First, Files);
          else if (Reading.ErrorCount > Known->second)
            Errors.emplace(
                report::Message{"", 0, 0,
                                "there is a new error in " +
                                    path::filename(Source.File).str(),
                                ""},
                Files);
        }
      });
  if (!Run)
    return Run.takeError();
  const std::vector<const Move *> Suspects = Moves.moving();
  for (const auto &[Error, Files] : Errors)
    blame(Moves, Suspects, Changes, Error, Files,
          "it would not compile: " + Error.Text);
  if (Moves.moving().size() < Suspects.size()) {
    // No keys were compared, so the next round must read everything again.
    Verified.clear();
    return llvm::Error::success();
  }
  if (!Errors.empty())
    return unverified(Errors.begin()->first.Text);
  for (const report::Problem &Each : Run->Problems)
    if (Run->isFailure(Each))
      return unverified(Each.File + ": " + Each.Summary);
  Moves.compare(Registered);
  return llvm::Error::success();
}

llvm::Expected<Rehearsal::Result> Rehearsal::run(Migration &Moves) {
  Options.NeedsCpp20 = true;
  for (;;) {
    const size_t Moving = Moves.moving().size();
    llvm::Expected<Result> Made = edit(Moves);
    if (!Made)
      return Made;
    if (Moves.moving().size() == Moving)
      if (llvm::Error Failure = verify(Moves, Made->Changes))
        return Failure;
    if (Moves.moving().size() == Moving)
      return Made;
  }
}

} // namespace clang::nntidy
