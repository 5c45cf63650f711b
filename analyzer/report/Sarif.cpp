// Clang's own SARIF writer needs a live parse, and has no fixes.
#include "report/Formats.h"

#include "report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

namespace clang::nntidy::report {

using llvm::StringRef;
using llvm::json::Array;
using llvm::json::Object;

static Object text(StringRef Words) {
  return Object{{"text", jsonText(Words)}};
}

static Object artifact(StringRef File) {
  const std::string Path = displayPath(File);
  std::string Uri = StringRef(Path).starts_with("/") ? "file://" : "";
  for (const char C : Path)
    if (llvm::isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + llvm::toHex(StringRef(&C, 1));
  return Object{{"uri", Uri}};
}

/// The column after \p Before, in code points.
static int64_t columnAfter(StringRef Before) {
  return 1 + llvm::count_if(Before, [](char C) { return (C & 0xC0) != 0x80; });
}

static Object location(const Message &At) {
  Object Place{{"artifactLocation", artifact(At.File)}};
  if (At.Line)
    Place["region"] =
        Object{{"startLine", At.Line},
               {"startColumn",
                columnAfter(StringRef(At.Source).take_front(At.Column - 1))}};
  return Object{{"physicalLocation", std::move(Place)}};
}

static Object regionOf(const Edit &Change, StringRef Text) {
  Object Region;
  const auto Add = [&](StringRef Line, StringRef Column, size_t Offset) {
    StringRef Before = Text.take_front(Offset);
    Before.consume_front("\xEF\xBB\xBF");
    Region[Line] = Before.count('\n') + 1;
    Region[Column] = columnAfter(Before.drop_front(Before.rfind('\n') + 1));
  };
  Add("startLine", "startColumn", Change.Offset);
  Add("endLine", "endColumn", Change.Offset + Change.Length);
  return Region;
}

static Array fixes(const Fix &Cure) {
  Array Changes;
  for (llvm::ArrayRef<Edit> Rest = Cure.Edits; !Rest.empty();) {
    const std::string &File = Rest.front().File;
    const auto Buffer = llvm::MemoryBuffer::getFile(File);
    if (!Buffer)
      return {};
    Array Replacements;
    for (; !Rest.empty() && Rest.front().File == File; Rest = Rest.drop_front())
      Replacements.push_back(Object{
          {"deletedRegion", regionOf(Rest.front(), (*Buffer)->getBuffer())},
          {"insertedContent", text(Rest.front().Text)}});
    Changes.push_back(Object{{"artifactLocation", artifact(File)},
                             {"replacements", std::move(Replacements)}});
  }
  if (Changes.empty())
    return {};
  return Array{Object{{"description", text(Cure.Title)},
                      {"artifactChanges", std::move(Changes)},
                      {"properties", Object{{"safe", Cure.IsSafe}}}}};
}

static Object result(const Finding &Found, llvm::ArrayRef<Rule> Rules) {
  Array Notes;
  for (const Message &Note : Found.Notes) {
    Object Related = location(Note);
    Related["id"] = Notes.size();
    Related["message"] = text(Note.Text);
    Notes.push_back(std::move(Related));
  }
  return Object{{"ruleId", Found.Check},
                {"ruleIndex", llvm::find_if(Rules,
                                            [&](const Rule &Each) {
                                              return Each.Name == Found.Check;
                                            }) -
                                  Rules.begin()},
                {"level", Found.IsError ? "error" : "warning"},
                {"message", text(Found.Warning.Text)},
                {"locations", Array{location(Found.Warning)}},
                {"relatedLocations", std::move(Notes)},
                {"fixes", fixes(Found.Cure)}};
}

void printSarif(const Report &Run, llvm::ArrayRef<Rule> Rules,
                StringRef Version, llvm::raw_ostream &Out) {
  Array Described, Results, Problems;
  for (const Rule &Each : Rules)
    Described.push_back(Object{
        {"id", Each.Name},
        {"shortDescription", text(Each.Summary)},
        {"help", Object{{"text", Each.Summary}, {"markdown", Each.Page}}}});
  for (const Finding &Each : Run.Findings)
    Results.push_back(result(Each, Rules));
  for (const Problem &Each : Run.Problems)
    Problems.push_back(
        Object{{"level", "error"},
               {"message", text(Each.Summary)},
               {"locations", Array{location({Each.File, 0, 0, "", ""})}}});
  Object Tool{{"name", "nntidy"},
              {"version", Version},
              {"rules", std::move(Described)}};
  Object Invocation{{"executionSuccessful", Run.Problems.empty()},
                    {"toolExecutionNotifications", std::move(Problems)}};
  Object Only{{"tool", Object{{"driver", std::move(Tool)}}},
              {"invocations", Array{std::move(Invocation)}},
              {"columnKind", "unicodeCodePoints"},
              {"results", std::move(Results)}};
  llvm::json::OStream(Out, 2).value(
      Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                         "errata01/os/schemas/sarif-schema-2.1.0.json"},
             {"version", "2.1.0"},
             {"runs", Array{std::move(Only)}}});
  Out << '\n';
}

} // namespace clang::nntidy::report
