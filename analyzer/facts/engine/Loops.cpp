#include "facts/engine/Interpreter.h"

#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

bool Interpreter::isInEveryIteration() const {
  const Iteration *Inner = iteration();
  return Inner && Conditions == Inner->Conditions &&
         Inner->Next->Arrivals.empty() &&
         llvm::all_of(llvm::drop_begin(Frames, Inner->Frames),
                      [](const Frame *Callee) {
                        return Callee->Return.Arrivals.empty();
                      });
}

/// Each iteration that runs stands for any, so it starts without the constants
/// that the loop may change.
void Interpreter::repeat(const Stmt *Site, const Expr *Test,
                         llvm::function_ref<void()> Body,
                         const Expr *Increment) {
  if (!Reachable)
    return;
  if (neverRuns(Site, Test))
    return tell(&Domain::skipped, Site, Test);
  const bool RunsTwice = Options.Loops == RunOptions::Twice &&
                         Iterations.size() < limits::RepeatedLoops;
  const LoopId Id = State.Loops.size();
  State.Loops.push_back({Site, loop()});
  const ObjectId FirstObject = Memory.objectCount();
  Exit End = exitHere();
  if (!isa<DoStmt>(Site) && !RunsTwice && Options.Loops != RunOptions::Once)
    End.Arrivals.emplace_back();
  for (int Count = 0; Count < (RunsTwice ? 2 : 1) && Reachable; ++Count) {
    forgetChangesBy(Site);
    Exit Next = exitHere();
    Iterations.push_back({Id, Site, Count == 0, Memory.objectCount(),
                          static_cast<CellId>(Memory.cells().size()), &Next,
                          Conditions, Frames.size()});
    tell(&Domain::beginIteration);
    frame().Breaks.push_back(&End);
    frame().Continues.push_back(&Next);
    inScope(nullptr, [&] {
      if (const auto *While = dyn_cast<WhileStmt>(Site))
        execute(While->getConditionVariableDeclStmt());
      testLoop(Site, Test);
      tell(&Domain::beginBody);
      Body();
    });
    frame().Breaks.pop_back();
    frame().Continues.pop_back();
    arriveAt(Next);
    execute(Increment);
    tell(&Domain::endIteration);
    Iterations.pop_back();
  }
  arriveAt(End);
  forgetChangesBy(Site);
  for (const ObjectId Made : llvm::seq(FirstObject, Memory.objectCount()))
    Memory.object(Made).IsElement |=
        Memory.object(Made).Origin != Birth::Existing;
}

void Interpreter::executeLoop(const Stmt *Site) {
  if (isExact()) {
    countLoop(Site);
  } else if (const auto *For = dyn_cast<ForStmt>(Site)) {
    execute(For->getInit());
    repeat(
        For, For->getCond(), [&] { execute(For->getBody()); }, For->getInc());
  } else if (const auto *While = dyn_cast<WhileStmt>(Site)) {
    repeat(
        While, While->getCond(), [&] { execute(While->getBody()); }, nullptr);
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(Site)) {
    execute(Range->getInit());
    Value Elements = evaluate(Range->getRangeInit());
    tell(&Domain::iterating, Range, Elements);

    const auto Body = [&] {
      bind(Range->getLoopVariable(), elementOf(Elements, 0),
           Range->getRangeInit());
      execute(Range->getBody());
    };
    repeat(Range, nullptr, Body, nullptr);
  } else if (const auto *Do = cast<DoStmt>(Site);
             api::constantInteger(Do->getCond(), Code.context()) != 0) {
    repeat(Do, nullptr, [&] { execute(Do->getBody()); }, Do->getCond());
  } else {
    // `do { ... } while (false)` only makes a block of a macro.
    Exit End = exitHere();
    frame().Breaks.push_back(&End);
    frame().Continues.push_back(&End);
    execute(Do->getBody());
    frame().Breaks.pop_back();
    frame().Continues.pop_back();
    arriveAt(End);
  }
}

} // namespace clang::nntidy::facts
