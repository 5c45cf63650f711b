#include "report/Formats.h"

#include "report/Statistics.h"
#include "report/Text.h"

namespace clang::nntidy::report {

using llvm::json::OStream;

static void writeMessage(const Message &At, OStream &Json) {
  Json.attribute("file", jsonText(displayPath(At.File)));
  Json.attribute("line", At.Line);
  Json.attribute("column", At.Column);
  Json.attribute("message", jsonText(At.Text));
}

static void writeMessages(llvm::StringRef Name, llvm::ArrayRef<Message> All,
                          OStream &Json) {
  Json.attributeArray(Name, [&] {
    for (const Message &Each : All)
      Json.object([&] { writeMessage(Each, Json); });
  });
}

static void writeFix(const Fix &Cure, OStream &Json) {
  Json.attribute("title", jsonText(Cure.Title));
  Json.attribute("safe", Cure.IsSafe);
  Json.attributeArray("edits", [&] {
    for (const Edit &Each : Cure.Edits)
      Json.object([&] {
        Json.attribute("file", jsonText(displayPath(Each.File)));
        Json.attribute("offset", Each.Offset);
        Json.attribute("length", Each.Length);
        Json.attribute("text", jsonText(Each.Text));
      });
  });
}

static llvm::StringRef nameOf(Omission::Cause Why) {
  switch (Why) {
  case Omission::Cause::WithoutLibTorch:
    return "without-libtorch";
  case Omission::Cause::SwitchedOff:
    return "switched-off";
  case Omission::Cause::LeftOut:
    return "left-out";
  case Omission::Cause::Preprocessed:
    return "preprocessed";
  case Omission::Cause::Limit:
    return "limit";
  case Omission::Cause::Excluded:
    return "excluded";
  case Omission::Cause::Unlinked:
    return "unlinked";
  }
  llvm_unreachable("every cause has a name");
}

static void writeFindings(const Report &Run, OStream &Json) {
  Json.attributeArray("findings", [&] {
    for (const Finding &Each : Run.Findings)
      Json.object([&] {
        Json.attribute("check", Each.Check);
        Json.attribute("level", Each.IsError ? "error" : "warning");
        writeMessage(Each.Warning, Json);
        writeMessages("notes", Each.Notes, Json);
        if (Each.Cure.Edits.empty())
          Json.attribute("fix", nullptr);
        else
          Json.attributeObject("fix", [&] { writeFix(Each.Cure, Json); });
      });
  });
}

static void writeStatistics(const Report &Run, OStream &Json) {
  Json.attributeArray("statistics", [&] {
    for (const Tally &Each : statisticsOf(Run))
      Json.object([&] {
        Json.attribute("check", Each.Check);
        Json.attribute("count", Each.Findings);
        Json.attribute("safe_fixes", Each.SafeFixes);
        Json.attribute("unsafe_fixes", Each.UnsafeFixes);
      });
  });
}

static void print(const Report &Run,
                  void (&WriteResults)(const Report &, OStream &),
                  llvm::raw_ostream &Out) {
  OStream Json(Out, 2);
  Json.object([&] {
    Json.attribute("version", 1);
    Json.attribute("checked", Run.Checked);
    WriteResults(Run, Json);
    Json.attributeArray("problems", [&] {
      for (const Problem &Each : Run.Problems)
        Json.object([&] {
          Json.attribute("file", jsonText(displayPath(Each.File)));
          Json.attribute("message", jsonText(Each.Summary));
          writeMessages("errors", Each.Errors, Json);
        });
    });
    Json.attributeArray("missing_headers", [&] {
      for (const MissingHeader &Each : Run.missingHeaders())
        Json.object([&] {
          Json.attribute("header", jsonText(Each.Name));
          Json.attribute("files", Each.Files);
        });
    });
    Json.attributeArray("omissions", [&] {
      for (const Omission &Each : Run.Omissions)
        Json.object([&] {
          Json.attribute("file", jsonText(displayPath(Each.File)));
          Json.attribute("line", Each.Line);
          Json.attribute("kind", nameOf(Each.Why));
          Json.attribute("message", jsonText(Each.Reason));
        });
    });
  });
  Out << '\n';
}

void printJson(const Report &Run, llvm::raw_ostream &Out) {
  print(Run, writeFindings, Out);
}

void printStatisticsAsJson(const Report &Run, llvm::raw_ostream &Out) {
  print(Run, writeStatistics, Out);
}

} // namespace clang::nntidy::report
