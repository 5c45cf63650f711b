// The constructors of the user's classes, with their bases and members.
#include "facts/engine/Interpreter.h"

#include "api/Runtime.h"
#include "api/Values.h"
#include "api/tensors/Wrappers.h"

namespace clang::nntidy::facts {

static bool isNumber(QualType Type) {
  return Type.getNonReferenceType()->isArithmeticType();
}

/// Whether \p Type neither is made from a number nor gives one.
static bool isSettings(QualType Type) {
  const CXXRecordDecl *Class = api::classOf(Type);
  return Class && Class->hasDefinition() &&
         (api::kindOf(Type) == api::TypeKind::Collection ||
          (Class->isAggregate() &&
           Class->conversion_begin() == Class->conversion_end()));
}

const CXXConstructorDecl *constructorFor(const CXXRecordDecl *Class,
                                         size_t Count,
                                         ArrayRef<const Expr *> Written) {
  SmallVector<const CXXConstructorDecl *, 2> Fitting;
  for (const CXXConstructorDecl *Constructor : Class->ctors())
    if (!Constructor->isCopyOrMoveConstructor() && !Constructor->isImplicit() &&
        Constructor->getMinRequiredArguments() <= Count &&
        Count <= Constructor->getNumParams())
      Fitting.push_back(Constructor);
  if (Fitting.size() > 1)
    llvm::erase_if(Fitting, [&](const CXXConstructorDecl *Each) {
      return llvm::any_of(
          llvm::zip(Each->parameters(), Written), [](const auto &Both) {
            return isNumber(std::get<0>(Both)->getType())
                       ? isSettings(std::get<1>(Both)->getType())
                       : isSettings(std::get<0>(Both)->getType()) &&
                             isNumber(std::get<1>(Both)->getType());
          });
    });
  return Fitting.size() == 1 ? Fitting.front() : nullptr;
}

/// \p Constructor is null where a template or a library picks it.
void Interpreter::constructAs(ObjectId Self, const CXXRecordDecl *Class,
                              const CXXConstructorDecl *Constructor,
                              const Operands &Given, const Expr *Site) {
  if (!Constructor)
    Constructor = constructorFor(Class, Given.Arguments.size());
  if (Constructor ||
      (Given.Arguments.empty() && !Class->hasUserDeclaredConstructor())) {
    runConstructor(Self, Class, Constructor, Given, Site);
  } else if (Class->isAggregate() && Class->getNumBases() == 0) {
    for (const auto &[Field, Argument] :
         llvm::zip(Class->fields(), Given.Arguments))
      initializeMember(Self, Field, Argument, Site);
  } else {
    escape(Given.objects());
    if (isExact() && Site)
      callUnseen({Given, Site, nullptr});
    unite(Memory.object(Self).Captured, Given.objects());
  }
}

/// Whether the `begin()` of its class may treat the members as an array.
static bool isWalkedByPointer(const FieldDecl *Field) {
  return llvm::any_of(cast<CXXRecordDecl>(Field->getParent())->methods(),
                      [&](const CXXMethodDecl *Method) {
                        const QualType Result = Method->getReturnType();
                        return api::nameOf(Method) == "begin" &&
                               Result->isPointerType() &&
                               ASTContext::hasSameType(Result->getPointeeType(),
                                                       Field->getType());
                      });
}

void Interpreter::initializeMember(ObjectId Self, const FieldDecl *Field,
                                   const Value &Initial, const Expr *Site) {
  std::optional<CellId> Id = Memory.findMember(Self, Field);
  if (!Id) {
    Id = Memory.addCell(Field, Self, {});
    if (isExact() && api::isScalar(Field->getType()))
      Known.create(*Id);
  }
  const Value Place{{}, {*Id}};
  if (isExact() && api::mayWriteThrough(Field->getType()))
    abandon(Initial.Cells);
  if (isExact() && isWalkedByPointer(Field))
    abandon(Place.Cells);
  if (!Initial.Objects.empty())
    store(Place, Initial.Objects, Site, Heap::Update::Initial);
  if (!Field->getType()->isReferenceType())
    Known.write(Place, Initial.Term);
  else if (!Field->getType().getNonReferenceType().isConstQualified())
    Known.expose(Initial.Cells);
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
  const Expr *Site = Initializer ? api::unwrap(Initializer) : nullptr;
  const auto *Construction = dyn_cast_or_null<CXXConstructExpr>(Site);
  const auto Written =
      Site ? argumentsOf(Site) : SmallVector<const Expr *, 4>();
  Creation Part{
      {{}, evaluateAll(Written), Written}, Base, Site, false, {{Self}}};
  if (const CXXRecordDecl *Class = api::classOf(Base); isFollowed(Code, Class))
    constructAs(Self, Class,
                Construction ? Construction->getConstructor() : nullptr, Part,
                Site);
  else if (api::isUpdate(Class))
    unite(Memory.object(Self).Captured, Part.objects());
  else if (api::isModuleContainer(Class) ||
           (isExact() && Class && api::isLayer(Class)))
    tell(&Domain::constructed, Part);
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
    // Only functions get holes, so a member's default may still have errors.
    const bool IsLost = Field->isInvalidDecl() ||
                        (Initializer && !Written.contains(keyOf(Field)) &&
                         Initializer->containsErrors());
    initializeMember(Self, Field,
                     IsLost ? Value{materialize(Field->getType(),
                                                Birth::Unknown, Initializer)}
                            : initialize(Field->getType(), Initializer),
                     Initializer);
  }
}

void Interpreter::runConstructor(ObjectId Self, const CXXRecordDecl *Class,
                                 const CXXConstructorDecl *Constructor,
                                 const Operands &Given, const Expr *Site) {
  if (Constructor && Constructor->isInheritingConstructor()) {
    Constructor = Constructor->getInheritedConstructor().getConstructor();
    runConstructor(Self, Constructor->getParent(), Constructor, Given, Site);
    return;
  }
  const bool Written = Constructor && !Constructor->isDefaulted();
  const auto *Definition = cast_or_null<CXXConstructorDecl>(
      Written ? Code.definitionOf(Constructor) : nullptr);
  // A copy that the compiler writes does not give the members their defaults.
  const bool UsesDefaults =
      !Written && !(Constructor && Constructor->isCopyOrMoveConstructor());
  if ((Definition || UsesDefaults) && canEnter(Definition, {Self})) {
    enter(Definition, {Self}, Given.Arguments, Site,
          [&] { initializeMembers(Self, Class, Definition); });
    return;
  }
  if (Definition)
    missesActions(Definition);
  // The members stay unset, so that reading one finds an existing object.
  escape(Given.objects());
  forgetOperands(Given, /*KeepsModules=*/false);
  unite(Memory.object(Self).Captured, Given.objects());
  State.SelfReachesUnseenCode |= Class == State.Class;
  if (Site && Written)
    tell(&Domain::unseen,
         UnseenCode{Given, Site, Constructor, nullptr, Definition, {{Self}}});
  if (isExact())
    blurOperands(Given, /*KeepsModules=*/false);
}

} // namespace clang::nntidy::facts
