#include "ParseOptions.h"

#include "CMakeAdvice.h"
#include "Rehearsal.h"
#include "driver/Paths.h"
#include "driver/project/Exclusions.h"
#include "report/Formats.h"
#include "report/Text.h"

namespace clang::nntidy {

namespace cl = llvm::cl;
using migrate::Move;

cl::SubCommand &migrateCommand() {
  static cl::SubCommand Command(
      "migrate", "Move hand-registered modules to generated registration");
  return Command;
}

static const cl::sub Command(migrateCommand());
static const cl::cat Own(ownOptions());

static cl::list<std::string>
    Paths(cl::Positional, cl::desc("PATH... [-- FLAGS]"), Command, Own);
static cl::opt<bool>
    Diff("diff", cl::desc("Print the changes as a patch, and write nothing"),
         Command, Own);

/// Whether a path names the class's file or that of a constructor, or holds it.
static bool isAskedFor(const Move &Class, driver::Exclusions &Skipped) {
  return llvm::any_of(Paths, [&](const std::string &Given) {
    const std::string Path = driver::canonical(Given);
    return llvm::any_of(Class.Spans, [&](const migrate::Span &Part) {
      return Part.File == Path ||
             (driver::isWithin(Part.File, Path) &&
              Skipped.whySkipped(Part.File, Path).empty() &&
              (!driver::isWithin(Class.At.File, Path) ||
               Skipped.whySkipped(Class.At.File, Path).empty()));
    });
  });
}

static void printOutcome(ArrayRef<const Move *> Classes, raw_ostream &Out) {
  for (const Move *Each : Classes) {
    if (!Each->moves()) {
      report::Message Why = Each->Reason;
      Why.Text = "'" + Each->At.Text + "' is left alone: " + Why.Text;
      report::printWarning(Why, Out);
    } else if (!isQuiet()) {
      for (const report::Message &Note : Each->Notes)
        report::printNote(Note, Out);
    }
  }
}

static void printSummary(const migrate::Migration &Moves,
                         const Rehearsal::Result &Made, raw_ostream &Out) {
  std::vector<std::string> Files;
  for (const Move *Each : Moves.moving())
    if (!llvm::is_contained(Files, Each->At.File))
      Files.push_back(Each->At.File);
  printCMakeAdvice(Files, Made.Marked, Out);
  const size_t All = Moves.classes().size(),
               Changed = Made.Changes.files().size();
  if (All == 0) {
    Out << "nntidy: there is no hand-registered module in "
        << llvm::join(Paths, ", ") << '\n';
    return;
  }
  Out << "nntidy: " << (Diff ? "would move " : "moved ")
      << Moves.moving().size() << " of " << All
      << (All == 1 ? " class" : " classes")
      << (Diff ? ", and write " : ", and wrote ") << Changed
      << (Changed == 1 ? " file\n" : " files\n");
}

int runMigrate(CompilerFlags Flags) {
  if (Paths.empty())
    return fail("name the files or folders to move, as in 'nntidy migrate .'");
  llvm::Expected<driver::CheckOptions> Options = parseOptions(std::move(Flags));
  if (!Options)
    return fail(Options.takeError());
  Options->Paths = Paths;
  llvm::Expected<driver::Exclusions> Skipped =
      driver::Exclusions::create(Options->Excluded);
  if (!Skipped)
    return fail(Skipped.takeError());

  Rehearsal Trial(*Options);
  migrate::Migration Moves;
  llvm::Expected<report::Report> Run = Trial.survey(Moves);
  prepareOutput();
  if (!Run)
    return fail(Run.takeError());
  report::printProblems(*Run, llvm::errs());
  if (Run->hasFailed())
    return fail("nothing was written");
  Moves.decide([&](const Move &Class) { return isAskedFor(Class, *Skipped); });

  llvm::Expected<Rehearsal::Result> Made = Trial.run(Moves);
  prepareOutput();
  if (!Made)
    return fail(Made.takeError());
  if (Diff)
    report::printDiff(Made->Changes, llvm::outs());
  else if (llvm::Error Failure = Made->Changes.write())
    return fail(std::move(Failure));
  llvm::outs().flush();
  raw_ostream &Out = Diff ? llvm::errs() : llvm::outs();
  printOutcome(Moves.classes(), Out);
  if (!isQuiet())
    printSummary(Moves, *Made, Out);
  return 0;
}

} // namespace clang::nntidy
