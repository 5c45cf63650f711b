#include "facts/syntax/Scripts.h"

#include "api/Autograd.h"
#include "api/Marks.h"
#include "api/Operations.h"
#include "api/Scripts.h"
#include "api/Types.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

/// Whether \p Value loads a file to where it was saved from, or makes an empty
/// module.
static bool namesNoDevice(const Expr *Value) {
  return !declarationIn(withoutCopies(Value)) &&
         !anyCall(Value, [](const api::Call &C) {
           return api::scriptCallOf(C) == api::ScriptCall::Load
                      ? C.Arguments.size() > 1 &&
                            !C.Arguments[1]->isDefaultArgument()
                      : api::isScriptModule(
                            api::classOf(api::pointee(C.Site->getType()))) &&
                            api::operationOf(C) != api::Operation::Make;
         });
}

static bool isStranded(const UserCode &Code, const FieldDecl *Field) {
  const References &Names = Code.references();
  bool IsRun = false, IsLoaded = false;
  const auto Gives = [&](const Expr *Value) {
    IsLoaded |= anyCall(Value, [](const api::Call &C) {
      return api::scriptCallOf(C) == api::ScriptCall::Load;
    });
    return namesNoDevice(Value);
  };
  for (const CXXConstructorDecl *Each :
       cast<CXXRecordDecl>(Field->getParent())->ctors())
    if (const auto *Definition =
            cast_or_null<CXXConstructorDecl>(Code.definitionOf(Each)))
      for (const CXXCtorInitializer *Initializer : Definition->inits())
        if (Initializer->getMember() == Field && !Gives(Initializer->getInit()))
          return false;
  for (const References::Reference &Each : Names.to(Field)) {
    std::optional<api::Call> C = Names.callOn(Each.Site);
    while (C && api::operationOf(*C) == api::Operation::Same)
      C = Names.callOn(C->Site);
    if (C && api::runsModule(*C))
      IsRun = true;
    else if (!C || C->Operator != OO_Equal || !Gives(C->Arguments.front()))
      return false;
  }
  return IsRun && IsLoaded;
}

std::vector<const FieldDecl *> findStrandedScripts(const UserCode &Code) {
  std::vector<const FieldDecl *> Found;
  for (const CXXRecordDecl *Class : Code.modules())
    for (const FieldDecl *Field : Class->fields())
      if (api::isScriptModule(api::classOf(api::pointee(Field->getType()))) &&
          !api::isIgnored(Field) && !Code.isNamedInHole(Field) &&
          llvm::all_of(Class->methods(),
                       [&](const CXXMethodDecl *Method) {
                         return !Method->isUserProvided() ||
                                Method->isPureVirtual() ||
                                Code.definitionOf(Method);
                       }) &&
          isStranded(Code, Field))
        Found.push_back(Field);
  return Found;
}

} // namespace clang::nntidy::facts
