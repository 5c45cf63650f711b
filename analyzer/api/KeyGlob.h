// The key that `nntidy::freeze` and `unfreeze` take, which may be a shell glob.
#pragma once

#include "clang/AST/DeclCXX.h"
#include "llvm/Support/GlobPattern.h"

namespace clang::nntidy::api {

class KeyGlob {
public:
  /// Nothing if \p Text is no valid pattern. It must outlast the result.
  static std::optional<KeyGlob> parse(StringRef Text);

  bool names(StringRef Key) const { return !Key.empty() && Pattern.match(Key); }

  /// Whether all that it names lies inside the module at \p Key.
  bool liesWithin(StringRef Key) const;

  /// Whether it may name the weights of the \p Class at \p Key, one by one or
  /// through parts that are not known.
  bool mayNameWeightsOf(const CXXRecordDecl *Class, StringRef Key) const;

private:
  KeyGlob(StringRef Text, llvm::GlobPattern Pattern);

  StringRef Text;
  /// What comes before the first wildcard.
  StringRef Head;
  llvm::GlobPattern Pattern;
};

/// The key of the part \p Name of the module at \p Key.
std::string keyWithin(StringRef Key, StringRef Name);

} // namespace clang::nntidy::api
