// Walks over the user's part of the syntax tree.
#pragma once

#include "clang/AST/DeclCXX.h"

namespace clang::nntidy::facts {

/// Visits \p Root and everything under it in source order, lambda bodies
/// included. Uses no recursion, so any depth is safe.
void forEachStatement(const Stmt *Root,
                      llvm::function_ref<void(const Stmt *)> Visit);

/// The same for a function's body and a constructor's initializers.
void forEachStatement(const FunctionDecl *Function,
                      llvm::function_ref<void(const Stmt *)> Visit);

/// Visits \p Root and the declarations in it: members, friends, local classes,
/// and each template's pattern and instantiations. Lambdas are left out.
void forEachDeclaration(Decl *Root, llvm::function_ref<void(Decl *)> Visit);

} // namespace clang::nntidy::facts
