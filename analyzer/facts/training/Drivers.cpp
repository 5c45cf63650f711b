// The lives of the optimizers and schedulers that a run builds. A variable that
// holds one holds a token for it, and the parameters that it was given.
#include "facts/training/Tracer.h"

#include "api/Optimizers.h"
#include "api/Runtime.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

Value Tracer::construct(QualType Type, const CXXConstructorDecl *Constructor,
                        ArrayRef<const Expr *> Arguments, const Expr *Site) {
  const TypeKind Kind = api::kindOf(Type);
  const bool IsDriver =
      Site && (Kind == TypeKind::Optimizer || Kind == TypeKind::Scheduler) &&
      !(Arguments.size() == 1 &&
        api::classOf(Arguments.front()->getType()) == api::classOf(Type));
  if (!IsDriver) {
    Value Made = Interpreter::construct(Type, Constructor, Arguments, Site);
    if (api::runtimePartOf(Type) != api::RuntimePart::None)
      return constructPart(Type, Arguments, Site, Made);
    // A thread or a task does something with what it is given.
    if (Kind == TypeKind::Other && !Drivers.empty() && api::classOf(Type) &&
        !Code.isUsers(api::classOf(Type)))
      escapeDrivers(reachedFrom(Made.Objects));
    return Made;
  }
  Driver New{Site, Kind == TypeKind::Scheduler};
  New.Arguments = Operands{{}, evaluateAll(Arguments)}.objects();
  const bool HasMomentum = llvm::any_of(Arguments, [&](const Expr *Argument) {
    const auto *Options = dyn_cast_or_null<VarDecl>(
        declarationIn(Argument->IgnoreUnlessSpelledInSource()));
    return anyCall(Options ? Options->getInit() : Argument,
                   [&](const api::Call &C) {
                     return api::optionSetBy(C) == "momentum" &&
                            api::constantNumber(C.Arguments.front(),
                                                Code.context()) != 0.0;
                   });
  });
  const Ids Owners = ownersIn(New.Arguments);
  if (api::keepsState(api::classOf(Type), HasMomentum) && isInEveryPass() &&
      !Owners.empty() && llvm::all_of(Owners, [&](ObjectId Id) {
        const Object &Owner = Memory.object(Id);
        return (Id < Repetitions.back().FirstObject ||
                (Owner.Origin == Birth::Existing &&
                 Owner.PartOf == Frames.front()->Self)) &&
               !Owner.IsElement && Owner.Origin != Birth::Unknown;
      }))
    New.RebuiltIn = CurrentLoop;
  // A class of the user's may drive an optimizer in any of its methods.
  if (Code.isUsers(api::classOf(Type)) && !New.IsScheduler)
    escapeDrivers(New.Arguments);
  // So does a scheduler with those that it is made of.
  for (const ObjectId Id : New.Arguments)
    if (auto *Part = Drivers.find(Id); Part != Drivers.end())
      Part->second.Escaped |= Part->second.IsScheduler;
  Value Made{New.IsScheduler ? Ids() : New.Arguments};
  const ObjectId Id = token(Site);
  Made.Objects.push_back(Id);
  Drivers.insert({Id, std::move(New)});
  return Made;
}

/// The modules whose parameters are among \p Objects.
Ids Tracer::ownersIn(const Ids &Objects) const {
  Ids Owners;
  for (const ObjectId Id : Objects)
    if (Memory.object(Id).Kind == Sort::Tensor)
      for (const ObjectId Owner : Memory.object(Id).PartOf)
        if (Memory.object(Owner).Kind == Sort::Module)
          unite(Owners, Owner);
  return Owners;
}

void Tracer::escapeDrivers(const Ids &Objects) {
  for (const ObjectId Id : Objects) {
    if (auto *Known = Drivers.find(Id); Known != Drivers.end())
      Known->second.Escaped = true;
    if (Loaders.contains(Id))
      Memory.object(Id).Escaped = true;
  }
}

void Tracer::noteChange(const Expr *Site, const Ids &Owners, const Ids &Added) {
  if (Owners.size() != 1 ||
      (!Added.empty() && llvm::none_of(Added, [&](ObjectId Id) {
        return Memory.object(Id).Origin == Birth::Built &&
               !Memory.object(Id).has(Trait::Fixed) &&
               api::has(stateOf(Id), api::State::Parameters);
      })))
    return;
  if (api::isForward(Root) &&
      Memory.object(Owners.front()).Origin == Birth::Existing)
    Summary.Registers = Site;
  const ObjectId Change = token(Site);
  Changes[Change] = Owners.front();
  Memory.object(Change).Children = Added;
  addToPath(ChangesOnPath, Change);
}

/// Objects are numbered in the order of their making, so a list of parameters
/// with a lower number than a change lacks what that added.
void Tracer::findStale(const Ids &Optimizer) {
  const auto Covers = [&](ObjectId List, ObjectId Module) {
    return Memory.object(List).Kind == Sort::Tensor &&
           llvm::any_of(Memory.object(List).PartOf, [&](ObjectId Owner) {
             return isWithin(Module, Owner);
           });
  };
  for (const ObjectId Change :
       ChangesOnPath ? Memory.load(*ChangesOnPath) : Ids()) {
    const ObjectId Module = Changes.at(Change);
    const auto *Old = llvm::find_if(Optimizer, [&](ObjectId List) {
      return List < Change && Covers(List, Module);
    });
    const auto HasNew = [&](ObjectId List) {
      return Memory.object(List).Kind == Sort::Tensor &&
             ((List > Change &&
               (Covers(List, Module) || isWithin(List, Module))) ||
              llvm::any_of(Memory.object(Change).Children, [&](ObjectId Added) {
                return isWithin(List, Added);
              }));
    };
    if (Old != Optimizer.end() && Memory.object(*Old).Site &&
        llvm::none_of(Drivers,
                      [&](const auto &Other) {
                        return llvm::any_of(Other.second.Arguments, HasNew);
                      }) &&
        llvm::none_of(Optimizer,
                      [&](ObjectId Id) {
                        const auto *Known = Drivers.find(Id);
                        return Known != Drivers.end() && Known->second.Escaped;
                      }) &&
        llvm::none_of(Memory.object(Change).Children, [&](ObjectId Added) {
          return llvm::is_contained(Frozen, Added);
        }))
      Facts.StaleOptimizers.push_back(
          {Memory.object(Change).Site, Memory.object(*Old).Site->getExprLoc()});
  }
}

void Tracer::stepOptimizer(const Expr *Site, const Ids &Held) {
  findStale(Held);
  Updates.push_back({ownersIn(Held), llvm::any_of(Held, [&](ObjectId Id) {
                       return Memory.object(Id).Kind == Sort::Tensor;
                     })});
  mayUpdate();
  for (const ObjectId Id : Held)
    if (auto *Known = Drivers.find(Id); Known != Drivers.end())
      Known->second.Steps.emplace_back(Site, CurrentLoop);
}

/// Returns whether it has dealt with the call.
bool Tracer::followDrivers(const api::Call &C, Operation How) {
  const bool OnScheduler =
      C.Receiver &&
      api::kindOf(api::pointee(C.Receiver->getType())) == TypeKind::Scheduler &&
      C.calleeClass() && How != Operation::Same && C.Operator == OO_None &&
      !api::inStandardNamespace(C.Callee);
  if (!OnScheduler &&
      !llvm::is_contained({Operation::StepOptimizer, Operation::ClearOptimizer,
                           Operation::ClearModule, Operation::AddParameters},
                          How))
    return false;
  const Operands Given = operandsOf(C);
  const Ids &Held = Given.Receiver.Objects;
  if (How == Operation::StepOptimizer) {
    for (const Value &Closure : Given.Arguments)
      callClosures(Closure.Objects, nullptr, {});
    stepOptimizer(C.Site, Held);
    if (CurrentLoop)
      Loops[*CurrentLoop].Steps = true;
    // One that is not known here may be any of those that are.
    if (llvm::none_of(Held,
                      [&](ObjectId Id) { return Drivers.contains(Id); }) &&
        !declarationIn(C.Receiver))
      for (auto &[Id, Each] : Drivers)
        Each.Escaped |= !Each.IsScheduler;
  }
  for (auto &[Id, Each] : Drivers) {
    const bool IsHeld = llvm::binary_search(Held, Id);
    const bool Clears =
        How == Operation::ClearModule
            ? llvm::any_of(ownersIn(Each.Arguments),
                           [&](ObjectId Owner) {
                             return llvm::binary_search(Held, Owner);
                           })
            : How == Operation::ClearOptimizer && IsHeld;
    if (Clears && CurrentLoop && !Each.IsScheduler)
      Each.ClearedIn.push_back(*CurrentLoop);
    else if (IsHeld && OnScheduler && !api::readsSchedule(C))
      Each.Steps.emplace_back(C.Site, CurrentLoop);
    else if (IsHeld && How == Operation::AddParameters)
      Each.Escaped = true;
  }
  return true;
}

void Tracer::judgeDrivers() {
  // The second pass of a loop builds a driver that a third might have stepped.
  llvm::DenseSet<const Expr *> Driven;
  for (const auto &[Id, Each] : Drivers)
    if (Each.Escaped || !Each.Steps.empty())
      Driven.insert(Each.Site);
  for (const auto &[Id, Each] : Drivers) {
    if (Each.RebuiltIn && !Each.Escaped && Each.Steps.size() == 1 &&
        Each.Steps.front().second == Each.RebuiltIn)
      Facts.FreshOptimizers.push_back(
          {Each.Site, Each.Steps.front().first->getExprLoc(), Each.Name});
    if (Driven.contains(Each.Site))
      continue;
    if (Each.IsScheduler) {
      for (const ObjectId Argument : Each.Arguments)
        if (const auto *Optimizer = Drivers.find(Argument);
            Optimizer != Drivers.end() && !Optimizer->second.Steps.empty())
          Facts.UnsteppedSchedulers.push_back(
              {Each.Site, Optimizer->second.Steps.front().first->getExprLoc(),
               Each.Name});
      // An optimizer that the caller passed has no token.
      if (Each.Arguments.empty() && !Updates.empty() && !ReadsGradients)
        Facts.UnsteppedSchedulers.push_back({Each.Site, {}, Each.Name});
      continue;
    }
    // An update by hand reads the gradients, and another optimizer may be the
    // one that is meant.
    const Ids Owners = ownersIn(Each.Arguments);
    if (Each.GradientsRead || llvm::any_of(Updates, [&](const Step &Update) {
          return !Update.OwnersKnown || intersect(Update.Owners, Owners);
        }))
      continue;
    for (const size_t In : Each.ClearedIn)
      if (Loops[In].Backward.isValid())
        Facts.UnsteppedOptimizers.push_back(
            {Each.Site, Loops[In].Backward, Each.Name});
  }
}

} // namespace clang::nntidy::facts
