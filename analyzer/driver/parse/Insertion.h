// Gives the parser tokens that are not in the text.
#pragma once

#include "clang/Lex/Preprocessor.h"

namespace clang::nntidy::driver {

/// They come next, all at one place. An identifier among them is \p Name.
inline void insertTokens(Preprocessor &Into, ArrayRef<tok::TokenKind> Kinds,
                         SourceLocation At, IdentifierInfo *Name = nullptr) {
  const MutableArrayRef<Token> Made(
      Into.getPreprocessorAllocator().Allocate<Token>(Kinds.size()),
      Kinds.size());
  for (const auto &[Each, Kind] : llvm::zip(Made, Kinds)) {
    Each.startToken();
    Each.setKind(Kind);
    Each.setLocation(At);
    if (Kind == tok::identifier)
      Each.setIdentifierInfo(Name);
  }
  Into.EnterTokenStream(Made, /*DisableMacroExpansion=*/true,
                        /*IsReinject=*/false);
}

} // namespace clang::nntidy::driver
