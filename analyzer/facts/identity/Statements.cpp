// Control flow.
#include "facts/identity/Interpreter.h"

#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

void Interpreter::leaveTo(Exit &Target) {
  if (Reachable)
    Target.Paths.push_back(Memory.changesSince(Target.Start));
  Reachable = false;
}

void Interpreter::arriveAt(Exit &Target) {
  if (Reachable && Target.Paths.empty())
    return;
  leaveTo(Target);
  Memory.rollBack(Target.Start);
  Memory.join(Target.Paths);
  Reachable = !Target.Paths.empty();
  Target.Paths.clear();
}

void Interpreter::branch(ArrayRef<llvm::function_ref<void()>> Alternatives) {
  if (!Reachable)
    return;
  Exit End{Memory.mark()};
  for (const llvm::function_ref<void()> Alternative : Alternatives) {
    Memory.rollBack(End.Start);
    Reachable = true;
    Alternative();
    leaveTo(End);
  }
  arriveAt(End);
}

void Interpreter::loop(const Stmt *Body, const Stmt *Increment, bool MaySkip) {
  if (!Reachable)
    return;
  Exit End{Memory.mark()};
  Exit NextPass{Memory.mark()};
  if (MaySkip)
    End.Paths.emplace_back();
  frame().Breaks.push_back(&End);
  frame().Continues.push_back(&NextPass);
  execute(Body);
  frame().Breaks.pop_back();
  frame().Continues.pop_back();
  arriveAt(NextPass);
  execute(Increment);
  arriveAt(End);
}

void Interpreter::executeSwitch(const SwitchStmt *Switch) {
  execute(Switch->getInit());
  execute(Switch->getConditionVariableDeclStmt());
  execute(Switch->getCond());
  const auto *Body = dyn_cast<CompoundStmt>(Switch->getBody());
  if (!Body || !Reachable) {
    branch({[&] { execute(Switch->getBody()); }, [] {}});
    return;
  }
  Exit End{Memory.mark()};
  bool HasDefault = false;
  frame().Breaks.push_back(&End);
  for (const Stmt *S : Body->body()) {
    for (; isa<SwitchCase>(S); S = cast<SwitchCase>(S)->getSubStmt()) {
      HasDefault |= isa<DefaultStmt>(S);
      Exit Label{End.Start, {Heap::Changes()}};
      arriveAt(Label);
    }
    execute(S);
  }
  frame().Breaks.pop_back();
  if (!HasDefault)
    End.Paths.emplace_back();
  arriveAt(End);
}

void Interpreter::executeRangeFor(const CXXForRangeStmt *For) {
  execute(For->getInit());
  const Expr *Range = For->getRangeInit();
  const VarDecl *Variable = For->getLoopVariable();
  Value Elements = evaluate(Range);
  if (api::kindOf(Range->getType()) == api::TypeKind::Module)
    Elements = registryOf(Elements, Variable->getType(), Range);
  Elements.IsElement = true;
  bind(Variable, Elements, Range);
  loop(For->getBody(), nullptr, /*MaySkip=*/true);
}

void Interpreter::execute(const Stmt *S) {
  if (!S)
    return;
  // Any `goto` may lead here.
  if (isa<LabelStmt>(S))
    Reachable = true;
  if (!Reachable)
    return;
  if (const auto *E = dyn_cast<Expr>(S)) {
    evaluate(E);
    return;
  }
  const llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  if (Nesting > MaxNesting)
    giveUp();
  else
    executeControl(S);
}

void Interpreter::executeControl(const Stmt *S) {
  if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        declare(Variable);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    execute(If->getInit());
    execute(If->getConditionVariableDeclStmt());
    execute(If->getCond());
    if (If->isConstexpr() && !If->getCond()->isValueDependent())
      execute(If->getNondiscardedCase(Code.context()).value_or(nullptr));
    else
      branch(
          {[&] { execute(If->getThen()); }, [&] { execute(If->getElse()); }});
  } else if (const auto *For = dyn_cast<ForStmt>(S)) {
    execute(For->getInit());
    execute(For->getCond());
    loop(For->getBody(), For->getInc(), /*MaySkip=*/true);
  } else if (const auto *While = dyn_cast<WhileStmt>(S)) {
    execute(While->getConditionVariableDeclStmt());
    execute(While->getCond());
    loop(While->getBody(), nullptr, /*MaySkip=*/true);
  } else if (const auto *Do = dyn_cast<DoStmt>(S)) {
    loop(Do->getBody(), Do->getCond(), /*MaySkip=*/false);
  } else if (const auto *RangeFor = dyn_cast<CXXForRangeStmt>(S)) {
    executeRangeFor(RangeFor);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    executeSwitch(Switch);
  } else if (const auto *Try = dyn_cast<CXXTryStmt>(S)) {
    const auto Handlers = [&] {
      for (const unsigned I : llvm::seq(Try->getNumHandlers()))
        branch(
            {[&] { execute(Try->getHandler(I)->getHandlerBlock()); }, [] {}});
    };
    branch({[&] { execute(Try->getTryBlock()); }, Handlers});
  } else if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    if (Return->getRetValue())
      frame().Returned.add(evaluate(Return->getRetValue()));
    leaveTo(frame().Return);
  } else if (isa<BreakStmt>(S) && !frame().Breaks.empty()) {
    leaveTo(*frame().Breaks.back());
  } else if (isa<ContinueStmt>(S) && !frame().Continues.empty()) {
    leaveTo(*frame().Continues.back());
  } else {
    for (const Stmt *Child : S->children())
      execute(Child);
  }
}

} // namespace clang::nntidy::facts
