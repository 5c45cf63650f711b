#include "facts/update/Reach.h"

#include "api/Types.h"

namespace clang::nntidy::facts {

using api::TypeKind;

Reach reachOf(const UserCode &Code, QualType Type) {
  Reach Found;
  if (Type.isNull())
    return Found;
  // A list that a class keeps is its data. One passed by itself may be more.
  Found.Parameters = api::kindOf(api::pointee(Type)) == TypeKind::Collection &&
                     llvm::any_of(api::leavesOf(Type), [](QualType Leaf) {
                       return api::kindOf(Leaf) == TypeKind::Tensor;
                     });
  llvm::SmallPtrSet<const CXXRecordDecl *, 8> Seen;
  for (SmallVector<QualType, 8> Pending{Type}; !Pending.empty();)
    for (const QualType Leaf : api::leavesOf(Pending.pop_back_val())) {
      const TypeKind Kind = api::kindOf(Leaf);
      const CXXRecordDecl *Class = api::classOf(Leaf);
      Found.Tensors |= Kind == TypeKind::Tensor;
      Found.Modules |= Kind == TypeKind::Module || Kind == TypeKind::AnyModule;
      Found.Optimizers |=
          Kind == TypeKind::Optimizer || Kind == TypeKind::Scheduler;
      Found.Anything |= Kind == TypeKind::Function || Leaf->isDependentType() ||
                        Leaf->isVoidType();
      if (!Class || !Seen.insert(Class).second)
        continue;
      if (!Code.isUsers(Class)) {
        Found.Tensors |=
            api::inTorchNamespace(Class) && Kind == TypeKind::Other;
        continue;
      }
      if (!Class->hasDefinition() || Class->isLambda() ||
          (Kind == TypeKind::Other && Class->isAbstract())) {
        Found.Anything = true;
        continue;
      }
      for (const FieldDecl *Field : Class->fields())
        Pending.push_back(Field->getType());
      for (const CXXBaseSpecifier &Base : Class->bases())
        Pending.push_back(Base.getType());
    }
  return Found;
}

} // namespace clang::nntidy::facts
