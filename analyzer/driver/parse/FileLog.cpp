#include "driver/parse/FileLog.h"

#include "api/Library.h"
#include "api/Marks.h"
#include "driver/Paths.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

/// The rest are only counted.
constexpr size_t MaxErrors = 5;

report::Message messageAt(const SourceManager &Sources, SourceLocation Location,
                          std::string Text) {
  report::Message Result;
  Result.Text = std::move(Text);
  const auto [File, Offset] =
      Sources.getDecomposedLoc(Sources.getFileLoc(Location));
  const OptionalFileEntryRef Entry =
      Location.isValid() ? Sources.getFileEntryRefForID(File) : std::nullopt;
  const std::optional<StringRef> Buffer =
      Entry ? Sources.getBufferDataOrNone(File) : std::nullopt;
  if (!Buffer)
    return Result;
  Result.File = canonical(Entry->getName());
  Result.Line = Sources.getLineNumber(File, Offset);
  Result.Column = Sources.getColumnNumber(File, Offset);
  StringRef Line =
      Buffer->drop_front(Offset + 1 - Result.Column).take_until([](char C) {
        return C == '\n' || C == '\r';
      });
  if (Result.Column > 3 && Line.consume_front("\xEF\xBB\xBF"))
    Result.Column -= 3;
  Result.Source = Line;
  return Result;
}

FileLog::File &FileLog::fileFor(FileEntryRef Entry) {
  File *&Known = ByEntry[&Entry.getFileEntry()];
  if (!Known) {
    Known = &Files.emplace_back(canonical(Entry.getName()));
    ByPath[Known->Path] = Known;
  }
  return *Known;
}

class FileLog::Watcher : public PPCallbacks {
public:
  Watcher(const SourceManager &Sources, FileLog &Log)
      : Sources(Sources), Library(Sources), Log(Log) {}

  bool FileNotFound(StringRef) override { return true; }

  void InclusionDirective(SourceLocation Hash, const Token &,
                          StringRef Spelling, bool, CharSourceRange Range,
                          OptionalFileEntryRef Found, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    File *From = Log.Current;
    if (isJoint(Sources.getFileID(Hash))) {
      // What a source is forced to include comes just before it.
      File *Next = Found ? &Log.fileFor(*Found) : nullptr;
      if (Next && !isSourceFile(Next->Path))
        Forced.push_back(Next);
      else if (Next)
        for (const File *Each : std::exchange(Forced, {}))
          Next->Includes.insert(Each);
      return;
    }
    if (!From)
      return;
    From->IncludesLibTorch |= api::namesLibTorchHeader(Spelling);
    if (Found) {
      if (!Library.contains(Hash)) {
        const File &Included = Log.fileFor(*Found);
        From->Includes.insert(&Included);
        From->MayLackMacros |= Included.MayLackMacros;
      }
      return;
    }
    // What needs a missing generated header is reported where it is.
    if (Spelling.ends_with(api::GeneratedSuffix) ||
        (Log.Work.regenerates() &&
         llvm::sys::path::filename(Spelling) == Log.Work.Reads->Regenerates))
      return;
    Log.LacksHeaders = From->MayLackMacros = true;
    Log.Troubles.push_back(
        {Trouble::Missing, From,
         messageAt(Sources, Range.getBegin(), Spelling.str())});
  }

  void LexedFileChanged(FileID Id, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(Id);
    if (isJoint(Id))
      BetweenSources = true;
    if (!Entry || isJoint(Id) ||
        Library.contains(Sources.getLocForStartOfFile(Id)))
      return;
    File &Now = Log.fileFor(*Entry);
    if (!std::exchange(Now.IsRead, true))
      Now.NamesLibTorch =
          api::mentionsLibTorch(Sources.getBufferDataOrNone(Id).value_or(""));
    if (!std::exchange(BetweenSources, false) && Log.Current)
      Now.MayLackMacros |= Log.Current->MayLackMacros;
    Log.Current = &Now;
  }

private:
  bool isJoint(FileID Id) const {
    return !Log.Work.Members.empty() && Id == Sources.getMainFileID();
  }

  const SourceManager &Sources;
  api::LibraryFiles Library;
  FileLog &Log;
  std::vector<const File *> Forced;
  bool BetweenSources = false;
};

std::unique_ptr<PPCallbacks> FileLog::watch(const SourceManager &Sources) {
  return std::make_unique<Watcher>(Sources, *this);
}

bool FileLog::mayLackMacros(const FileEntry *Read) const {
  const File *Known = ByEntry.lookup(Read);
  return Known && Known->MayLackMacros;
}

void FileLog::addError(const SourceManager *Sources, SourceLocation Location,
                       StringRef Text) {
  if (!Sources) {
    Troubles.push_back({Trouble::Error, nullptr, {"", 0, 0, Text.str(), ""}});
    return;
  }
  File *In = ByEntry.lookup(Sources->getFileEntryForID(
      Sources->getFileID(Sources->getExpansionLoc(Location))));
  if (!In || !In->IsRead)
    In = Current;
  if (!In || ++In->ErrorCount <= MaxErrors)
    Troubles.push_back(
        {Trouble::Error, In, messageAt(*Sources, Location, Text.str())});
}

void FileLog::addMisuse(report::Message Said) {
  const File *In = ByPath.lookup(Said.File);
  Troubles.push_back({Trouble::Misuse, In, std::move(Said)});
}

Reading FileLog::readingOf(const Job &Source, const Outcome &Result) const {
  llvm::SetVector<const File *> Reached;
  if (Work.Members.empty())
    for (const File &Each : Files)
      Reached.insert(&Each);
  else if (const File *Own = ByPath.lookup(canonical(Source.File)))
    Reached.insert(Own);
  Reading Own;
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    const File &Each = *Reached[Next];
    Reached.insert(Each.Includes.begin(), Each.Includes.end());
    Own.ErrorCount += Each.ErrorCount;
    Own.UsesLibTorch |=
        Each.IncludesLibTorch ||
        (Each.NamesLibTorch &&
         llvm::none_of(Result.Omissions, [&](const report::Omission &Left) {
           return Left.Why == report::Omission::Cause::Preprocessed &&
                  Left.File == Each.Path;
         }));
  }
  for (const auto &[Kind, In, Said] : Troubles) {
    if (In && !Reached.contains(In))
      continue;
    if (Kind != Trouble::Missing) {
      Own.ErrorCount += Kind == Trouble::Error && !In;
      if (Kind == Trouble::Misuse ||
          (Own.Errors.size() < MaxErrors && Own.MissingHeaders.empty()))
        Own.Errors.push_back(Said);
    } else if (llvm::none_of(Own.MissingHeaders,
                             [&](const report::Message &Earlier) {
                               return Earlier.Text == Said.Text;
                             })) {
      ++Own.ErrorCount;
      Own.MissingHeaders.push_back(Said);
      Own.Errors.emplace_back(Said).Text = "'" + Said.Text + "' file not found";
    }
  }
  return Own;
}

void FileLog::finish(Outcome &Result) const {
  for (const File &Each : Files)
    if (Each.IsRead)
      Result.Headers.push_back(Each.Path);
  for (const Job &Source : Work.sources())
    Result.Readings.push_back(readingOf(Source, Result));
}

} // namespace clang::nntidy::driver
