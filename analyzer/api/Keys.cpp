#include "api/Keys.h"

#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Runtime.h"
#include "api/Types.h"
#include "api/Values.h"
#include "api/tensors/Wrappers.h"

namespace clang::nntidy::api {

bool joinsText(const Call &C) {
  if (!C.Callee || (!inStandardNamespace(C.Callee) && !isLibTorchs(C)))
    return false;
  if (C.Receiver)
    return isText(C.Receiver->getType()) &&
           (C.Name == "c_str" || isa<CXXConversionDecl>(C.Callee));
  return C.Name == "to_string" || C.Name == "str" ||
         (C.Operator == OO_Plus && isText(resultTypeOf(C)));
}

std::optional<bool> answerWithValue(const Call &C) {
  if (!C.Receiver || !C.Callee ||
      !llvm::is_contained(
          {TypeKind::Handle, TypeKind::AnyModule, TypeKind::Tensor},
          kindOf(C.Receiver->getType())))
    return std::nullopt;
  if (const auto *Conversion = dyn_cast<CXXConversionDecl>(C.Callee);
      Conversion && Conversion->getConversionType()->isBooleanType())
    return true;
  return NameSwitch<std::optional<bool>>(isModule(C.calleeClass()) ? ""
                                                                   : C.Name)
      .Cases({"defined", "has_value"}, true)
      .Case("is_empty", false)
      .Default(std::nullopt);
}

bool ignoresRegistry(const Call &C) {
  return C.Name == "name" || C.Name == "is_training";
}

bool addsHook(const Call &C) {
  return isLibTorchs(C) && C.Name == "register_hook";
}

bool dependsOnGradients(const Call &C) {
  return addsHook(C) || C.Name.contains("grad") || C.Name == "backward" ||
         C.Name == "is_leaf";
}

bool convertsModule(const Call &C) {
  return C.Name == "to" && isModule(C.calleeClass()) &&
         llvm::any_of(C.Arguments, [](const Expr *Each) {
           return isDtypeEnum(Each->getType());
         });
}

bool looksIntegral(const Expr *Value) {
  bool Counts = false, Integral = false, Floating = false;
  for (SmallVector<const Stmt *> Pending{Value}; !Pending.empty();) {
    const Stmt *S = Pending.pop_back_val();
    if (!S)
      continue;
    llvm::append_range(Pending, S->children());
    Floating |= isa<FloatingLiteral>(S);
    if (const std::optional<Call> C = asCall(S))
      Counts |= llvm::is_contained({"arange", "tensor", "randperm", "randint"},
                                   C->Name);
    if (const auto *Name = dyn_cast<DeclRefExpr>(S);
        Name && isDtypeEnum(Name->getType()))
      (llvm::any_of(std::array{"Float", "Double", "Half", "kF"},
                    [&](StringRef Part) {
                      return nameOf(Name->getDecl()).contains(Part);
                    })
           ? Floating
           : Integral) = true;
  }
  return Integral || (Counts && !Floating);
}

static bool isLibTorchsOwn(const CXXRecordDecl *Class, StringRef Name) {
  return nameOf(Class) == Name && inTorchNamespace(Class) &&
         !isRuntimes(Class) && isModule(Class);
}

bool isModuleBase(const CXXRecordDecl *Class) {
  return isLibTorchsOwn(Class, "Module");
}

bool isCloneableBase(const CXXRecordDecl *Class) {
  return isLibTorchsOwn(Class, "Cloneable");
}

} // namespace clang::nntidy::api
