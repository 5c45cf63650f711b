// The base of every check.
#pragma once

#include "checks/Catalogue.h"
#include "checks/Fix.h"
#include "facts/Unit.h"

namespace clang::nntidy::checks {

/// A check that reads the facts of a whole translation unit once, and matches
/// no syntax itself.
class TorchCheck : public tidy::ClangTidyCheck {
public:
  using ClangTidyCheck::ClangTidyCheck;

  bool isLanguageVersionSupported(const LangOptions &Language) const final {
    return Language.CPlusPlus;
  }
  void registerMatchers(ast_matchers::MatchFinder *Finder) final;
  void check(const ast_matchers::MatchFinder::MatchResult &Result) final;

protected:
  virtual void checkUnit(facts::Unit &Facts) = 0;

  /// False if this check has already asked about \p Site. A fault in a function
  /// is seen again from each caller, and in each instance of a template.
  bool isFirstAt(SourceLocation Site) { return Reported.insert(Site).second; }

  /// Adds a note, unless \p Site is not known.
  void note(SourceLocation Site, StringRef Text);

  /// The same, followed by a note at the call that leads there.
  void note(const facts::Moment &At, StringRef Text);

  /// Adds a note at the call that leads to \p At, if there is one.
  void noteCall(const facts::Moment &At);

  /// Adds a fix that changes what the program computes or saves. It rides on a
  /// note, where no host applies it unasked. A safe fix goes on the warning.
  void offer(const Fix &Unsafe);

  Fix fix(const Twine &Title) const { return {*Code, Title}; }
  facts::Path pathTo(SourceLocation Site) const { return {*Code, Site}; }
  const facts::UserCode &code() const { return *Code; }

  /// A variable's or member's name in quotes, or \p Fallback.
  static std::string quoted(const NamedDecl *Name, StringRef Fallback = "");

private:
  const facts::UserCode *Code = nullptr;
  llvm::DenseSet<SourceLocation> Reported;
};

} // namespace clang::nntidy::checks
