// Keeps the private names of one source in a joint parse from the next, and
// then does for the public ones what a linker would.
#pragma once

#include "api/Library.h"
#include "clang/Sema/Sema.h"

namespace clang::nntidy::driver {

class NameScopes {
public:
  explicit NameScopes(Sema &Semantics)
      : Semantics(Semantics), Library(Semantics.getSourceManager()) {}

  /// Takes all that the source declared out of name lookup, and so what its
  /// headers declared for it alone: constants, aliases and `using`. Their
  /// classes and functions stay, and those headers are not read again.
  void endSource();

  /// Puts back what \p Header declared, for a source that includes it too.
  void show(const FileEntry *Header);

  /// Makes one function or variable of those that several sources declare.
  void link();

private:
  const FileEntry *headerOf(const Decl *D) const;
  void retire(Decl *D);
  void hide(NamedDecl *D);

  Sema &Semantics;
  api::LibraryFiles Library;
  /// The last top-level declaration of the sources that have ended.
  Decl *Last = nullptr;
  llvm::DenseMap<const FileEntry *, std::vector<NamedDecl *>> Hidden;
  std::vector<NamedDecl *> Shown;
  /// The functions and variables with linkage that only sources declare.
  std::vector<DeclaratorDecl *> Public;
};

} // namespace clang::nntidy::driver
