// Gives each source of a joint parse the macros that it would have alone.
#pragma once

#include "api/Library.h"
#include "clang/Lex/Preprocessor.h"

namespace clang::nntidy::driver {

/// The user's macros end with their source. A header is read only once, so what
/// it did to them is recorded, and done again where a later source includes it.
class MacroScopes : public PPCallbacks {
public:
  /// \p Replayed is told of each header that a source gets in that way.
  MacroScopes(Preprocessor &Directives,
              std::function<void(const FileEntry *)> Replayed);

  /// Returns the name of a macro that a header depends on, if the source gave
  /// it another meaning than the header was read with.
  StringRef endSource();

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef File, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override;
  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override;
  void FileSkipped(const FileEntryRef &File, const Token &Name,
                   SrcMgr::CharacteristicKind) override;
  void MacroDefined(const Token &Name, const MacroDirective *New) override;
  void MacroUndefined(const Token &Name, const MacroDefinition &Old,
                      const MacroDirective *) override;
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &Macro) override {
    uses(Name, Macro);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &Macro) override {
    uses(Name, Macro);
  }
  void Defined(const Token &Name, const MacroDefinition &Macro,
               SourceRange) override {
    uses(Name, Macro);
  }
  void MacroExpands(const Token &Name, const MacroDefinition &Macro,
                    SourceRange, const MacroArgs *) override;

private:
  struct Event {
    enum { Sets, Uses, Includes } Kind;
    IdentifierInfo *Name = nullptr;
    /// Null if it is not defined.
    MacroInfo *Macro = nullptr;
    const FileEntry *Header = nullptr;
  };

  struct History {
    /// The first time that the file was read.
    FileID First;
    std::vector<Event> Events = {};
  };

  void record(SourceLocation At, const Event &New);
  void sets(const Token &Name, MacroInfo *Old, MacroInfo *New);
  void uses(const Token &Name, const MacroDefinition &Macro);
  bool isUsers(const MacroInfo *Macro) const;
  void define(IdentifierInfo *Name, MacroInfo *Macro, SourceLocation At);
  void replay(const FileEntry *Header, SourceLocation At);

  Preprocessor &Directives;
  const SourceManager &Sources;
  api::LibraryFiles Library;
  std::function<void(const FileEntry *)> Replayed;
  llvm::DenseMap<const FileEntry *, History> Histories;
  /// For the present source: the headers that it has, and each macro that it
  /// has set, as it was before.
  llvm::DenseSet<const FileEntry *> Included;
  llvm::DenseMap<IdentifierInfo *, MacroInfo *> Before;
  StringRef Differs;
};

} // namespace clang::nntidy::driver
