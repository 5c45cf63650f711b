#include "facts/optimizers/Optimizers.h"

#include "api/Optimizers.h"
#include "api/Runtime.h"
#include "facts/Reach.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

Ids parametersOf(const Heap &Memory, const Ids &Optimizers) {
  Ids Found;
  for (const ObjectId Id : Optimizers)
    unite(Found, Memory.only(Sort::Tensor, Memory.object(Id).Captured));
  return Found;
}

Ids ownersOf(const Heap &Memory, const Ids &Parameters) {
  Ids Found;
  for (const ObjectId Id : Parameters)
    unite(Found, Memory.only(Sort::Module, Memory.object(Id).PartOf));
  return Found;
}

bool Optimizers::isRebuiltForSameModel(const Creation &New) const {
  const Ids Owners = ownersOf(Memory, parametersOf(Memory, New.Result.Objects));
  return api::keepsState(api::classOf(New.Type),
                         Options.hasMomentum(New.objects())) &&
         Engine.isInEveryIteration() && !Owners.empty() &&
         llvm::all_of(Owners, [&](ObjectId Id) {
           const Object &Owner = Memory.object(Id);
           return (Id < Engine.iteration()->FirstObject ||
                   (Owner.Origin == Birth::Existing &&
                    Owner.PartOf == Engine.frames().front()->Self)) &&
                  !Owner.IsElement && Owner.Origin != Birth::Unknown;
         });
}

void Optimizers::constructed(Creation &New) {
  const TypeKind Kind = api::kindOf(New.Type);
  const CXXRecordDecl *Class = api::classOf(New.Type);
  if (!New.Site || New.IsCopy || !Class)
    return;
  if (Kind != TypeKind::Optimizer && Kind != TypeKind::Scheduler) {
    // A thread or a task does something with what it is given.
    if (Kind == TypeKind::Other && !Lives.empty() && !Code.isUsers(Class) &&
        api::runtimePartOf(New.Type) == api::RuntimePart::None)
      escape(Memory.reachedFrom(New.objects()));
    // The `fit` that steps this scheduler may be in code that is not visible.
    if (Kind == TypeKind::Options &&
        api::runtimePartOf(New.Type) == api::RuntimePart::UpdateOptions)
      escape(New.objects());
    return;
  }
  Life Added{{New.Site, nullptr}, Kind == TypeKind::Scheduler};
  if (isRebuiltForSameModel(New))
    Added.RebuiltIn = Engine.loop();
  // A scheduler steps those that it is made of, and a class of the user's may
  // step an optimizer in any of its methods.
  for (const ObjectId Id : New.objects())
    if (auto *Part = Lives.find(Id); Part != Lives.end())
      Part->second.Escaped |= Part->second.IsScheduler ||
                              (Code.isUsers(Class) && !Added.IsScheduler);
  Lives.insert({New.Result.Objects.front(), std::move(Added)});
}

void Optimizers::declared(const VarDecl *Variable, CellId Id) {
  if (Lives.empty() || isa<ParmVarDecl>(Variable))
    return;
  for (const ObjectId Held : Memory.load(Id))
    if (auto *Known = Lives.find(Held); Known != Lives.end()) {
      Known->second.Escaped |= Variable->isStaticLocal();
      if (!Known->second.Name)
        Known->second.Name = Variable;
    }
}

void Optimizers::escape(const Ids &Objects) {
  for (const ObjectId Id : Objects)
    if (auto *Known = Lives.find(Id); Known != Lives.end())
      Known->second.Escaped = true;
}

void Optimizers::unseen(const UnseenCode &Unseen) {
  escape(Memory.reachedFrom(Unseen.objects()));
  if (Unseen.Unparsed && Unseen.Unparsed->NamesGradients)
    for (auto &[Id, Each] : Lives)
      Each.GradientsRead = true;
  if (const api::Call *C = Unseen.Call;
      C && (!C->Callee || Code.isKnownLibrary(C->Callee) ||
            reachOf(Code, *C).Optimizers))
    State.markLoops(Engine.loop(), Updating);
}

/// A step under `if (use_scheduler)` is off on purpose, and not forgotten.
void Optimizers::skipped(const Stmt *Branch, const Expr *) {
  if (!Lives.empty() && Code.may(Branch, Action::Updates | Action::Unseen))
    for (const ObjectId Id : Memory.reachedFrom(Engine.namedIn(Branch)))
      if (auto *Known = Lives.find(Id); Known != Lives.end())
        Known->second.IsSwitchedOff = true;
}

void Optimizers::step(const Invocation &Call) {
  const Ids Held = Memory.only(Sort::Opaque, Call.Receiver.Objects);
  for (const Value &Closure : Call.Arguments)
    Engine.callClosures(Closure.Objects, {}, Call.site());
  findStale(Held);
  const Ids Parameters = parametersOf(Memory, Held);
  const bool IsByFit = api::runtimeCallOf(Call.Syntax) == api::RuntimeCall::Fit;
  Updates.push_back({std::nullopt, IsByFit});
  if (!Parameters.empty())
    Updates.back().Owners = ownersOf(Memory, Parameters);
  State.markLoops(Engine.loop(), Updating);
  for (const ObjectId Id : Held)
    Steps[Id].push_back({Call.site(), Engine.loop()});
  // `fit` makes many steps, in a loop of its own.
  if (!IsByFit)
    Stepping.insert(Engine.loop());
  // One that is not known here may be any of those that are.
  if (llvm::all_of(Held,
                   [&](ObjectId Id) {
                     return Memory.object(Id).Origin == Birth::Unknown;
                   }) &&
      !declarationIn(Call.Syntax.Receiver))
    for (auto &[Id, Each] : Lives)
      Each.Escaped |= !Each.IsScheduler;
}

void Optimizers::clear(const Invocation &Call) {
  for (auto &[Id, Each] : Lives)
    if (intersect(Call.How == Operation::ClearModule
                      ? ownersOf(Memory, parametersOf(Memory, {Id}))
                      : Ids{Id},
                  Call.Receiver.Objects))
      Each.ClearedIn.push_back(Engine.loop());
}

/// An override of one of these counts as LibTorch's own, and is not entered.
void Optimizers::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.How == Operation::StepOptimizer) {
    step(Call);
  } else if (Call.How == Operation::ClearOptimizer ||
             Call.How == Operation::ClearModule) {
    clear(Call);
  } else if (Call.How == Operation::AddParameters) {
    escape(Call.Receiver.Objects);
  } else if (C.Receiver && C.Operator == OO_None &&
             api::kindOf(api::typeOf(C.calleeClass())) == TypeKind::Scheduler) {
    if (!api::readsSchedule(C))
      for (const ObjectId Id : Call.Receiver.Objects)
        Steps[Id].push_back({C.Site, Engine.loop()});
  } else {
    return;
  }
  Call.standIn();
}

void Optimizers::called(Invocation &Call) {
  switch (Call.How) {
  case Operation::RegisterParameter:
  case Operation::RegisterModule:
  case Operation::ReplaceModule:
  case Operation::AddChild:
  case Operation::Extend:
    return grow(Call.site(), Call.Receiver.Objects, Call.argumentObjects());
  case Operation::RunModule:
    return growOnFirstUse();
  default:
    break;
  }
  const api::RuntimeCall Does = api::runtimeCallOf(Call.Syntax);
  const bool Loads =
      Call.How == Operation::Load || Does == api::RuntimeCall::Restore;
  for (auto &[Id, Each] : Lives) {
    Each.GradientsRead |= Call.How == Operation::Gradient ||
                          Call.How == Operation::MutableGradient;
    if (Call.How == Operation::Backward &&
        (Engine.loop() || !Each.ClearedIn.empty()))
      Each.Backward = Call.site()->getExprLoc();
    // An optimizer that is rebuilt and then loaded has its state back.
    if (Does == api::RuntimeCall::Fit || (Loads && Frozen.isLoaded(Id)))
      Each.RebuiltIn = 0;
    // The options of `fit` are not followed, so any scheduler that is named may
    // be in them.
    Each.Escaped |= Does == api::RuntimeCall::Fit && Each.IsScheduler &&
                    (!Each.Name || Each.Name->isReferenced());
  }
}

void Optimizers::judgeUnstepped(ObjectId Id, const Life &Each) {
  if (Each.IsScheduler) {
    for (const ObjectId Optimizer : Memory.object(Id).Captured)
      if (const auto *Found = Steps.find(Optimizer); Found != Steps.end())
        Facts.UnsteppedSchedulers.push_back(
            {Each, Found->second.front().Site->getExprLoc()});
    return;
  }
  // An update by hand reads the gradients, and another optimizer may be the one
  // that is meant.
  const Ids Owners = ownersOf(Memory, parametersOf(Memory, {Id}));
  if (Each.GradientsRead || llvm::any_of(Updates, [&](const Update &Other) {
        return !Other.Owners || intersect(*Other.Owners, Owners);
      }))
    return;
  for (const LoopId In : Each.ClearedIn)
    if (Tensors.backwardIn(In).isValid()) {
      Facts.UnsteppedOptimizers.push_back(
          {Each, Tensors.backwardIn(In), /*IsClearedInLoop=*/true});
      return;
    }
  if (Each.Backward.isValid() && Updates.empty() && Steps.empty())
    Facts.UnsteppedOptimizers.push_back({Each, Each.Backward});
}

void Optimizers::finish(const Ids &Survivors) {
  escape(Survivors);
  // The second iteration of a loop builds one that a third might have stepped.
  llvm::DenseSet<const Expr *> Stepped;
  for (const auto &[Id, Each] : Lives)
    if (Each.Escaped || Each.IsSwitchedOff || Steps.contains(Id))
      Stepped.insert(Each.Site);
  for (const auto &[Id, Each] : Lives) {
    if (const auto Own = Steps.lookup(Id); Each.RebuiltIn && !Each.Escaped &&
                                           Own.size() == 1 &&
                                           Own.front().In == Each.RebuiltIn)
      Facts.FreshOptimizers.push_back({Each, Own.front().Site->getExprLoc()});
    if (!Stepped.contains(Each.Site))
      judgeUnstepped(Id, Each);
  }
}

void Optimizers::describe(ObjectId Id, raw_ostream &Out) {
  if (const Ids Owners = ownersOf(Memory, parametersOf(Memory, {Id}));
      Lives.contains(Id) && !Owners.empty())
    printObjects(Owners, Out << ", updates ");
  if (Steps.contains(Id))
    Out << ", has stepped";
}

} // namespace clang::nntidy::facts
