// Watches a parse for signs that its preamble changed what the file means.
#pragma once

#include "api/Library.h"
#include "driver/parse/Preamble.h"
#include "clang/Lex/MacroInfo.h"
#include "clang/Lex/PPCallbacks.h"

namespace clang::nntidy::driver {

struct Fidelity {
  /// The file ended, and the preamble did not change what it means.
  bool Faithful = false;
  /// There were errors before the file had included all of the preamble's
  /// headers. Only those can come from seeing declarations too early.
  bool EarlyErrors = false;
};

/// A preamble acts as if its headers came before the first line. That is the
/// same as the file's own order if the file does include each of them, and
/// until then neither sets a macro that they mention nor tests one that they
/// define.
class PreambleGuard : public PPCallbacks {
public:
  PreambleGuard(const SourceManager &Sources, const Preamble &Loaded,
                Fidelity &Verdict);

  void InclusionDirective(SourceLocation, const Token &, StringRef Spelling,
                          bool, CharSourceRange, OptionalFileEntryRef,
                          StringRef, StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override;
  void MacroDefined(const Token &Name, const MacroDirective *) override {
    sets(Name);
  }
  void MacroUndefined(const Token &Name, const MacroDefinition &Macro,
                      const MacroDirective *) override {
    if (Macro.getMacroInfo())
      sets(Name);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &Macro) override {
    tests(Name, Macro);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &Macro) override {
    tests(Name, Macro);
  }
  void Defined(const Token &Name, const MacroDefinition &Macro,
               SourceRange) override {
    tests(Name, Macro);
  }
  void MacroExpands(const Token &Name, const MacroDefinition &Macro,
                    SourceRange, const MacroArgs *) override;
  void EndOfMainFile() override {
    Verdict.Faithful = !Changed && Awaited.empty();
  }

private:
  bool isUsers(const Token &Name) const;
  void sets(const Token &Name);
  void tests(const Token &Name, const MacroDefinition &Macro);

  const SourceManager &Sources;
  api::LibraryFiles Library;
  /// The headers that the file has not yet included, each with its preamble.
  SmallVector<std::pair<StringRef, const Preamble *>> Awaited;
  bool Changed = false;
  Fidelity &Verdict;
};

} // namespace clang::nntidy::driver
