#include "facts/registry/States.h"

#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::State;

/// Nobody passes a container around, or writes a factory in another file, for
/// its activations alone.
static bool isFilledElsewhere(const UserCode &Code, const Object &Module) {
  const auto *Factory = dyn_cast_or_null<CallExpr>(Module.Site);
  return api::isModuleContainer(Module.Class) &&
         (Module.Source || (Factory && Factory->getDirectCallee() &&
                            Code.isUsers(Factory->getDirectCallee())));
}

State States::of(const Trace &In, ObjectId Id, bool OnlyUnregistered) {
  const Item &Each = In[Id];
  if (Each.Origin == Birth::Empty || Each.Origin == Birth::Unknown ||
      Each.IsDoubtful)
    return State::None;
  if (Each.Kind == Sort::Tensor)
    return Each.has(Trait::Trainable | Trait::FromParameter) ? State::Parameters
                                                             : State::Buffers;
  if (Each.Kind != Sort::Module || !Open.emplace(&In, Id).second)
    return State::None;
  const State Found = ofModule(In, Id, OnlyUnregistered);
  Open.erase({&In, Id});
  return Found;
}

State States::ofModule(const Trace &In, ObjectId Id, bool OnlyUnregistered) {
  const Item &Module = In[Id];
  State Found = State::None;
  for (const ObjectId Original : Module.Inputs)
    Found |= heldBy(In, Original);
  const auto Passed = All.passedFor(In, Id);
  for (const auto &[Caller, Given] : Passed)
    Found |= heldBy(*Caller, Given);
  if (!Module.Inputs.empty() || !Passed.empty() || !Module.Class)
    return Found;

  for (const ObjectId Child : Module.Children)
    if (!OnlyUnregistered || All.isRegistered(In, Child) == Answer::No)
      Found |= of(In, Child, OnlyUnregistered);
  if (isFilledElsewhere(All.code(), Module))
    Found |= State::Parameters;
  if (All.code().isUsers(Module.Class))
    return Found | ofClass(Module.Class);
  return Found | api::stateOfLayer(Module.Class, Module.Settings);
}

State States::ofField(const ValueDecl *Field) {
  State Found = State::None;
  if (Field->getType()->isReferenceType() ||
      api::kindOf(Field->getType()) == api::TypeKind::Borrowed)
    return Found;
  for (const QualType Leaf : api::leavesOf(Field->getType()))
    if (api::isModuleContainer(api::classOf(Leaf)))
      Found |= State::Parameters;
    else if (api::kindOf(Leaf) == api::TypeKind::Module)
      Found |= ofClass(api::classOf(Leaf));
  return Found;
}

State States::ofConstruction(const Trace &In) {
  State Found = State::None;
  if (!In.Self)
    return Found;
  for (const ObjectId Child : In[*In.Self].Children)
    Found |= heldBy(In, Child);
  for (const CellId Member : In[*In.Self].Members)
    for (const ObjectId Id : In.leaves(In.Memory.load(Member))) {
      if (In[Id].Origin == Birth::Empty)
        Found |= ofField(In.Memory.cell(Member).Declaration);
      else if (In[Id].Origin == Birth::Built &&
               (In[Id].Kind == Sort::Module || In[Id].has(Trait::Trainable)))
        Found |= heldBy(In, Id);
    }
  return Found;
}

static bool asksForMode(const UserCode &Code, const CXXRecordDecl *Class) {
  bool Asks = false;
  for (const Decl *Member : Class->decls())
    if (const FunctionDecl *Method = Code.definitionOf(Member->getAsFunction()))
      forEachStatement(Method, [&](const Stmt *S) {
        const std::optional<api::Call> C = api::asCall(S);
        Asks |= C && api::operationOf(*C) == api::Operation::QueryMode &&
                (!C->Receiver || isa<CXXThisExpr>(api::unwrap(C->Receiver)));
      });
  return Asks;
}

/// What \p Class has whatever its visible constructors build.
State States::ofOwnCode(const CXXRecordDecl *Class) {
  const auto [Entry, IsNew] = OwnCode.try_emplace(Class);
  State Found = Entry->second;
  if (IsNew)
    api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
      if (Each != Class &&
          (!All.code().isUsers(Each) || All.hasUnseenConstructor(Each)))
        Found |= ofClass(Each);
      else if (asksForMode(All.code(), Each))
        Found |= State::Mode;
      return false;
    });
  return OwnCode[Class] = Found;
}

State States::ofObject(const Heap &Memory,
                       llvm::function_ref<const Record &(ObjectId)> RecordOf,
                       ObjectId Id) {
  State Found = State::None;
  closure({Id}, [&](ObjectId Part, Ids &Next) {
    const Object &Each = Memory.object(Part);
    if (Each.Kind == Sort::Tensor)
      Found |= Part == Id || RecordOf(Part).has(Trait::Trainable |
                                                Trait::FromParameter)
                   ? State::Parameters
                   : State::Buffers;
    if (Each.Kind != Sort::Module || Each.Origin == Birth::Empty ||
        RecordOf(Part).IsDoubtful)
      return;
    // Its options are not known, and may leave it with no mode.
    if (Each.Origin == Birth::Unknown && All.code().holeAt(Each.Site)) {
      Found |= State::Parameters;
      return;
    }
    if (Part != Id && Each.Origin == Birth::Unknown)
      Found |= State::Parameters;
    Next.append(RecordOf(Part).Children);
    if (Part != Id && isFilledElsewhere(All.code(), Each))
      Found |= State::Parameters;
    if (Each.IsConstructed) {
      Found |= ofOwnCode(Each.Class);
      for (const CellId Member : Each.Members)
        for (const ObjectId Held :
             Memory.only(Sort::Module, Memory.load(Member)))
          if (const Object &Layer = Memory.object(Held);
              Layer.Origin == Birth::Built)
            Next.push_back(Held);
          else if (Layer.Origin == Birth::Empty && Layer.Escaped)
            Found |= ofField(Memory.cell(Member).Declaration);
      return;
    }
    const auto Twins =
        All.builtInto(Each.Origin == Birth::Existing ? Each.Source : nullptr);
    const bool IsExact = !Twins.empty() && Twins.front().first->BuildsModules;
    if (!Each.Class || All.code().isUsers(Each.Class))
      Found |= IsExact ? State::None : ofClass(Each.Class);
    else if (Twins.empty())
      Found |= api::stateOfLayer(Each.Class, RecordOf(Part).Settings);
    for (const auto &[In, Twin] : Twins)
      Found |= IsExact ? ofObject(*In, Twin) : heldBy(*In, Twin);
  });
  return Found;
}

State States::ofObject(const Trace &In, ObjectId Id) {
  return ofObject(
      In.Memory, [&](ObjectId Part) -> const Record & { return In[Part]; }, Id);
}

/// The constants that a submodule is given may leave it with no state at all.
State States::lostWith(const Trace &In, ObjectId Id) {
  const State Found = of(In, Id, /*OnlyUnregistered=*/true);
  if (Found == State::None || !In.Constructions.contains(Id))
    return Found;
  const Trace &Deep = All.withConstructors(In);
  bool IsBuilt = false;
  for (const ObjectId Twin : llvm::make_first_range(Deep.Constructions))
    if (Deep[Twin].Site == In[Id].Site) {
      if (!Deep[Twin].IsConstructed || ofObject(Deep, Twin) != State::None)
        return Found;
      IsBuilt = true;
    }
  return IsBuilt ? State::None : Found;
}

State States::ofClass(const CXXRecordDecl *Class) {
  if (!Class || !Class->hasDefinition() || !api::isModule(Class))
    return State::None;
  if (!All.code().isUsers(Class))
    return api::stateOfLayer(Class);
  if (const auto [Known, IsNew] = Classes.try_emplace(Class, State::None);
      !IsNew)
    return Known->second;
  State Found = asksForMode(All.code(), Class) ? State::Mode : State::None;
  for (const CXXBaseSpecifier &Base : Class->bases())
    Found |= ofClass(api::classOf(Base.getType()));
  for (const Trace *In : All.constructionsOf(Class))
    Found |= ofConstruction(*In);
  if (All.constructionsOf(Class).empty())
    for (const FieldDecl *Field : Class->fields())
      Found |= ofField(Field);
  return Classes[Class] = Found;
}

} // namespace clang::nntidy::facts
