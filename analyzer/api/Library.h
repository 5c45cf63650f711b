// Tells library code from the user's.
#pragma once

#include "clang/AST/DeclBase.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/DenseMap.h"

namespace clang::nntidy::api {

/// Whether \p Folder is a LibTorch include root, the one that holds `ATen/`.
bool isLibTorchRoot(StringRef Folder);

/// The include root of the LibTorch that \p Path lies in, or an empty string.
StringRef libTorchRootOf(StringRef Path);

/// Whether \p Path is a header of nntidy's runtime.
bool isRuntimeHeader(StringRef Path);

/// Whether an `#include` of \p Spelling names one of LibTorch's folders.
bool namesLibTorchHeader(StringRef Spelling);

/// Whether \p Text has a word that only code for LibTorch would.
bool mentionsLibTorch(StringRef Text);

/// Whether \p D is declared in one of LibTorch's namespaces, or the runtime's.
bool inTorchNamespace(const Decl *D);

/// Whether \p D belongs to the standard library or is one of its helpers.
bool inStandardNamespace(const Decl *D);

/// These two are libraries wherever their headers lie.
bool inOpenCv(const Decl *D);
bool inEigen(const Decl *D);

/// Whether a header in the project is a copy of a single-file library, such as
/// a JSON parser: it is very large, and has nothing to do with training.
bool isVendoredLibrary(StringRef Text);

/// System headers, vendored libraries, and the headers of LibTorch and the
/// runtime however they are included. No host reads function bodies there,
/// which is why the fast parse may skip them.
class LibraryFiles {
public:
  explicit LibraryFiles(const SourceManager &Sources) : Sources(Sources) {}

  bool contains(SourceLocation Location) const;

private:
  const SourceManager &Sources;
  mutable llvm::DenseMap<FileID, bool> Known;
};

} // namespace clang::nntidy::api
