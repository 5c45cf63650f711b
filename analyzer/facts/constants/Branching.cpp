// The engine's part where a condition picks the code that runs.
#include "facts/Walk.h"
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

void Interpreter::assume(TermId Test) {
  if (!Table[Test].isTest())
    return;
  State.Tests.assume(Test);
  tell(&Domain::assumed, Test);
}

TermId Interpreter::choose(const Expr *Test, const Stmt *Then, const Stmt *Else,
                           llvm::function_ref<void(const Stmt *)> Visit) {
  const TermId Holds = Table.truth(evaluate(Test).Term);
  if (const std::optional<bool> Decided = State.Tests.decide(Holds)) {
    if (const Stmt *Other = *Decided ? Else : Then; Other && Reachable)
      tell(&Domain::skipped, Other, Test);
    const bool WasReachable = Reachable;
    inScope(nullptr, [&] { Visit(*Decided ? Then : Else); });
    if (WasReachable && !Reachable)
      CutOffBy = Test;
    return Table.integer(*Decided);
  }
  if (isExact() && passAssertion(Holds, Then, Else)) {
    inScope(nullptr,
            [&] { Visit(State.Tests.decide(Holds) == true ? Then : Else); });
    return Holds;
  }
  const auto Side = [&](TermId Assumed, const Stmt *Branch) {
    assume(Assumed);
    Visit(Branch);
  };
  branch(
      {[&] { Side(Holds, Then); }, [&] { Side(Table.negation(Holds), Else); }},
      Holds);
  return Holds;
}

Value Interpreter::evaluateChoice(const ConditionalOperator *Choice) {
  std::optional<Value> Either;
  choose(Choice->getCond(), Choice->getTrueExpr(), Choice->getFalseExpr(),
         [&](const Stmt *Side) { addTo(Either, evaluate(cast<Expr>(Side))); });
  Value Found = Either.value_or(Value());
  Found.IsElement |= Found.Cells.size() > 1;
  return Found;
}

Value Interpreter::evaluateLogical(const BinaryOperator *Binary) {
  const bool IsAnd = Binary->getOpcode() == BO_LAnd;
  TermId Right = 0;
  const TermId Left =
      choose(Binary->getLHS(), IsAnd ? Binary->getRHS() : nullptr,
             IsAnd ? nullptr : Binary->getRHS(), [&](const Stmt *Side) {
               if (Side)
                 Right = evaluate(Binary->getRHS()).Term;
             });
  return {.Term = Table.apply(Binary->getOpcode(), Left, Right)};
}

/// The labels that may be chosen, each with its test. Null stands for going
/// past all of them.
llvm::SmallDenseMap<const Stmt *, TermId>
Interpreter::openLabels(const SwitchStmt *Switch) {
  TermId Chosen = evaluate(Switch->getCond()).Term;
  Chosen = Chosen ? Chosen : Table.symbol();
  llvm::SmallDenseMap<const Stmt *, TermId> Open;
  const Stmt *Default = nullptr;
  bool IsDecided = false;
  for (const SwitchCase *Label = Switch->getSwitchCaseList(); Label;
       Label = Label->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Label);
    if (!Case) {
      Default = Label;
      continue;
    }
    const TermId Test = Table.apply(
        BO_EQ, Chosen, Case->getRHS() ? 0 : evaluate(Case->getLHS()).Term);
    const std::optional<bool> Holds = State.Tests.decide(Test);
    if (Holds != false)
      Open[Label] = Test;
    IsDecided |= Holds == true;
  }
  if (!IsDecided)
    Open[Default] = 0;
  return Open;
}

/// Whether a loop's test fails before its first iteration.
bool Interpreter::neverRuns(const Stmt *Loop, const Expr *Test) {
  const auto *While = dyn_cast<WhileStmt>(Loop);
  return Test && !Test->HasSideEffects(Code.context()) &&
         !(While ? While->getConditionVariable()
                 : cast<ForStmt>(Loop)->getConditionVariable()) &&
         State.Tests.decide(Table.truth(evaluate(Test).Term)) == false;
}

/// Evaluates the test at the top of an iteration.
void Interpreter::testLoop(const Stmt *Loop, const Expr *Test) {
  const TermId Holds = evaluate(Test).Term;
  const auto *For = dyn_cast<ForStmt>(Loop);
  Iterations.back().IsEndless =
      Test ? Table.truth(Holds) == Table.integer(1) : For != nullptr;
  if (const auto *Counters =
          For ? dyn_cast_or_null<DeclStmt>(For->getInit()) : nullptr)
    for (const Decl *Counter : Counters->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Counter))
        Iterations.back().Counters.push_back(variable(Variable).Term);
}

/// The objects that \p Root names, without running it.
Ids Interpreter::namedIn(const Stmt *Root) {
  Ids Found;
  llvm::SmallPtrSet<const Stmt *, 8> Bases;
  forEachStatement(Root, [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
      if (Variables.contains(Name->getDecl()))
        unite(Found, variable(Name->getDecl()).Objects);
    } else if (const auto *Access = dyn_cast<MemberExpr>(S)) {
      const Expr *Base = api::unwrap(Access->getBase());
      const auto *Field = dyn_cast<FieldDecl>(Access->getMemberDecl());
      if (isa<CXXThisExpr>(Base) &&
          (Field || !Code.isUsers(Access->getMemberDecl())))
        Bases.insert(Base);
      if (isa<CXXThisExpr>(Base) && Field)
        unite(Found, member({frame().Self}, Field).Objects);
    } else if (isa<CXXThisExpr>(S) && !Bases.contains(S)) {
      unite(Found, frame().Self);
    }
  });
  return Found;
}

} // namespace clang::nntidy::facts
