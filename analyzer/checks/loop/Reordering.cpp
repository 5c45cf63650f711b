#include "checks/loop/Reordering.h"

#include "api/Operations.h"
#include "api/Optimizers.h"
#include "api/Precision.h"
#include "api/Types.h"
#include "facts/Walk.h"

namespace clang::nntidy::checks {

using facts::Path;

using facts::Action;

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

static bool precedes(const Stmt *A, const Stmt *B) {
  return A->getBeginLoc() < B->getBeginLoc();
}

/// Whether \p S is \p Update again, for the same optimizer.
static bool repeats(const Stmt *S, const std::optional<api::Call> &Update) {
  const std::optional<api::Call> Other = api::asCall(S);
  return Update && Other && Other->Callee == Update->Callee &&
         facts::declarationIn(Other->Receiver) ==
             facts::declarationIn(Update->Receiver) &&
         llvm::all_of(
             llvm::zip(Other->Arguments, Update->Arguments),
             [](const auto &Pair) {
               const auto [A, B] = Pair;
               return api::kindOf(A->getType()) == api::TypeKind::Tensor ||
                      A->getType()->isArithmeticType() ||
                      (facts::declarationIn(A) &&
                       facts::declarationIn(A) == facts::declarationIn(B));
             });
}

/// Whether anything but the way from `backward()` to the step may read the
/// gradients, or add to them. If so, they must not be cleared after the step.
static bool gradientsLiveOn(const facts::UserCode &Code,
                            const facts::StepFacts &Step,
                            const facts::Moment &Last) {
  const FunctionDecl *Stepper = Path(Code, Last.Site).function();
  const FunctionDecl *Caller = Path(Code, Last.Via).function();
  if (!Stepper)
    return true;
  bool Found = false;
  for (const FunctionDecl *Function : {Stepper, Caller}) {
    const Path To = Function ? pathIn(Code, Function, Last) : Path(Code, {});
    if (!To.statement())
      continue;
    const Path From = pathIn(Code, Function, Step.Backward);
    const Stmt *First = From.function() == Function && From.statement() &&
                                precedes(From.statement(), To.statement())
                            ? From.statement()
                            : To.statement();
    const auto *Loop = llvm::find_if(To.nodes(), facts::isLoop);
    const SourceRange Repeated =
        (Loop == To.nodes().end() ? Function->getBody() : *Loop)
            ->getSourceRange();
    facts::forEachStatement(Function->getBody(), [&](const Stmt *S) {
      const SourceRange Own = S->getSourceRange();
      const SourceLocation At =
          Code.context().getSourceManager().getExpansionLoc(Own.getBegin());
      if (Found || !isa<CallExpr>(S) ||
          (First->getBeginLoc() <= At && At <= To.statement()->getEndLoc()))
        return;
      if (Function != Stepper && repeats(S, To.call()))
        return;
      if (Repeated.fullyContains(At))
        Found = Code.may(S, Action::ReadsGradients | Action::Differentiates |
                                Action::Unseen);
      else if (Repeated.getEnd() < At)
        Found = Code.may(S, Action::ReadsGradients);
    });
  }
  // A caller further up may read them too.
  const FunctionDecl *Top = Caller ? Caller : Stepper;
  return Found ||
         (Code.hasCaller(Top) &&
          llvm::any_of(Code.functions(), [&](const FunctionDecl *Other) {
            return Code.may(Other, Action::ReadsGradients) &&
                   !Code.may(Top, Action::ReadsGradients) &&
                   llvm::is_contained(Code.actions().calledBy(Other->getBody()),
                                      Top);
          }));
}

/// The first statement that computes gradients for \p Step, if each step has
/// its own: both stand in the block of \p Beside, and nothing skips from one
/// past the other.
static Path startOfGradients(const facts::UserCode &Code,
                             const facts::StepFacts &Step, const Path &Beside) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Beside.holder());
  Path None(Code, {});
  if (!Block)
    return None;
  const Path Stepping = pathIn(Code, Beside.function(), Step.Step);
  const Path Backward =
      pathIn(Code, Beside.function(), Step.Backward).within(Block);
  if (Stepping.holder() != Block || !Backward.statement() ||
      !precedes(Backward.statement(), Stepping.statement()))
    return None;
  // Starting at the first also keeps out what another optimizer's updates
  // leave.
  const Stmt *First = Backward.statement();
  bool FollowsUpdate = false;
  for (const Stmt *Each : llvm::reverse(llvm::make_range(
           Block->body_begin(), llvm::find(Block->body(), First)))) {
    FollowsUpdate = Code.may(Each, Action::Updates);
    if (FollowsUpdate)
      break;
    if (Code.may(Each, Action::Differentiates))
      First = Each;
  }
  // Gradients from outside a branch, or from a caller, may be meant for it too.
  const bool IsWhole =
      FollowsUpdate || facts::isLoop(Backward.outer().statement()) ||
      (Block == Beside.function()->getBody() &&
       (Step.Step.Via.isInvalid() ||
        Path(Code, Step.Step.Via).function() == Beside.function()));
  return IsWhole && !Code.bodies().jumpsOut(First, Stepping.statement())
             ? Beside.sibling(First)
             : None;
}

Fix addClearing(const facts::UserCode &Code, const facts::StepFacts &Step) {
  const bool After = !gradientsLiveOn(Code, Step, Step.EarlierStep);
  Fix Edit(Code, After ? "clear the gradients after the step"
                       : "clear the gradients before backward()");
  const Path Stepping(Code, After ? Step.EarlierStep.Site : Step.Step.Site);
  const std::optional<api::Call> C = Stepping.call();
  // A closure computes the gradients, and must clear them itself.
  if (!C || !C->Receiver || !isWholeStatement(Stepping) ||
      (api::scalerCallOf(*C) == api::ScalerCall::None &&
       llvm::any_of(C->Arguments,
                    [](const Expr *E) { return !E->isDefaultArgument(); })))
    return Edit;
  const Fix::Lines Call{Edit.callOn(C->Receiver) + "zero_grad();"};
  if (After)
    return Edit.addAfter(Stepping, Call);
  const Path Start = startOfGradients(Code, Step, Stepping);
  return Start.statement() && fitsAt(C->Receiver, Start)
             ? Edit.addBefore(Start, Call)
             : Edit;
}

/// Whether a variable that the statement at \p From names is assigned between
/// the two places.
static bool changesOnTheWay(const Path &From, const Path &To) {
  llvm::SmallPtrSet<const ValueDecl *, 4> Named;
  facts::forEachStatement(From.statement(), [&](const Stmt *S) {
    if (const ValueDecl *Name = facts::declarationIn(dyn_cast<Expr>(S)))
      Named.insert(Name);
  });
  const auto [Begin, End] = std::minmax(
      {From.statement()->getBeginLoc(), To.statement()->getBeginLoc()});
  bool Changes = false;
  facts::forEachStatement(From.holder(), [&](const Stmt *S) {
    const Expr *Target = nullptr;
    if (const auto *Binary = dyn_cast<BinaryOperator>(S);
        Binary && Binary->isAssignmentOp())
      Target = Binary->getLHS();
    else if (const auto *Unary = dyn_cast<UnaryOperator>(S);
             Unary && Unary->isIncrementDecrementOp())
      Target = Unary->getSubExpr();
    else if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(S);
             Call && Call->isAssignmentOp())
      Target = Call->getArg(0);
    Changes |= Target && Begin < S->getBeginLoc() && S->getBeginLoc() < End &&
               Named.contains(facts::declarationIn(Target));
  });
  return Changes;
}

/// A statement moves only within its block, so that it keeps its conditions.
static Fix move(Fix Edit, const Path &From, const Path &To, Side Where) {
  if (!isWholeStatement(From) || !isa<CompoundStmt>(From.holder()) ||
      !To.within(From.holder()).statement() ||
      (Where == Side::After && isa<ReturnStmt>(To.statement())) ||
      !fitsAt(From.statement(), To) || changesOnTheWay(From, To))
    return Edit;
  const Fix::Lines Text = Edit.statementAt(From);
  return (Where == Side::After ? Edit.addAfter(To, Text)
                               : Edit.addBefore(To, Text))
      .remove(From);
}

/// Whether the call \p S, with all that it calls, changes nothing but
/// gradients.
static bool onlyClears(const facts::UserCode &Code, const Stmt *S) {
  using api::Operation;
  bool Only = true;
  const auto Read = [&](const Stmt *Part) {
    if (const std::optional<api::Call> C = api::asCall(Part))
      Only &= Code.definitionOf(*C) || api::testsForEmpty(*C) ||
              llvm::is_contained({Operation::ClearOptimizer,
                                  Operation::ClearModule, Operation::Same},
                                 api::operationOf(*C));
    else if (const auto *Binary = dyn_cast<BinaryOperator>(Part))
      Only &= !Binary->isAssignmentOp();
    else if (const auto *Unary = dyn_cast<UnaryOperator>(Part))
      Only &= !Unary->isIncrementDecrementOp();
  };
  facts::forEachStatement(S, Read);
  for (const FunctionDecl *Callee : Code.actions().calledBy(S))
    facts::forEachStatement(Callee, Read);
  return Only;
}

Fix moveClearingIntoStep(const facts::UserCode &Code,
                         const facts::StepFacts &Step) {
  Fix Edit(Code, "clear the gradients after the step");
  const Path Clearing(Code, Step.Clearing.Site), Stepping(Code, Step.Step.Site);
  const Path Around = Clearing.outer();
  const auto *If = dyn_cast_or_null<IfStmt>(Around.statement());
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Clearing.holder());
  if (!If || If->getElse() || If->getInit() ||
      If->getCond()->HasSideEffects(Code.context()) ||
      (Block && Block->size() > 1) || !isa<CompoundStmt>(Around.holder()) ||
      !isWholeStatement(Clearing) || !isWholeStatement(Stepping) ||
      !Stepping.within(Around.holder()).statement() ||
      !fitsAt(Clearing.statement(), Stepping) ||
      changesOnTheWay(Around, Stepping) ||
      gradientsLiveOn(Code, Step, Step.Step))
    return Edit;
  const Fix::Lines Text = Edit.statementAt(Clearing);
  return Edit.addAfter(Stepping, Text).remove(Around);
}

Fix moveClearing(const facts::UserCode &Code, const facts::StepFacts &Step) {
  // The call of a wrapper moves as the clearing itself would.
  const Path Wrapper(Code, Step.Clearing.Via);
  const bool IsWrapped = Step.Clearing.Via != Step.Step.Via &&
                         Wrapper.statement() &&
                         onlyClears(Code, Wrapper.statement());
  const Path Clearing = IsWrapped ? Wrapper : Path(Code, Step.Clearing.Site);
  if (const Path Start = startOfGradients(Code, Step, Clearing);
      Start.statement())
    return move({Code, "clear the gradients before backward()"}, Clearing,
                Start, Side::Before);
  Fix Later(Code, "clear the gradients after the step");
  const Path Stepping(Code, Step.Step.Site);
  // Another optimizer may step later, and need what a wrapper clears.
  if (IsWrapped || !isWholeStatement(Stepping) ||
      gradientsLiveOn(Code, Step, Step.Step))
    return Later;
  return move(Later, Clearing, Stepping, Side::After);
}

Fix moveBeside(Fix Edit, const facts::UserCode &Code,
               const facts::Moment &Moved, const facts::Moment &Anchor,
               Side Where) {
  const Path From(Code, Moved.Site);
  const Path To = pathIn(Code, From.function(), Anchor);
  const Path Level = To.within(From.holder());
  if (!Level.statement() ||
      // The call that leads to the step may run `backward()` first.
      (Where == Side::Before &&
       Code.may(To.statement(), Action::Differentiates | Action::Unseen)) ||
      (Where == Side::After &&
       (Code.bodies().jumpsOut(From.statement(), Level.statement()) ||
        // A step before all the loops has no place after them.
        (llvm::none_of(From.nodes(), facts::isLoop) &&
         llvm::any_of(To.nodes(), facts::isLoop)))))
    return Edit;
  return move(Edit, From, Where == Side::After ? Level : To, Where);
}

/// Whether \p S, with all that it calls, takes a scaler's factor out.
static bool mayUnscale(const facts::UserCode &Code, const Stmt *S) {
  const auto Unscales = [](const api::Call &C) {
    return api::unscalesGradients(C) ||
           llvm::is_contained({api::ScalerCall::Unscale, api::ScalerCall::Step},
                              api::scalerCallOf(C));
  };
  return facts::anyCall(S, Unscales) ||
         llvm::any_of(Code.actions().calledBy(S),
                      [&](const FunctionDecl *Callee) {
                        return facts::anyCall(Callee->getBody(), Unscales);
                      });
}

Fix moveClip(const facts::UserCode &Code, const facts::IdleClip &Idle) {
  Fix Edit(Code, "clip just before the step");
  const Path To =
      pathIn(Code, Path(Code, Idle.Clip.Site).function(), Idle.Step);
  if (!Idle.IsUnscaled && mayUnscale(Code, To.statement()))
    return Edit;
  return moveBeside(Edit, Code, Idle.Clip, Idle.Step, Side::Before);
}

Fix unscaleFirst(const facts::UserCode &Code, const facts::EarlyClip &Early) {
  Fix Edit(Code, "unscale the gradients before clipping them");
  const Path Clipping(Code, Early.Clip.Site), Late(Code, Early.Unscaling.Site);
  const std::optional<api::Call> C = Late.call();
  if (!Early.IsOnlyWay || Early.Unscaling.Via.isValid() || !C ||
      !Clipping.statement() || !Late.statement() ||
      !precedes(Clipping.statement(), Late.statement()) ||
      Code.may(Clipping.statement(), Action::Differentiates))
    return Edit;
  if (!Early.IsStep)
    return Late.holder() == Clipping.holder()
               ? move(Edit, Late, Clipping, Side::Before)
               : Edit;
  // Outside the block of the step, a pointer to the scaler may be null.
  const Expr *Scaler = C->Arguments.front();
  if (!Clipping.within(Late.holder()).statement() ||
      !fitsAt(Scaler, Clipping) || !fitsAt(C->Receiver, Clipping) ||
      changesOnTheWay(Late, Clipping) ||
      !Code.actions().calledBy(C->Site).empty())
    return Edit;
  const std::string Call = Edit.callOn(Scaler);
  return Edit.addBefore(
      Clipping, {Call + "unscale_(" + Edit.textOf(C->Receiver).str() + ");"});
}

} // namespace clang::nntidy::checks
