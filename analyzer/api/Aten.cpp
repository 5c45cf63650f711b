#include "api/Aten.h"

#include "api/Types.h"
#include "llvm/ADT/StringMap.h"

namespace clang::nntidy::api {

/// Whether \p Indices is a list that is written out, of numbers and slices.
/// A tensor or a mask among them makes `index()` copy.
static bool onlySlices(const Expr *Indices) {
  const Expr *E = unwrap(Indices);
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(E))
    return onlySlices(List->getSubExpr());
  if (const auto *List = dyn_cast<InitListExpr>(E))
    return llvm::all_of(List->inits(), onlySlices);
  if (derivesFrom(classOf(E->getType()), "indexing", "Slice"))
    return true;
  if (const auto *Made = dyn_cast<CXXConstructExpr>(E))
    return llvm::all_of(Made->arguments(), onlySlices);
  const CXXRecordDecl *Class = classOf(E->getType());
  if (Class)
    return Class->getName() == "nullopt_t" ||
           Class->getName() == "EllipsisIndexType";
  return isa<StringLiteral>(E) ||
         (E->getType()->isIntegerType() && !E->getType()->isBooleanType());
}

AtenEffect atenEffectOf(const Call &C) {
  static const llvm::StringMap<AtenEffect> Table = {
#define NNTIDY_ATEN(Name, Effect) {Name, AtenEffect::Effect},
#include "api/Aten.def"
#undef NNTIDY_ATEN
  };
  // `index()` with slices is LibTorch's C++, on top of ATen's views.
  if (C.Name == "index" && C.Receiver && C.Arguments.size() == 1)
    return onlySlices(C.Arguments.front()) ? AtenEffect::StridedView
                                           : AtenEffect::Computes;
  // `torch::nn::functional::unfold` is ATen's `im2col`.
  if (C.Name == "unfold" && !C.Receiver)
    return AtenEffect::Computes;
  return Table.lookup(C.Name);
}

} // namespace clang::nntidy::api
