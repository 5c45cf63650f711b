// Lambdas, functions that are passed around, and callbacks.
#include "api/Threads.h"
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

Value Interpreter::closureOf(const FunctionDecl *Function, const Expr *Site) {
  if (!Code.isUsers(Function))
    return {};
  Object Closure{Sort::Closure, Birth::Built, nullptr, Site};
  Closure.Function = Function;
  return {{Memory.add(std::move(Closure))}};
}

Value Interpreter::evaluateLambda(const LambdaExpr *Lambda) {
  Object Closure{Sort::Closure, Birth::Built, Lambda->getLambdaClass(), Lambda};
  Closure.Function = Lambda->getCallOperator();
  Closure.Self = frame().Self;
  SmallVector<std::pair<const ValueDecl *, Value>, 2> Inside;
  for (const LambdaCapture &Capture : Lambda->captures()) {
    if (!Capture.capturesVariable()) {
      unite(Closure.Captured, frame().Self);
      continue;
    }
    const ValueDecl *Name = Capture.getCapturedVar();
    if (Lambda->isInitCapture(&Capture))
      declare(cast<VarDecl>(Name));
    const Value Outside = variable(Name);
    unite(Closure.Captured, Outside.Objects);
    Inside.emplace_back(Name, captured(Lambda, Capture, Outside));
  }
  if (!isExact())
    exposeChangesBy(Lambda);
  const ObjectId Id = Memory.add(std::move(Closure));
  Captures[Id] = std::move(Inside);
  return {{Id}};
}

std::optional<Value> Interpreter::callClosures(const Ids &Closures,
                                               ArrayRef<Value> Arguments,
                                               const Expr *Site,
                                               const FunctionDecl *Instance) {
  SmallVector<std::pair<ObjectId, const FunctionDecl *>, 1> Targets;
  bool AllKnown = true;
  for (const ObjectId Id : Memory.only(Sort::Closure, Closures)) {
    const FunctionDecl *Function = Memory.object(Id).Function;
    if (Instance && Function && keyOf(Instance) == keyOf(Function))
      Function = Instance;
    const FunctionDecl *Definition = Code.definitionOf(Function);
    if (Definition && canEnter(Definition)) {
      Targets.emplace_back(Id, Definition);
      continue;
    }
    AllKnown = false;
    if (Definition)
      missesActions(Definition);
  }
  if (Targets.size() == 1 && AllKnown)
    return enterClosure(Targets[0].first, Targets[0].second, Arguments, Site);
  Value Returned;
  size_t Next = 0;
  const auto RunNext = [&] {
    if (const size_t Index = Next++; Index < Targets.size())
      Returned.add(enterClosure(Targets[Index].first, Targets[Index].second,
                                Arguments, Site));
  };
  if (!Targets.empty())
    branch(SmallVector<llvm::function_ref<void()>, 2>(
        Targets.size() + (AllKnown ? 0 : 1), RunNext));
  return AllKnown && !Targets.empty() ? std::optional(Returned) : std::nullopt;
}

static const FunctionDecl *onlyFunction(const Heap &Memory,
                                        const Ids &Closures) {
  return Closures.size() == 1 ? Memory.object(Closures.front()).Function
                              : nullptr;
}

std::optional<Value> Interpreter::runCallback(const Ids &Closures,
                                              ArrayRef<Value> Arguments,
                                              const Expr *Site) {
  const Callback Running{onlyFunction(Memory, Closures), Site};
  tell(&Domain::beginCallback, Running);
  std::optional<Value> Returned = callClosures(Closures, Arguments, Site);
  tell(&Domain::endCallback, Running);
  return Returned;
}

/// Runs the first of \p Arguments on the rest, as if that could happen at once.
void Interpreter::startThread(QualType Handle, ArrayRef<Value> Arguments,
                              const Expr *Site) {
  const Ids Closures =
      Arguments.empty() ? Ids()
                        : Memory.only(Sort::Closure, Arguments.front().Objects);
  if (Closures.empty())
    return;
  const Callback Running{onlyFunction(Memory, Closures), Site,
                         /*OnNewThread=*/true, !api::joinsItself(Handle)};
  const auto Body = [&] {
    // Other threads go on meanwhile.
    Known.forgetChangeable();
    if (function())
      forgetChangesBy(function()->getBody());
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Running.Function);
    if (!Method || !Method->isInstance() || Method->getParent()->isLambda())
      callClosures(Closures, Arguments.drop_front(), Site);
    else if (const FunctionDecl *Definition = Code.definitionOf(Method);
             Definition && Arguments.size() > 1 && !Method->isVirtual() &&
             canEnter(Definition))
      enter(Definition, Arguments[1].Objects, Arguments.drop_front(2), Site);
    else
      for (const Value &Argument : Arguments)
        escape(Argument.Objects);
  };
  tell(&Domain::beginCallback, Running);
  branch({Body, [] {}});
  tell(&Domain::endCallback, Running);
}

Value Interpreter::runCallbacks(const Invocation &Call, const Value &Elements) {
  Value Returned;
  const SmallVector<Value, 2> Arguments(
      2, {Elements.Objects, Elements.Cells, Elements.IsElement});
  for (const auto &[Written, Argument] :
       llvm::zip(Call.Written, Call.Arguments)) {
    if (Written->getType()->isMemberPointerType())
      escape(Call.objects());
    else if (const Ids Closures = Memory.only(Sort::Closure, Argument.Objects);
             !Closures.empty())
      Returned.add(
          runCallback(Closures, Arguments, Call.site()).value_or(Value()));
  }
  return {Returned.Objects};
}

} // namespace clang::nntidy::facts
