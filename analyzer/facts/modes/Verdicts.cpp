// Judges each forward by its mode and by what became of its results.
#include "facts/modes/Modes.h"

namespace clang::nntidy::facts {

using api::GradMode;
using api::Mode;

bool Modes::lacksEval(const Visit &Each) const {
  const Fates &Fate = Known.Tensors.fates();
  const auto Results = [&](const Ids &Set) {
    return intersect(Each.Results, Set);
  };
  if (llvm::any_of(Each.Modes,
                   [&](const Change &Last) {
                     // A `train()` just for this forward wants the noise.
                     return Last.To != Mode::Train ||
                            (Last.Site && Last.StepsBefore == Each.StepsBefore);
                   }) ||
      Each.PartsDiffer || Each.Does.Differentiates ||
      Results(Fate.FeedUpdate) || !api::has(Each.Holds, api::State::Mode))
    return false;
  // Among updates, only a score that is taken between epochs is an evaluation.
  if (Each.In && Known.Steps.mayUpdateIn(Each.In) &&
      (Known.Steps.stepsIn(Each.In) || Each.Gradients != GradMode::Off ||
       !Results(Fate.Scored)))
    return false;
  // A forward whose result is dropped is there to warm something up.
  if (!Results(Fate.ActedOn) && llvm::none_of(Each.Results, [&](ObjectId Id) {
        return Known.Tensors[Id].Used || Known.Tensors[Id].Detached;
      }))
    return false;
  bool TrainsOn = Each.StepsBefore < Known.Steps.updates().size() ||
                  Each.IsTrainedElsewhere;
  for (LoopId In = Each.In; In; In = State.Loops[In].Parent)
    TrainsOn |= Known.Steps.mayUpdateIn(In);
  // A rollout acts on its results, or stores them for an update.
  if ((TrainsOn && Results(Fate.ActedOn)) ||
      (Each.Gradients != GradMode::Off && Results(Fate.KeptAttached)))
    return false;
  // An untrained model that runs on zeros or noise is only showing its shapes.
  return Each.StepsBefore > 0 || Each.IsLoaded ||
         (Each.Gradients == GradMode::Off && !Each.OnConstants);
}

bool Modes::lacksGuard(const Visit &Each) const {
  const Fates &Fate = Known.Tensors.fates();
  // A `forward` that is not visible may differentiate, as one that returns
  // forces does. A classifier's does not.
  if (Each.Does.IsUnseen && !intersect(Each.Results, Fate.Ranked))
    return false;
  // A model that is known to have no parameters records nothing.
  if (!api::has(Each.Holds, api::State::Parameters) &&
      (Each.Holds == api::State::Mode ||
       Memory.object(Each.Module).IsConstructed))
    return false;
  const bool IsEvaluated =
      llvm::all_of(Each.Modes,
                   [](const Change &Last) { return Last.To == Mode::Eval; }) ||
      (Each.OnlyServes && llvm::any_of(Each.Results, [&](ObjectId Id) {
         return Known.Tensors[Id].Used;
       }));
  // In a whole program that never trains, whoever gets a graph has no use for
  // it.
  const bool MayBeWanted =
      intersect(Each.Results, Fate.KeptAttached) &&
      !(Each.OnlyServes && Code.hasMain() && !scriptUse().MayTrain);
  return Each.Gradients == GradMode::On && !Each.Does.Differentiates &&
         !Each.OnTrainable && !Each.IsFrozen && IsEvaluated && !MayBeWanted &&
         llvm::none_of(Each.Results, [&](ObjectId Id) {
           const Node &Result = Known.Tensors[Id];
           return Result.DetachedAtOnce || (Result.Detached && !Result.Used);
         });
}

/// The `eval()` that a forward which trains its model runs under, if any.
const Modes::Change *Modes::evalBeforeUpdate(const Visit &Each) const {
  const Registry &Modules = Known.Modules;
  const auto IsEval = [](const Change &Last) { return Last.To == Mode::Eval; };
  const auto *Eval = llvm::find_if(Each.Modes, IsEval);
  if (Eval == Each.Modes.end() || Each.PartsDiffer || Each.OnTrainable ||
      Each.IsFrozen || Known.Frozen.hasPartFrozenByKey(Each.Module) ||
      !api::has(Each.Holds, api::State::Mode) ||
      !intersect(Each.Results, Known.Tensors.fates().Differentiated))
    return nullptr;
  // On some paths is enough if it follows an update and nothing in any loop
  // ever switches back, as when every tenth epoch validates.
  if (!llvm::all_of(Each.Modes, IsEval) &&
      (!Eval->In || Eval->StepsBefore == 0 ||
       llvm::any_of(Changes, [&](const Change &Other) {
         return Other.In && !IsEval(Other) &&
                Modules.isWithin(Each.Module, Other.Module);
       })))
    return nullptr;
  const auto Trains = [&](const Update &Step) {
    if (Step.Owners)
      return llvm::any_of(*Step.Owners, [&](ObjectId Owner) {
        return Modules.isWithin(Owner, Eval->Module) &&
               Modules.isWithin(Each.Module, Owner);
      });
    // Beside another model, this one may be a teacher or a fixed encoder.
    return Memory.only(Sort::Module, Memory.object(Eval->Module).PartOf)
               .empty() &&
           llvm::all_of(Visits, [&](const Visit &Other) {
             return Modules.isWithin(Other.Module, Eval->Module);
           });
  };
  ArrayRef<Update> Later = Known.Steps.updates().drop_front(Each.StepsBefore);
  if (!Later.empty() && Later.front().IsByFit)
    Later = Later.take_front();
  return llvm::any_of(Later, Trains) ? Eval : nullptr;
}

static SourceLocation placeOf(const Expr *Site) {
  return Site ? Site->getExprLoc() : SourceLocation();
}

/// \p All are the visits of one call.
void Modes::judgeTraining(ArrayRef<const Visit *> All) {
  for (const Visit *Each : All) {
    const Change *Eval = evalBeforeUpdate(*Each);
    if (!Eval)
      continue;
    LoopId Outermost = Each == All.front() ? 0 : Eval->In;
    while (State.Loops[Outermost].Parent)
      Outermost = State.Loops[Outermost].Parent;
    const bool HasFixedPart = llvm::any_of(Changes, [&](const Change &Other) {
      return Other.To == Mode::Eval &&
             Known.Modules.isWithin(Other.Module, Each->Module) &&
             !Known.Modules.isWithin(Each->Module, Other.Module);
    });
    Facts.MissingTrains.push_back(
        {{Each->Site, Each->Via, placeOf(Eval->Site)},
         Outermost ? State.Loops[Outermost].Site->getBeginLoc()
                   : SourceLocation(),
         HasFixedPart});
    return;
  }
}

void Modes::finish(const Ids &Survivors) {
  if (!Facts.HasAllMembers)
    describeMembers(Survivors);
  llvm::MapVector<std::pair<const Expr *, SourceLocation>,
                  SmallVector<const Visit *, 2>>
      ByCall;
  for (const Visit &Each : Visits)
    ByCall[{Each.Site, Each.Via}].push_back(&Each);

  // One `eval()` or one guard mends every forward beside it.
  llvm::DenseSet<std::pair<ObjectId, const Stmt *>> Evaluated;
  llvm::DenseSet<std::pair<const FunctionDecl *, const Stmt *>> Scopes;
  llvm::DenseSet<const Expr *> Switches;
  for (const auto &[Call, All] : ByCall) {
    const Visit &First = *All.front();
    if (First.IsWaiting)
      continue;
    const MemberModel *Member = knownMember(First.Module);
    const Stmt *Loop = State.Loops[First.In].Site;
    const WrongForward Where{First.Site, First.Via,
                             placeOf(First.Modes.front().Site)};
    if (!llvm::all_of(All, [&](const Visit *Each) { return lacksEval(*Each); }))
      Facts.NotOnlyEvaluated.insert(First.Site->getExprLoc());
    else if (Evaluated.insert({First.Module, Loop}).second)
      Facts.MissingEvals.push_back(
          {Where, First.StepsBefore < Known.Steps.updates().size() ||
                      (Member && Member->IsTrained)});

    judgeTraining(All);
    if (llvm::any_of(All, [&](const Visit *Each) {
          return intersect(Each->Results, Known.Tensors.fates().Differentiated);
        }))
      continue;
    Facts.NotOnlyTrained.insert(First.Site->getExprLoc());
    if (!lacksGuard(First)) {
      // A hole may hide that the warning belongs here, and not further on.
      if (First.Function && Code.hasHoles(First.Function))
        Scopes.insert({First.Function, Loop});
      continue;
    }
    Facts.Unguarded.insert(State.Root);
    const bool IsNewScope = Scopes.insert({First.Function, Loop}).second;
    const Change &Last = First.Modes.front();
    if ((!Last.Site || Switches.insert(Last.Site).second) && IsNewScope)
      Facts.MissingGuards.push_back(
          {{First.Site, First.Via,
            Last.To == Mode::Eval ? Where.ModeSet : SourceLocation()},
           First.Does.IsUnseen ||
               api::isScriptModule(Memory.object(First.Module).Class),
           Switched.contains(First.Function)});
  }
}

} // namespace clang::nntidy::facts
