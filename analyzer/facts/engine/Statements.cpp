// Control flow.
#include "facts/engine/Interpreter.h"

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
  const llvm::SaveAndRestore Inside(Conditions, Conditions + 1);
  Exit End{Memory.mark()};
  for (const llvm::function_ref<void()> Alternative : Alternatives) {
    Memory.rollBack(End.Start);
    Reachable = true;
    Alternative();
    leaveTo(End);
  }
  arriveAt(End);
}

void Interpreter::loop(const Stmt *Site, const Stmt *Body,
                       const Stmt *Increment, const Value &Elements) {
  if (!Reachable)
    return;
  // `do { ... } while (false)` only makes a block of a macro.
  const auto *Do = dyn_cast<DoStmt>(Site);
  const bool Repeats =
      !Do || api::constantInteger(Do->getCond(), Code.context()) != 0;
  const unsigned Passes = Repeats ? beginLoop(Site, Elements) : 1;
  const ObjectId FirstObject = Memory.objects().size();
  Exit End{Memory.mark()};
  if (!Do && Passes == 1)
    End.Paths.emplace_back();
  for (unsigned Pass = 0; Pass < Passes && Reachable; ++Pass) {
    Exit NextPass{Memory.mark()};
    const size_t FirstCall = Result.Registrations.size();
    if (Repeats)
      Repetitions.push_back({Site, &NextPass, Conditions, Frames.size(),
                             static_cast<ObjectId>(Memory.objects().size()),
                             static_cast<CellId>(Memory.cells().size()),
                             Pass == 0});
    frame().Breaks.push_back(&End);
    frame().Continues.push_back(&NextPass);
    execute(Body);
    frame().Breaks.pop_back();
    frame().Continues.pop_back();
    arriveAt(NextPass);
    execute(Increment);
    if (Repeats)
      Repetitions.pop_back();
    if (!Reachable)
      for (Registration &Call :
           llvm::drop_begin(Result.Registrations, FirstCall))
        if (Call.RepeatedBy == Site)
          Call.RepeatedBy = nullptr;
  }
  arriveAt(End);
  if (!Repeats)
    return;
  for (ObjectId Id = FirstObject; Id < Memory.objects().size(); ++Id)
    Memory.object(Id).IsElement |= Memory.object(Id).Origin != Birth::Existing;
  endLoop();
}

bool Interpreter::isInEveryPass() const {
  return !Repetitions.empty() && Conditions == Repetitions.back().Conditions &&
         Repetitions.back().NextPass->Paths.empty() &&
         llvm::all_of(
             llvm::drop_begin(Frames, Repetitions.back().Frames),
             [](const Frame *Callee) { return Callee->Return.Paths.empty(); });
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
  const llvm::SaveAndRestore Inside(Conditions, Conditions + 1);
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
  loop(For, For->getBody(), nullptr, Elements);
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
    // `TORCH_CHECK(false)` and the like never come back.
    else if (If->getIfLoc().isMacroID() &&
             api::constantInteger(If->getCond(), Code.context()).value_or(0) !=
                 0)
      execute(If->getThen());
    else
      branch(
          {[&] { execute(If->getThen()); }, [&] { execute(If->getElse()); }});
  } else if (const auto *For = dyn_cast<ForStmt>(S)) {
    execute(For->getInit());
    execute(For->getCond());
    loop(For, For->getBody(), For->getInc());
  } else if (const auto *While = dyn_cast<WhileStmt>(S)) {
    execute(While->getConditionVariableDeclStmt());
    execute(While->getCond());
    loop(While, While->getBody(), nullptr);
  } else if (const auto *Do = dyn_cast<DoStmt>(S)) {
    loop(Do, Do->getBody(), Do->getCond());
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
    for (const Stmt *Child : S->children()) {
      if (frame().Function && frame().Function->getBody() == S)
        frame().Current = Child;
      execute(Child);
    }
  }
}

} // namespace clang::nntidy::facts
