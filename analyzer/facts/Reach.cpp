#include "facts/Reach.h"

#include "api/Layers.h"
#include "api/Runtime.h"
#include "api/Types.h"

namespace clang::nntidy::facts {

using api::TypeKind;

/// Whether a module of \p Class could be the one that is being trained.
static bool mayBeModel(const UserCode &Code, const CXXRecordDecl *Class) {
  return Code.isUsers(Class) || !api::isLayer(Class) ||
         api::stateOfLayer(Class) != api::State::None;
}

Reach reachOf(const UserCode &Code, QualType Type) {
  Reach Found;
  if (Type.isNull())
    return Found;
  llvm::SmallPtrSet<const CXXRecordDecl *, 8> Seen;
  bool *Unknown = &Found.Anything;
  for (SmallVector<QualType, 8> Pending{Type}; !Pending.empty();
       Unknown = &Found.AnythingInside)
    for (const QualType Leaf : api::leavesOf(Pending.pop_back_val())) {
      const TypeKind Kind = api::kindOf(Leaf);
      const CXXRecordDecl *Class = api::classOf(Leaf);
      Found.Tensors |= Kind == TypeKind::Tensor;
      Found.Modules |= Kind == TypeKind::AnyModule ||
                       (Kind == TypeKind::Module && mayBeModel(Code, Class));
      Found.Optimizers |= Kind == TypeKind::Optimizer ||
                          Kind == TypeKind::Scheduler ||
                          api::runtimePartOf(Leaf) == api::RuntimePart::Update;
      *Unknown |= Kind == TypeKind::Function || Leaf->isDependentType() ||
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
        *Unknown = true;
        continue;
      }
      for (const FieldDecl *Field : Class->fields())
        Pending.push_back(Field->getType());
      for (const CXXBaseSpecifier &Base : Class->bases())
        Pending.push_back(Base.getType());
    }
  return Found;
}

Reach reachOf(const UserCode &Code, const api::Call &C) {
  Reach All = reachOf(Code, C.Receiver ? C.Receiver->getType() : QualType());
  for (const Expr *Argument : C.Arguments) {
    const Reach One = reachOf(Code, Argument->getType());
    All.Tensors |= One.Tensors;
    All.Modules |= One.Modules;
    All.Optimizers |= One.Optimizers;
    All.Anything |= One.Anything;
    All.AnythingInside |= One.AnythingInside;
  }
  return All;
}

} // namespace clang::nntidy::facts
