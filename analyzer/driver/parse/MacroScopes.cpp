#include "driver/parse/MacroScopes.h"

namespace clang::nntidy::driver {

MacroScopes::MacroScopes(Preprocessor &Directives,
                         std::function<void(const FileEntry *)> Replayed)
    : Directives(Directives), Sources(Directives.getSourceManager()),
      Library(Sources), Replayed(std::move(Replayed)) {}

void MacroScopes::record(SourceLocation At, const Event &New) {
  const FileID File = Sources.getFileID(Sources.getExpansionLoc(At));
  if (const auto Known = Histories.find(Sources.getFileEntryForID(File));
      Known != Histories.end() && Known->second.First == File)
    Known->second.Events.push_back(New);
}

void MacroScopes::InclusionDirective(SourceLocation Hash, const Token &,
                                     StringRef, bool, CharSourceRange,
                                     OptionalFileEntryRef File, StringRef,
                                     StringRef, const Module *, bool,
                                     SrcMgr::CharacteristicKind) {
  if (File)
    record(Hash, {.Kind = Event::Includes, .Header = &File->getFileEntry()});
}

void MacroScopes::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                   SrcMgr::CharacteristicKind, FileID,
                                   SourceLocation) {
  if (Reason != LexedFileChangeReason::EnterFile ||
      Library.contains(Sources.getLocForStartOfFile(File)))
    return;
  const FileEntry *Entry = Sources.getFileEntryForID(File);
  Histories.try_emplace(Entry, History{File});
  Included.insert(Entry);
}

void MacroScopes::FileSkipped(const FileEntryRef &File, const Token &Name,
                              SrcMgr::CharacteristicKind) {
  replay(&File.getFileEntry(), Name.getLocation());
}

void MacroScopes::sets(const Token &Name, MacroInfo *Old, MacroInfo *New) {
  if (Library.contains(Name.getLocation()))
    return;
  Before.try_emplace(Name.getIdentifierInfo(), Old);
  record(Name.getLocation(), {Event::Sets, Name.getIdentifierInfo(), New});
}

void MacroScopes::MacroDefined(const Token &Name, const MacroDirective *New) {
  auto *Latest = const_cast<MacroDirective *>(New);
  MacroDirective *Old = Latest->getPrevious();
  sets(Name, Old && Old->isDefined() ? Old->getMacroInfo() : nullptr,
       Latest->getMacroInfo());
}

void MacroScopes::MacroUndefined(const Token &Name, const MacroDefinition &Old,
                                 const MacroDirective *) {
  sets(Name, Old.getMacroInfo(), nullptr);
}

bool MacroScopes::isUsers(const MacroInfo *Macro) const {
  return Macro && !Library.contains(Macro->getDefinitionLoc());
}

void MacroScopes::uses(const Token &Name, const MacroDefinition &Macro) {
  if (MacroInfo *Meaning = Macro.getMacroInfo(); !Meaning || isUsers(Meaning))
    record(Name.getLocation(),
           {Event::Uses, Name.getIdentifierInfo(), Meaning});
}

/// `#define ERROR ERROR` changes no text.
void MacroScopes::MacroExpands(const Token &Name, const MacroDefinition &Macro,
                               SourceRange, const MacroArgs *) {
  const MacroInfo *Meaning = Macro.getMacroInfo();
  if (!Meaning->isObjectLike() || Meaning->getNumTokens() != 1 ||
      Meaning->tokens().front().getIdentifierInfo() != Name.getIdentifierInfo())
    uses(Name, Macro);
}

void MacroScopes::define(IdentifierInfo *Name, MacroInfo *Macro,
                         SourceLocation At) {
  if (Macro)
    Directives.appendDefMacroDirective(Name, Macro, At);
  else if (Directives.isMacroDefined(Name))
    Directives.appendMacroDirective(Name,
                                    new (Directives.getPreprocessorAllocator())
                                        UndefMacroDirective(At));
}

void MacroScopes::replay(const FileEntry *Header, SourceLocation At) {
  const auto Known = Histories.find(Header);
  if (Known == Histories.end() || !Included.insert(Header).second)
    return;
  Replayed(Header);
  for (const Event &Each : Known->second.Events) {
    if (Each.Kind == Event::Includes) {
      replay(Each.Header, At);
      continue;
    }
    MacroInfo *Now = Directives.getMacroInfo(Each.Name);
    if (Each.Kind == Event::Sets) {
      Before.try_emplace(Each.Name, Now);
      define(Each.Name, Each.Macro, At);
    } else if (Each.Macro ? !Now || !Now->isIdenticalTo(*Each.Macro, Directives,
                                                        /*Syntactically=*/true)
                          : isUsers(Now)) {
      Differs = Each.Name->getName();
    }
  }
}

StringRef MacroScopes::endSource() {
  for (const auto &[Name, Macro] : Before)
    define(Name, Macro, Sources.getLocForStartOfFile(Sources.getMainFileID()));
  Before.clear();
  Included.clear();
  return std::exchange(Differs, "");
}

} // namespace clang::nntidy::driver
