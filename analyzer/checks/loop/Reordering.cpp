#include "checks/loop/Reordering.h"

#include "api/Operations.h"
#include "facts/Walk.h"

namespace clang::nntidy::checks {

using facts::Path;

static bool does(const Stmt *S, api::Operation What) {
  return facts::anyCall(
      S, [&](const api::Call &C) { return api::operationOf(C) == What; });
}

/// Whether the statement is the call alone, and can therefore move.
static bool isWholeStatement(const Path &Call) {
  const auto *E = dyn_cast_or_null<Expr>(Call.statement());
  return E && Call.call() && api::unwrap(E) == Call.call()->Site;
}

/// Whether every variable that \p Moved names is in scope at \p Target.
static bool fitsAt(const Stmt *Moved, const Path &Target) {
  bool Fits = true;
  facts::forEachStatement(Moved, [&](const Stmt *S) {
    const auto *Name = dyn_cast<DeclRefExpr>(S);
    const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    if (!Variable || !Variable->isLocalVarDecl())
      return;
    Fits &=
        Variable->getLocation() < Target.statement()->getBeginLoc() &&
        llvm::any_of(
            Target.nodes(),
            [&](const Stmt *Scope) {
              return llvm::any_of(Scope->children(), [&](const Stmt *Child) {
                const auto *Declarations = dyn_cast_or_null<DeclStmt>(Child);
                return Declarations &&
                       llvm::is_contained(Declarations->decls(), Variable);
              });
            });
  });
  return Fits;
}

/// The way to \p At within \p Function: the call itself, or the one that leads
/// to it.
static Path pathIn(const facts::UserCode &Code, const FunctionDecl *Function,
                   const facts::Moment &At) {
  const Path Direct(Code, At.Site);
  const bool InLambda = llvm::any_of(Direct.nodes(), llvm::IsaPred<LambdaExpr>);
  return Direct.function() == Function && !(InLambda && At.Via.isValid())
             ? Direct
             : Path(Code, At.Via);
}

Fix clearAfter(Fix Edit, const Path &Step) {
  const std::optional<api::Call> C = Step.call();
  // A closure computes the gradients, and must clear them itself.
  if (!C || !C->Receiver || !isWholeStatement(Step) ||
      llvm::any_of(C->Arguments,
                   [](const Expr *E) { return !E->isDefaultArgument(); }))
    return Edit.refuse();
  return Edit.addAfter(Step, {Edit.callOn(C->Receiver) + "zero_grad();"});
}

Fix moveClearing(const facts::UserCode &Code, const facts::StepFacts &Step) {
  const Path Clearing(Code, Step.Clearing.Site);
  Fix Earlier(Code, "clear the gradients before backward()");
  if (!isWholeStatement(Clearing))
    return Earlier;
  // Beside its backward passes it goes before the first, which also keeps out
  // what another optimizer's passes leave. Where they accumulate, it must not.
  const Path Backward = pathIn(Code, Clearing.function(), Step.Backward)
                            .within(Clearing.holder());
  if (const auto *Block = dyn_cast<CompoundStmt>(Clearing.holder());
      Block && Backward.statement()) {
    const Stmt *First = Backward.statement();
    for (const auto *Each = llvm::find(Block->body(), First);
         Each != Block->body_begin() &&
         !does(*(Each - 1), api::Operation::StepOptimizer) &&
         !does(*(Each - 1), api::Operation::ClearOptimizer);
         --Each)
      if (does(*(Each - 1), api::Operation::Backward))
        First = *(Each - 1);
    if (const Path Target = Clearing.sibling(First);
        First->getBeginLoc() < Clearing.statement()->getBeginLoc() &&
        fitsAt(Clearing.statement(), Target))
      return Earlier.addBefore(Target, Earlier.statementAt(Clearing))
          .remove(Clearing);
  }
  Fix Later(Code, "clear the gradients after the step");
  const Path Stepping(Code, Step.Step.Site);
  if (Stepping.function() == Clearing.function())
    return moveBeside(Later, Code, Step.Clearing, Step.Step, Side::After);
  return clearAfter(Later.remove(Clearing), Stepping);
}

Fix moveBeside(Fix Edit, const facts::UserCode &Code,
               const facts::Moment &Moved, const facts::Moment &Anchor,
               Side Where) {
  const Path From(Code, Moved.Site);
  Path To = pathIn(Code, From.function(), Anchor);
  if (!isWholeStatement(From) || To.function() != From.function())
    return Edit;
  // What ran once an epoch must not come to run once a batch.
  if (const Path Level = To.within(From.holder());
      Where == Side::After && Level.statement() &&
      llvm::any_of(To.nodes().drop_front(Level.nodes().size() - 1),
                   facts::isLoop))
    To = Level;
  if (!To.statement() || isa<ReturnStmt>(To.statement()) ||
      !fitsAt(From.statement(), To) ||
      (!isa<CompoundStmt>(From.holder()) && From.holder() != To.holder()))
    return Edit;
  const Fix::Lines Text = Edit.statementAt(From);
  return (Where == Side::After ? Edit.addAfter(To, Text)
                               : Edit.addBefore(To, Text))
      .remove(From);
}

} // namespace clang::nntidy::checks
