#include "facts/optimizers/ByHand.h"

#include "api/Operations.h"
#include "api/Optimizers.h"
#include "api/Types.h"
#include "api/Values.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Operation;

bool lendsGradientBuffers(const UserCode &Code) {
  return llvm::any_of(Code.functions(), [&](const FunctionDecl *Function) {
    return anyCall(Function->getBody(), [&](const api::Call &C) {
      if (api::operationOf(C) != Operation::MutableGradient)
        return false;
      const std::optional<api::Call> Use = Code.references().callOn(C.Site);
      return !Use || api::overwriteOf(*Use) == api::Overwrite::Replaces;
    });
  });
}

/// \p Part is a list, or one of its elements.
static bool isChanged(const References &Uses, const Expr *Part) {
  if (const VarDecl *Alias = Uses.variableFrom(Part))
    return Alias->getType()->isReferenceType() &&
           Alias != declarationIn(Part) &&
           llvm::any_of(Uses.to(Alias), [&](const References::Reference &Each) {
             return isChanged(Uses, Each.Site);
           });
  const std::optional<api::Call> Use = Uses.callOn(Part);
  if (!Use || !Use->Callee)
    return false;
  if (Use->Operator == OO_Equal)
    return true;
  if (api::operationOf(*Use) == Operation::Element)
    return isChanged(Uses, Use->Site);
  return api::kindOf(Part->getType()) == api::TypeKind::Collection &&
         api::changesReceiver(*Use);
}

bool changesGroups(const UserCode &Code, const FunctionDecl *Function) {
  return anyCall(Function->getBody(), [&](const api::Call &C) {
    return api::exposesGroups(C) && isChanged(Code.references(), C.Site);
  });
}

} // namespace clang::nntidy::facts
