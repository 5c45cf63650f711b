#include "report/Tree.h"

#include "report/Diagram.h"
#include "report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"

namespace clang::nntidy::report {

using facts::Outline;
using facts::OutlineEntry;
using llvm::ArrayRef;
using llvm::StringRef;
using Standing = OutlineEntry::Standing;

static StringRef nameOf(Standing Status) {
  static constexpr StringRef Names[] = {
      "registered", "unregistered", "stale", "unneeded", "ignored", "unknown"};
  return Names[static_cast<size_t>(Status)];
}

static bool isFault(Standing Status) {
  return Status == Standing::Unregistered || Status == Standing::Stale;
}

namespace {

class Forest {
public:
  explicit Forest(ArrayRef<Outline> Modules) : Modules(Modules) {}

  std::vector<Node> grow() {
    for (const Outline &Module : Modules)
      noteHeld(Module.Entries);
    // What is left after the first round only holds itself.
    std::vector<Node> Roots;
    for (const bool WantsHeld : {false, true})
      for (const Outline &Module : Modules)
        if (Held.contains(Module.Class) == WantsHeld &&
            Drawn.insert(&Module).second)
          Roots.push_back({Module.Class + " (" + displayPath(Module.File) +
                               ":" + std::to_string(Module.Line) +
                               (Module.Generated ? ", generated)" : ")"),
                           false, nodesFor(Module.Entries, Module.File)});
    return Roots;
  }

private:
  void noteHeld(ArrayRef<OutlineEntry> Entries) {
    for (const OutlineEntry &Entry : Entries) {
      Held.insert(Entry.Type);
      noteHeld(Entry.Parts);
    }
  }

  /// Several programs in one folder may each have a class of one name.
  const Outline *find(StringRef Class, StringRef NearFile) const {
    const auto Shared = [&](StringRef File) {
      return std::ranges::mismatch(File, NearFile).in1 - File.begin();
    };
    const Outline *Best = nullptr;
    for (const Outline &Module : Modules)
      if (Module.Class == Class &&
          (!Best || Shared(Module.File) > Shared(Best->File)))
        Best = &Module;
    return Best;
  }

  static std::string labelOf(const OutlineEntry &Entry) {
    std::string Label = Entry.Key.empty() ? Entry.Member : Entry.Key;
    Label += ": " + (Entry.Role == "module" ? Entry.Type : Entry.Role);
    std::vector<std::string> Remarks;
    if (!Entry.Key.empty() && !Entry.Member.empty() &&
        StringRef(Entry.Key).split('.').first != Entry.Member)
      Remarks.push_back("member " + Entry.Member);
    if (Entry.Optional)
      Remarks.emplace_back("optional");
    if (Entry.Frozen)
      Remarks.emplace_back("frozen");
    if (isFault(Entry.Status))
      Remarks.push_back(nameOf(Entry.Status).upper());
    else if (Entry.Status == Standing::Unneeded)
      Remarks.emplace_back("needs no registration");
    else if (Entry.Status != Standing::Registered)
      Remarks.push_back(nameOf(Entry.Status).str());
    else if (Entry.Key.empty())
      Remarks.emplace_back("registered through another member");
    return Remarks.empty() ? Label
                           : Label + " [" + llvm::join(Remarks, ", ") + "]";
  }

  std::vector<Node> nodesFor(ArrayRef<OutlineEntry> Entries, StringRef File) {
    std::vector<Node> Nodes;
    for (const OutlineEntry &Entry : Entries) {
      Node &Added = Nodes.emplace_back(Node{
          labelOf(Entry), isFault(Entry.Status), nodesFor(Entry.Parts, File)});
      const Outline *Own = find(Entry.Type, File);
      if (Own && Drawn.insert(Own).second)
        Added.Children = nodesFor(Own->Entries, Own->File);
      else if (Own && !Own->Entries.empty())
        Added.Label += " (as above)";
    }
    return Nodes;
  }

  ArrayRef<Outline> Modules;
  llvm::StringSet<> Held;
  llvm::SmallPtrSet<const Outline *, 16> Drawn;
};

} // namespace

void printTreeAsText(ArrayRef<Outline> Modules, llvm::raw_ostream &Out) {
  drawAsText(Forest(Modules).grow(), Out);
}

void printTreeAsMermaid(ArrayRef<Outline> Modules, llvm::raw_ostream &Out) {
  drawAsMermaid(Forest(Modules).grow(), Out);
}

static llvm::json::Value textOrNull(StringRef Text) {
  return Text.empty() ? llvm::json::Value(nullptr) : jsonText(Text);
}

static void writeEntries(ArrayRef<OutlineEntry> Entries,
                         llvm::json::OStream &Json) {
  Json.attributeArray("members", [&] {
    for (const OutlineEntry &Entry : Entries)
      Json.object([&] {
        Json.attribute("key", textOrNull(Entry.Key));
        Json.attribute("member", textOrNull(Entry.Member));
        Json.attribute("role", Entry.Role);
        Json.attribute("type", jsonText(Entry.Type));
        Json.attribute("status", nameOf(Entry.Status));
        Json.attribute("optional", Entry.Optional);
        Json.attribute("frozen", Entry.Frozen);
        if (!Entry.Parts.empty())
          writeEntries(Entry.Parts, Json);
      });
  });
}

void printTreeAsJson(ArrayRef<Outline> Modules, llvm::raw_ostream &Out) {
  llvm::json::OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("version", 1);
    Json.attributeArray("modules", [&] {
      for (const Outline &Module : Modules)
        Json.object([&] {
          Json.attribute("class", jsonText(Module.Class));
          Json.attribute("file", jsonText(displayPath(Module.File)));
          Json.attribute("line", Module.Line);
          Json.attribute("generated", Module.Generated);
          writeEntries(Module.Entries, Json);
        });
    });
  });
  Out << '\n';
}

} // namespace clang::nntidy::report
