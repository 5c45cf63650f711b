#include "driver/parse/HiddenCode.h"

#include "api/Library.h"
#include "driver/Paths.h"
#include "llvm/ADT/MapVector.h"

namespace clang::nntidy::driver {
namespace {

class HiddenCodeWatcher : public PPCallbacks {
public:
  HiddenCodeWatcher(const Preprocessor &Directives,
                    std::vector<report::Omission> &Into)
      : Sources(Directives.getSourceManager()),
        Language(Directives.getLangOpts()), Library(Sources), Into(Into) {}

  void FileChanged(SourceLocation At, FileChangeReason Reason,
                   SrcMgr::CharacteristicKind, FileID) override {
    const FileID File = Sources.getFileID(At);
    if (Reason == EnterFile && !Library.contains(At))
      Skipped[File];
    else if (Reason == SystemHeaderPragma && Skipped.contains(File) &&
             !usesIn(File).empty())
      add(File, report::Omission::Cause::LeftOut,
          "has '#pragma system_header', so it counts as a library");
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (auto *Known = Skipped.find(Sources.getFileID(Range.getBegin()));
        Known != Skipped.end())
      Known->second.push_back(Range);
  }

  void EndOfMainFile() override {
    // A header may be read several times, and only the first to any effect.
    llvm::DenseSet<const FileEntry *> Seen;
    for (const auto &[File, Ranges] : Skipped)
      if (Seen.insert(Sources.getFileEntryForID(File)).second &&
          !Ranges.empty() && hidesAll(File, Ranges))
        add(File, report::Omission::Cause::Preprocessed,
            "has all its LibTorch code under an #if that is false; pass the "
            "build's macros with -p or -- -D");
  }

private:
  /// Where \p File names something of LibTorch's.
  std::vector<SourceLocation> usesIn(FileID File) const {
    std::vector<SourceLocation> Found;
    Lexer Tokens(File, Sources.getBufferOrFake(File), Sources, Language);
    StringRef Last;
    for (Token Next; Tokens.LexFromRawLexer(Next), Next.isNot(tok::eof);
         Last = Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "")
      if (Next.is(tok::coloncolon) &&
          llvm::is_contained({"torch", "at", "c10", "nn"}, Last))
        Found.push_back(Next.getLocation());
    return Found;
  }

  bool hidesAll(FileID File, ArrayRef<SourceRange> Ranges) const {
    const std::vector<SourceLocation> Uses = usesIn(File);
    return !Uses.empty() && llvm::all_of(Uses, [&](SourceLocation Use) {
      const auto *Range = llvm::partition_point(
          Ranges, [&](SourceRange Each) { return Each.getEnd() < Use; });
      return Range != Ranges.end() && Range->getBegin() < Use;
    });
  }

  void add(FileID File, report::Omission::Cause Why, std::string Reason) {
    if (const OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(File))
      Into.push_back({canonical(Entry->getName()), 0, Why, std::move(Reason)});
  }

  const SourceManager &Sources;
  const LangOptions &Language;
  api::LibraryFiles Library;
  std::vector<report::Omission> &Into;
  /// By each of the user's files, in order.
  llvm::MapVector<FileID, std::vector<SourceRange>> Skipped;
};

} // namespace

std::unique_ptr<PPCallbacks>
watchHiddenCode(const Preprocessor &Directives,
                std::vector<report::Omission> &Into) {
  return std::make_unique<HiddenCodeWatcher>(Directives, Into);
}

} // namespace clang::nntidy::driver
