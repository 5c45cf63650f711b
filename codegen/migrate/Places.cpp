#include "codegen/migrate/Places.h"

#include "driver/Paths.h"
#include "driver/cache/Archive.h"
#include "driver/parse/FileLog.h"
#include "facts/registry/Outline.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::migrate {

std::string quoted(const NamedDecl *Name) {
  return "'" + Name->getNameAsString() + "'";
}

const CXXRecordDecl *asWritten(const CXXRecordDecl *Class) {
  const CXXRecordDecl *Pattern = Class->getTemplateInstantiationPattern();
  return Pattern ? Pattern : Class;
}

/// The tokens and comments that begin in \p Range.
static std::vector<Token> tokensIn(const ASTContext &Context,
                                   SourceRange Range) {
  const SourceManager &Sources = Context.getSourceManager();
  const auto [File, Begin] =
      Sources.getDecomposedExpansionLoc(Range.getBegin());
  const SourceLocation End = Sources.getExpansionLoc(Range.getEnd());
  const StringRef Text = Sources.getBufferData(File);
  Lexer Tokens(Sources.getLocForStartOfFile(File), Context.getLangOpts(),
               Text.begin(), Text.begin() + Begin, Text.end());
  Tokens.SetCommentRetentionState(true);
  std::vector<Token> All;
  for (Token Next; Tokens.LexFromRawLexer(Next),
                   Next.isNot(tok::eof) && !(End < Next.getLocation());)
    All.push_back(Next);
  return All;
}

void forEachWord(const ASTContext &Context, SourceRange Range,
                 llvm::function_ref<void(const Token &, bool)> Visit) {
  bool IsQualified = false;
  for (const Token &Next : tokensIn(Context, Range)) {
    if (Next.is(tok::raw_identifier))
      Visit(Next, IsQualified);
    if (Next.isNot(tok::comment))
      IsQualified = Next.isOneOf(tok::coloncolon, tok::period, tok::arrow);
  }
}

SmallVector<StringRef, 2> commentsIn(const ASTContext &Context,
                                     SourceLocation Begin, SourceLocation End) {
  SmallVector<StringRef, 2> Found;
  for (const Token &Next : tokensIn(Context, {Begin, End.getLocWithOffset(-1)}))
    if (const StringRef Text(
            Context.getSourceManager().getCharacterData(Next.getLocation()),
            Next.getLength());
        Next.is(tok::comment) && !Text.ends_with("=*/"))
      Found.push_back(Text);
  return Found;
}

const Places::File &Places::fileOf(SourceLocation Site) {
  const FileID Own = Sources.getFileID(Sources.getExpansionLoc(Site));
  const auto [Known, IsNew] = Files.try_emplace(Own);
  if (IsNew)
    Known->second = {
        driver::canonical(Sources.getFilename(Sources.getExpansionLoc(Site))),
        driver::hashOf(Sources.getBufferData(Own))};
  return Known->second;
}

Id Places::idOf(const NamedDecl *D) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(D))
    return fileOf(asWritten(Class)->getLocation()).Path + ":" +
           facts::displayName(Code, asWritten(Class));
  const auto Site = SourceLocation::getFromRawEncoding(facts::keyOf(D));
  return fileOf(Site).Path + ":" +
         std::to_string(Sources.getDecomposedExpansionLoc(Site).second);
}

Span Places::spanOf(const Decl *D) {
  return {fileOf(D->getBeginLoc()).Path,
          Sources.getDecomposedExpansionLoc(D->getBeginLoc()).second,
          Sources.getDecomposedExpansionLoc(D->getEndLoc()).second + 1};
}

report::Message Places::messageAt(SourceLocation Site, std::string Text) const {
  return driver::messageAt(Sources, Sources.getExpansionLoc(Site),
                           std::move(Text));
}

std::vector<report::Edit> Places::editsOf(const checks::Fix &Changes) {
  std::vector<report::Edit> Edits;
  for (const FixItHint &Hint : Changes.hints()) {
    const SourceLocation Begin = Hint.RemoveRange.getBegin();
    const unsigned Offset = Sources.getFileOffset(Begin);
    const File &Own = fileOf(Begin);
    Edits.push_back({Own.Path, Own.Version, Offset,
                     Sources.getFileOffset(Hint.RemoveRange.getEnd()) - Offset,
                     Hint.CodeToInsert});
  }
  return Edits;
}

} // namespace clang::nntidy::migrate
