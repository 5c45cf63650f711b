#include "checks/TorchCheck.h"

#include "clang/ASTMatchers/ASTMatchFinder.h"

namespace clang::nntidy::checks {

void TorchCheck::registerMatchers(ast_matchers::MatchFinder *Finder) {
  Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
}

void TorchCheck::check(const ast_matchers::MatchFinder::MatchResult &Result) {
  Reported.clear();
  facts::Unit &Facts = facts::Unit::of(*Result.Context);
  if (!Facts.isTrusted())
    return;
  Code = &Facts.code();
  checkUnit(Facts);
}

void TorchCheck::note(SourceLocation Site, StringRef Text) {
  if (Site.isValid())
    diag(Site, "%0", DiagnosticIDs::Note) << Text;
}

void TorchCheck::note(const facts::Moment &At, StringRef Text) {
  note(At.Site, Text);
  noteCall(At);
}

void TorchCheck::noteCall(const facts::Moment &At) {
  note(At.Via, "reached through this call");
}

std::string TorchCheck::quoted(const NamedDecl *Name, StringRef Fallback) {
  return Name && Name->getIdentifier() ? ("'" + Name->getName() + "'").str()
                                       : Fallback.str();
}

void TorchCheck::offer(const Fix &Unsafe) {
  if (!Unsafe.hints().empty())
    diag(Unsafe.hints().front().RemoveRange.getBegin(), "unsafe fix: %0",
         DiagnosticIDs::Note)
        << Unsafe.title() << Unsafe.hints();
}

} // namespace clang::nntidy::checks
