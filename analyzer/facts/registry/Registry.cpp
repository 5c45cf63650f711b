// The calls that fill and read a registry.
#include "facts/registry/Registry.h"

#include "api/Marks.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

Registry::Registry(Interpreter &Engine)
    : Domain(Engine), Names(Engine.paths(), Earlier::join),
      Generated(Engine.paths(), Earlier::join) {}

Record &Registry::record(ObjectId Id) const {
  while (Records.size() < Memory.objectCount()) {
    Record New{traitsOfFound(Memory.object(Records.size()))};
    New.MadeInForward = Phases.back().InForward;
    New.MadeInReset = Phases.back().InReset;
    Records.push_back(std::move(New));
  }
  return Records[Memory.original(Id)];
}

void Registry::entered() {
  if (Memory.objectCount() > 0)
    record(0);
  const bool Resets = api::isReset(Engine.function()) && State.Self &&
                      Engine.frames().back()->Self == Ids{*State.Self};
  Log.CallsReset |= Resets && Engine.frames().size() > 1;
  Phases.push_back(
      {Phases.back().InForward || api::isForward(Engine.function()),
       Phases.back().InReset || Resets});
}

void Registry::leaving() {
  if (Memory.objectCount() > 0)
    record(0);
  Phases.pop_back();
}

Ids Registry::partsOf(ObjectId Module) const {
  return closure({Module}, [&](ObjectId Id, Ids &Next) {
    Next.append(record(Id).Children);
    if (const auto *Made = Log.Constructions.find(Id);
        Made != Log.Constructions.end())
      for (const Value &Argument : Made->second)
        Next.append(Argument.Objects);
  });
}

void Registry::addChildren(const Ids &Owners, const Ids &Objects) {
  const Ids Added = unionOf(Memory.only(Sort::Module, Objects),
                            Memory.only(Sort::Tensor, Objects));
  for (const ObjectId Owner : Owners)
    unite(record(Owner).Children, Added);
}

Value Registry::registerIn(const Invocation &Call) {
  if (Call.Arguments.size() < 2)
    return {};
  const Value &Registered = Call.Arguments[1];
  Ids Owners = Call.Receiver.Objects;
  if (Owners.empty())
    Owners = {Memory.add({Sort::Module, Birth::Unknown})};
  addChildren(Owners, Registered.Objects);
  Registration New{
      Call.How,           Call.site(),        Owners, Engine.text(Call, 0),
      Registered.Objects, Call.Receiver.Cells};
  Log.Unregisters |= Call.How == Operation::ReplaceModule;
  New.InReset = Phases.back().InReset;
  New.IsConditional = Engine.isConditional();
  New.FollowsRelease = Releases.contains(Owners.front());
  New.IsAfterConstruction = IsConstructed;
  claimName(New, Call.Receiver.IsElement);
  Log.Registrations.push_back(std::move(New));
  noteIfEmpty(Call.Written[1], Registered, Call.site(), /*Registers=*/true);
  if (Call.How == Operation::RegisterParameter)
    for (const ObjectId Id : Registered.Objects)
      record(Id).Traits |= Trait::FromParameter;

  // `register_parameter("w", std::move(w))` leaves another tensor in `w`.
  const Expr *Argument = api::unwrap(Call.Written[1]);
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Argument);
      Copy && Copy->getNumArgs() == 1 &&
      api::kindOf(Copy->getType()) == TypeKind::Tensor)
    if (const auto Inner = api::asCall(api::unwrap(Copy->getArg(0)));
        Inner && api::operationOf(*Inner) == Operation::Move &&
        isa<MemberExpr>(api::unwrap(Inner->Arguments[0])))
      if (const Value Member = Engine.evaluate(Inner->Arguments[0]);
          !Member.IsElement) {
        const Value Left = Engine.compute(Copy->getType(), Copy);
        derive(Left, Member.Objects, Copy->getType(), Copy);
        for (const CellId Id : Member.Cells)
          Memory.forget(Id);
        Engine.store(Member, Left.Objects, Inner->Site, Heap::Update::Replace);
      }
  return {Registered.Objects};
}

/// What `parameters()`, `children()` and the like return.
Value Registry::contentsOf(const Value &Owner, QualType Type,
                           const Expr *Site) {
  Ids Parts = Engine.materialize(Type, Birth::Existing, Site);
  if (Type->isDependentType())
    Parts.push_back(Memory.add({Sort::Module, Birth::Existing}));
  Ids Found;
  for (const ObjectId Part : Parts) {
    Memory.object(Part).PartOf = Owner.Objects;
    Memory.object(Part).IsElement = true;
    for (const ObjectId Id : Owner.Objects)
      if (api::isModuleContainer(Memory.object(Id).Class) &&
          Memory.object(Part).Kind == Sort::Module)
        unite(Found, record(Id).Children);
  }
  unite(Found, Parts);
  if (Site->isGLValue())
    return {Found};
  const CellId Copy = Memory.addCell(nullptr, std::nullopt, Found);
  Copies[Copy] = Owner.Cells;
  return {Found, {Copy}, api::kindOf(Type) != TypeKind::Collection};
}

void Registry::iterating(const CXXForRangeStmt *Site, Value &Elements) {
  if (api::kindOf(Site->getRangeInit()->getType()) == TypeKind::Module)
    Elements = contentsOf(Elements, Site->getLoopVariable()->getType(),
                          Site->getRangeInit());
}

Value Registry::cloneModules(const Invocation &Call) {
  Value Clones;
  for (const ObjectId Id : Memory.only(Sort::Module, Call.subject().Objects)) {
    if (Memory.object(Id).Origin == Birth::Empty)
      continue;
    const ObjectId Clone = Memory.add(
        {Sort::Module, Birth::Built, Memory.object(Id).Class, Call.site()});
    record(Clone).Inputs = {Id};
    record(Clone).Settings = record(Id).Settings;
    Clones.Objects.push_back(Clone);
  }
  return Clones;
}

void Registry::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (api::needsValue(C))
    noteIfEmpty(C.Receiver, Call.Receiver, C.Receiver, /*Registers=*/false);
  if (C.Callee && api::isRegisterMembers(C.Callee)) {
    registerMembers(C, Call.Receiver);
    return Call.standIn();
  }
  if (Call.Through != Invocation::Library)
    return;
  const Value &Owner = Call.subject();
  const Ids Given = Call.argumentObjects();
  // `*fc = *other` changes the module that every handle points to.
  if (C.Operator == OO_Equal &&
      api::kindOf(C.Receiver->getType()) == TypeKind::Module) {
    for (const ObjectId Id : Given)
      addChildren(Owner.Objects, record(Id).Children);
    return Call.standIn(Owner);
  }
  switch (Call.How) {
  case Operation::RegisterParameter:
  case Operation::RegisterBuffer:
  case Operation::RegisterModule:
  case Operation::ReplaceModule:
    return Call.standIn(registerIn(Call));
  case Operation::UnregisterModule:
    Log.Unregisters = true;
    releaseNames(Owner.Objects);
    return Call.standIn();
  case Operation::AddChild:
    addChildren(Owner.Objects, Given);
    noteAddition(Call);
    for (const ObjectId Id : Owner.Objects)
      record(Id).Last =
          !Engine.isConditional() && !Engine.iteration() && Given.size() == 1
              ? std::optional(Given.front())
              : std::nullopt;
    return Call.standIn();
  case Operation::Extend: {
    for (const ObjectId Id : Owner.Objects)
      record(Id).Last.reset();
    const Expr *Other = C.Arguments.front();
    addChildren(Owner.Objects, api::kindOf(Other->getType()) == TypeKind::Module
                                   ? contentsOf(Call.Arguments.front(),
                                                Other->getType(), Other)
                                         .Objects
                                   : Given);
    return Call.standIn();
  }
  case Operation::ListParameters:
  case Operation::ListChildren:
    return Call.standIn(contentsOf(Owner, api::resultTypeOf(C), C.Site));
  case Operation::CloneModule:
    return Call.standIn(cloneModules(Call));
  case Operation::ApplyToModules:
    Engine.runCallbacks(Call, {{Memory.add({Sort::Module, Birth::Unknown})}});
    return Call.standIn();
  case Operation::Clear:
  case Operation::Resize:
  case Operation::Insert:
  case Operation::Emplace:
    if (Call.How != Operation::Emplace || api::appends(C))
      noteGrowth(Owner, Call.How != Operation::Clear && api::appends(C)
                            ? C.Site
                            : nullptr);
    return;
  default:
    return;
  }
}

void Registry::constructedModule(Creation &New) {
  const CXXRecordDecl *Class = api::classOf(New.Type);
  const Ids Given = New.objects();
  if (New.IsCopy && !Given.empty()) {
    // A copy shares the tensors of the original, but has a mode of its own.
    const api::LayerSettings Settings = record(Given.front()).Settings;
    if (New.Written.front()->isLValue() && !Code.isUsers(Class) &&
        api::has(api::stateOfLayer(Class, Settings), api::State::Mode)) {
      New.Result = {
          {Memory.add({Sort::Module, Birth::Built, Class, New.Site})}};
      record(New.Result.Objects.front()).Settings = Settings;
    }
    return;
  }
  const ObjectId Built = New.Result.Objects.front();
  const bool IsBase = Memory.object(Built).Class != Class;
  if (!Code.isUsers(Class) || api::isModuleContainer(Class))
    addChildren({Built}, Given);
  if (api::isModuleContainer(Class))
    for (const auto &[Written, Argument] :
         llvm::zip(New.Written, New.Arguments))
      noteIfEmpty(Written, Argument, Written, /*Registers=*/true);
  if (IsBase)
    return;
  record(Built).IsDoubtful = Engine.isUnderHole();
  for (const ObjectId Id : Given) {
    record(Built).Settings.apply(record(Id).Settings);
    if (Memory.object(Id).Kind == Sort::Options)
      record(Built).Traits |= record(Id).Traits;
  }
  applySettings(New);
  if (api::isModuleContainer(Class) && !New.Arguments.empty() &&
      !New.Arguments.back().Objects.empty())
    record(Built).Last = New.Arguments.back().Objects.back();
  if (!Code.isUsers(Class))
    return;
  // The class has runs of its own. What it is given matters to them.
  if (State.Self && llvm::is_contained(Given, *State.Self))
    Engine.escapeMembers({*State.Self});
  Log.Constructions[Built] = New.Arguments;
}

void Registry::constructed(Creation &New) {
  const TypeKind Kind = api::kindOf(New.Type);
  if (Kind == TypeKind::Module)
    constructedModule(New);
  else if (Kind == TypeKind::Placement || Kind == TypeKind::Options)
    constructedOptions(New);
}

void Registry::unseen(const UnseenCode &Unseen) {
  if (!Unseen.Call)
    return;
  if (api::isForward(Unseen.Callee)) {
    derive(Unseen.Result, Unseen.objects(), Unseen.Site->getType(),
           Unseen.Site);
    return;
  }
  // Registering takes an owner, and nothing is registered in itself. A callback
  // or an override may have an owner of its own.
  const bool BringsOwner = !Unseen.Callee ||
                           Code.isKnownLibrary(Unseen.Callee) ||
                           Unseen.Call->Virtual;
  Ids Owners;
  for (const ObjectId Id : Unseen.changeable()) {
    const Object &Each = Memory.object(Id);
    if (Each.Kind == Sort::Module
            ? !Each.Class || !api::isLayer(Each.Class) ||
                  Code.isUsers(Each.Class)
            : Each.Kind == Sort::Closure ||
                  (Each.Kind == Sort::Struct &&
                   llvm::is_contained(Unseen.Receiver.Objects, Id)))
      Owners.push_back(Id);
    record(Id).Last.reset();
  }
  for (const ObjectId Id : Unseen.argumentObjects()) {
    Memory.object(Id).Escaped |=
        BringsOwner || Owners.size() > (llvm::is_contained(Owners, Id) ? 1 : 0);
    for (const ObjectId Made : Unseen.Result.Objects)
      record(Made).Traits |= record(Id).Traits;
    if (Unseen.Unparsed && Memory.object(Id).Kind == Sort::Options)
      record(Id).Settings.apply({.Off = ~api::LayerOption::None});
  }
}

void Registry::stored(const Store &Change) {
  const ArrayRef<const Interpreter::Frame *> Frames = Engine.frames();
  const auto Reset = llvm::find_if(llvm::reverse(Frames), [](const auto *Each) {
    return api::isReset(Each->Function);
  });
  const Interpreter::Frame *Builder =
      Reset == Frames.rend() ? Frames.front() : *Reset;
  for (const WriteId Id : llvm::seq(Change.FirstWrite, Memory.writeCount()))
    Occasions[Id] = {Phases.back().InForward, Builder->Function,
                     Builder->Current};
  if (Change.How == Heap::Update::Replace)
    noteGrowth(Change.Target, nullptr);
  if (Change.Target.IsElement && Change.How != Heap::Update::Append)
    for (const CellId Id : Change.Target.Cells)
      if (const auto Copy = Copies.find(Id); Copy != Copies.end())
        Log.LostWrites[Id] = {Change.Site, Copy->second, Change.FirstWrite};
}

void Registry::completeConstruction() {
  const ObjectId Self = State.Self.value_or(0);
  IsConstructed = true;
  if (api::generatedFunctionOf(State.Class)) {
    Log.Generated = Engine.isReachable()
                        ? Generated[keyOf(State.Class)].hasRun()
                        : Answer::Yes;
    return;
  }
  // `clone()` or the caller runs `reset()` when the constructor does not.
  for (const CXXMethodDecl *Method : State.Class->methods()) {
    if (!api::isReset(Method) || !Method->isVirtual() ||
        State.Entered.contains(keyOf(Method)))
      continue;
    for (const ObjectId Id : Memory.objects())
      ++Releases[Id];
    if (const FunctionDecl *Reset = Code.definitionOf(Method))
      Engine.enter(Reset, {Self}, {}, nullptr);
    else
      Engine.escapeMembers({Self});
  }
}

void Registry::describe(ObjectId Id, raw_ostream &Out) {
  const Record &Known = record(Id);
  if (!Known.Children.empty())
    printObjects(Known.Children, Out << ", registers ");
  if (Known.has(Trait::Trainable | Trait::FromParameter))
    Out << ", trainable";
}

} // namespace clang::nntidy::facts
