#include "facts/registry/Program.h"

#include "facts/Walk.h"
#include "facts/constants/Switches.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::facts {

void Trace::addWithChildren(Ids Pending, llvm::DenseSet<ObjectId> &Set) const {
  while (!Pending.empty())
    if (const ObjectId Next = Pending.pop_back_val(); Set.insert(Next).second)
      llvm::append_range(Pending, Items[Next].Children);
}

Trace::Trace(const UserCode &Code, const CXXRecordDecl *Class,
             const FunctionDecl *Function, bool BuildsModules)
    : Run(Code), BuildsModules(BuildsModules) {
  Interpreter Engine(
      Code, *this,
      {"registry", RunOptions::AtMostOnce,
       Action::MovesState | Action::Configures | Action::HandsOver,
       BuildsModules});
  Registry Modules(Engine);
  std::optional<Switches> Off;
  if (!BuildsModules)
    Off.emplace(Engine);
  if (Class) {
    Engine.runConstruction(Class, cast_or_null<CXXConstructorDecl>(Function));
    if (api::isModule(Class))
      Modules.completeConstruction();
  } else {
    Uses Mentions(Engine, Reads);
    Engine.runFunction(Function);
  }
  static_cast<RegistryLog &>(*this) = Modules.log();
  for (const ObjectId Id : Memory.objects())
    Items.push_back({Memory.object(Id), Modules[Id]});
  for (const WriteId Id : llvm::seq(Memory.writeCount()))
    Writes.push_back({Memory.write(Id), Modules.occasionOf(Id)});
  LostWrites.remove_if([&](const auto &Lost) {
    return Memory.cell(Lost.first).ReadUpTo > Lost.second.Id;
  });
  followRegistries(Code);
}

void Trace::followRegistries(const UserCode &Code) {
  for (const ObjectId Id : Memory.objects()) {
    const Item &Each = Items[Id];
    if (Id != Self)
      Contained.insert(Each.Children.begin(), Each.Children.end());
    // A container made here registers nothing until it is itself registered.
    if (Each.Origin != Birth::Built || (Each.Class && Code.isUsers(Each.Class)))
      addWithChildren(Each.Children, Registered);
    if (Each.Escaped || Each.Origin == Birth::Unknown)
      addWithChildren({Id}, Uncertain);
  }
  for (const Registration &Call : Registrations) {
    if (Call.Key)
      ByKey[*Call.Key].push_back(&Call);
    if (llvm::any_of(Call.Objects, [&](ObjectId Id) {
          return Memory.object(Id).Kind == Sort::Tensor &&
                 !Memory.object(Id).Home;
        }))
      OfOtherTensors.push_back(&Call);
  }
  for (const auto &[Built, Arguments] : Constructions)
    for (const Value &Argument : Arguments) {
      llvm::DenseSet<ObjectId> Passed;
      addWithChildren(leaves(Argument.Objects), Passed);
      for (const ObjectId Id : Passed)
        PassedTo[Id].push_back(keyOf(Items[Built].Class));
    }
  for (const ObjectId Id : Memory.objects()) {
    const Object &Each = Memory.object(Id);
    if (Each.Origin == Birth::Existing && Registered.contains(Id))
      for (const ObjectId Whole : Each.PartOf)
        if (!api::isModuleContainer(Memory.object(Whole).Class) ||
            Each.Kind == Sort::Tensor)
          addWithChildren({Whole}, Uncertain);
  }
  // A layer that borrows a registered weight may be left out on purpose.
  for (const CellId Id : Memory.cells())
    if (const Cell &Part = Memory.cell(Id);
        Part.Owner && Part.Declaration && !Code.isUsers(Part.Declaration))
      for (const ObjectId Held : Memory.load(Id))
        if (Registered.contains(Held) ||
            llvm::any_of(Memory.object(Held).PartOf, [&](ObjectId Whole) {
              return Whole != Part.Owner && Registered.contains(Whole);
            }))
          Uncertain.insert(*Part.Owner);
  // The object under construction is not made uncertain by its own parts.
  if (Self && !Memory.object(*Self).Escaped)
    Uncertain.erase(*Self);
}

Ids Trace::leaves(const Ids &Objects) const {
  Ids Found;
  llvm::SmallDenseSet<ObjectId, 8> Seen;
  for (Ids Pending = Objects; !Pending.empty();) {
    const ObjectId Id = Pending.pop_back_val();
    const Object &Each = Memory.object(Id);
    if (!Seen.insert(Id).second || Id == Self)
      continue;
    if (Each.Kind == Sort::Tensor || Each.Kind == Sort::Module)
      Found.push_back(Id);
    else if (Each.Kind == Sort::Struct)
      for (const CellId Member : Each.Members)
        if (const QualType Type = Memory.cell(Member).Declaration->getType();
            !Type->isReferenceType() &&
            api::kindOf(Type) != api::TypeKind::Borrowed)
          llvm::append_range(Pending, Memory.load(Member));
  }
  llvm::sort(Found);
  return Found;
}

const FieldDecl *Trace::homeOf(ObjectId Id) const {
  const Object &Each = Memory.object(Id);
  return dyn_cast_or_null<FieldDecl>(
      Each.Home ? Memory.cell(*Each.Home).Declaration : Each.Source);
}

Program::Program(const UserCode &Code) : Code(Code) {
  for (const CXXRecordDecl *Class : Code.modules())
    runConstructors(Class);
  runFunctions();
}

const Trace &Program::add(const CXXRecordDecl *Class,
                          const FunctionDecl *Function) {
  const Trace &Added = Traces.emplace_back(Code, Class, Function);
  Entered.insert(Added.Entered.begin(), Added.Entered.end());
  for (const ObjectId Built : llvm::make_first_range(Added.Constructions))
    Callers[keyOf(Added[Built].Class)].emplace_back(&Added, Built);
  for (const ObjectId Id : Added.Memory.objects())
    if (const Item &Each = Added[Id];
        Each.Origin == Birth::Existing && Each.Source && !Each.Children.empty())
      Extended.insert(keyOf(Each.Source));
  return Added;
}

bool isUnseen(const UserCode &Code, const CXXConstructorDecl *Constructor) {
  return Constructor && !Constructor->isDefaulted() &&
         !Code.definitionOf(Constructor);
}

bool isEmpty(const CXXConstructorDecl *Definition) {
  return Definition->getBody()->children().empty() &&
         llvm::none_of(Definition->inits(),
                       std::mem_fn(&CXXCtorInitializer::isWritten));
}

SmallVector<const CXXConstructorDecl *, 2>
constructorsOf(const CXXRecordDecl *Class) {
  SmallVector<const CXXConstructorDecl *, 2> Found;
  for (const Decl *Member : Class->decls()) {
    const auto *Constructor =
        dyn_cast_or_null<CXXConstructorDecl>(Member->getAsFunction());
    if (!Constructor || Constructor->isImplicit() || Constructor->isDeleted() ||
        Constructor->isCopyOrMoveConstructor())
      continue;
    const size_t Before = Found.size();
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(Member))
      for (const FunctionDecl *Instance : Template->specializations())
        if (Instance->hasBody())
          Found.push_back(cast<CXXConstructorDecl>(Instance));
    if (Found.size() == Before)
      Found.push_back(Constructor);
  }
  if (Found.empty())
    Found.push_back(nullptr);
  return Found;
}

/// The keys of the constructors that others of the class delegate to.
static llvm::SmallDenseSet<SourceKey, 2>
delegatedTo(const UserCode &Code,
            ArrayRef<const CXXConstructorDecl *> Constructors) {
  llvm::SmallDenseSet<SourceKey, 2> Targets;
  for (const CXXConstructorDecl *Constructor : Constructors)
    if (const auto *Definition =
            cast_or_null<CXXConstructorDecl>(Code.definitionOf(Constructor));
        Definition && Definition->isDelegatingConstructor())
      if (const CXXConstructorDecl *Target = Definition->getTargetConstructor())
        Targets.insert(keyOf(Target));
  return Targets;
}

void Program::runConstructors(const CXXRecordDecl *Class) {
  if (Code.isBroken(Class)) {
    Unseen.insert(Class);
    return;
  }
  const auto Constructors = constructorsOf(Class);
  const auto Targets = delegatedTo(Code, Constructors);
  for (const CXXConstructorDecl *Constructor : Constructors) {
    if (isUnseen(Code, Constructor))
      Unseen.insert(Class);
    // A private constructor may do half of the work of the ones that call it.
    else if (!Constructor || Constructor->getAccess() != AS_private ||
             !Targets.contains(keyOf(Constructor)))
      ByClass[Class].push_back(&add(Class, Constructor));
  }
}

static bool touchesModule(const Stmt *S) {
  if (const auto *Access = dyn_cast<MemberExpr>(S))
    return isa<FieldDecl>(Access->getMemberDecl()) &&
           api::isModule(
               cast<CXXRecordDecl>(Access->getMemberDecl()->getDeclContext()));
  const auto *E = dyn_cast<Expr>(S);
  return isa<CXXDependentScopeMemberExpr>(S) ||
         (isa<CXXThisExpr, DeclRefExpr, CXXConstructExpr, CallExpr>(S) &&
          api::kindOf(api::pointee(E->getType())) == api::TypeKind::Module);
}

void Program::runFunctions() {
  std::vector<const FunctionDecl *> Candidates;
  for (const FunctionDecl *Function : Code.functions()) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (Method && api::isModule(Method->getParent()) &&
        (isa<CXXConstructorDecl, CXXDestructorDecl>(Method) ||
         Method->isCopyAssignmentOperator() ||
         Method->isMoveAssignmentOperator()))
      continue;
    bool Touches = false;
    forEachStatement(Function, [&](const Stmt *S) {
      Touches = Touches || touchesModule(S);
    });
    if (Touches)
      Candidates.push_back(Function);
  }
  // A function that has callers may leave a member for them to register, so it
  // is judged only as a part of them. Callers tend to come later in a file.
  for (const bool Called : {false, true})
    for (const FunctionDecl *Function : llvm::reverse(Candidates))
      if (Code.hasCaller(Function) == Called &&
          !Entered.contains(keyOf(Function)))
        add(nullptr, Function);
}

ArrayRef<const Trace *>
Program::constructionsOf(const CXXRecordDecl *Class) const {
  const auto Found = ByClass.find(Class);
  return Found == ByClass.end() ? ArrayRef<const Trace *>()
                                : ArrayRef(Found->second);
}

SmallVector<std::pair<const Trace *, ObjectId>, 2>
Program::passedFor(const Trace &In, ObjectId Argument) const {
  SmallVector<std::pair<const Trace *, ObjectId>, 2> Passed;
  const auto Found = In.Class ? Callers.find(keyOf(In.Class)) : Callers.end();
  if (In[Argument].Origin != Birth::Argument || Found == Callers.end())
    return Passed;
  const unsigned Index =
      cast<ParmVarDecl>(In[Argument].Source)->getFunctionScopeIndex();
  for (const auto &[Caller, Built] : Found->second)
    if (const auto Given = Caller->Constructions.lookup(Built);
        Index < Given.size())
      for (const ObjectId Id : Given[Index].Objects)
        if ((*Caller)[Id].Kind == In[Argument].Kind)
          Passed.emplace_back(Caller, Id);
  return Passed;
}

SmallVector<std::pair<const Trace *, ObjectId>, 1>
Program::builtInto(const ValueDecl *Field) const {
  SmallVector<std::pair<const Trace *, ObjectId>, 1> Found;
  if (!isa_and_nonnull<FieldDecl>(Field) || Extended.contains(keyOf(Field)))
    return Found;
  const auto *Class = cast<CXXRecordDecl>(Field->getDeclContext());
  if (hasUnseenConstructor(Class))
    return Found;
  for (const Trace *In : api::isModule(Class) ? constructionsOf(Class)
                                              : constructionsOfPlain(Class)) {
    const std::optional<CellId> Id = In->memberOfSelf(Field);
    Ids Held = Id ? In->Memory.load(*Id) : Ids();
    llvm::erase_if(Held, [&](ObjectId Each) {
      return (*In)[Each].Origin == Birth::Empty;
    });
    if (Held.size() != 1 || (*In)[Held.front()].Escaped ||
        (!api::isModule(Class) && (*In)[Held.front()].Origin != Birth::Built))
      return {};
    Found.emplace_back(In, Held.front());
  }
  return Found;
}

/// Run on first use, and kept apart from the evidence about modules.
ArrayRef<const Trace *>
Program::constructionsOfPlain(const CXXRecordDecl *Class) const {
  const auto [Entry, IsNew] = Plain.try_emplace(Class);
  if (IsNew && isFollowed(Code, Class) && !Class->isDependentContext() &&
      !Code.isBroken(Class))
    for (const CXXConstructorDecl *Constructor : constructorsOf(Class))
      Entry->second.push_back(&PlainTraces.emplace_back(
          Code, Class, Constructor, /*BuildsModules=*/true));
  return Entry->second;
}

const Trace &Program::withConstructors(const Trace &In) const {
  return Deep.try_emplace(&In, Code, In.Class, In.Root, /*BuildsModules=*/true)
      .first->second;
}

Answer Program::isRegistered(const Trace &In, ObjectId Id) const {
  return isRegistered(In, Id, /*Borrower=*/0);
}

Answer Program::isRegistered(const Trace &In, ObjectId Id,
                             SourceKey Borrower) const {
  // A view shares the storage of its base, and so its fate.
  while (In[Id].Origin == Birth::Built && In[Id].PartOf.size() == 1 &&
         !In.Registered.contains(Id) && !In.Uncertain.contains(Id)) {
    Id = In[Id].PartOf.front();
    if (In.Registered.contains(Id))
      return Answer::Unknown;
  }
  if (In.Registered.contains(Id))
    return Answer::Yes;
  if (In.Uncertain.contains(Id) || In[Id].Origin == Birth::Existing ||
      In[Id].PartOf.size() > 1 ||
      llvm::any_of(In.PassedTo.lookup(Id),
                   [&](SourceKey Class) { return Class != Borrower; }))
    return Answer::Unknown;
  if (In[Id].Origin != Birth::Argument)
    return Answer::No;
  if (In.Class && Code.isBuiltInHole(In.Class))
    return Answer::Unknown;
  const auto [Known, IsNew] = Arguments.try_emplace({&In, Id}, Answer::No);
  if (IsNew)
    for (const auto &[Caller, Passed] : passedFor(In, Id))
      if (isRegistered(*Caller, Passed, keyOf(In.Class)) != Answer::No)
        Known->second = Answer::Unknown;
  return Known->second;
}

} // namespace clang::nntidy::facts
