// Clang's own SARIF writer needs a live parse, and has no fixes.
#include "report/Formats.h"

#include "report/Baseline.h"
#include "report/Text.h"
#include "report/Unsaved.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/xxhash.h"
#include <map>

namespace clang::nntidy::report {

using llvm::StringRef;
using llvm::json::Array;
using llvm::json::Object;

static Object text(StringRef Words) {
  return Object{{"text", jsonText(Words)}};
}

namespace {

class Writer {
public:
  Writer(llvm::ArrayRef<Rule> Rules, StringRef Root)
      : Rules(Rules), Root(Root) {}

  Object result(const Finding &Found);
  Object notification(StringRef Level, const Message &Said) const {
    return Object{{"level", Level},
                  {"message", text(Said.Text)},
                  {"locations", Array{location(Said)}}};
  }

private:
  Object artifact(StringRef File) const;
  Object location(const Message &At) const;
  Object regionOf(const Edit &Change, unsigned Buffer) const;
  Array fixes(const Fix &Cure);
  std::string fingerprint(const Finding &Found);

  llvm::ArrayRef<Rule> Rules;
  StringRef Root;
  /// The files that fixes edit, and their numbers; 0 for one that is gone.
  llvm::SourceMgr Texts;
  std::map<std::string, unsigned> Buffers;
  std::map<uint64_t, unsigned> Occurrences;
};

} // namespace

Object Writer::artifact(StringRef File) const {
  return Object{{"uri", uriOf(pathFrom(Root, File))}};
}

/// The column after \p Before, in code points.
static int64_t columnAfter(StringRef Before) {
  return 1 + llvm::count_if(Before, [](char C) { return (C & 0xC0) != 0x80; });
}

/// The length of the name that \p Text starts with, or else 1.
static size_t lengthOfWord(StringRef Text) {
  return std::max<size_t>(1, Text.take_while([](char C) {
                                   return llvm::isAlnum(C) || C == '_' ||
                                          !llvm::isASCII(C);
                                 })
                                 .size());
}

Object Writer::location(const Message &At) const {
  Object Place{{"artifactLocation", artifact(At.File)}};
  if (At.Line) {
    const StringRef Line = At.Source, Before = Line.take_front(At.Column - 1);
    const size_t End = Before.size() + lengthOfWord(Line.substr(Before.size()));
    Place["region"] = Object{{"startLine", At.Line},
                             {"startColumn", columnAfter(Before)},
                             {"endLine", At.Line},
                             {"endColumn", columnAfter(Line.take_front(End))}};
  }
  return Object{{"physicalLocation", std::move(Place)}};
}

Object Writer::regionOf(const Edit &Change, unsigned Buffer) const {
  Object Region;
  const auto Add = [&](StringRef Line, StringRef Column, size_t Offset) {
    StringRef Before =
        Texts.getMemoryBuffer(Buffer)->getBuffer().take_front(Offset);
    Before.consume_front("\xEF\xBB\xBF");
    Region[Line] =
        Texts.FindLineNumber(llvm::SMLoc::getFromPointer(Before.end()), Buffer);
    Region[Column] = columnAfter(Before.drop_front(Before.rfind('\n') + 1));
  };
  Add("startLine", "startColumn", Change.Offset);
  Add("endLine", "endColumn", Change.Offset + Change.Length);
  return Region;
}

Array Writer::fixes(const Fix &Cure) {
  Array Changes;
  for (llvm::ArrayRef<Edit> Rest = Cure.Edits; !Rest.empty();) {
    const std::string &File = Rest.front().File;
    const auto [Buffer, IsNew] = Buffers.try_emplace(File);
    if (IsNew)
      if (auto Read = readSource(File))
        Buffer->second = Texts.AddNewSourceBuffer(std::move(*Read), {});
    if (Buffer->second == 0)
      return {};
    Array Replacements;
    for (; !Rest.empty() && Rest.front().File == File; Rest = Rest.drop_front())
      Replacements.push_back(
          Object{{"deletedRegion", regionOf(Rest.front(), Buffer->second)},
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

/// It lasts as an entry of a baseline does, so an alert stays the same one when
/// lines move.
std::string Writer::fingerprint(const Finding &Found) {
  const auto [Code, Offset] = placeInCode(Found.Warning);
  const uint64_t Hash = llvm::xxh3_64bits(
      llvm::join_items('\n', pathFrom(Root, Found.Warning.File), Found.Check,
                       Code, std::to_string(Offset)));
  return llvm::utohexstr(Hash, /*LowerCase=*/true) + ":" +
         std::to_string(++Occurrences[Hash]);
}

Object Writer::result(const Finding &Found) {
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
                {"partialFingerprints",
                 Object{{"primaryLocationLineHash", fingerprint(Found)}}},
                {"relatedLocations", std::move(Notes)},
                {"fixes", fixes(Found.Cure)}};
}

void printSarif(const Report &Run, llvm::ArrayRef<Rule> Rules,
                StringRef Version, StringRef Root, llvm::raw_ostream &Out) {
  Writer Parts(Rules, Root);
  Array Described, Results, Problems;
  for (const Rule &Each : Rules)
    Described.push_back(Object{
        {"id", Each.Name},
        {"shortDescription", text(Each.Summary)},
        {"fullDescription", text(llvm::join(llvm::split(Each.Why, '\n'), " "))},
        {"help", Object{{"text", Each.Summary}, {"markdown", Each.Page}}}});
  for (const Finding &Each : Run.Findings)
    Results.push_back(Parts.result(Each));
  for (const Problem &Each : Run.Problems)
    if (Each.Missing.empty())
      Problems.push_back(
          Parts.notification(Run.isFailure(Each) ? "error" : "note",
                             {Each.File, 0, 0, Each.Summary, ""}));
  for (const MissingHeader &Each : Run.missingHeaders())
    Problems.push_back(
        Parts.notification(Run.AllowsPartial ? "note" : "error", Each.At));
  Object Tool{{"name", "nntidy"},
              {"version", Version},
              {"rules", std::move(Described)}};
  Object Invocation{{"executionSuccessful", !Run.hasFailed()},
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
