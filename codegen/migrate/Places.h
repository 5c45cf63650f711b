// From declarations and locations to data that outlives the parse.
#pragma once

#include "checks/Fix.h"
#include "codegen/migrate/Survey.h"

namespace clang::nntidy::migrate {

/// Why a class is left alone.
struct Refusal {
  SourceLocation Site;
  std::string Reason;
  /// Another parse may see what this one lacks.
  bool IsUnseen = false;
};
using Refused = std::optional<Refusal>;

std::string quoted(const NamedDecl *Name);

/// The class as it is written: for an instance, its template.
const CXXRecordDecl *asWritten(const CXXRecordDecl *Class);

/// The identifiers in \p Range, also those that the preprocessor skips. The
/// flag is set for one that follows `::`, `.` or `->`.
void forEachWord(const ASTContext &Context, SourceRange Range,
                 llvm::function_ref<void(const Token &, bool)> Visit);

/// The comments from \p Begin up to \p End, less those that only name an
/// argument, such as `/*requires_grad=*/`.
SmallVector<StringRef, 2> commentsIn(const ASTContext &Context,
                                     SourceLocation Begin, SourceLocation End);

class Places {
public:
  explicit Places(const facts::UserCode &Code)
      : Code(Code), Sources(Code.context().getSourceManager()) {}

  Id idOf(const NamedDecl *D);
  Span spanOf(const Decl *D);
  report::Message messageAt(SourceLocation Site, std::string Text) const;
  std::vector<report::Edit> editsOf(const checks::Fix &Changes);

private:
  struct File {
    std::string Path;
    uint64_t Version = 0;
  };
  const File &fileOf(SourceLocation Site);

  const facts::UserCode &Code;
  const SourceManager &Sources;
  llvm::DenseMap<FileID, File> Files;
};

} // namespace clang::nntidy::migrate
