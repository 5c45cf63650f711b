#include "facts/syntax/Scaling.h"

#include "api/Operations.h"
#include "api/Optimizers.h"
#include "api/Precision.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

static bool unscales(const UserCode &Code, const api::Call &C) {
  const auto Directly = [](const FunctionDecl *Function) {
    return anyCall(Function->getBody(), api::unscalesGradients);
  };
  const FunctionDecl *Callee = Code.definitionOf(C.Callee);
  return api::unscalesGradients(C) ||
         (Callee &&
          (Directly(Callee) ||
           llvm::any_of(Code.actions().calledBy(Callee->getBody()), Directly)));
}

/// Whether a function that leads to \p Clipper may have unscaled by then.
static bool callerUnscales(const UserCode &Code, const FunctionDecl *Clipper) {
  return llvm::any_of(Code.functions(), [&](const FunctionDecl *Caller) {
    return Caller != Clipper &&
           llvm::is_contained(Code.actions().calledBy(Caller->getBody()),
                              Clipper) &&
           anyCall(Caller->getBody(), [&](const api::Call &C) {
             return unscales(Code, C) && !Code.may(C.Site, Action::Updates);
           });
  });
}

std::vector<ScaledClip> findScaledClips(const UserCode &Code) {
  std::vector<ScaledClip> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    if (!anyCall(Function->getBody(), api::clipsGradients))
      continue;
    SmallVector<SourceLocation, 2> Clips;
    bool IsUnscaled = false;
    forEachStatement(Function, [&](const Stmt *S) {
      const std::optional<api::Call> C = api::asCall(S);
      if (!C || IsUnscaled)
        return;
      if (api::clipsGradients(*C)) {
        // A bound that is computed may have the factor in it.
        if (C->Arguments.size() > 1 &&
            (api::constantNumber(C->Arguments[1], Code.context()) ||
             isa_and_nonnull<FieldDecl>(declarationIn(C->Arguments[1]))))
          Clips.push_back(C->Site->getExprLoc());
      } else if (api::operationOf(*C) == api::Operation::Backward) {
        Clips.clear();
      } else if (unscales(Code, *C)) {
        IsUnscaled = true;
        // In the other branch of an `if`, the gradients have no factor.
        const Path Way(Code, C->Site->getExprLoc());
        for (const SourceLocation Clip : Clips)
          if (llvm::none_of(
                  Way.nodes(),
                  [&](const Stmt *Node) {
                    const auto *If = dyn_cast<IfStmt>(Node);
                    return If && If->getElse() &&
                           If->getThen()->getSourceRange().fullyContains(
                               Clip) &&
                           !llvm::is_contained(Way.nodes(), If->getThen());
                  }) &&
              !callerUnscales(Code, Function))
            Found.push_back({Clip, C->Site->getExprLoc()});
      }
    });
  }
  return Found;
}

/// Whether \p Read is itself an operand of `<<`, or an argument of a library
/// call that makes up a whole statement.
static bool isOnlyShown(const UserCode &Code, const CallExpr *Read) {
  const Path Way(Code, Read->getExprLoc());
  const auto *Whole = dyn_cast_or_null<Expr>(Way.statement());
  return llvm::any_of(Way.nodes(), [&](const Stmt *Node) {
    const std::optional<api::Call> C = api::asCall(Node);
    return C && C->Callee && !Code.isUsers(C->Callee) &&
           !api::clipsGradients(*C) &&
           api::operationOf(*C) == api::Operation::None &&
           (C->Operator == OO_LessLess ||
            (C->Operator == OO_None && Whole && api::unwrap(Whole) == Node)) &&
           llvm::is_contained(llvm::map_range(C->Arguments, api::unwrap), Read);
  });
}

bool keepsScale(const UserCode &Code) {
  return llvm::any_of(Code.functions(), [&](const FunctionDecl *Function) {
    return anyCall(Function->getBody(), [&](const api::Call &C) {
      return api::scalerCallOf(C) == api::ScalerCall::ReadScale &&
             !isOnlyShown(Code, C.Site);
    });
  });
}

} // namespace clang::nntidy::facts
