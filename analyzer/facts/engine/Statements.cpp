// Blocks and branches.
#include "facts/engine/Interpreter.h"

#include "facts/Syntax.h"
#include "facts/engine/Limits.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

void Interpreter::branch(ArrayRef<llvm::function_ref<void()>> Alternatives,
                         TermId Test) {
  if (!Reachable)
    return;
  const llvm::SaveAndRestore Inside(Conditions, Conditions + 1);
  Exit End = exitHere();
  for (const llvm::function_ref<void()> Alternative : Alternatives) {
    paths().rollBack(End.Start);
    Reachable = true;
    inScope(nullptr, Alternative);
    leaveTo(End);
  }
  arriveAt(End, Test);
}

bool Interpreter::isOnEveryPath() const {
  return Conditions == 0 && Iterations.empty() &&
         llvm::all_of(Frames, [](const Frame *Each) {
           return Each->Return.Arrivals.empty();
         });
}

void Interpreter::executeIf(const IfStmt *If) {
  execute(If->getInit());
  execute(If->getConditionVariableDeclStmt());
  const llvm::SaveAndRestore Doubt(
      HoleTestedIn, Code.holeAt(If->getCond()) ? loop() : HoleTestedIn);
  if (If->isConstexpr() && !If->getCond()->isValueDependent())
    execute(If->getNondiscardedCase(Code.context()).value_or(nullptr));
  else
    choose(If->getCond(), If->getThen(), If->getElse(),
           [&](const Stmt *Side) { execute(Side); });
}

void Interpreter::executeSwitch(const SwitchStmt *Switch) {
  execute(Switch->getInit());
  execute(Switch->getConditionVariableDeclStmt());
  const auto Open = openLabels(Switch);
  const auto *Body = dyn_cast<CompoundStmt>(Switch->getBody());
  if (!Body || !Reachable) {
    branch({[&] { execute(Switch->getBody()); }, [] {}});
    return;
  }
  Exit End = exitHere();
  if (Open.contains(nullptr))
    End.Arrivals.emplace_back();
  const llvm::SaveAndRestore Inside(Conditions, Conditions + (Open.size() > 1));
  frame().Breaks.push_back(&End);
  Reachable = false;
  inScope(Body, [&] {
    for (const Stmt *S : Body->body()) {
      for (; isa<SwitchCase>(S); S = cast<SwitchCase>(S)->getSubStmt()) {
        if (!Open.contains(S))
          continue;
        // The case before may fall through to here.
        Exit Label{End.Start, Scopes.size()};
        leaveTo(Label);
        paths().rollBack(End.Start);
        Reachable = true;
        assume(Open.lookup(S));
        arriveAt(Label);
      }
      if (!Reachable && !isa<BreakStmt>(S))
        tell(&Domain::skipped, S, Switch->getCond());
      execute(S);
    }
  });
  frame().Breaks.pop_back();
  arriveAt(End);
}

/// Whether \p Try is there only for `main` to report an error, and fail.
static bool endsProgram(const CXXTryStmt *Try, const FunctionDecl *In) {
  if (!In || !In->isMain())
    return false;
  return llvm::all_of(llvm::seq(Try->getNumHandlers()), [&](unsigned Index) {
    const Stmt *Last =
        cast<CompoundStmt>(Try->getHandler(Index)->getHandlerBlock())
            ->body_back();
    const auto *Return = dyn_cast_or_null<ReturnStmt>(Last);
    return Return && Return->getRetValue() &&
           api::constantInteger(Return->getRetValue(), In->getASTContext()) !=
               0;
  });
}

/// A handler starts from the state before the `try`.
void Interpreter::executeTry(const CXXTryStmt *Try) {
  unsigned Next = 0;
  const auto Block = [&] {
    const llvm::SaveAndRestore Inside(Tries,
                                      Tries + !endsProgram(Try, function()));
    execute(Try->getTryBlock());
  };
  const auto Handler = [&] {
    forgetChangesBy(Try->getTryBlock());
    execute(Try->getHandler(Next++)->getHandlerBlock());
  };
  SmallVector<llvm::function_ref<void()>, 2> Alternatives{Block};
  Alternatives.append(Try->getNumHandlers(), Handler);
  branch(Alternatives);
}

void Interpreter::execute(const Stmt *S) {
  for (; isa_and_nonnull<LabelStmt>(S); S = cast<LabelStmt>(S)->getSubStmt())
    arriveAtLabel(cast<LabelStmt>(S)->getDecl());
  if (!S || !Reachable)
    return;
  const llvm::SaveAndRestore Once(
      HasDumped, HasDumped || (Code.watch() && dumpIfWatched(S)));
  const auto *E = dyn_cast<Expr>(S);
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + !E);
  if (E)
    evaluate(E);
  else if (Nesting > limits::Nesting)
    giveUp();
  else if (isa<CompoundStmt, IfStmt, SwitchStmt>(S) || isLoop(S))
    inScope(S, [&] { executeControl(S); });
  else
    executeControl(S);
  if (Options.TellsAll && Reachable)
    tell(&Domain::executed, S);
}

void Interpreter::executeControl(const Stmt *S) {
  if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        declare(Variable);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    executeIf(If);
  } else if (isLoop(S)) {
    executeLoop(S);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    executeSwitch(Switch);
  } else if (const auto *Try = dyn_cast<CXXTryStmt>(S)) {
    executeTry(Try);
  } else if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    const Value Returned = evaluate(Return->getRetValue());
    addTo(frame().Returned, Returned);
    leaveTo(frame().Return);
  } else if (isa<BreakStmt>(S) && !frame().Breaks.empty()) {
    leaveTo(*frame().Breaks.back());
  } else if (isa<ContinueStmt>(S) && !frame().Continues.empty()) {
    leaveTo(*frame().Continues.back());
  } else if (const auto *Goto = dyn_cast<GotoStmt>(S)) {
    executeGoto(Goto);
  } else {
    const bool IsBody = function() && function()->getBody() == S;
    for (const Stmt *Child : S->children()) {
      if (IsBody)
        frame().Current = Child;
      if (Reachable)
        CutOffBy = nullptr;
      else if (CutOffBy && Child)
        tell(&Domain::skipped, Child, CutOffBy);
      execute(Child);
    }
  }
}

} // namespace clang::nntidy::facts
