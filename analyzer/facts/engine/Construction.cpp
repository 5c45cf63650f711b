// How objects come to be.
#include "facts/engine/Interpreter.h"

#include "api/Autograd.h"
#include "api/Marks.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::facts {

using api::TypeKind;

/// Whether \p Class is a plain class of the user's, whose members are followed.
static bool isStruct(const UserCode &Code, const CXXRecordDecl *Class) {
  return Class && Class->hasDefinition() && !Class->isLambda() &&
         Code.isUsers(Class);
}

Ids Interpreter::materialize(QualType Type, Birth Origin, const Expr *Site,
                             const ValueDecl *Source) {
  Ids Made;
  for (const QualType Leaf : api::leavesOf(Type)) {
    Object New{Sort::Struct, Origin, api::classOf(Leaf), Site};
    New.Source = Source;
    New.IsElement = api::kindOf(api::pointee(Type)) == TypeKind::Collection;
    switch (api::kindOf(Leaf)) {
    case TypeKind::Tensor:
      New.Kind = Sort::Tensor;
      if (Origin == Birth::Argument)
        New.Traits = Trait::FromArgument;
      break;
    case TypeKind::AnyModule:
      New.Class = nullptr;
      [[fallthrough]];
    case TypeKind::Module:
      New.Kind = Sort::Module;
      break;
    case TypeKind::Placement:
      New.Kind = Sort::Options;
      New.Traits = api::isDevice(Leaf) || Leaf->isEnumeralType()
                       ? Trait::Placed
                       : Trait::Placed | Trait::Undecided;
      break;
    case TypeKind::Function:
      New.Kind = Sort::Closure;
      New.Class = nullptr;
      break;
    default:
      if (!isStruct(Code, New.Class) && !api::isScriptModule(New.Class))
        continue;
    }
    Made.push_back(Memory.add(std::move(New)));
  }
  return Made;
}

static SmallVector<const Expr *, 4> argumentsOf(const Expr *Initializer) {
  SmallVector<const Expr *, 4> Arguments;
  for (const Stmt *Child : Initializer->children())
    if (const auto *Argument = dyn_cast_or_null<Expr>(Child))
      Arguments.push_back(Argument);
  return Arguments;
}

Value Interpreter::initialize(QualType Type, const Expr *Initializer) {
  if (!Initializer)
    return Type->isReferenceType() ? Value()
                                   : construct(Type, nullptr, {}, nullptr);
  const Expr *E = api::unwrap(Initializer);
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(E))
    return construct(E->getType(), Construction->getConstructor(),
                     argumentsOf(E), E);
  if (const auto *List = dyn_cast<InitListExpr>(E);
      List && List->isSemanticForm() && List->getNumInits() == 1 &&
      !List->isTypeDependent() && List->isTransparent())
    return evaluate(List->getInit(0));
  if (!isa<InitListExpr, ParenListExpr, CXXParenListInitExpr>(E))
    return evaluate(E);
  // In a template, the list has no type of its own.
  const bool Typed = !E->getType().isNull() && !E->getType()->isVoidType() &&
                     !E->isTypeDependent();
  return construct(Typed ? E->getType() : Type, nullptr, argumentsOf(E), E);
}

/// Whether the arguments give a handle its value, and are not for the
/// constructor of a new one.
static bool passesValue(QualType Held, ArrayRef<const Expr *> Arguments) {
  return Arguments.size() == 1 &&
         api::givesValue(Held, Arguments.front()->getType());
}

Value Interpreter::defaultElement(QualType Collection, const Expr *Site) {
  const SmallVector<QualType, 2> Parts = api::partsOf(Collection);
  return Parts.size() == 1 && !api::isMap(Collection)
             ? construct(Parts.front(), nullptr, {}, Site)
             : Value();
}

/// Whether the arguments are those of `vector<T>(n)`.
static bool isOnlyCount(ArrayRef<const Expr *> Arguments) {
  return !Arguments.empty() && !Arguments.front()->getType().isNull() &&
         Arguments.front()->getType()->isIntegerType() &&
         (Arguments.size() == 1 || Arguments[1]->isDefaultArgument());
}

/// `vector<T>(n, x)`, `resize(n, x)` and `assign(n, x)` hold one object n
/// times.
void Interpreter::noteCopies(ArrayRef<const Expr *> Arguments,
                             const Ids &Objects) {
  if (Arguments.size() > 1 && isOnlyCount(Arguments.take_front(1)) &&
      !isOnlyCount(Arguments))
    for (const ObjectId Id : Objects)
      Memory.object(Id).IsRepeated = true;
}

Value Interpreter::construct(QualType Type,
                             const CXXConstructorDecl *Constructor,
                             ArrayRef<const Expr *> Arguments,
                             const Expr *Site) {
  const CXXRecordDecl *Class = api::classOf(Type);
  const TypeKind Kind = api::kindOf(Type);
  if (api::isHolder(Type) && !passesValue(api::pointee(Type), Arguments))
    return construct(api::pointee(Type) == Type.getNonReferenceType()
                         ? QualType()
                         : api::pointee(Type),
                     nullptr, Arguments, Site);

  const Operands Given{{}, evaluateAll(Arguments)};
  const bool Copies = Constructor ? Constructor->isCopyOrMoveConstructor()
                                  : Class && passesValue(Type, Arguments);
  const auto WithSettings = [&](Value Made) {
    Memory.object(Made.Objects.front())
        .Settings.apply(api::settingsOf(Class, Arguments));
    return Made;
  };
  switch (Kind) {
  case TypeKind::Module:
    if (!Copies || Given.objects().empty())
      return WithSettings(constructModule(Class, Given, Site));
    // A copy shares the tensors of the original, but has a mode of its own.
    if (const api::LayerSettings Settings =
            Memory.object(Given.objects().front()).Settings;
        Arguments.front()->isLValue() && !Code.isUsers(Class) &&
        api::has(api::stateOfLayer(Class, Settings), api::State::Mode)) {
      const Value Copy = constructModule(Class, {}, Site);
      Memory.object(Copy.Objects.front()).Settings = Settings;
      return Copy;
    }
    return {Given.objects()};
  case TypeKind::Collection:
    if (Given.objects().empty() &&
        (api::isArray(Type) ? Arguments.empty() : isOnlyCount(Arguments)))
      return defaultElement(Type, Site);
    noteCopies(Arguments, Given.objects());
    return {Given.objects()};
  case TypeKind::Tensor:
  case TypeKind::Handle:
  case TypeKind::AnyModule:
    if (Given.objects().empty())
      return {materialize(Type, Birth::Empty, Site)};
    return {Given.objects()};
  case TypeKind::Borrowed:
  case TypeKind::Iterator:
    return Given.Arguments.size() == 1 ? Given.Arguments.front()
                                       : Value{Given.objects()};
  case TypeKind::Placement:
  case TypeKind::Options: {
    // A layer in options is copied, or registered by what is built from them.
    for (const ObjectId Id : Given.objects())
      Memory.object(Id).Escaped |= Memory.object(Id).Kind == Sort::Module;
    Value Made = WithSettings(compute(Type, Given.objects(), Site));
    // A device made from a name or a flag that the caller chose.
    if (!Arguments.empty() && !api::constantString(Arguments.front()) &&
        api::kindOf(Arguments.front()->getType()) == TypeKind::Other &&
        !Arguments.front()->getType()->isEnumeralType() && api::isDevice(Type))
      Memory.object(Made.Objects.front()).Traits |= Trait::Placed;
    return Made;
  }
  default:
    if (api::isScriptModule(Class) && Given.objects().empty())
      return {materialize(Type, Birth::Unknown, Site)};
    if (Copies || !isStruct(Code, Class))
      return {Given.objects()};
    return constructStruct(Class, Constructor, Given, Site);
  }
}

Value Interpreter::constructModule(const CXXRecordDecl *Class,
                                   const Operands &Given, const Expr *Site) {
  const ObjectId Built = Memory.add({Sort::Module, Birth::Built, Class, Site});
  const Ids Objects = Given.objects();
  for (const ObjectId Id : Objects) {
    Memory.object(Built).Settings.apply(Memory.object(Id).Settings);
    if (Memory.object(Id).Kind == Sort::Options)
      Memory.object(Built).Traits |= Memory.object(Id).Traits;
  }
  if (!Code.isUsers(Class) || api::isModuleContainer(Class))
    addChildren({Built}, Objects);
  if (api::isModuleContainer(Class) && !Given.Arguments.empty() &&
      !Given.Arguments.back().Objects.empty())
    Memory.object(Built).Last = Given.Arguments.back().Objects.back();
  if (!Code.isUsers(Class))
    return {{Built}};
  // The class has runs of its own. What it is given matters to them.
  if (Result.Self && llvm::is_contained(Objects, *Result.Self))
    escapeMembers({*Result.Self});
  Construction &Made =
      Result.Constructions.emplace_back(Construction{Built, {}});
  for (const Value &Argument : Given.Arguments)
    Made.Arguments.push_back(Argument.Objects);
  return {{Built}};
}

/// The only constructor of \p Class that can take \p Count arguments.
static const CXXConstructorDecl *constructorFor(const CXXRecordDecl *Class,
                                                size_t Count) {
  SmallVector<const CXXConstructorDecl *, 2> Fitting;
  for (const CXXConstructorDecl *Constructor : Class->ctors())
    if (!Constructor->isCopyOrMoveConstructor() && !Constructor->isImplicit() &&
        Constructor->getMinRequiredArguments() <= Count &&
        Count <= Constructor->getNumParams())
      Fitting.push_back(Constructor);
  return Fitting.size() == 1 ? Fitting.front() : nullptr;
}

Value Interpreter::constructStruct(const CXXRecordDecl *Class,
                                   const CXXConstructorDecl *Constructor,
                                   const Operands &Given, const Expr *Site) {
  const ObjectId Built = Memory.add({Sort::Struct, Birth::Built, Class, Site});
  if (!Constructor)
    Constructor = constructorFor(Class, Given.Arguments.size());
  if (Constructor || Given.Arguments.empty()) {
    runConstructor(Built, Class, Constructor, Given.Arguments);
  } else if (Class->isAggregate() && Class->getNumBases() == 0) {
    for (const auto &[Field, Argument] :
         llvm::zip(Class->fields(), Given.Arguments))
      initializeMember(Built, Field, Argument.Objects, Site);
  } else {
    escape(Given.objects());
  }
  return {{Built}};
}

void Interpreter::initializeMember(ObjectId Self, const FieldDecl *Field,
                                   const Ids &Objects, const Expr *Site) {
  std::optional<CellId> Id = Memory.findMember(Self, Field);
  if (!Id)
    Id = Memory.addCell(Field, Self, {});
  if (!Objects.empty())
    store({{}, {*Id}}, Objects, Site, Heap::Update::Append);
}

/// An instance's default initializer is only instantiated once it is used.
static const Expr *defaultInitializer(const FieldDecl *Field) {
  if (!Field->hasInClassInitializer() || Field->getInClassInitializer())
    return Field->getInClassInitializer();
  if (const CXXRecordDecl *Pattern = cast<CXXRecordDecl>(Field->getParent())
                                         ->getTemplateInstantiationPattern())
    for (const NamedDecl *Found : Pattern->lookup(Field->getDeclName()))
      if (const auto *Original = dyn_cast<FieldDecl>(Found))
        return Original->getInClassInitializer();
  return nullptr;
}

void Interpreter::initializeBase(ObjectId Self, QualType Base,
                                 const Expr *Initializer) {
  const CXXRecordDecl *Class = api::classOf(Base);
  const CXXConstructorDecl *Constructor = nullptr;
  Operands Given;
  if (Initializer) {
    Initializer = api::unwrap(Initializer);
    if (const auto *Construction = dyn_cast<CXXConstructExpr>(Initializer))
      Constructor = Construction->getConstructor();
    Given.Arguments = evaluateAll(argumentsOf(Initializer));
  }
  if (!isStruct(Code, Class)) {
    if (api::isModuleContainer(Class))
      addChildren({Self}, Given.objects());
    return;
  }
  if (!Constructor)
    Constructor = constructorFor(Class, Given.Arguments.size());
  if (Constructor ||
      (Given.Arguments.empty() && !Class->hasUserDeclaredConstructor()))
    runConstructor(Self, Class, Constructor, Given.Arguments);
  else
    escape(Given.objects());
}

void Interpreter::initializeMembers(ObjectId Self, const CXXRecordDecl *Class,
                                    const CXXConstructorDecl *Definition) {
  llvm::SmallDenseMap<SourceKey, const Expr *, 8> Written;
  if (Definition)
    for (const CXXCtorInitializer *Initializer : Definition->inits()) {
      const Decl *Target = Initializer->getAnyMember();
      if (const TypeSourceInfo *Info = Initializer->getTypeSourceInfo())
        Target = api::classOf(Info->getType());
      if (!Target || !Initializer->isWritten())
        continue;
      // A delegating constructor leaves everything to its target.
      if (keyOf(Target) == keyOf(Class)) {
        initializeBase(Self, Initializer->getTypeSourceInfo()->getType(),
                       Initializer->getInit());
        return;
      }
      Written[keyOf(Target)] = Initializer->getInit();
    }
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (const CXXRecordDecl *BaseClass = api::classOf(Base.getType());
        BaseClass && BaseClass != Class)
      initializeBase(Self, Base.getType(), Written.lookup(keyOf(BaseClass)));
  for (const FieldDecl *Field : Class->fields()) {
    const Expr *Initializer = Written.lookup(keyOf(Field));
    if (!Initializer)
      Initializer = defaultInitializer(Field);
    initializeMember(Self, Field,
                     initialize(Field->getType(), Initializer).Objects,
                     Initializer);
  }
}

void Interpreter::runConstructor(ObjectId Self, const CXXRecordDecl *Class,
                                 const CXXConstructorDecl *Constructor,
                                 ArrayRef<Value> Arguments) {
  if (Constructor && Constructor->isInheritingConstructor()) {
    Constructor = Constructor->getInheritedConstructor().getConstructor();
    runConstructor(Self, Constructor->getParent(), Constructor, Arguments);
    return;
  }
  const bool Written = Constructor && !Constructor->isDefaulted();
  const auto *Definition = cast_or_null<CXXConstructorDecl>(
      Written ? Code.definitionOf(Constructor) : nullptr);
  if ((Written && !Definition) || !canEnter(Definition)) {
    if (Definition)
      missesActions(Definition);
    // The members stay unset, so that reading one finds an existing object.
    escape(Operands{{}, llvm::to_vector<4>(Arguments)}.objects());
    Result.SelfReachesUnseenCode |= Class == Result.Class;
    return;
  }
  enter(Definition, {Self}, Arguments,
        [&] { initializeMembers(Self, Class, Definition); });
}

void Interpreter::startConstructor(const CXXRecordDecl *Class,
                                   const CXXConstructorDecl *Constructor) {
  Result.Class = Class;
  Result.Constructor = Constructor;
  Result.Self = Memory.add({Sort::Module, Birth::Built, Class});
  runConstructor(*Result.Self, Class, Constructor,
                 unknownArguments(Constructor));
  if (api::generatedFunctionOf(Class)) {
    Result.Generated = Reachable ? hasGenerated(Class) : Answer::Yes;
    return;
  }
  // `clone()` or the caller runs `reset()` when the constructor does not.
  for (const CXXMethodDecl *Method : Class->methods()) {
    if (!api::isReset(Method) || !Method->isVirtual() ||
        Result.Entered.contains(keyOf(Method)))
      continue;
    NameCells.clear();
    if (const FunctionDecl *Reset = Code.definitionOf(Method))
      enter(Reset, {*Result.Self}, {});
    else
      escapeMembers({*Result.Self});
  }
}

Run runConstructor(const UserCode &Code, const CXXRecordDecl *Class,
                   const CXXConstructorDecl *Constructor) {
  Run Result;
  Interpreter(Code, Result).startConstructor(Class, Constructor);
  return Result;
}

} // namespace clang::nntidy::facts
