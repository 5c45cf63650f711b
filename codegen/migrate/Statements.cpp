// Branches and loops. A path forks only at those that build a member.
#include "codegen/migrate/Follower.h"

#include "api/Types.h"
#include "api/Values.h"
#include "api/tensors/Wrappers.h"
#include "codegen/migrate/Effects.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::migrate {

bool Follower::choose(const std::string &Test, bool CanHold) {
  const auto [Known, IsNew] = Decided.try_emplace(Test, false);
  if (IsNew && CanHold) {
    if (Chosen == Choices.size())
      Choices.push_back(true);
    Known->second = Choices[Chosen++];
  }
  return Known->second;
}

/// The same for a test that may be a negation, as `!a` or `a == 0`.
bool Follower::decide(StringRef Test, bool CanHold) {
  bool Negated = false;
  for (;; Negated = !Negated)
    if (Test.starts_with("(") && Test.ends_with("==0)"))
      Test = Test.drop_front().drop_back(4);
    else if (!Test.consume_front("!"))
      break;
  if (!CanHold)
    Decided.try_emplace(Test, Negated);
  // `if (i + 1 < n)` in a loop decides the loop's next test, and so must end.
  const StringRef Bound = Test.ltrim("-0123456789");
  if (Loops == 0 || !Bound.starts_with("<") || Decided.contains(Test))
    return choose(Test.str()) != Negated;
  const bool Holds = choose(Test.str(), Raised[Bound] <= OpenIterations);
  Raised[Bound] += Holds;
  return Holds != Negated;
}

bool Follower::holds(const Expr *Test) {
  const Value Answer = evaluate(Test);
  if (Answer.Is == Kind::Object)
    return isFull(Answer);
  return Answer.Is == Kind::Integer ? Answer.Number != 0
                                    : decide(wordOf(Answer));
}

/// How often `for (i = 0; i < Bound; ++i)` runs.
int64_t Follower::count(const Value &Bound) {
  if (Bound.Is == Kind::Integer)
    return std::min<int64_t>(Bound.Number, MaxIterations + 1);
  HasOpenLoop = true;
  int64_t Count = 0;
  while (choose(compare(BO_LT, integer(Count), Bound).Word,
                Count < OpenIterations))
    ++Count;
  return Count;
}

bool Follower::matters(const Stmt *S) const {
  bool NamesParameter = false, NamesEmpty = false;
  facts::forEachStatement(S, [&](const Stmt *Part) {
    const ValueDecl *Name =
        isa<Expr>(Part) ? nameIn(cast<Expr>(Part)) : nullptr;
    const Value *Cell = Name ? Names.lookup(facts::keyOf(Name)) : nullptr;
    NamesParameter |= Cell && isParameter(*Cell);
    NamesEmpty |= Cell && Cell->Is == Kind::Object && isa<FieldDecl>(Name) &&
                  Result.Objects[Cell->Number].Children == Object::Fill::Empty;
  });
  return NamesParameter || (NamesEmpty && isa<IfStmt>(S)) || usesThis(S) ||
         Code.bodies().jumpsOut(S, S) ||
         llvm::any_of(changedIn(Code, S), [](const ValueDecl *Name) {
           const QualType Type = Name->getType();
           if (isa<VarDecl>(Name) && !Type->isReferenceType() &&
               api::kindOf(Type) == api::TypeKind::Tensor)
             return false;
           return api::canHoldState(Type) || Type->isDependentType();
         });
}

void Follower::skip(const Stmt *S) {
  facts::forEachStatement(S, [&](const Stmt *Part) {
    if (const auto *E = dyn_cast<Expr>(Part); E && nameIn(E)) {
      const Value &Held = *cellOf(nameIn(E));
      touch(Held);
      // It may get children here, and cannot lose any.
      if (Held.Is == Kind::Object &&
          Result.Objects[Held.Number].Children == Object::Fill::Empty)
        Result.Objects[Held.Number].Children = Object::Fill::Maybe;
    }
  });
  for (const ValueDecl *Name : changedIn(Code, S))
    forget(Name);
}

void Follower::declare(const VarDecl *Variable, const Expr *Initializer) {
  const QualType Type = Variable->getType();
  Value *Cell =
      Initializer && Type->isReferenceType() ? placeOf(Initializer) : nullptr;
  if (Cell)
    touch(*Cell);
  else if ((Variable->isStaticLocal() ||
            (api::isText(Type) && Type->isArrayType())) &&
           !Type.isConstant(Code.context()))
    Cell = keep(unknown(Type));
  else
    Cell = keep(Initializer ? evaluateAs(Type, Initializer) : build(Type, {}));
  Names[facts::keyOf(Variable)] = Cell;
}

Follower::Flow Follower::runLoop(const Stmt *Loop, const Expr *Test,
                                 const Stmt *Body, const Expr *Increment) {
  const llvm::SaveAndRestore Nested(Loops, Loops + 1);
  for (unsigned Done = 0, Open = 0; Done <= MaxIterations; ++Done) {
    if (Test && (Done > 0 || !isa<DoStmt>(Loop))) {
      const Value Goes = evaluate(Test);
      HasOpenLoop |= Goes.Is != Kind::Integer;
      if (Goes.Is == Kind::Integer
              ? Goes.Number == 0
              : !decide(wordOf(Goes), Open++ < OpenIterations))
        return Flow::Next;
    }
    const Flow Left = run(Body);
    if (Left == Flow::Break)
      return Flow::Next;
    if (Left == Flow::Return || Left == Flow::Stop)
      return Left;
    if (Increment)
      evaluate(Increment);
  }
  refuse(Loop->getBeginLoc(),
         "this loop runs more than " + Twine(MaxIterations) + " times");
  return Flow::Stop;
}

Follower::Flow Follower::runRange(const CXXForRangeStmt *Loop) {
  const VarDecl *Variable = Loop->getLoopVariable();
  const Expr *Range = api::unwrap(Loop->getRangeInit());
  const std::optional<api::Call> C = api::asCall(Range);
  std::vector<Value *> Items;
  if (const Value *List = listIn(Range)) {
    Items = List->Items;
  } else if (C && api::listOperationOf(*C) == api::ListOperation::Range &&
             C->Arguments.size() == 1) {
    for (const int64_t Index : llvm::seq(count(evaluate(C->Arguments[0]))))
      Items.push_back(keep(integer(Index)));
  } else {
    Items.resize(count({.Word = wordOf(evaluate(Range)) + ".size()"}));
    for (Value *&Item : Items)
      Item = keep(unknown(Variable->getType()));
  }
  if (Items.size() > MaxIterations)
    refuse(Loop->getBeginLoc(),
           "this loop runs more than " + Twine(MaxIterations) + " times");
  const llvm::SaveAndRestore Nested(Loops, Loops + 1);
  for (Value *Item : Items) {
    Value *Cell =
        Variable->getType()->isReferenceType() ? Item : keep(copyOf(*Item));
    Names[facts::keyOf(Variable)] = Cell;
    if (const auto *Parts = dyn_cast<DecompositionDecl>(Variable))
      llvm::for_each(Parts->bindings(),
                     [&](const BindingDecl *Part) { forget(Part); });
    const Flow Left = run(Loop->getBody());
    if (Left == Flow::Break)
      break;
    if (Left == Flow::Return || Left == Flow::Stop)
      return Left;
  }
  return Flow::Next;
}

Follower::Flow Follower::run(const Stmt *S) {
  if (hasStopped())
    return Flow::Stop;
  if (!S)
    return Flow::Next;
  if (const auto *E = dyn_cast<Expr>(S)) {
    evaluate(E);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D))
        declare(Variable, Variable->getInit());
  } else if (const auto *Block = dyn_cast<CompoundStmt>(S)) {
    for (const Stmt *Each : Block->body())
      if (const Flow Left = run(Each); Left != Flow::Next)
        return Left;
  } else if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    if (Return->getRetValue())
      Returned = evaluate(Return->getRetValue());
    return Flow::Return;
  } else if (isa<BreakStmt, ContinueStmt>(S)) {
    return isa<BreakStmt>(S) ? Flow::Break : Flow::Continue;
  } else if (!matters(S)) {
    skip(S);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    run(If->getInit());
    run(If->getConditionVariableDeclStmt());
    const bool Holds = [&] {
      const llvm::SaveAndRestore Testing(InBranchTest, true);
      return If->getCond() && holds(If->getCond());
    }();
    return run(Holds ? If->getThen() : If->getElse());
  } else if (const auto *For = dyn_cast<ForStmt>(S)) {
    run(For->getInit());
    return runLoop(S, For->getCond(), For->getBody(), For->getInc());
  } else if (const auto *While = dyn_cast<WhileStmt>(S)) {
    return runLoop(S, While->getCond(), While->getBody(), nullptr);
  } else if (const auto *Do = dyn_cast<DoStmt>(S)) {
    return runLoop(S, Do->getCond(), Do->getBody(), nullptr);
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(S)) {
    run(Range->getInit());
    return runRange(Range);
  } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
    return runSwitch(Switch);
  } else if (const auto *Marked = dyn_cast<AttributedStmt>(S)) {
    return run(Marked->getSubStmt());
  } else {
    refuse(S->getBeginLoc(),
           "members are built in a try block, or around a goto");
  }
  return hasStopped() ? Flow::Stop : Flow::Next;
}

Follower::Flow Follower::runSwitch(const SwitchStmt *Switch) {
  run(Switch->getInit());
  run(Switch->getConditionVariableDeclStmt());
  const std::string Tested = wordOf(evaluate(Switch->getCond()));
  const SwitchCase *Taken = nullptr;
  for (const SwitchCase *Each = Switch->getSwitchCaseList(); Each;
       Each = Each->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Each);
    if (!Case) {
      Taken = Each;
    } else if (choose(Tested + " is " + wordOf(evaluate(Case->getLHS())))) {
      Taken = Each;
      break;
    }
  }
  for (const Stmt *S : Switch->getBody()->children()) {
    if (!Taken || S->getEndLoc() < Taken->getBeginLoc())
      continue;
    while (const auto *Label = dyn_cast<SwitchCase>(S))
      S = Label->getSubStmt();
    if (const Flow Left = run(S); Left != Flow::Next)
      return Left == Flow::Break ? Flow::Next : Left;
  }
  return Flow::Next;
}

} // namespace clang::nntidy::migrate
