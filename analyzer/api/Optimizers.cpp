#include "api/Optimizers.h"

#include "api/Library.h"
#include "api/Types.h"
#include "clang/AST/ASTContext.h"

namespace clang::nntidy::api {

bool clipsGradients(const Call &C) {
  return C.Name.starts_with("clip_grad_") && isLibTorchs(C);
}

bool unscalesGradients(const Call &C) {
  return C.Name == "_amp_foreach_non_finite_check_and_unscale_" &&
         isLibTorchs(C);
}

bool readsSchedule(const Call &C) {
  return isLibTorchs(C) &&
         llvm::is_contained({"get_last_lr", "steps_taken", "state_dict"},
                            C.Name);
}

bool keepsState(const CXXRecordDecl *Class, bool HasMomentum) {
  return llvm::any_of(std::array{"Adam", "AdamW", "Adagrad", "RMSprop"},
                      [&](StringRef Name) {
                        return derivesFrom(Class, "optim", Name);
                      }) ||
         (HasMomentum && derivesFrom(Class, "optim", "SGD"));
}

OptionsAccess optionsAccessOf(const Call &C) {
  if (C.Name == "clone" && isOptimizerOptions(typeOf(C.calleeClass())))
    return OptionsAccess::Clone;
  if (derivesFrom(C.calleeClass(), "optim", "OptimizerParamGroup"))
    return C.Name == "options" ? OptionsAccess::GroupOptions
                               : OptionsAccess::None;
  if (!derivesFrom(C.calleeClass(), "optim", "Optimizer"))
    return OptionsAccess::None;
  if (C.Name == "param_groups")
    return OptionsAccess::Groups;
  return C.Name == "defaults" ? OptionsAccess::Defaults : OptionsAccess::None;
}

bool exposesGroups(const Call &C) {
  return C.Name == "params" ? isParameterGroup(typeOf(C.calleeClass()))
                            : optionsAccessOf(C) == OptionsAccess::Groups;
}

bool isOptimizerOptions(QualType Type) {
  return derivesFrom(classOf(Type), "optim", "OptimizerOptions");
}

bool isParameterGroup(QualType Type) {
  return derivesFrom(classOf(Type), "optim", "OptimizerParamGroup");
}

StringRef optionSetBy(const Call &C) {
  StringRef Name = C.Name;
  if (C.Arguments.size() != 1 || Name.contains("serialize"))
    return "";
  if (derivesFrom(C.calleeClass(), "optim", "OptimizerParamGroup"))
    return Name == "set_options" ? "options" : "";
  Name.consume_front("set_");
  return derivesFrom(C.calleeClass(), "optim", "OptimizerOptions") ? Name : "";
}

std::optional<double> constantNumber(const Expr *E, const ASTContext &Context) {
  E = unwrap(E);
  Expr::EvalResult Result;
  if (E->isValueDependent() || !E->EvaluateAsRValue(Result, Context))
    return std::nullopt;
  if (Result.Val.isInt())
    return Result.Val.getInt().signedRoundToDouble();
  if (Result.Val.isFloat() &&
      !E->getType()->isSpecificBuiltinType(BuiltinType::LongDouble))
    return Result.Val.getFloat().convertToDouble();
  return std::nullopt;
}

std::optional<double> defaultOf(const CXXRecordDecl *Options,
                                StringRef Option) {
  // SGD's options have no default rate, and the merge assumes the usual one.
  if (Option == "lr" && derivesFrom(Options, "optim", "SGDOptions"))
    return 1e-3;
  for (const FieldDecl *Field : Options->fields())
    if (Field->getName() == (Option + "_").str() &&
        Field->getInClassInitializer())
      return constantNumber(Field->getInClassInitializer(),
                            Options->getASTContext());
  return std::nullopt;
}

bool mergesGroupOptions(const CXXRecordDecl *Options) {
  const IdentifierInfo &Merge =
      Options->getASTContext().Idents.get("_merge_by_comparison");
  return inTorchNamespace(Options) &&
         anyInHierarchy(Options, [&](const CXXRecordDecl *Each) {
           return !Each->lookup(&Merge).empty();
         });
}

} // namespace clang::nntidy::api
