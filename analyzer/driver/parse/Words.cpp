#include "driver/parse/Words.h"

#include "clang/Lex/Lexer.h"

namespace clang::nntidy::driver {

std::vector<Word> wordsIn(StringRef Text) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = Language.CUDA = true;
  // The lexer stops only at a null, which a part of a buffer lacks.
  const std::string Copy = Text.str();
  Lexer Tokens(SourceLocation(), Language, Copy.data(), Copy.data(),
               Copy.data() + Copy.size());
  std::vector<Word> Words;
  bool InDirective = false;
  for (Token Next; Tokens.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    const bool Starts = Next.isAtStartOfLine() && Next.is(tok::hash);
    InDirective = Next.isAtStartOfLine() ? Starts : InDirective;
    const size_t End = Tokens.getBufferLocation() - Copy.data();
    Words.push_back({Next.getKind(), Text.slice(End - Next.getLength(), End),
                     InDirective, Starts});
  }
  return Words;
}

size_t closerOf(ArrayRef<Word> Words, size_t Open, tok::TokenKind Closer) {
  int Depth = 0;
  for (size_t I = Open; I < Words.size(); ++I) {
    Depth += (Words[I].Kind == Words[Open].Kind) - (Words[I].Kind == Closer);
    if (Depth == 0)
      return I;
  }
  return Words.size();
}

} // namespace clang::nntidy::driver
