// What a piece of a constructor does, as far as its text shows.
#pragma once

#include "api/Marks.h"
#include "facts/UserCode.h"

namespace clang::nntidy::migrate {

bool isThis(const Expr *E);
bool isOnThis(const api::Call &C);

/// What \p C registers in `this`; nothing for any other call.
std::optional<api::Role> roleRegisteredBy(const api::Call &C);

/// The variable or the member of `this` that \p E names; null if there is none.
const ValueDecl *nameIn(const Expr *E);

/// The same for the one that \p E is a part of, as `a` is for `a[i].b`. What a
/// handle points to is no part of it.
const ValueDecl *wholeOf(const Expr *E);

/// The arguments that stand in the source.
SmallVector<const Expr *, 4> written(ArrayRef<const Expr *> Arguments);

/// The arguments of a construction, also of one in a template.
std::optional<SmallVector<const Expr *, 4>> constructionOf(const Expr *E);

/// Whether a \p Type that is made from \p Argument refers to the same object.
bool isSameObject(QualType Type, const Expr *Argument);

/// The operands that \p S itself may give another value.
SmallVector<const Expr *, 2> operandsChangedBy(const facts::UserCode &Code,
                                               const Stmt *S);

/// The variables and members that anything under \p Root may change, less those
/// that it declares.
llvm::SmallSetVector<const ValueDecl *, 4>
changedIn(const facts::UserCode &Code, const Stmt *Root);

/// Whether \p Root uses `this` other than to reach a member.
bool usesThis(const Stmt *Root);

/// Whether \p E can be dropped: it makes and changes nothing. With \p Counting,
/// it may count with `++`.
bool isIdle(const Expr *E, bool Counting = false);

} // namespace clang::nntidy::migrate
