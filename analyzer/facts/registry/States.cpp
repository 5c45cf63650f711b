#include "facts/registry/States.h"

#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::State;

State States::of(const Trace &In, ObjectId Id, bool OnlyUnregistered) {
  const Item &Each = In[Id];
  if (Each.Origin == Birth::Empty || Each.Origin == Birth::Unknown)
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
  // Nobody passes a container around, or writes a factory in another file, for
  // its activations alone.
  const auto *Factory = dyn_cast_or_null<CallExpr>(Module.Site);
  const bool FromElsewhere = Factory && Factory->getDirectCallee() &&
                             All.code().isUsers(Factory->getDirectCallee());
  if (api::isModuleContainer(Module.Class) && (Module.Source || FromElsewhere))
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
