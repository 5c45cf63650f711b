#include "report/Baseline.h"

#include "report/Files.h"
#include "report/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include <filesystem>

namespace clang::nntidy::report {

namespace json = llvm::json;
using llvm::StringRef;

constexpr int64_t FormatVersion = 1;

static std::string withoutSpaces(StringRef Text) {
  std::string Result = Text.str();
  llvm::erase_if(Result, llvm::isSpace);
  return Result;
}

static std::string asUtf8(const std::string &Text) {
  return jsonText(Text).getAsString().value_or("").str();
}

std::string Baseline::relative(const std::string &File) const {
  return asUtf8(std::filesystem::path(File).lexically_relative(
      std::filesystem::path(Path).parent_path()));
}

std::pair<std::string, int64_t> placeInCode(const Message &At) {
  const StringRef Line = At.Source;
  const size_t Offset = At.Column - 1;
  return {asUtf8(withoutSpaces(Line.take_front(Line.find("//", Offset)))),
          std::ssize(withoutSpaces(Line.take_front(Offset)))};
}

Baseline::Entry Baseline::entryFor(const Finding &Found) const {
  auto [Code, Column] = placeInCode(Found.Warning);
  return {relative(Found.Warning.File), Found.Check, std::move(Code), Column};
}

llvm::Expected<Baseline> Baseline::read(const std::string &Path,
                                        bool MayBeAbsent) {
  Baseline Result(Path);
  const auto Buffer = llvm::MemoryBuffer::getFile(Path);
  if (!Buffer && MayBeAbsent &&
      Buffer.getError() == std::errc::no_such_file_or_directory)
    return Result;
  const auto Refuse = [&](const llvm::Twine &Why) {
    return llvm::createStringError("the baseline " + displayPath(Path) +
                                   " cannot be read: " + Why);
  };
  if (!Buffer)
    return Refuse(Buffer.getError().message() +
                  "; --update-baseline writes one");
  StringRef Text = (*Buffer)->getBuffer();
  Text.consume_front("\xEF\xBB\xBF");
  llvm::Expected<json::Value> Parsed = json::parse(Text);
  if (!Parsed)
    return Refuse(llvm::toString(Parsed.takeError()));
  const json::Object *Root = Parsed->getAsObject();
  const std::optional<int64_t> Version =
      Root ? Root->getInteger("version") : std::nullopt;
  if (Version > FormatVersion)
    return Refuse("a newer nntidy wrote it");
  const json::Array *List = Version ? Root->getArray("accepted") : nullptr;
  if (!List)
    return Refuse("it lacks 'version' or 'accepted'");
  for (const json::Value &Each : *List) {
    Entry New;
    json::Path::Root Where("an entry");
    if (json::ObjectMapper Fields(Each, Where);
        !Fields || !Fields.map("file", New.File) ||
        !Fields.map("check", New.Check) || !Fields.map("code", New.Code) ||
        !Fields.map("column", New.Column))
      return Refuse(llvm::toString(Where.getError()));
    Result.Entries.insert(std::move(New));
  }
  return Result;
}

void Baseline::filter(Report &Run) const {
  std::multiset<Entry> Left = Entries;
  Run.Accepted = std::erase_if(Run.Findings, [&](const Finding &Found) {
    return !Left.extract(entryFor(Found)).empty();
  });
}

llvm::Error Baseline::update(const Report &Run) {
  std::set<std::string> Read;
  for (const std::string &File : Run.Files)
    Read.insert(relative(File));
  std::erase_if(Entries, [&](const Entry &Each) {
    std::error_code Unknown;
    return Read.contains(Each.File) ||
           !exists(std::filesystem::path(Path).parent_path() / Each.File,
                   Unknown);
  });
  std::multiset<Entry> Kept = Entries;
  for (const Finding &Found : Run.Findings)
    if (Entry New = entryFor(Found); Kept.extract(New).empty())
      Entries.insert(std::move(New));

  // One entry to a line, so that two branches' changes merge.
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  Out << "{\"version\": " << FormatVersion << ", \"accepted\": [";
  llvm::ListSeparator Comma(",");
  for (const Entry &Each : Entries) {
    Out << Comma << "\n  ";
    json::OStream Json(Out);
    Json.object([&] {
      Json.attribute("file", Each.File);
      Json.attribute("check", Each.Check);
      Json.attribute("code", Each.Code);
      Json.attribute("column", Each.Column);
    });
  }
  Out << "\n]}\n";
  return writeFiles(FileText{Path, Text});
}

} // namespace clang::nntidy::report
