#include "facts/tensors/AutocastScopes.h"

#include "api/Runtime.h"
#include "facts/syntax/Autocasts.h"

namespace clang::nntidy::facts {

void AutocastScopes::begin(const Expr *Site) {
  Before[Site] = Applies.mayAutocast();
  Applies.setAutocast(true);
}

void AutocastScopes::end(const Expr *Site) {
  if (const auto Found = Before.find(Site); Found != Before.end())
    Applies.setAutocast(Found->second);
}

void AutocastScopes::constructed(Creation &New) {
  if (Code.holdsAutocast(New.Type))
    begin(New.Site);
}

/// It may come from a function that is not visible.
void AutocastScopes::declared(const VarDecl *Variable, CellId) {
  if (Code.holdsAutocast(Variable->getType()))
    Applies.setAutocast(true);
}

/// A guard in a smart pointer or an `optional` may have been moved elsewhere.
void AutocastScopes::destroyed(const VarDecl *Variable, CellId) {
  if (!Before.empty() && Variable->getInit() &&
      api::runtimePartOf(Variable->getType()) == api::RuntimePart::Autocast)
    end(api::unwrap(Variable->getInit()));
}

void AutocastScopes::calling(Invocation &Call) {
  if (mayFitWithAutocast(Call.Syntax))
    begin(Call.site());
}

void AutocastScopes::called(Invocation &Call) {
  if (mayFitWithAutocast(Call.Syntax))
    end(Call.site());
}

} // namespace clang::nntidy::facts
