#include "api/Scripts.h"

#include "api/Autograd.h"
#include "api/NameSwitch.h"
#include "api/Types.h"

namespace clang::nntidy::api {

ScriptCall scriptCallOf(const Call &C) {
  if (!isLibTorchs(C))
    return ScriptCall::None;
  const CXXRecordDecl *Class = C.calleeClass();
  if (C.Operator == OO_Call && derivesFrom(Class, "jit", "Method"))
    return ScriptCall::RunMethod;
  if (!Class)
    return NameSwitch<ScriptCall>(
               isScriptModule(classOf(C.Callee->getReturnType())) ? C.Name : "")
        .Case("load", ScriptCall::Load)
        .Cases({"freeze", "optimize_for_inference"}, ScriptCall::Freeze)
        .Default(ScriptCall::None);
  if (isScriptValue(typeOf(Class)))
    return C.Name.starts_with("toString") ||
                   C.Site->getType()->isArithmeticType()
               ? ScriptCall::ReadPlain
               : ScriptCall::None;
  return NameSwitch<ScriptCall>(derivesFrom(Class, "jit", "Object") ? C.Name
                                                                    : "")
      .EndsWith("parameters", ScriptCall::Freeze)
      .Case("get_method", ScriptCall::GetMethod)
      .Case("run_method", ScriptCall::RunMethod)
      .Default(ScriptCall::None);
}

} // namespace clang::nntidy::api
