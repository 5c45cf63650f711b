// Where a parse failed, and the text around those places.
#pragma once

#include "driver/parse/FileLog.h"
#include "driver/parse/Words.h"
#include "clang/AST/ASTContext.h"

namespace clang::nntidy::driver {

class Errors {
public:
  Errors(const ASTContext &Context, ArrayRef<SourceLocation> Places,
         const FileLog &Log);

  ArrayRef<SourceLocation> all() const { return Sorted; }

  /// The text that \p Written comes from, with the end past its last token.
  /// Invalid unless that lies in one file.
  SourceRange spanOf(SourceRange Written) const;

  /// These take spans. An error at the very end, as for a missing `;`, counts.
  size_t countIn(SourceRange Span) const;
  std::vector<Word> wordsOf(SourceRange Span) const;

  /// Whether \p Gap, between two statements, holds code that was lost: Clang
  /// dropped it, or a missing header might have switched it on.
  bool losesCode(SourceRange Gap) const;

private:
  const SourceManager &Sources;
  const LangOptions &Language;
  const FileLog &Log;
  /// Offsets grow along a file, and the ranges of two files never overlap.
  std::vector<SourceLocation> Sorted;
};

} // namespace clang::nntidy::driver
