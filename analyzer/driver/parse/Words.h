// The tokens of a text, as they are written.
#pragma once

#include "clang/Basic/LLVM.h"
#include "clang/Basic/TokenKinds.h"
#include "llvm/ADT/StringRef.h"
#include <vector>

namespace clang::nntidy::driver {

struct Word {
  tok::TokenKind Kind = tok::eof;
  /// Points into the text.
  StringRef Text;
  bool InDirective = false, StartsDirective = false;

  bool is(tok::TokenKind Wanted) const { return Kind == Wanted; }
  /// An identifier or a keyword.
  bool isName() const { return is(tok::raw_identifier); }
  bool opens() const {
    return is(tok::l_paren) || is(tok::l_brace) || is(tok::l_square);
  }
  bool looksLikeMacro() const {
    return isName() && Text.size() > 1 && Text.upper() == Text;
  }
};

std::vector<Word> wordsIn(StringRef Text);

/// The index of the word that closes the one at \p Open, or the number of
/// words.
size_t closerOf(ArrayRef<Word> Words, size_t Open, tok::TokenKind Closer);

} // namespace clang::nntidy::driver
