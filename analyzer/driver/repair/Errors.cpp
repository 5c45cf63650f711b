#include "driver/repair/Errors.h"

#include "clang/Lex/Lexer.h"

namespace clang::nntidy::driver {

Errors::Errors(const ASTContext &Context, ArrayRef<SourceLocation> Places,
               const FileLog &Log)
    : Sources(Context.getSourceManager()), Language(Context.getLangOpts()),
      Log(Log) {
  for (const SourceLocation Each : Places)
    Sorted.push_back(Sources.getExpansionLoc(Each));
  llvm::sort(Sorted);
  Sorted.erase(llvm::unique(Sorted), Sorted.end());
}

SourceRange Errors::spanOf(SourceRange Written) const {
  if (Written.isInvalid())
    return {};
  const CharSourceRange Range = Sources.getExpansionRange(Written);
  if (Range.getEnd() < Range.getBegin() ||
      !Sources.isWrittenInSameFile(Range.getBegin(), Range.getEnd()))
    return {};
  return {Range.getBegin(),
          Lexer::getLocForEndOfToken(Range.getEnd(), 0, Sources, Language)};
}

size_t Errors::countIn(SourceRange Span) const {
  if (Span.isInvalid() || Span.getEnd() < Span.getBegin())
    return 0;
  return llvm::upper_bound(Sorted, Span.getEnd()) -
         llvm::lower_bound(Sorted, Span.getBegin());
}

std::vector<Word> Errors::wordsOf(SourceRange Span) const {
  if (Span.isInvalid() || Span.getEnd() < Span.getBegin())
    return {};
  return wordsIn(Lexer::getSourceText(CharSourceRange::getCharRange(Span),
                                      Sources, Language));
}

bool Errors::losesCode(SourceRange Gap) const {
  const std::vector<Word> Words = wordsOf(Gap);
  if (llvm::none_of(Words, [](const Word &Each) {
        return Each.isName() && !Each.InDirective;
      }))
    return false;
  if (countIn(Gap) > 0 ||
      llvm::none_of(Words, std::mem_fn(&Word::StartsDirective)))
    return true;
  const bool IsCommentedOut =
      Words.size() > 2 && Words[1].Text == "if" && Words[2].Text == "0";
  return !IsCommentedOut && Log.mayLackMacros(Sources.getFileEntryForID(
                                Sources.getFileID(Gap.getBegin())));
}

} // namespace clang::nntidy::driver
