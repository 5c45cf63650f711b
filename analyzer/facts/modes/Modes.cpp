#include "facts/modes/Modes.h"

#include "api/Runtime.h"
#include "api/Scripts.h"
#include "api/Threads.h"

namespace clang::nntidy::facts {

using api::Mode;
using api::Operation;

unsigned Modes::record(const Change &New) {
  Changes.push_back(New);
  return Changes.size() - 1;
}

/// Whether its class overrides `train()`, or a constructor that was not
/// followed sets a mode.
static bool managesOwnMode(const UserCode &Code, const Object &Module) {
  return api::anyInHierarchy(Module.Class, [&](const CXXRecordDecl *Each) {
    return isFollowed(Code, Each) &&
           llvm::any_of(Each->methods(), [&](const CXXMethodDecl *Method) {
             const FunctionDecl *Definition = Code.definitionOf(Method);
             return api::overridesMode(Method) ||
                    (!Module.IsConstructed &&
                     isa_and_nonnull<CXXConstructorDecl>(Definition) &&
                     Code.may(Definition, Action::SetsMode));
           });
  });
}

Ids Modes::latestOf(ObjectId Module) {
  if (Latest.contains(Module))
    return Latest[Module];
  const Object &Each = Memory.object(Module);
  if (Each.PartOf.size() == 1 && Known.Runs.isModel(Each.PartOf.front()))
    return latestOf(Each.PartOf.front());
  if (privateMemberOf(Module))
    return {record(firstModeOfMember(Module))};
  const bool IsNew = Each.Origin == Birth::Built && Each.Kind == Sort::Module &&
                     Known.Modules[Module].Inputs.empty() &&
                     !managesOwnMode(Code, Each);
  return {record({IsNew ? Mode::Train : Mode::Unknown, Module})};
}

/// The modules that need to be told when \p Module changes its mode.
Ids Modes::modelsIn(ObjectId Module) const {
  const Ids Parts = Known.Modules.partsOf(Module);
  Ids Found = Parts;
  llvm::erase_if(Found, [&](ObjectId Id) { return !Known.Runs.isModel(Id); });
  for (const ObjectId Id : Latest.keys())
    if (!llvm::binary_search(Parts, Id) && Known.Modules.isAmong(Id, Parts))
      unite(Found, Id);
  return Found;
}

void Modes::set(const Ids &Modules, Mode To, const Expr *Site) {
  for (const ObjectId Module : Modules) {
    if (!Known.Runs.isModel(Module))
      continue;
    const Ids Reached = modelsIn(Module);
    for (const ObjectId Id : Reached)
      if (!Latest.contains(Id))
        Latest.initialize(Id, latestOf(Id));
    const unsigned New =
        record({To, Module, Site, Engine.loop(), Known.Steps.updates().size()});
    for (const ObjectId Id : Reached)
      Latest.set(Id, {New});
    for (const size_t Index : Concurrent)
      if (Known.Modules.isAmong(Visits[Index].Module, Reached))
        Visits[Index].Modes.push_back(Changes[New]);
  }
}

void Modes::beginCallback(const Callback &Running) {
  if (Running.OnNewThread)
    ThreadStarts.push_back(Visits.size());
}

/// Until the thread is joined, its forwards may meet any later mode too.
void Modes::endCallback(const Callback &Running) {
  if (Running.OnNewThread)
    llvm::append_range(Concurrent,
                       llvm::seq(ThreadStarts.pop_back_val(), Visits.size()));
}

SmallVector<Modes::Saved, 1> Modes::save(const Ids &Modules) {
  SmallVector<Saved, 1> All;
  for (const ObjectId Module : Modules)
    if (Known.Runs.isModel(Module)) {
      Saved &Each = All.emplace_back(Saved{Module, {}});
      for (const ObjectId Id : modelsIn(Module))
        Each.Parts[Id] = latestOf(Id);
    }
  return All;
}

void Modes::restore(ArrayRef<Saved> Before) {
  for (const Saved &Each : Before)
    for (const ObjectId Id : modelsIn(Each.Module))
      if (Latest.contains(Id))
        Latest.set(
            Id, Each.Parts.lookup(Each.Parts.contains(Id) ? Id : Each.Module));
}

void Modes::calling(Invocation &Call) {
  const Ids &Modules = Call.Receiver.Objects;
  if (Call.How == Operation::SetMode) {
    const size_t First = Changes.size();
    set(Modules, api::modeSetBy(Call.Syntax, Engine.flag(Call, 0)),
        Call.site());
    for (Change &Each : llvm::drop_begin(Changes, First))
      Each.HasVariableFlag =
          api::modeSetBy(Call.Syntax, Code.context()) == Mode::Unknown;
    // In a template, it may be any method of that name.
    if (Call.Syntax.Callee)
      Call.standIn();
  } else if (Call.How == Operation::QueryMode && Modules.size() == 1) {
    const Ids Last = latestOf(Modules.front());
    const Mode First = Changes[Last.front()].To;
    if (First != Mode::Unknown && llvm::all_of(Last, [&](unsigned Index) {
          return Changes[Index].To == First;
        }))
      Call.standIn({.Term = Engine.terms().integer(First == Mode::Train)});
  } else if (Call.How == Operation::BeginEvaluation) {
    Suspended.push_back(save(Modules));
    set(Modules, Mode::Eval, Call.site());
  } else if (Call.How == Operation::EndEvaluation) {
    restore(Suspended.back());
    Suspended.pop_back();
  }
}

/// The end of an `EvalGuard` is followed only if it is a variable of its own.
void Modes::constructed(Creation &New) {
  if (api::runtimePartOf(New.Type) != api::RuntimePart::EvalGuard || New.IsCopy)
    return;
  Guarded[New.Result.Objects.front()] = save(New.objects());
  set(New.objects(), Mode::Unknown, New.Site);
}

void Modes::declared(const VarDecl *Variable, CellId Id) {
  if (!Guarded.empty() &&
      api::runtimePartOf(Variable->getType()) == api::RuntimePart::EvalGuard)
    for (const ObjectId Guard : Memory.load(Id))
      set(Memory.object(Guard).Captured, Mode::Eval, Memory.object(Guard).Site);
}

void Modes::destroyed(const VarDecl *Variable, CellId Id) {
  if (!Guarded.empty() &&
      api::runtimePartOf(Variable->getType()) == api::RuntimePart::EvalGuard)
    for (const ObjectId Guard : Memory.load(Id))
      restore(Guarded.lookup(Guard));
}

void Modes::unseen(const UnseenCode &Unseen) {
  // A module's method that returns tensors is taken to predict, and no more.
  if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Unseen.Callee);
      Method && Unseen.Call && api::isModule(Method->getParent()) &&
      api::canHoldState(Unseen.Site->getType()))
    return;
  Ids Modules = Memory.reachedFrom(Unseen.objects());
  // It can reach a global without being given it.
  for (const ObjectId Id : Latest.keys())
    if (const Object &Each = Memory.object(Id);
        Unseen.Call && Each.Origin == Birth::Existing && Each.PartOf.empty())
      unite(Modules, Id);
  // Those within another are reached through it.
  Ids Outermost;
  for (const ObjectId Id : Modules)
    if (const Ids &Wholes = Memory.object(Id).PartOf;
        Wholes.size() != 1 || !Known.Runs.isModel(Wholes.front()) ||
        !llvm::binary_search(Modules, Wholes.front()))
      Outermost.push_back(Id);
  set(Outermost, Mode::Unknown, Unseen.Site);
}

void Modes::visit(const Invocation &Call, ObjectId Module) {
  Visit New{Call.site(),
            Engine.via(),
            Engine.function(),
            Engine.loop(),
            Module,
            Call.Result.Objects,
            {},
            Known.Tensors.forward()};
  const Ids Own = latestOf(Module);
  for (const unsigned Index : Own)
    New.Modes.push_back(Changes[Index]);
  // Most forwards are inside a model, where nothing is known of the mode.
  if (New.Modes.size() == 1 && !New.Modes.front().Site &&
      New.Modes.front().To == Mode::Unknown && api::isForward(State.Root))
    return;
  if (const FieldDecl *Field = privateMemberOf(Module);
      Field && !Facts.HasAllMembers &&
      llvm::none_of(New.Modes, std::mem_fn(&Change::Site))) {
    Facts.Waiting.insert({State.Root, cast<CXXRecordDecl>(Field->getParent())});
    New.IsWaiting = true;
  }
  if (!New.Does.CutsGraph)
    New.Gradients = Known.Gradients.mode();
  if (New.Gradients == api::GradMode::On && Known.Gradients.isAsked())
    New.Gradients = api::GradMode::Unknown;
  New.StepsBefore = Known.Steps.updates().size();
  New.Holds = Known.Runs.stateOf(Module);
  const FunctionDecl *Definition = Known.Runs.current().Definition;
  New.PartsDiffer =
      (Definition && Code.may(Definition, Action::SetsMode)) ||
      llvm::any_of(modelsIn(Module), [&](ObjectId Part) {
        return Latest.contains(Part) && Latest[Part] != Own &&
               llvm::any_of(Latest[Part], [&](unsigned Index) {
                 return Changes[Index].Site &&
                        !Known.Modules.isWithin(Module, Changes[Index].Module);
               });
      });
  const Ids Inputs = Known.Tensors.valuesIn(Call.argumentObjects());
  New.OnConstants = llvm::all_of(Inputs, [&](ObjectId Id) {
    return Known.Tensors[Id].State == Graph::Constant &&
           Known.Tensors[Id].Data.empty() && !Known.Where[Id].IsBorrowed;
  });
  New.OnTrainable = llvm::any_of(Inputs, [&](ObjectId Id) {
    return Known.Modules[Id].has(Trait::Trainable);
  });
  const MemberModel *Member = knownMember(Module);
  New.IsLoaded = Known.Frozen.isLoaded(Module) || (Member && Member->IsLoaded);
  New.IsTrainedElsewhere =
      Member ? Member->IsTrained : Memory.object(Module).Origin != Birth::Built;
  New.IsFrozen = Known.Frozen.isFrozen(Module) ||
                 llvm::binary_search(Opened, Module) ||
                 (Member && Member->IsFrozen);
  New.OnlyServes = onlyServes(Module);
  Visits.push_back(std::move(New));
}

void Modes::called(Invocation &Call) {
  if (!Concurrent.empty() && api::awaitsThread(Call.Syntax))
    Concurrent.clear();
  // `apply()` gives each part to a function, which may pick among them.
  if (Call.How == Operation::ApplyToModules)
    for (const ObjectId Id : Memory.only(Sort::Closure, Call.argumentObjects()))
      if (const FunctionDecl *Body =
              Code.definitionOf(Memory.object(Id).Function);
          Body && Code.may(Body, Action::SetsMode))
        set(Call.Receiver.Objects, Mode::Unknown, Call.site());
  if (api::scriptCallOf(Call.Syntax) == api::ScriptCall::Freeze)
    unite(Opened, Call.Result.Objects.empty() ? Call.subject().Objects
                                              : Call.Result.Objects);
  if (Call.How == Operation::RunModule && !Known.Runs.current().IsFunction &&
      !readsSetting(Call.Syntax))
    for (const ObjectId Module : Known.Runs.current().Modules)
      visit(Call, Module);
}

void Modes::describe(ObjectId Id, raw_ostream &Out) {
  static constexpr StringRef Names[] = {"train", "eval", "unknown"};
  if (!Known.Runs.isModel(Id))
    return;
  std::set<StringRef> Possible;
  for (const unsigned Index : latestOf(Id))
    Possible.insert(Names[static_cast<int>(Changes[Index].To)]);
  Out << ", mode " << llvm::join(Possible, " or ");
}

} // namespace clang::nntidy::facts
