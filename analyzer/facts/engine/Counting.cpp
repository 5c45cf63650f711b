// The loops of an exact run. One whose test is decided runs as it really does.
// Any other is taken to run at least once: a first iteration, and then a last
// one that starts from what holds both before and after the first.
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/engine/Interpreter.h"
#include "facts/engine/Limits.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

struct Interpreter::CountedLoop {
  const Stmt *Site;
  /// Whether there is an iteration after so many.
  llvm::function_ref<TermId(size_t)> Continues;
  /// It is given the iteration's number, if that is known.
  llvm::function_ref<void(TermId)> Body;
  const Expr *Increment = nullptr;
  unsigned MostIterations = 0;
  bool IsEndless = false;
};

static bool indexesCollection(const Stmt *Loop) {
  bool Found = false;
  forEachStatement(Loop, [&](const Stmt *S) {
    const std::optional<api::Call> C = api::asCall(S);
    Found |= isa<ArraySubscriptExpr>(S) ||
             (C && llvm::is_contained(
                       {api::Operation::Element, api::Operation::ListChildren},
                       api::operationOf(*C)));
  });
  return Found;
}

/// Loops that build or run layers are worth counting, and epochs are not.
unsigned Interpreter::iterationsWorthCounting(const Stmt *Loop,
                                              const Expr *Test) {
  if (const auto *Bound = dyn_cast_or_null<BinaryOperator>(Test);
      Bound && Bound->isRelationalOp() &&
      !Bound->HasSideEffects(Code.context())) {
    const double From = Table[evaluate(Bound->getLHS()).Term].Number,
                 To = Table[evaluate(Bound->getRHS()).Term].Number;
    // A width that is halved gets far in few iterations.
    if (const auto *For = dyn_cast<ForStmt>(Loop);
        For && isa_and_nonnull<UnaryOperator>(For->getInc()) &&
        std::abs(To - From) > limits::CountedIterations)
      return 0;
  }
  if (Code.may(Loop, Action::Differentiates | Action::Updates))
    return 0;
  const bool IsBuilding = llvm::any_of(Frames, [](const Frame *Each) {
    return isa_and_nonnull<CXXConstructorDecl>(Each->Function) ||
           api::isForward(Each->Function);
  });
  return IsBuilding || !Code.may(Loop, Action::RunsModule) ||
                 indexesCollection(Loop) || isa<CXXForRangeStmt>(Loop)
             ? limits::CountedIterations
             : 2;
}

void Interpreter::iterate(const CountedLoop &Loop, Exit &End, TermId Index) {
  Exit Next = exitHere();
  frame().Breaks.push_back(&End);
  frame().Continues.push_back(&Next);
  inScope(nullptr, [&] { Loop.Body(Index); });
  frame().Breaks.pop_back();
  frame().Continues.pop_back();
  arriveAt(Next);
  execute(Loop.Increment);
}

/// The iterations that are left after \p Done.
void Interpreter::summarize(const CountedLoop &Loop, Exit &End, size_t Done,
                            ObjectId FirstObject) {
  const llvm::SaveAndRestore Deeper(Summaries, Summaries + 1);
  const llvm::SaveAndRestore Inside(Conditions, Conditions + 1);
  Exit Either = exitHere();
  iterate(Loop, End, Table.integer(static_cast<int64_t>(Done)));
  if (!Reachable)
    return;
  Either.Arrivals.emplace_back();
  arriveAt(Either);
  forgetChangesBy(Loop.Site);
  if (Summaries <= limits::RepeatedLoops) {
    Loop.Continues(Done + 1);
    LastIterations.push_back(
        {FirstObject, Memory.objectCount(), State.Tests.here()});
    iterate(Loop, End, 0);
    LastIterations.pop_back();
  }
  Reachable &= !Loop.IsEndless;
}

void Interpreter::count(const CountedLoop &Loop) {
  const unsigned Start = CountingSince.value_or(Steps);
  const ObjectId FirstObject = Memory.objectCount();
  Exit End = exitHere();
  for (size_t Done = 0; Reachable; ++Done) {
    const TermId Test = Table.truth(Loop.Continues(Done));
    const std::optional<bool> Holds = State.Tests.decide(Test);
    if (Holds == false)
      break;
    if (!Holds || Done >= Loop.MostIterations ||
        Steps - Start > Options.LoopSteps || Steps >= limits::Steps / 2) {
      if (!Holds)
        tell(&Domain::presumed, Test);
      summarize(Loop, End, Done, FirstObject);
      break;
    }
    const llvm::SaveAndRestore Counting(CountingSince, std::optional(Start));
    iterate(Loop, End, Table.integer(static_cast<int64_t>(Done)));
  }
  arriveAt(End);
}

void Interpreter::countLoop(const Stmt *Site) {
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(Site)) {
    execute(Range->getInit());
    Value Elements = evaluate(Range->getRangeInit());
    tell(&Domain::iterating, Range, Elements);
    TermId Length = 0;
    tell(&Domain::measured, Elements, Length);
    const auto Continues = [&](size_t Done) {
      return Table.apply(BO_LT, Table.integer(static_cast<int64_t>(Done)),
                         Length);
    };
    const auto Body = [&](TermId Index) {
      const VarDecl *Variable = Range->getLoopVariable();
      bind(Variable, partOf(Elements, Index, Variable->getType()),
           Range->getRangeInit());
      execute(Range->getBody());
    };
    return count({Site, Continues, Body, nullptr,
                  iterationsWorthCounting(Site, nullptr)});
  }
  const auto *For = dyn_cast<ForStmt>(Site);
  const auto *While = dyn_cast<WhileStmt>(Site);
  const auto *Do = dyn_cast<DoStmt>(Site);
  const Expr *Test = For     ? For->getCond()
                     : While ? While->getCond()
                             : Do->getCond();
  const Stmt *Block = For     ? For->getBody()
                      : While ? While->getBody()
                              : Do->getBody();
  execute(For ? For->getInit() : nullptr);
  const auto Continues = [&](size_t Done) {
    execute(While ? While->getConditionVariableDeclStmt() : nullptr);
    return !Test || (Do && Done == 0) ? Table.integer(1) : evaluate(Test).Term;
  };
  const auto Body = [&](TermId) { execute(Block); };
  const std::optional<int64_t> Fixed =
      Test ? api::constantInteger(Test, Code.context()) : 1;
  // `do { ... } while (false)` is counted to its end.
  count({Site, Continues, Body, For ? For->getInc() : nullptr,
         Fixed ? *Fixed == 0 : iterationsWorthCounting(Site, Test),
         Fixed.value_or(0) != 0});
}

} // namespace clang::nntidy::facts
