#include "facts/registry/Evidence.h"

#include "api/Marks.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

/// Whether \p Site has a `?:` that picks one of two objects.
static bool chooses(const Expr *Site) {
  bool Found = false;
  forEachStatement(Site, [&](const Stmt *S) {
    const auto *Choice = dyn_cast<ConditionalOperator>(S);
    Found |= Choice && api::canHoldState(Choice->getType());
  });
  return Found;
}

namespace {

class Gatherer {
public:
  Gatherer(const Program &All, States &State) : All(All), State(State) {}

  EvidenceMap gather();

private:
  Evidence *about(const ValueDecl *Field);
  void declare(const CXXRecordDecl *Class);
  void readCell(const Trace &In, CellId Id, Evidence &About);
  void readExisting(const Trace &In, ObjectId Id);
  void readRegistration(const Trace &In, const Registration &Call);

  const Program &All;
  States &State;
  EvidenceMap Found;
};

} // namespace

Evidence *Gatherer::about(const ValueDecl *Field) {
  if (!isa_and_nonnull<FieldDecl>(Field))
    return nullptr;
  const auto Entry = Found.find(keyOf(Field));
  return Entry == Found.end() ? nullptr : &Entry->second;
}

/// Whether the host left out the body of a method that could register things.
static bool hasSkippedSetUp(const UserCode &Code, const CXXRecordDecl *Class) {
  return Code.isUsers(Class) && Class->hasDefinition() &&
         llvm::any_of(Class->decls(), [](const Decl *D) {
           const auto *Method =
               dyn_cast_or_null<CXXMethodDecl>(D->getAsFunction());
           const FunctionDecl *Definition =
               Method ? Method->getDefinition() : nullptr;
           return Definition && Definition->hasSkippedBody() &&
                  Method->isInstance() && !Method->isConst() &&
                  !isa<CXXConstructorDecl, CXXDestructorDecl>(Method) &&
                  !api::isForward(Method) && !api::isRegisterMembers(Method) &&
                  !api::isGeneratedFunction(Method);
         });
}

void Gatherer::declare(const CXXRecordDecl *Module) {
  const bool HasSkippedSetUp =
      api::anyInHierarchy(Module, [&](const CXXRecordDecl *Class) {
        return hasSkippedSetUp(All.code(), Class);
      });
  api::anyInHierarchy(Module, [&](const CXXRecordDecl *Class) {
    if (!All.code().isUsers(Class) || !Class->hasDefinition())
      return false;
    for (const FieldDecl *Field : Class->fields()) {
      if (Field->getType()->isReferenceType() ||
          !api::canHoldState(Field->getType()))
        continue;
      Evidence &About = Found[keyOf(Field)];
      if (!About.Field)
        About.Field = Field;
      // A hole that names a tensor may also move it, or overwrite it. A class
      // with an unknown base may be a module.
      const CXXRecordDecl *Held = api::classOf(api::pointee(Field->getType()));
      About.RegisteredLater |=
          HasSkippedSetUp ||
          (Held && All.code().isBroken(Held) && !api::isModule(Held)) ||
          All.code().mayRegisterInHole(Field) ||
          (All.code().isNamedInHole(Field) &&
           api::kindOf(api::pointee(Field->getType())) !=
               api::TypeKind::Module);
      if (All.hasUnseenConstructor(Module)) {
        About.ConstructionUnseen = true;
        About.SettledBy.push_back(Module);
      }
    }
    return false;
  });
}

void Gatherer::readCell(const Trace &In, CellId Id, Evidence &About) {
  const Cell &Member = In.Memory.cell(Id);
  const bool DuringConstruction = Member.Owner == In.Self;
  const bool Borrows =
      api::kindOf(Member.Declaration->getType()) == api::TypeKind::Borrowed ||
      llvm::any_of(api::partsOf(Member.Declaration->getType()),
                   [](QualType Part) {
                     return api::kindOf(Part) == api::TypeKind::Borrowed;
                   });
  const bool HoldsOne =
      api::kindOf(api::pointee(Member.Declaration->getType())) !=
          api::TypeKind::Collection &&
      api::kindOf(api::pointee(Member.Declaration->getType())) !=
          api::TypeKind::Other;
  const size_t LooseBefore = About.Loose.size();
  bool Settled = false;
  for (const WriteId Each : In.Memory.latest(Id)) {
    const Assignment &By = In.write(Each);
    const size_t First = About.Loose.size();
    bool Accounted = false;
    const bool Allocated = llvm::any_of(
        By.Objects, [&](ObjectId Held) { return In[Held].Allocated; });
    const auto WasThere = [&](ObjectId Held) {
      return In[Held].Origin == Birth::Existing &&
             In[Held].Source == Member.Declaration && !DuringConstruction;
    };
    Ids Added = By.Objects;
    llvm::erase_if(Added, WasThere);
    for (const ObjectId Held : In.leaves(Added)) {
      const Item &Leaf = In[Held];
      if (WasThere(Held))
        continue;
      About.MayBeEmpty |= Leaf.Origin == Birth::Empty ||
                          (DuringConstruction && Leaf.Kind == Sort::Tensor &&
                           Leaf.Origin != Birth::Built);
      const Answer Registered = All.isRegistered(In, Held);
      About.HoldsRegistered |= Registered == Answer::Yes;
      About.IsHome |= Registered == Answer::Yes && Leaf.Home == Id;
      About.HoldsUncertain |= Registered == Answer::Unknown;
      Accounted |= Registered != Answer::No;
      if (Registered == Answer::No && Leaf.Origin != Birth::Empty &&
          (!Borrows || Allocated))
        About.Loose.push_back({&In, Held, &By, DuringConstruction});
    }
    // One value that is either of two objects, as read from a collection.
    if (Accounted && HoldsOne && !chooses(By.Site))
      About.Loose.resize(First);
    Settled |= Accounted;
  }
  if (DuringConstruction && Settled && About.Loose.size() == LooseBefore)
    About.SettledBy.push_back(In.Class);
}

void Gatherer::readExisting(const Trace &In, ObjectId Id) {
  const Item &Held = In[Id];
  // A member of a struct speaks for the member that holds the struct.
  ObjectId Outer = Id;
  while (!about(In[Outer].Source) && In[Outer].PartOf.size() == 1)
    Outer = In[Outer].PartOf.front();
  Evidence *About = about(In[Outer].Source);
  if (!About)
    return;
  About->RegisteredLater |=
      In.Registered.contains(Id) || (Held.Escaped && Outer == Id);
  if (Outer != Id) {
    About->ListsParameters |= Held.Kind == Sort::Tensor && !Held.Source;
    return;
  }
  About->MadeTrainable |= Held.has(Trait::Trainable);
  for (const ObjectId Child : Held.Children)
    if (In[Child].Origin == Birth::Built &&
        api::isModuleContainer(Held.Class) &&
        llvm::count_if(In.Registrations, [&](const Registration &Call) {
          return llvm::is_contained(Call.Objects, Child);
        }) == 0)
      About->AddedLater |= State.heldBy(In, Child);
}

void Gatherer::readRegistration(const Trace &In, const Registration &Call) {
  const bool OnlyEmpty = llvm::all_of(Call.Objects, [&](ObjectId Id) {
    return In[Id].Origin == Birth::Empty && In[Id].Kind == Sort::Module;
  });
  for (const ObjectId Id : Call.Objects)
    if (Evidence *About = about(In.homeOf(Id))) {
      if (!About->Call && Call.How != api::Operation::ReplaceModule)
        About->Call = &Call;
      About->RegisteredEmpty |= OnlyEmpty;
      if (Call.How != api::Operation::ReplaceModule)
        About->EntryVaries |= Call.IsConditional ||
                              Call.Key != About->Call->Key || !In.Self ||
                              Call.Owners != Ids{*In.Self};
    }
}

EvidenceMap Gatherer::gather() {
  for (const CXXRecordDecl *Class : All.code().modules())
    declare(Class);
  for (const Trace &In : All.traces()) {
    for (const CellId Id : In.Memory.cells())
      if (const Cell &Member = In.Memory.cell(Id);
          Member.Owner && In[*Member.Owner].Kind == Sort::Module)
        if (Evidence *About = about(Member.Declaration))
          readCell(In, Id, *About);
    for (const ObjectId Id : In.Memory.objects())
      if (In[Id].Origin == Birth::Existing)
        readExisting(In, Id);
    for (const Registration &Call : In.Registrations)
      readRegistration(In, Call);
  }
  return std::move(Found);
}

EvidenceMap gatherEvidence(const Program &All, States &State) {
  return Gatherer(All, State).gather();
}

} // namespace clang::nntidy::facts
