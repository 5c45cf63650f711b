#include "driver/repair/LoopLabels.h"

#include "driver/parse/Insertion.h"
#include "clang/AST/Decl.h"

namespace clang::nntidy::driver {

constexpr StringRef Prefix = "__nntidy_loop_";

bool LoopLabels::isOurs(const LabelDecl *Label) {
  return Label->getName().starts_with(Prefix);
}

/// A lambda with a label cannot be evaluated at compile time.
void LoopLabels::followConstants(const Token &Next) {
  Braces += Next.is(tok::l_brace) - Next.is(tok::r_brace);
  if (Next.isOneOf(tok::semi, tok::r_brace) && Constant >= Braces)
    Constant.reset();
  if (!Constant && !FollowsIf &&
      Next.isOneOf(tok::kw_constexpr, tok::kw_consteval, tok::kw_constinit,
                   tok::kw_static_assert))
    Constant = Braces;
  FollowsIf = Next.is(tok::kw_if);
}

void LoopLabels::read(const Token &Next) {
  followConstants(Next);
  if (Next.is(tok::kw_for) && !Constant &&
      Tokens.getDiagnostics().hasErrorOccurred() &&
      Next.getLocation().isFileID() && !Library.contains(Next.getLocation())) {
    Open.emplace_back();
    return;
  }
  if (Open.empty())
    return;
  Head &Last = Open.back();
  Last.Depth += Next.is(tok::l_paren);
  if (Last.Depth == 1)
    Last.Colons += Next.is(tok::colon) - Next.is(tok::question);
  Last.Depth -= Next.is(tok::r_paren) && Last.Depth > 0;
  if (Last.Depth > 0 || Open.pop_back_val().Colons <= 0 ||
      !Next.getLocation().isFileID())
    return;
  IdentifierInfo *Name =
      Tokens.getIdentifierInfo((Prefix + Twine(Count++)).str());
  insertTokens(Tokens, {tok::identifier, tok::colon}, Next.getLocation(), Name);
}

} // namespace clang::nntidy::driver
