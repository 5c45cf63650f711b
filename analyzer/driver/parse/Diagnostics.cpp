#include "driver/parse/Diagnostics.h"

#include "api/Library.h"
#include "api/Marks.h"
#include "driver/Paths.h"
#include "driver/parse/Tidy.h"
#include "driver/project/CMake.h"
#include "facts/Unit.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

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

void Diagnostics::addError(report::Message Error) {
  ++Result.ErrorCount;
  if (Result.Errors.size() < MaxErrors && Result.MissingHeaders.empty())
    Result.Errors.push_back(std::move(Error));
}

void Diagnostics::HandleDiagnostic(DiagnosticsEngine::Level Level,
                                   const Diagnostic &Info) {
  DiagnosticConsumer::HandleDiagnostic(Level, Info);
  const bool Placed = Info.hasSourceManager() && Info.getLocation().isValid();
  if (Level == DiagnosticsEngine::Note && LastErrorInLibrary && Placed)
    Locations.push_back(Info.getLocation());
  if (Level < DiagnosticsEngine::Error)
    return;
  SmallString<128> Text;
  Info.FormatDiagnostic(Text);
  LastErrorInLibrary =
      Placed &&
      api::LibraryFiles(Info.getSourceManager()).contains(Info.getLocation());
  if (!Placed) {
    addError({"", 0, 0, std::string(Text), ""});
    return;
  }
  Locations.push_back(Info.getLocation());
  addError(messageAt(Info.getSourceManager(), Info.getLocation(),
                     std::string(Text)));
}

namespace {

class IncludeWatcher : public PPCallbacks {
public:
  IncludeWatcher(const SourceManager &Sources, Outcome &Result,
                 StringRef Regenerated)
      : Sources(Sources), Library(Sources), Result(Result),
        Regenerated(Regenerated) {}

  bool FileNotFound(StringRef) override { return true; }

  void InclusionDirective(SourceLocation, const Token &, StringRef Spelling,
                          bool, CharSourceRange Range,
                          OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    // What needs a missing generated header is reported where it is.
    if (File ||
        llvm::any_of(Result.MissingHeaders,
                     [&](const report::Message &Each) {
                       return Each.Text == Spelling;
                     }) ||
        Spelling.ends_with(api::GeneratedSuffix) ||
        llvm::sys::path::filename(Spelling) == Regenerated)
      return;
    ++Result.ErrorCount;
    Result.MissingHeaders.push_back(
        messageAt(Sources, Range.getBegin(), Spelling.str()));
    Result.Errors.push_back(
        messageAt(Sources, Range.getBegin(),
                  ("'" + Spelling + "' file not found").str()));
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    if (Reason == LexedFileChangeReason::EnterFile &&
        !Library.contains(Sources.getLocForStartOfFile(File)))
      if (const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File))
        Result.Headers.push_back(canonical(Entry->getName()));
  }

private:
  const SourceManager &Sources;
  api::LibraryFiles Library;
  Outcome &Result;
  StringRef Regenerated;
};

} // namespace

std::unique_ptr<PPCallbacks>
Diagnostics::watchIncludes(const SourceManager &Sources,
                           StringRef Regenerated) {
  return std::make_unique<IncludeWatcher>(Sources, Result, Regenerated);
}

static std::vector<report::Edit> editsIn(const tooling::DiagnosticMessage &Said,
                                         SourceManager &Sources) {
  std::vector<report::Edit> Edits;
  for (const auto &[Name, Changes] : Said.Fix) {
    const std::string File = canonical(Name);
    // The parse saw a CUDA file without its device code.
    const auto OnDisk = llvm::MemoryBuffer::getFile(File);
    const OptionalFileEntryRef Entry =
        Sources.getFileManager().getOptionalFileRef(Name);
    if (!OnDisk || !Entry || !headerMadeFrom(File).empty())
      return {};
    const StringRef Text =
        isCudaFile(File) ? (*OnDisk)->getBuffer()
                         : Sources.getBufferData(Sources.getOrCreateFileID(
                               *Entry, SrcMgr::C_User));
    for (const tooling::Replacement &Each : Changes)
      Edits.push_back({File, llvm::xxh3_64bits(Text), Each.getOffset(),
                       Each.getLength(), Each.getReplacementText().str()});
  }
  llvm::sort(Edits);
  return Edits;
}

void Diagnostics::addFindings(ArrayRef<tidy::ClangTidyError> Findings,
                              SourceManager &Sources) {
  const auto Convert = [&](const tooling::DiagnosticMessage &Said) {
    return messageAt(Sources, locationOf(Said, Sources), Said.Message);
  };
  for (const tidy::ClangTidyError &Each : Findings) {
    // A NOLINTBEGIN without its end, or an option that is not valid.
    if (!StringRef(Each.DiagnosticName).starts_with("torch-")) {
      Result.Errors.push_back(Convert(Each.Message));
      continue;
    }
    report::Finding &New = Result.Findings.emplace_back(report::Finding{
        Convert(Each.Message), Each.DiagnosticName, Each.IsWarningAsError, {}});
    if (!Each.Message.Fix.empty())
      New.Cure = {editsIn(Each.Message, Sources), "apply the safe fix",
                  /*IsSafe=*/true};
    for (const tooling::DiagnosticMessage &Note : Each.Notes) {
      New.Notes.push_back(Convert(Note));
      if (!Note.Fix.empty())
        New.Cure = {editsIn(Note, Sources),
                    StringRef(Note.Message).split(": ").second.str()};
    }
  }
}

void Diagnostics::addLimits(facts::Unit &Facts) {
  Result.WasAnalysed = true;
  const SourceManager &Sources = Facts.code().context().getSourceManager();
  for (const auto &[Site, Reason] : Facts.code().limits()) {
    const report::Message At = messageAt(Sources, Site, Reason);
    Result.Omissions.push_back(
        {At.File, At.Line, report::Omission::Cause::Limit, Reason});
  }
}

} // namespace clang::nntidy::driver
