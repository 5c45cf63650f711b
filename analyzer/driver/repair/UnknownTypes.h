// Clang gives up on a class once one member's type is unknown, and then on all
// code that uses the class. Here only that member is lost.
#pragma once

#include "clang/AST/DeclCXX.h"

namespace clang::nntidy::driver {

class UnknownTypes {
public:
  /// Makes each such member an `int` as soon as it is declared. To be called at
  /// each token: the parser calls nothing else before the end of the class.
  void look(DeclContext *Current);

  /// Whether the type of \p D is not what its text means.
  bool has(const ValueDecl *D) const;

private:
  void revive(CXXRecordDecl *Class);

  /// The last declaration of each class that was looked at.
  llvm::DenseMap<const CXXRecordDecl *, Decl *> Seen;
  /// By location, which a template's instances share.
  llvm::DenseSet<SourceLocation> Members;
};

} // namespace clang::nntidy::driver
