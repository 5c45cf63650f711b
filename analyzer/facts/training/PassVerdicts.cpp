// Judges each forward pass by its mode and by what became of its results.
#include "facts/training/Tracer.h"

namespace clang::nntidy::facts {

using api::Mode;

static bool anyIn(const Ids &Objects, const llvm::DenseSet<ObjectId> &Set) {
  return llvm::any_of(Objects, [&](ObjectId Id) { return Set.contains(Id); });
}

/// Only a loop over all of `parameters()` freezes a module; any thaws it.
void Tracer::noteFreezing(ObjectId Tensor, bool Freezes) {
  const Object &Listed = Memory.object(Tensor);
  if (Listed.Origin != Birth::Existing || !Listed.Site)
    return;
  if (!Freezes)
    llvm::erase_if(Frozen,
                   [&](ObjectId Module) { return isWithin(Tensor, Module); });
  else if (Repetitions.empty() || isInEveryPass())
    unite(Frozen, Listed.PartOf);
}

bool Tracer::isFrozen(ObjectId Module) const {
  return llvm::any_of(Frozen,
                      [&](ObjectId Id) { return isWithin(Module, Id); });
}

bool Tracer::lacksEval(const Pass &Visit, const Fates &Fate) {
  if (llvm::any_of(Visit.Modes,
                   [&](const ModeChange &Change) {
                     // A `train()` just for this pass wants the noise.
                     return Change.To != Mode::Train ||
                            (Change.Site &&
                             Change.StepsBefore == Visit.StepsBefore);
                   }) ||
      Visit.PartsDiffer || Visit.Differentiates ||

      anyIn(Visit.Results, Fate.FeedUpdate) ||
      !api::has(stateOf(Visit.Module), api::State::Mode))
    return false;
  // Among updates, only a score that is taken between epochs is an evaluation.
  if (Visit.In && Loops[*Visit.In].Updates &&
      (Loops[*Visit.In].Steps || Visit.Gradients != api::GradMode::Off ||
       !anyIn(Visit.Results, Fate.Scored)))
    return false;
  // A pass whose result is dropped is there to warm something up.
  if (!anyIn(Visit.Results, Fate.ActedOn) &&
      llvm::none_of(Visit.Results, [&](ObjectId Id) {
        return node(Id).Used || node(Id).Detached;
      }))
    return false;
  const bool TrainsOn = Visit.StepsBefore < Updates.size() ||
                        Memory.object(Visit.Module).Origin != Birth::Built;
  bool InUpdateLoop = false;
  for (auto In = Visit.In; In; In = Loops[*In].Parent)
    InUpdateLoop |= Loops[*In].Updates;
  // A rollout acts on its results, or stores them for an update.
  if ((TrainsOn || InUpdateLoop) && anyIn(Visit.Results, Fate.ActedOn))
    return false;
  if (Visit.Gradients != api::GradMode::Off &&
      anyIn(Visit.Results, Fate.KeptAttached))
    return false;
  // An untrained model that runs on zeros or noise is only showing its shapes.
  return Visit.StepsBefore > 0 || Visit.Loaded ||
         (Visit.Gradients == api::GradMode::Off && !Visit.OnConstants);
}

bool Tracer::lacksGuard(const Pass &Visit, const Fates &Fate) {
  // A `forward` that is not visible may differentiate, as one that returns
  // forces does. A classifier's does not.
  if (Visit.MayDifferentiate && !anyIn(Visit.Results, Fate.Ranked))
    return false;
  return Visit.Gradients == api::GradMode::On && !Visit.Differentiates &&
         !Visit.DetachedAtOnce && !Visit.OnTrainable &&
         llvm::all_of(Visit.Modes,
                      [](const ModeChange &Change) {
                        return Change.To == Mode::Eval;
                      }) &&
         !anyIn(Visit.Results, Fate.KeptAttached) &&
         llvm::none_of(Visit.Results,
                       [&](ObjectId Id) {
                         return node(Id).Detached && !node(Id).Used;
                       }) &&
         !Visit.IsFrozen && stateOf(Visit.Module) != api::State::Mode;
}

/// The `eval()` that a pass which trains its model runs under, if there is one.
const Tracer::ModeChange *Tracer::evalBeforeUpdate(const Pass &Visit,
                                                   const Fates &Fate) {
  const auto *Eval = llvm::find_if(Visit.Modes, [](const ModeChange &Change) {
    return Change.To == Mode::Eval;
  });
  if (Eval == Visit.Modes.end() || Visit.PartsDiffer || Visit.OnTrainable ||
      Visit.StepsBefore == Updates.size() ||
      !anyIn(Visit.Results, Fate.Differentiated) || Visit.IsFrozen ||
      !api::has(stateOf(Visit.Module), api::State::Mode))
    return nullptr;
  // On some paths is enough if it follows an update and nothing in any loop
  // ever switches back, as when every tenth epoch validates.
  if (llvm::any_of(
          Visit.Modes,
          [](const ModeChange &Each) { return Each.To != Mode::Eval; }) &&
      (!Eval->In || Eval->StepsBefore == 0 ||
       llvm::any_of(ModeChanges, [&](const auto &Entry) {
         const ModeChange &Other = Entry.second;
         return Other.In && Other.To != Mode::Eval &&
                isWithin(Visit.Module, Other.Module);
       })))
    return nullptr;
  const auto Trains = [&](const Step &Update) {
    if (Update.OwnersKnown)
      return llvm::any_of(Update.Owners, [&](ObjectId Owner) {
        return isWithin(Owner, Eval->Module) && isWithin(Visit.Module, Owner);
      });
    // Beside another model, this one may be a teacher or a fixed encoder.
    return llvm::none_of(Memory.object(Eval->Module).PartOf,
                         [&](ObjectId Id) {
                           return Memory.object(Id).Kind == Sort::Module;
                         }) &&
           llvm::all_of(Passes, [&](const Pass &Other) {
             return isWithin(Other.Module, Eval->Module);
           });
  };
  return llvm::any_of(llvm::drop_begin(Updates, Visit.StepsBefore), Trains)
             ? Eval
             : nullptr;
}

/// Returns whether a pass lacks its guard.
bool Tracer::judgePasses(const Fates &Fate) {
  llvm::MapVector<std::pair<const Expr *, SourceLocation>,
                  SmallVector<const Pass *, 2>>
      Visits;
  for (const Pass &Visit : Passes)
    Visits[{Visit.Where.Site, Visit.Where.Via}].push_back(&Visit);

  // One `eval()` or one guard mends every pass beside it.
  using Scope = std::pair<const void *, const Stmt *>;
  llvm::DenseSet<Scope> Evaluated, Guarded;
  const auto LoopOf = [&](const Pass &Visit) {
    return Visit.In ? Loops[*Visit.In].Site : nullptr;
  };
  const auto PlaceOf = [&](const Expr *Site) {
    return Code.context().getSourceManager().getExpansionLoc(
        Site->getExprLoc());
  };
  for (const ObjectId Id : Fate.Differentiated)
    if (const Expr *Site = Memory.object(Id).Site;
        Site && node(Id).State != Graph::Constant &&
        node(Id).State != Graph::Cut)
      Facts.Differentiated.insert(PlaceOf(Site));
  bool AnyLacksGuard = false;
  for (const auto &[Key, All] : Visits) {
    const Pass &First = *All.front();
    const auto Report = [&](std::vector<WrongPass> &Into,
                            const ModeChange &Change) -> WrongPass & {
      WrongPass &Added = Into.emplace_back(First.Where);
      if (Change.Site)
        Added.ModeSet = Change.Site->getExprLoc();
      Added.TrainsOn = First.StepsBefore < Updates.size();
      Added.HasFixedPart = llvm::any_of(
          llvm::make_second_range(ModeChanges), [&](const ModeChange &Other) {
            return Other.To == Mode::Eval &&
                   isWithin(Other.Module, First.Module) &&
                   !isWithin(First.Module, Other.Module);
          });
      return Added;
    };
    if (!llvm::all_of(All, [&](const Pass *P) { return lacksEval(*P, Fate); }))
      Facts.NotOnlyEvaluated.insert(First.Where.Site->getExprLoc());
    else if (Evaluated.insert({&Memory.object(First.Module), LoopOf(First)})
                 .second)
      Report(Facts.WithoutEval, First.Modes.front());

    const bool IsDifferentiated = llvm::any_of(All, [&](const Pass *P) {
      return anyIn(P->Results, Fate.Differentiated);
    });
    if (IsDifferentiated)
      Facts.Differentiated.insert(PlaceOf(First.Where.Site));
    else
      Facts.NotOnlyTrained.insert(First.Where.Site->getExprLoc());
    if (llvm::any_of(All, [&](const Pass *P) {
          return anyIn(P->Results, Fate.KeptAttached);
        }))
      Facts.KeptAttached.insert(PlaceOf(First.Where.Site));
    if (!IsDifferentiated && lacksGuard(First, Fate)) {
      AnyLacksGuard = true;
      const bool NewScope =
          Guarded.insert({First.Function, LoopOf(First)}).second;
      if (Guarded.insert({First.Modes.front().Site, nullptr}).second &&
          NewScope)
        Report(Facts.WithoutGuard, First.Modes.front());
    }

    for (const Pass *Visit : All)
      if (const ModeChange *Eval = evalBeforeUpdate(*Visit, Fate)) {
        WrongPass &Added = Report(Facts.WithoutTrain, *Eval);
        if (Visit != &First && Eval->In) {
          size_t Outermost = *Eval->In;
          for (auto In = Eval->In; In; In = Loops[*In].Parent)
            Outermost = *In;
          Added.Loop = Loops[Outermost].Site->getBeginLoc();
        }
        break;
      }
  }

  for (const auto &[Loader, Readers] : Loaders)
    if (!Readers.empty() && !Memory.object(Loader).Escaped &&
        llvm::all_of(Readers, [&](size_t In) {
          return Loops[In].RunsModule && !Loops[In].Updates;
        }))
      Facts.DroppedBatches.push_back(
          {Memory.object(Loader).Site,
           Loops[Readers.front()].Site->getBeginLoc()});
  return AnyLacksGuard;
}

} // namespace clang::nntidy::facts
