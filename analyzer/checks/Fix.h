// Builds the edits of one fix, in the layout of the code around them.
#pragma once

#include "facts/Syntax.h"
#include "clang/Basic/Diagnostic.h"

namespace clang::nntidy::checks {

/// A fix is whole or absent: one edit in a macro, in a library or in a function
/// with an `#if` drops them all.
class Fix {
public:
  /// Statements, where each leading tab is a level of nesting.
  using Lines = std::vector<std::string>;

  Fix(const facts::UserCode &Code, const Twine &Title);

  StringRef title() const { return Title; }
  ArrayRef<FixItHint> hints() const {
    return Possible ? ArrayRef(Hints) : ArrayRef<FixItHint>();
  }

  /// Drops the fix.
  Fix &refuse();

  /// Drops it if a branch of an `#if` names \p Member, in its own file or in
  /// one that has been edited.
  Fix &refuseIfConditional(const NamedDecl *Member);

  /// \p Name, with a number if \p Function has a variable of that name.
  std::string unusedName(const FunctionDecl *Function, StringRef Name) const;

  /// Text that comes out of a macro drops the fix.
  StringRef textOf(const Stmt *S);

  /// What stands before the name in `model->head`; empty for a bare name.
  std::string accessOf(const Expr *Member);

  /// \p Object with the `.` or `->` that reaches its class's methods.
  std::string callOn(const Expr *Object);

  Fix &insert(SourceLocation Before, const Twine &Text);
  Fix &append(const Stmt *After, const Twine &Text);
  Fix &replace(SourceRange Tokens, const Twine &Text);
  Fix &replaceBetween(const Stmt *Left, const Stmt *Right, const Twine &Text);

  /// Calls \p Method on the value of \p E, with parentheses if it needs them.
  Fix &chain(const Expr *E, StringRef Method);

  /// These put braces around a statement that is a whole branch or loop body.
  Fix &addBefore(const facts::Path &At, const Lines &New);
  Fix &addAfter(const facts::Path &At, const Lines &New);
  Fix &addAround(const facts::Path &At, const Lines &Before,
                 const Lines &After);
  Fix &enclose(const facts::Path &At, const Lines &Before);
  Fix &remove(const facts::Path &At);

  /// The statement at the end of \p At, with its semicolon.
  Lines statementAt(const facts::Path &At);

  enum Position { Start, End };

  /// Gives \p Class a constructor if \p Constructor is null. An early return
  /// drops a fix at the end.
  Fix &addToConstructor(const CXXRecordDecl *Class,
                        const FunctionDecl *Constructor, Position Where,
                        const Lines &New);

  // For edits that lay out their own text.

  /// Replaces the characters from \p Begin up to \p End.
  void edit(SourceLocation Begin, SourceLocation End, const Twine &Text);

  StringRef before(SourceLocation Location) const;
  StringRef after(SourceLocation Location) const;
  StringRef indentAt(SourceLocation Location) const;
  std::string step(SourceLocation Inner, SourceLocation Outer) const;
  SourceLocation endOf(SourceLocation Token) const;
  SourceLocation endOf(const Stmt *S) const;
  /// The end of the line, unless code follows \p Location on it.
  SourceLocation endOfLine(SourceLocation Location) const;
  std::string layOut(const Lines &New, SourceLocation Like, StringRef Indent,
                     StringRef Step) const;

private:
  bool canEdit(SourceLocation Location);
  bool canEdit(const facts::Path &At);
  StringRef lineEnd(SourceLocation Location) const;
  SourceLocation endOfTokenBefore(SourceLocation Location,
                                  SourceLocation From) const;
  void surround(const facts::Path &At, const Lines &Before, const Lines &After,
                bool OwnBlock);

  const facts::UserCode *Code;
  const SourceManager *Sources;
  std::string Title;
  SmallVector<FixItHint, 2> Hints;
  bool Possible = true;
};

} // namespace clang::nntidy::checks
