#include "api/Shapes.h"

#include "api/Library.h"
#include "api/Types.h"

namespace clang::nntidy::api {

using Leaf = Shape::Leaf;

static StringRef libraryName(QualType Type) {
  const CXXRecordDecl *Class = classOf(Type);
  return Class && Class->getIdentifier() &&
                 (inStandardNamespace(Class) || inTorchNamespace(Class))
             ? Class->getName()
             : "";
}

static bool isTensorOrModule(QualType Type) {
  return llvm::is_contained(
      {TypeKind::Tensor, TypeKind::Module, TypeKind::AnyModule}, kindOf(Type));
}

static Leaf leafOf(QualType Type) {
  const TypeKind Kind = kindOf(Type);
  const StringRef Name = libraryName(Type);
  if (Type->isReferenceType() || Kind == TypeKind::Borrowed)
    return llvm::any_of(leavesOf(Type), isTensorOrModule) ? Leaf::NotOwned
                                                          : Leaf::Nothing;
  if (Name == "Tensor")
    return Leaf::Tensor;
  if (isHolder(Type) || Name == "AnyModule")
    return Leaf::Module;
  if (Kind == TypeKind::Module)
    return Leaf::NotShared;
  if (Name == "shared_ptr" || Name == "unique_ptr") {
    const QualType Held = partsOf(Type).front();
    if (kindOf(Held) == TypeKind::Module)
      return Name == "shared_ptr" && !Held.isConstQualified() ? Leaf::Module
                                                              : Leaf::NotShared;
    if (const CXXRecordDecl *Class = classOf(Held);
        Class && !Class->hasDefinition() && Name == "shared_ptr")
      return Leaf::Incomplete;
  }
  if (canHoldState(Type))
    return Leaf::Opaque;
  return Type->isDependentType() && Kind != TypeKind::Function ? Leaf::Dependent
                                                               : Leaf::Nothing;
}

Shape shapeOf(QualType Type) {
  const StringRef Name = Type->isReferenceType() ? "" : libraryName(Type);
  const bool IsMap =
      llvm::is_contained({"map", "unordered_map", "OrderedDict"}, Name);
  const bool Contains =
      IsMap || Type->isArrayType() ||
      llvm::is_contained({"vector", "deque", "list", "array"}, Name);
  const SmallVector<QualType, 2> Parts = partsOf(Type);
  if ((!Contains && Name != "optional") || Parts.size() != 1)
    return {leafOf(Type), Type};

  Shape Found = shapeOf(Parts.front());
  Found.Depth += Contains;
  Found.Optional |= !Contains;
  if (Contains)
    Found.KeyedByText = false;
  if (IsMap && Found.Holds != Leaf::Nothing) {
    const QualType Key = typeArguments(Type.getCanonicalType()).front();
    Found.KeyedByText = libraryName(Key).starts_with("basic_string");
    if (!Found.KeyedByText && !Key->isIntegralOrEnumerationType() &&
        !Key->isDependentType())
      Found.Holds = Leaf::BadKey;
  }
  return Found;
}

} // namespace clang::nntidy::api
