#include "driver/parse/Diagnostics.h"

#include "api/Library.h"
#include "driver/Paths.h"
#include "driver/parse/Tidy.h"
#include "driver/project/CMake.h"
#include "facts/Unit.h"
#include "report/Unsaved.h"
#include "llvm/Support/xxhash.h"

namespace clang::nntidy::driver {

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
  if (Placed)
    Locations.push_back(Info.getLocation());
  Log.addError(Placed ? &Info.getSourceManager() : nullptr, Info.getLocation(),
               Text);
}

static std::vector<report::Edit> editsIn(const tooling::DiagnosticMessage &Said,
                                         SourceManager &Sources) {
  std::vector<report::Edit> Edits;
  for (const auto &[Name, Changes] : Said.Fix) {
    const std::string File = canonical(Name);
    // The parse saw a CUDA file without its device code.
    const auto Written = report::readSource(File);
    const OptionalFileEntryRef Entry =
        Sources.getFileManager().getOptionalFileRef(Name);
    if (!Written || !Entry || !headerMadeFrom(File).empty())
      return {};
    const StringRef Text =
        isCudaFile(File) ? (*Written)->getBuffer()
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
    if (!StringRef(Each.DiagnosticName).starts_with("torch-")) {
      Log.addMisuse(Convert(Each.Message));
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
  const SourceManager &Sources = Facts.code().context().getSourceManager();
  for (const auto &[Site, Reason] : Facts.code().limits()) {
    const report::Message At = messageAt(Sources, Site, Reason);
    Result.Omissions.push_back(
        {At.File, At.Line, report::Omission::Cause::Limit, Reason});
  }
}

} // namespace clang::nntidy::driver
