// Where each function's body lies, and what it declares, names and jumps to. A
// file with thousands of findings asks thousands of times, so each body is read
// once.
#pragma once

#include "clang/AST/Decl.h"
#include "llvm/ADT/StringSet.h"

namespace clang::nntidy::facts {

class Bodies {
public:
  Bodies(const SourceManager &Sources,
         ArrayRef<const FunctionDecl *> Functions);

  /// The innermost function whose body holds \p Site, or null.
  const FunctionDecl *functionAt(SourceLocation Site) const;

  /// Whether a parameter or a local variable has this name.
  bool declares(const FunctionDecl *Function, StringRef Name);

  /// Where the body last names \p Member; invalid if nowhere.
  SourceLocation lastMention(const FunctionDecl *Function,
                             const ValueDecl *Member);

  /// Where it calls a method of `this` or passes `this` on, other than to
  /// register something. Sorted.
  ArrayRef<SourceLocation> usesOfThis(const FunctionDecl *Function);

  /// Whether a `return`, `goto`, `break` or `continue` may leave the statements
  /// from \p First to \p Last.
  bool jumpsOut(const Stmt *First, const Stmt *Last);

private:
  struct Body {
    SourceRange Range;
    const FunctionDecl *Function;
    /// The body around this one, for a method of a local class.
    std::optional<size_t> Outer = std::nullopt;
  };
  struct Contents {
    llvm::StringSet<> Names;
    /// By the place of the declaration, which the instances of a template
    /// share.
    llvm::DenseMap<SourceLocation, SourceLocation> LastMentions;
    std::vector<SourceLocation> UsesOfThis;
    /// Each jump, and the beginning of what it leaves. Sorted.
    std::vector<std::pair<SourceLocation, SourceLocation>> Jumps;
  };

  SourceRange rangeOf(const Stmt *S) const;
  const Contents &contentsOf(const FunctionDecl *Function);

  const SourceManager *Sources;
  /// In the order of their beginnings.
  std::vector<Body> All;
  llvm::DenseMap<const FunctionDecl *, Contents> Read;
};

} // namespace clang::nntidy::facts
