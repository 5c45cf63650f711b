#include "facts/advice/Loaders.h"

#include "api/Runtime.h"
#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::RuntimeCall;

void Loaders::forEach(const Ids &Objects,
                      llvm::function_ref<void(Loader &)> Visit) {
  for (const ObjectId Id : Objects)
    if (auto *Known = All.find(Id); Known != All.end())
      Visit(Known->second);
}

/// Hands the option on to options, or to a loader, that are made from others.
void Loaders::inherit(const Ids &From, Value &Made, bool IsLoader) {
  for (const ObjectId Id : From)
    if (const Expr *Option = Dropping.lookup(Id)) {
      if (IsLoader) {
        Made = {{Memory.add({Sort::Options, Birth::Built, nullptr, Option})}};
        All.insert({Made.Objects.front(), {Option}});
        return;
      }
      for (const ObjectId Options : Memory.only(Sort::Options, Made.Objects))
        if (!All.contains(Options))
          Dropping[Options] = Option;
    }
}

void Loaders::constructed(Creation &New) {
  if (const std::optional<size_t> Flag = api::dropLastFlagOf(New.Type);
      Flag && *Flag < New.Arguments.size() && Engine.flag(New, *Flag) == true)
    for (const ObjectId Id : New.Result.Objects)
      Dropping[Id] = New.Site;
  else if (!Dropping.empty())
    inherit(New.objects(), New.Result,
            api::runtimePartOf(New.Type) == api::RuntimePart::Loader);
}

void Loaders::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.How == api::Operation::RunModule && !Runs.current().IsFunction)
    State.markLoops(Engine.loop(), RunModels);
  if (api::setsDropLast(C) && Engine.flag(Call, 0) == true)
    for (const ObjectId Id :
         unionOf(Call.Result.Objects, Call.Receiver.Objects))
      Dropping[Id] = C.Site;
  else if (Call.Through == Invocation::Library && !Dropping.empty())
    inherit(Call.objects(), Call.Result, api::makesLoader(C));

  const RuntimeCall Does = api::runtimeCallOf(C);
  if (Call.How != api::Operation::None ||
      (Does != RuntimeCall::Fit && Does != RuntimeCall::Evaluate))
    return;
  const api::LoopArguments At = api::loopArgumentsOf(C);
  if (At.Training)
    forEach(Call.Arguments[*At.Training].Objects,
            [](Loader &Each) { Each.MayTrain = true; });
  if (At.Validation)
    forEach(Call.Arguments[*At.Validation].Objects,
            [&](Loader &Each) { Each.Evaluation = C.Site; });
}

void Loaders::iterating(const CXXForRangeStmt *, Value &Elements) {
  // The loop that is about to begin is the next in the run's table.
  forEach(Elements.Objects,
          [&](Loader &Each) { Each.Loops.push_back(State.Loops.size()); });
}

void Loaders::unseen(const UnseenCode &Unseen) {
  if (!All.empty())
    forEach(Memory.reachedFrom(Unseen.objects()),
            [](Loader &Each) { Each.MayTrain = true; });
}

void Loaders::finish(const Ids &Survivors) {
  forEach(Survivors, [](Loader &Each) { Each.MayTrain = true; });
  for (const auto &[Id, Each] : All)
    if (!Each.MayTrain && (!Each.Loops.empty() || Each.Evaluation) &&
        llvm::all_of(Each.Loops, [&](LoopId In) {
          return RunModels.contains(In) && !Steps.mayUpdateIn(In);
        }))
      Facts.DroppedBatches.push_back(
          {Each.Option,
           Each.Loops.empty()
               ? Each.Evaluation->getBeginLoc()
               : State.Loops[Each.Loops.front()].Site->getBeginLoc()});
}

} // namespace clang::nntidy::facts
