#include "driver/parse/PreambleGuard.h"

#include "driver/Paths.h"
#include "clang/Lex/MacroInfo.h"

namespace clang::nntidy::driver {

PreambleGuard::PreambleGuard(const SourceManager &Sources,
                             const Preamble &Loaded, Fidelity &Verdict)
    : Sources(Sources), Library(Sources), Verdict(Verdict) {
  for (const Preamble *Layer = &Loaded; Layer; Layer = Layer->Base)
    for (const std::string &Header : Layer->Headers)
      Awaited.emplace_back(Header, Layer);
}

void PreambleGuard::InclusionDirective(SourceLocation, const Token &,
                                       StringRef Spelling, bool,
                                       CharSourceRange,
                                       OptionalFileEntryRef File, StringRef,
                                       StringRef, const Module *, bool,
                                       SrcMgr::CharacteristicKind) {
  if (!Awaited.empty())
    Verdict.EarlyErrors = Sources.getDiagnostics().hasErrorOccurred();
  llvm::erase_if(Awaited, [&](const auto &Header) {
    return Header.first == Spelling ||
           (File && Header.first.starts_with("/") &&
            Header.first == canonical(File->getName()));
  });
}

bool PreambleGuard::isUsers(const Token &Name) const {
  return !Library.contains(Name.getLocation());
}

void PreambleGuard::sets(const Token &Name) {
  Changed |= llvm::any_of(Awaited,
                          [&](const auto &Header) {
                            return Header.second->mentions(
                                Name.getIdentifierInfo()->getName());
                          }) &&
             isUsers(Name);
}

void PreambleGuard::tests(const Token &Name, const MacroDefinition &Macro) {
  const MacroInfo *Definition = Macro.getMacroInfo();
  if (Awaited.empty() || !Definition || !isUsers(Name))
    return;
  // Once the bottom layer is included, its macros are rightly there.
  const SourceLocation Where = Definition->getDefinitionLoc();
  if (Where.isInvalid() || !Sources.isLoadedSourceLocation(Where) ||
      !Sources.getFileEntryRefForID(Sources.getFileID(Where)))
    return;
  Changed |= llvm::any_of(Awaited, [&](const auto &Header) {
    const Preamble *Base = Header.second->Base;
    return !Base || !Base->mentions(Name.getIdentifierInfo()->getName());
  });
}

void PreambleGuard::MacroExpands(const Token &Name,
                                 const MacroDefinition &Macro, SourceRange,
                                 const MacroArgs *) {
  // As in `#if TORCH_VERSION_MAJOR >= 2`. The C library's macros are left
  // alone, because code before the include has its own way to them.
  if (const MacroInfo *Definition = Macro.getMacroInfo();
      !Awaited.empty() && Definition &&
      Definition->getDefinitionLoc().isValid() &&
      !api::libTorchRootOf(Sources.getFilename(Definition->getDefinitionLoc()))
           .empty())
    tests(Name, Macro);
}

} // namespace clang::nntidy::driver
