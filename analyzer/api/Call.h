// One view of every kind of call expression.
#pragma once

#include "clang/AST/ExprCXX.h"

namespace clang::nntidy::api {

/// A call of a function, a method or an overloaded operator. In a template the
/// callee is the best candidate that can be found before instantiation.
struct Call {
  const CallExpr *Site = nullptr;
  /// Null for a call through a pointer, and for one that cannot be resolved.
  const FunctionDecl *Callee = nullptr;
  /// Empty for operators and conversions.
  StringRef Name;
  OverloadedOperatorKind Operator = OO_None;
  /// The object of a method, or the thing that is called through.
  const Expr *Receiver = nullptr;
  /// The object is `this`, and a template left it out of the tree.
  bool ImplicitThis = false;
  /// The callee is chosen at run time.
  bool Virtual = false;
  SmallVector<const Expr *, 4> Arguments;

  const CXXRecordDecl *calleeClass() const;

  /// What it acts on: the receiver, or else the first argument. May be null.
  const Expr *subject() const {
    return Receiver || ImplicitThis || Arguments.empty() ? Receiver
                                                         : Arguments.front();
  }
};

std::optional<Call> asCall(const Stmt *Statement);

/// In a template, as far as the callee's declaration tells.
QualType resultTypeOf(const Call &C);

/// Whether the callee is known to be LibTorch's or the runtime's.
bool isLibTorchs(const Call &C);

/// The member that an access in a template will name once instantiated.
const NamedDecl *resolveMember(const CXXDependentScopeMemberExpr *Access);

/// The operand of a node that only wraps it, such as a cast or a temporary;
/// null for any other node.
const Expr *wrappedOperand(const Expr *Wrapper);

/// \p Expression without any such wrappers.
const Expr *unwrap(const Expr *Expression);

/// The value of a constant integer, enumerator or boolean.
std::optional<int64_t> constantInteger(const Expr *Expression,
                                       const ASTContext &Context);

/// The text of a string literal, however it is converted or named.
std::optional<StringRef> constantString(const Expr *Expression);

/// A string with `*` for each part that is not constant, so that
/// `"block" + std::to_string(i)` gives `block*`.
std::string patternOf(const Expr *Name);

} // namespace clang::nntidy::api
