#include "driver/repair/UnknownTypes.h"

namespace clang::nntidy::driver {

void UnknownTypes::revive(CXXRecordDecl *Class) {
  Decl *&Last = Seen[Class];
  bool Mended = false;
  for (Decl *Next = Last ? Last->getNextDeclInContext()
                         : *Class->noload_decls_begin();
       Next; Next = (Last = Next)->getNextDeclInContext())
    if (auto *Field = dyn_cast<FieldDecl>(Next);
        Field && Field->isInvalidDecl() && Field->getIdentifier()) {
      ASTContext &Context = Field->getASTContext();
      Members.insert(Field->getLocation());
      Field->setType(Context.IntTy);
      Field->setTypeSourceInfo(Context.getTrivialTypeSourceInfo(
          Context.IntTy, Field->getBeginLoc()));
      Field->setInvalidDecl(false);
      Mended = true;
    }
  if (Mended && !Class->isCompleteDefinition())
    Class->setInvalidDecl(false);
}

void UnknownTypes::look(DeclContext *Current) {
  if (auto *Class = dyn_cast_or_null<CXXRecordDecl>(Current);
      Class && Class->isInvalidDecl())
    revive(Class);
}

bool UnknownTypes::has(const ValueDecl *D) const {
  if (D->isInvalidDecl() || Members.contains(D->getLocation()))
    return true;
  if (const auto *Part = dyn_cast<BindingDecl>(D))
    return !Part->getDecomposedDecl() || has(Part->getDecomposedDecl());
  const QualType Type = D->getType();
  if (Type.isNull() || Type->containsErrors())
    return true;
  if (!isa<VarDecl, FieldDecl>(D))
    return false;
  if (!D->isTemplated() && (Type->isDependentType() || Type->isUndeducedType()))
    return true;
  // An alias of an unknown type stands for `int`, with no further error.
  for (QualType Layer = Type; !Layer.isNull();) {
    const auto *Alias = Layer->getAs<TypedefType>();
    if (Alias && Alias->getDecl()->isInvalidDecl())
      return true;
    Layer = Alias ? Alias->desugar() : Layer->getPointeeType();
  }
  return false;
}

} // namespace clang::nntidy::driver
