// Lambdas, functions that are passed around, and callbacks.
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
  for (const LambdaCapture &Capture : Lambda->captures()) {
    if (Lambda->isInitCapture(&Capture))
      declare(cast<VarDecl>(Capture.getCapturedVar()));
    unite(Closure.Captured, Capture.capturesVariable()
                                ? variable(Capture.getCapturedVar()).Objects
                                : frame().Self);
  }
  return {{Memory.add(std::move(Closure))}};
}

std::optional<Value> Interpreter::callClosures(const Ids &Closures,
                                               ArrayRef<Value> Arguments,
                                               const Expr *Site,
                                               const FunctionDecl *Instance) {
  SmallVector<std::pair<const FunctionDecl *, Ids>, 1> Targets;
  bool AllKnown = true;
  for (const ObjectId Id : Memory.only(Sort::Closure, Closures)) {
    const FunctionDecl *Function = Memory.object(Id).Function;
    if (Instance && Function && keyOf(Instance) == keyOf(Function))
      Function = Instance;
    const FunctionDecl *Definition = Code.definitionOf(Function);
    if (Definition && canEnter(Definition)) {
      Targets.emplace_back(Definition, Memory.object(Id).Self);
      continue;
    }
    AllKnown = false;
    if (Definition)
      missesActions(Definition);
  }
  if (Targets.size() == 1 && AllKnown)
    return enter(Targets[0].first, Targets[0].second, Arguments, Site);
  Value Returned;
  size_t Next = 0;
  const auto RunNext = [&] {
    if (const size_t Index = Next++; Index < Targets.size())
      Returned.add(
          enter(Targets[Index].first, Targets[Index].second, Arguments, Site));
  };
  if (!Targets.empty())
    branch(SmallVector<llvm::function_ref<void()>, 2>(
        Targets.size() + (AllKnown ? 0 : 1), RunNext));
  return AllKnown && !Targets.empty() ? std::optional(Returned) : std::nullopt;
}

Value Interpreter::runCallbacks(const Invocation &Call, const Value &Elements) {
  Value Returned;
  const SmallVector<Value, 2> Arguments(2, Elements);
  for (const auto &[Written, Argument] :
       llvm::zip(Call.Written, Call.Arguments)) {
    if (Written->getType()->isMemberPointerType())
      escape(Call.objects());
    else if (!Memory.only(Sort::Closure, Argument.Objects).empty())
      Returned.add(callClosures(Argument.Objects, Arguments, Call.site())
                       .value_or(Value()));
  }
  return {Returned.Objects};
}

} // namespace clang::nntidy::facts
