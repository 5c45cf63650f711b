#include "api/Types.h"

#include "api/Autograd.h"
#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Runtime.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::api {

StringRef nameOf(const NamedDecl *D) {
  return D && D->getIdentifier() ? D->getName() : StringRef();
}

static bool isTorchClass(const CXXRecordDecl *Class, StringRef Namespace,
                         StringRef Name) {
  if (nameOf(Class) != Name)
    return false;
  const auto *Parent = dyn_cast<NamespaceDecl>(Class->getDeclContext());
  return Parent && Parent->getName() == Namespace && inTorchNamespace(Class);
}

bool derivesFrom(const CXXRecordDecl *Class, StringRef Namespace,
                 StringRef Name) {
  return anyInHierarchy(Class, [&](const CXXRecordDecl *Base) {
    return isTorchClass(Base, Namespace, Name);
  });
}

const CXXRecordDecl *classOf(QualType Type) {
  if (Type.isNull())
    return nullptr;
  Type = Type.getNonReferenceType().getCanonicalType();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class)
    if (const auto *Dependent = Type->getAs<TemplateSpecializationType>())
      if (const auto *Template = dyn_cast_or_null<ClassTemplateDecl>(
              Dependent->getTemplateName().getAsTemplateDecl()))
        Class = Template->getTemplatedDecl();
  if (const auto *Instance =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class);
      Instance && !Instance->hasDefinition())
    Class = Instance->getSpecializedTemplate()->getTemplatedDecl();
  return Class && Class->hasDefinition() ? Class->getDefinition() : Class;
}

QualType typeOf(const CXXRecordDecl *Class) {
  return Class ? Class->getASTContext().getTypeDeclType(
                     static_cast<const TypeDecl *>(Class))
               : QualType();
}

bool anyInHierarchy(const CXXRecordDecl *Class,
                    llvm::function_ref<bool(const CXXRecordDecl *)> Test) {
  // A template may derive from another specialization of itself.
  llvm::SmallPtrSet<const CXXRecordDecl *, 8> Seen;
  SmallVector<const CXXRecordDecl *, 8> Pending{Class};
  while (!Pending.empty()) {
    const CXXRecordDecl *Next = Pending.pop_back_val();
    if (!Next || !Seen.insert(Next).second)
      continue;
    if (Test(Next))
      return true;
    if (Next->hasDefinition())
      for (const CXXBaseSpecifier &Base : Next->bases())
        Pending.push_back(classOf(Base.getType()));
  }
  return false;
}

bool isSameOrSubclass(const CXXRecordDecl *Class, const CXXRecordDecl *Base) {
  return anyInHierarchy(
      Class, [&](const CXXRecordDecl *Each) { return Each == Base; });
}

bool isModule(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "nn", "Module");
}

bool isHolder(QualType Type) {
  return derivesFrom(classOf(Type), "nn", "ModuleHolder");
}

bool givesValue(QualType Held, QualType Given) {
  if (Given.isNull() || Given->isNullPtrType())
    return true;
  const CXXRecordDecl *Wanted = classOf(Held),
                      *Offered = classOf(pointee(Given));
  if (!Offered)
    return Given->isDependentType();
  return isSameOrSubclass(Offered, Wanted);
}

bool isDevice(QualType Type) {
  return derivesFrom(classOf(Type), "c10", "Device");
}

bool isNull(QualType Type) {
  const CXXRecordDecl *Class = classOf(Type);
  return Class ? nameOf(Class) == "nullopt_t"
               : !Type.isNull() && Type.getNonReferenceType()->isNullPtrType();
}

bool isOptimizer(QualType Type) {
  return kindOf(pointee(Type)) == TypeKind::Optimizer;
}

bool isOpaque(QualType Type) {
  const TypeKind Kind = kindOf(Type);
  return Kind == TypeKind::Optimizer || Kind == TypeKind::Scheduler ||
         (Kind == TypeKind::Other &&
          (isGuard(Type) ||
           llvm::is_contained({RuntimePart::Accumulator, RuntimePart::Scaler,
                               RuntimePart::Average, RuntimePart::Update},
                              runtimePartOf(Type))));
}

bool isStepLR(QualType Type) {
  return derivesFrom(classOf(pointee(Type)), "optim", "StepLR");
}

bool isArray(QualType Type) {
  return kindOf(Type) == TypeKind::Collection &&
         (!classOf(Type) || nameOf(classOf(Type)) == "array");
}

bool isMap(QualType Type) {
  const CXXRecordDecl *Class = classOf(Type);
  return Class && kindOf(Type) == TypeKind::Collection &&
         (nameOf(Class).ends_with("map") || nameOf(Class) == "OrderedDict");
}

bool isModuleContainer(const CXXRecordDecl *Class) {
  static constexpr StringRef Names[] = {"SequentialImpl", "ModuleListImpl",
                                        "ModuleDictImpl", "ParameterListImpl",
                                        "ParameterDictImpl"};
  return llvm::any_of(
      Names, [&](StringRef Name) { return derivesFrom(Class, "nn", Name); });
}

bool isLayer(const CXXRecordDecl *Class) {
  return inTorchNamespace(Class) && nameOf(Class).ends_with("Impl") &&
         !isModuleContainer(Class);
}

static TypeKind kindOfStandardClass(StringRef Name) {
  if (Name.contains("iterator"))
    return TypeKind::Iterator;
  return NameSwitch<TypeKind>(Name)
      .Case("function", TypeKind::Function)
      .Cases({"shared_ptr", "__shared_ptr", "__shared_ptr_access", "unique_ptr",
              "optional"},
             TypeKind::Handle)
      .Cases({"weak_ptr", "reference_wrapper", "span"}, TypeKind::Borrowed)
      .Cases({"vector", "array", "deque", "list", "forward_list", "map",
              "unordered_map", "multimap", "unordered_multimap", "pair",
              "tuple", "variant", "initializer_list"},
             TypeKind::Collection)
      .Default(TypeKind::Other);
}

static TypeKind kindOfTorchClass(StringRef Name) {
  return NameSwitch<TypeKind>(Name)
      .Cases({"Tensor", "TensorBase"}, TypeKind::Tensor)
      .Cases({"AnyModule", "NamedAnyModule"}, TypeKind::AnyModule)
      .Cases({"Device", "TensorOptions"}, TypeKind::Placement)
      .Case("optional", TypeKind::Handle)
      .Cases({"ArrayRef", "HeaderOnlyArrayRef"}, TypeKind::Borrowed)
      .Cases({"OrderedDict", "Item"}, TypeKind::Collection)
      .EndsWith("Options", TypeKind::Options)
      .Default(TypeKind::Other);
}

TypeKind kindOf(QualType Type) {
  if (Type.isNull())
    return TypeKind::Other;
  Type = Type.getNonReferenceType();
  if (Type->isFunctionPointerType() || Type->isMemberFunctionPointerType())
    return TypeKind::Function;
  if (Type->isPointerType())
    return TypeKind::Borrowed;
  if (Type->isArrayType())
    return TypeKind::Collection;
  if (const auto *Enum = Type->getAs<EnumType>())
    return nameOf(Enum->getDecl()) == "DeviceType" &&
                   inTorchNamespace(Enum->getDecl())
               ? TypeKind::Placement
               : TypeKind::Other;
  const CXXRecordDecl *Class = classOf(Type);
  if (!Class)
    return TypeKind::Other;
  if (inStandardNamespace(Class))
    return kindOfStandardClass(nameOf(Class));
  TypeKind Kind = inTorchNamespace(Class) ? kindOfTorchClass(nameOf(Class))
                                          : TypeKind::Other;
  anyInHierarchy(Class, [&](const CXXRecordDecl *Base) {
    if (isTorchClass(Base, "nn", "Module"))
      Kind = TypeKind::Module;
    else if (isTorchClass(Base, "nn", "ModuleHolder"))
      Kind = TypeKind::Handle;
    else if (isTorchClass(Base, "optim", "Optimizer"))
      Kind = TypeKind::Optimizer;
    else if (isTorchClass(Base, "optim", "LRScheduler") ||
             isTorchClass(Base, "optim", "ReduceLROnPlateauScheduler") ||
             isTorchClass(Base, "nntidy", "Scheduler"))
      Kind = TypeKind::Scheduler;
    return Kind != TypeKind::Other;
  });
  return Kind;
}

SmallVector<QualType, 2> typeArguments(QualType Type) {
  ArrayRef<TemplateArgument> Arguments;
  if (const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
          Type->getAsCXXRecordDecl()))
    Arguments = Instance->getTemplateArgs().asArray();
  else if (const auto *Dependent = Type->getAs<TemplateSpecializationType>())
    Arguments = Dependent->template_arguments();
  SmallVector<QualType, 2> Types;
  for (const TemplateArgument &Argument : Arguments)
    for (const TemplateArgument &One :
         Argument.getKind() == TemplateArgument::Pack ? Argument.pack_elements()
                                                      : ArrayRef(Argument))
      if (One.getKind() == TemplateArgument::Type)
        Types.push_back(One.getAsType());
  return Types;
}

static SmallVector<QualType, 2> heldModule(QualType Holder) {
  const CXXRecordDecl *Class = classOf(Holder);
  if (isTorchClass(Class, "nn", "ModuleHolder"))
    return typeArguments(Holder);
  for (const CXXBaseSpecifier &Base : Class->bases())
    if (isHolder(Base.getType()) && classOf(Base.getType()) != Class)
      return heldModule(Base.getType().getCanonicalType());
  return {};
}

SmallVector<QualType, 2> partsOf(QualType Type) {
  const TypeKind Kind = kindOf(Type);
  if (Kind != TypeKind::Handle && Kind != TypeKind::Borrowed &&
      Kind != TypeKind::Iterator && Kind != TypeKind::Collection)
    return {};
  Type = Type.getNonReferenceType().getCanonicalType();
  if (Type->isPointerType())
    return {Type->getPointeeType()};
  if (const ArrayType *Array = Type->getAsArrayTypeUnsafe())
    return {Array->getElementType()};
  if (isHolder(Type))
    return heldModule(Type);
  const CXXRecordDecl *Class = classOf(Type);
  const StringRef Name = nameOf(Class);
  // An OrderedDict's Item takes its types from the enclosing template.
  if (Name == "Item") {
    SmallVector<QualType, 2> Types;
    if (const auto *Dict =
            dyn_cast<ClassTemplateSpecializationDecl>(Class->getDeclContext()))
      Types.push_back(Dict->getTemplateArgs().asArray().back().getAsType());
    return Types;
  }
  SmallVector<QualType, 2> Types = typeArguments(Type);
  if (Name == "pair" || Name == "tuple" || Name == "variant" || Types.empty())
    return Types;
  return {isMap(Type) && Types.size() > 1 ? Types[1] : Types[0]};
}

QualType pointee(QualType Type) {
  while (kindOf(Type) == TypeKind::Handle ||
         kindOf(Type) == TypeKind::Borrowed) {
    const SmallVector<QualType, 2> Parts = partsOf(Type);
    if (Parts.size() != 1)
      break;
    Type = Parts.front();
  }
  return Type.isNull() ? Type : Type.getNonReferenceType();
}

SmallVector<QualType, 2> leavesOf(QualType Type) {
  SmallVector<QualType, 2> Leaves;
  for (const QualType Part : partsOf(Type))
    Leaves.append(leavesOf(Part));
  if (Leaves.empty() && !Type.isNull())
    Leaves.push_back(Type.getNonReferenceType());
  return Leaves;
}

bool holds(QualType Type, bool (*IsWanted)(QualType)) {
  const auto Reaches = [&](QualType Whole) {
    return llvm::any_of(leavesOf(Whole), IsWanted);
  };
  return Reaches(Type) ||
         anyInHierarchy(classOf(pointee(Type)), [&](const CXXRecordDecl *Each) {
           return Each->hasDefinition() && !inStandardNamespace(Each) &&
                  llvm::any_of(Each->fields(), [&](const FieldDecl *Field) {
                    return Reaches(Field->getType());
                  });
         });
}

bool canHoldState(QualType Type) {
  // Structs may point to each other.
  llvm::SmallPtrSet<const CXXRecordDecl *, 4> Seen;
  for (SmallVector<QualType> Pending{Type}; !Pending.empty();)
    for (const QualType Leaf : leavesOf(Pending.pop_back_val())) {
      const TypeKind Kind = kindOf(Leaf);
      if (Kind == TypeKind::Tensor || Kind == TypeKind::Module ||
          Kind == TypeKind::AnyModule)
        return true;
      if (const CXXRecordDecl *Class = classOf(Leaf);
          Kind == TypeKind::Other && Class && Class->hasDefinition() &&
          !inTorchNamespace(Class) && !inStandardNamespace(Class) &&
          Seen.insert(Class).second)
        for (const FieldDecl *Field : Class->fields())
          Pending.push_back(Field->getType());
    }
  return false;
}

bool isParameterContainer(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "nn", "ParameterListImpl") ||
         derivesFrom(Class, "nn", "ParameterDictImpl");
}

bool isCloneable(const CXXRecordDecl *Class) {
  return derivesFromCloneable(Class) ||
         anyInHierarchy(Class, [](const CXXRecordDecl *Base) {
           return !inTorchNamespace(Base) && Base->hasDefinition() &&
                  llvm::any_of(Base->methods(),
                               [](const CXXMethodDecl *Method) {
                                 return nameOf(Method).starts_with("clone");
                               });
         });
}

bool clonesByReset(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "nn", "Cloneable") &&
         !anyInHierarchy(Class, [](const CXXRecordDecl *Base) {
           if (inTorchNamespace(Base))
             return nameOf(Base).ends_with("Impl");
           return Base->hasDefinition() &&
                  llvm::any_of(
                      Base->methods(), [](const CXXMethodDecl *Method) {
                        return nameOf(Method) == "clone" && Method->isConst() &&
                               Method->getNumParams() == 1;
                      });
         });
}

} // namespace clang::nntidy::api
