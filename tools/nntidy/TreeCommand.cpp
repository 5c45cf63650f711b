#include "ParseOptions.h"

#include "driver/Paths.h"
#include "driver/cache/Archive.h"
#include "facts/Unit.h"
#include "report/Text.h"
#include "report/Tree.h"
#include <map>

namespace clang::nntidy {

namespace cl = llvm::cl;
using facts::Outline;

cl::SubCommand &treeCommand() {
  static cl::SubCommand Command(
      "tree", "Draw what each module registers, and what it does not");
  return Command;
}

static const cl::sub Command(treeCommand());
static const cl::cat Own(ownOptions());

static cl::list<std::string>
    Paths(cl::Positional, cl::desc("[PATH...] [-- FLAGS]"), Command, Own);
enum class TreeFormat { Text, Mermaid, Json };
static ChoiceOption<TreeFormat>
    Output("format", cl::value_desc("FORMAT"),
           cl::desc("text (default), json, or mermaid for a flowchart"),
           cl::values(clEnumValN(TreeFormat::Text, "text", ""),
                      clEnumValN(TreeFormat::Mermaid, "mermaid", ""),
                      clEnumValN(TreeFormat::Json, "json", "")),
           Command, Own);

namespace {

/// The best outline of each class: the one from a file with its constructors.
class Outlines {
public:
  void add(Outline Module, bool IsWanted) {
    Module.File = driver::canonical(Module.File);
    Entry &Known = ByPlace[{Module.File, Module.Line, Module.Class}];
    Known.IsWanted |= IsWanted;
    const auto Rank = [](const Outline &Each) {
      return std::pair(Each.Complete, llvm::count_if(Each.Entries, [](auto &E) {
                         return !E.Key.empty();
                       }));
    };
    if (Known.Module.Class.empty() || Rank(Module) > Rank(Known.Module))
      Known.Module = std::move(Module);
  }

  /// The classes that were asked for, and those that they hold.
  std::vector<Outline> wanted() {
    for (auto &[Place, Each] : ByPlace)
      if (Each.IsWanted)
        want(Each.Module.Entries);
    std::vector<Outline> Modules;
    for (auto &[Place, Each] : ByPlace)
      if (Each.IsWanted)
        Modules.push_back(std::move(Each.Module));
    return Modules;
  }

private:
  struct Entry {
    Outline Module;
    bool IsWanted = false;
  };

  void want(ArrayRef<facts::OutlineEntry> Members) {
    for (const facts::OutlineEntry &Member : Members) {
      want(Member.Parts);
      for (auto &[Place, Each] : ByPlace)
        if (Each.Module.Class == Member.Type &&
            !std::exchange(Each.IsWanted, true))
          want(Each.Module.Entries);
    }
  }

  std::map<std::tuple<std::string, unsigned, std::string>, Entry> ByPlace;
};

} // namespace

int runTree(CompilerFlags Flags) {
  llvm::Expected<driver::CheckOptions> Options = parseOptions(std::move(Flags));
  if (!Options)
    return fail(Options.takeError());
  Options->Paths = pathsOrHere(Paths);
  Options->Checks = "torch-*";
  const driver::Reader Reads{"tree", [](facts::Unit &Facts) {
                               return driver::serialize(facts::outlineModules(
                                   Facts.program(), Facts.registration()));
                             }};
  Outlines Found;
  llvm::Expected<report::Report> Run =
      driver::read(*Options, Reads,
                   [&](const driver::Job &Done, const driver::Outcome &Got) {
                     for (Outline &Module :
                          driver::deserialize<std::vector<Outline>>(Got.Payload)
                              .value_or(std::vector<Outline>())) {
                       const bool IsWanted =
                           Done.OnBehalfOf.empty() ||
                           llvm::is_contained(Done.OnBehalfOf,
                                              driver::canonical(Module.File));
                       Found.add(std::move(Module), IsWanted);
                     }
                   });
  prepareOutput();
  if (!Run)
    return fail(Run.takeError());

  const std::vector<Outline> Modules = Found.wanted();
  if (Output == TreeFormat::Json)
    report::printTreeAsJson(Modules, llvm::outs());
  else if (Output == TreeFormat::Mermaid)
    report::printTreeAsMermaid(Modules, llvm::outs());
  else
    report::printTreeAsText(Modules, llvm::outs());
  llvm::outs().flush();
  report::printProblems(*Run, llvm::errs());
  if (Modules.empty() && Run->Problems.empty())
    remark("there is no module in " + llvm::join(Options->Paths, ", "));
  return Run->exitCode();
}

} // namespace clang::nntidy
