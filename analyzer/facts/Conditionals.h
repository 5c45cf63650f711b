// The branches of `#if` in a file's text. The syntax tree shows only those that
// this parse took, and a fix must hold in the others too.
#pragma once

#include "clang/AST/ASTContext.h"

namespace clang::nntidy::facts {

class Conditionals {
public:
  explicit Conditionals(const ASTContext &Context) : Context(Context) {}

  /// Whether a branch begins inside \p Range.
  bool within(SourceRange Range);

  /// Whether a branch in the file of \p Site that does not hold it has the word
  /// \p Name.
  bool mention(StringRef Name, SourceLocation Site);

private:
  struct Branch {
    unsigned Begin, End;
  };
  struct File {
    /// In the order of their beginnings.
    std::vector<Branch> Branches;
    /// The innermost branches that hold each word, by their index.
    llvm::StringMap<SmallVector<unsigned, 1>> Words;
  };

  const File &read(FileID Id);

  const ASTContext &Context;
  llvm::DenseMap<FileID, File> Files;
};

} // namespace clang::nntidy::facts
