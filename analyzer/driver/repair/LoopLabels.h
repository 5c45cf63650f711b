// Clang drops a range-based `for` whose range has an error, with all its body.
// A label keeps the body within reach, since the function lists its labels.
#pragma once

#include "api/Library.h"
#include "clang/Lex/Preprocessor.h"

namespace clang::nntidy::driver {

class LoopLabels {
public:
  explicit LoopLabels(Preprocessor &Tokens)
      : Tokens(Tokens), Library(Tokens.getSourceManager()) {}

  /// To be told of each token. After the first error, it puts a label behind
  /// the head of each such loop of the user's.
  void read(const Token &Next);

  /// Whether \p Label is one of those. It lies at the end of the head.
  static bool isOurs(const LabelDecl *Label);

private:
  struct Head {
    unsigned Depth = 0;
    /// Those that no `?` explains.
    int Colons = 0;
  };

  void followConstants(const Token &Next);

  Preprocessor &Tokens;
  api::LibraryFiles Library;
  /// A lambda in a head may hold another loop.
  SmallVector<Head, 2> Open;
  unsigned Count = 0;
  int Braces = 0;
  /// The depth of the `constexpr` declaration that is being read.
  std::optional<int> Constant;
  bool FollowsIf = false;
};

} // namespace clang::nntidy::driver
