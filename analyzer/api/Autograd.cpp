#include "api/Autograd.h"

#include "api/Aten.h"
#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Operations.h"
#include "api/Runtime.h"
#include "api/Scripts.h"
#include "api/Types.h"

namespace clang::nntidy::api {

bool isGuard(QualType Type) {
  return derivesFrom(classOf(Type), "c10", "AutoGradMode") ||
         derivesFrom(classOf(Type), "c10", "InferenceMode") ||
         derivesFrom(classOf(Type), "at", "ThreadLocalStateGuard") ||
         runtimePartOf(Type) == RuntimePart::EvalGuard;
}

bool holdsGuard(QualType Type) { return holds(Type, isGuard); }

GradMode modeOfGuard(QualType Guard, std::optional<bool> Flag) {
  const CXXRecordDecl *Class = classOf(Guard);
  if (!inTorchNamespace(Class) ||
      derivesFrom(Class, "at", "ThreadLocalStateGuard"))
    return GradMode::Unknown;
  if (derivesFrom(Class, "c10", "NoGradGuard") ||
      runtimePartOf(Guard) == RuntimePart::EvalGuard)
    return GradMode::Off;
  if (!Flag)
    return GradMode::Unknown;
  return *Flag == derivesFrom(Class, "c10", "InferenceMode") ? GradMode::Off
                                                             : GradMode::On;
}

bool setsGradMode(const Call &C) {
  return C.Name == "set_enabled" &&
         derivesFrom(C.calleeClass(), "c10", "GradMode");
}

bool differentiatesReceiver(const Call &C) {
  return C.Arguments.empty() || (C.Receiver && !isRuntimes(C.Callee));
}

bool takesGradient(const Call &C) {
  return C.Name == "grad" && !C.Receiver && isLibTorchs(C);
}

bool asksForGraph(const Call &C) {
  return isLibTorchs(C) && C.Arguments.empty() &&
         ((C.Name == "requires_grad" && C.Receiver) ||
          (C.Name == "is_enabled" &&
           derivesFrom(C.calleeClass(), "c10", "GradMode")));
}

bool compares(const Call &C) {
  return llvm::is_contained({OO_EqualEqual, OO_ExclaimEqual}, C.Operator) ||
         llvm::is_contained({"eq", "ne", "equal", "isclose"}, C.Name) ||
         runtimeCallOf(C) == RuntimeCall::Score;
}

/// Whether \p S names a dtype that cannot have gradients.
static bool namesIntegers(const Stmt *S) {
  if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
    const ValueDecl *Named = Name->getDecl();
    if (!Named->getIdentifier() || !inTorchNamespace(Named))
      return false;
    StringRef Text = Named->getName();
    Text.consume_front("k");
    return llvm::is_contained({"Bool", "Byte", "Char", "Short", "Int", "Long"},
                              Text) ||
           llvm::is_contained({"Int", "UInt", "I", "U"},
                              Text.rtrim("0123456789"));
  }
  return llvm::any_of(S->children(), [](const Stmt *Child) {
    return Child && namesIntegers(Child);
  });
}

bool endsGraph(const Call &C) {
  return compares(C) ||
         llvm::is_contained(
             {OO_Less, OO_Greater, OO_LessEqual, OO_GreaterEqual},
             C.Operator) ||
         (atenEffectOf(C) == AtenEffect::NoGraph &&
          operationOf(C) != Operation::Detach) ||
         C.Name == "randint_like" ||
         ((C.Name == "to" || C.Name == "toType") &&
          llvm::any_of(C.Arguments, namesIntegers));
}

bool mayMakeIntegers(const Call &C) {
  return endsGraph(C) ||
         llvm::is_contained({"tensor", "arange", "full", "randint", "randperm"},
                            C.Name) ||
         C.Name.ends_with("_indices");
}

bool isScriptModule(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "jit", "Module");
}

bool isScriptValue(QualType Type) {
  return nameOf(classOf(Type)) == "IValue" && inTorchNamespace(classOf(Type));
}

bool writesValues(const Call &C) {
  return C.Receiver &&
         (C.Operator != OO_None || atenEffectOf(C) == AtenEffect::InPlace ||
          C.Name == "index_put_") &&
         !llvm::is_contained(
             {"detach_", "requires_grad_", "rename_", "set_data"}, C.Name);
}

bool expectsInnerTensor(const Call &C) {
  return llvm::is_contained(
      {"retain_grad", "is_leaf", "detach", "detach_", "grad_fn"}, C.Name);
}

bool mayReturnSubject(const Call &C) {
  return operationOf(C) == Operation::Transfer || C.Name.contains("dropout") ||
         C.Name.starts_with("atleast_") || C.Name.starts_with("resolve_") ||
         llvm::is_contained({"contiguous", "toType", "flatten", "pin_memory",
                             "conj", "real", "positive", "coalesce", "to_dense",
                             "sum_to_size"},
                            C.Name);
}

bool givesValuesAndIndices(const Call &C) {
  return kindOf(C.Site->getType()) == TypeKind::Collection &&
         llvm::is_contained({"max", "min", "topk", "sort", "median", "mode",
                             "kthvalue", "cummax", "cummin"},
                            C.Name);
}

bool joinsList(const Call &C) {
  return isLibTorchs(C) &&
         llvm::is_contained({"stack", "cat", "concat", "vstack", "hstack"},
                            C.Name);
}

static bool hasModuleReceiver(const Call &C) {
  const CXXRecordDecl *Class = C.calleeClass();
  return isModule(Class) || isScriptModule(Class);
}

bool runsModule(const Call &C) {
  const QualType Type = C.Receiver ? C.Receiver->getType() : QualType();
  if (scriptCallOf(C) == ScriptCall::RunMethod)
    return true;
  if (C.Operator == OO_Call)
    return isHolder(Type) || isScriptModule(classOf(Type));
  return (C.Name == "forward" || C.Name == "any_forward") &&
         (hasModuleReceiver(C) || kindOf(pointee(Type)) == TypeKind::AnyModule);
}

bool setsMode(const Call &C) {
  return (C.Name == "train" || C.Name == "eval") &&
         (!C.Callee ||
          (hasModuleReceiver(C) &&
           (inTorchNamespace(C.Callee) ||
            cast<CXXMethodDecl>(C.Callee)->size_overridden_methods() > 0)));
}

Mode modeSetBy(const Call &C, std::optional<bool> Flag) {
  if (C.Name == "eval" || Flag == false)
    return Mode::Eval;
  return Flag ? Mode::Train : Mode::Unknown;
}

static std::optional<bool> flagIn(ArrayRef<const Expr *> Arguments,
                                  const ASTContext &Context) {
  const std::optional<int64_t> Flag =
      Arguments.empty() ? 1 : constantInteger(Arguments.front(), Context);
  return Flag ? std::optional(*Flag != 0) : std::nullopt;
}

std::optional<Mode> modeSetBy(const Call &C, const ASTContext &Context) {
  return setsMode(C) ? std::optional(modeSetBy(C, flagIn(C.Arguments, Context)))
                     : std::nullopt;
}

GradMode modeOfGuard(const Expr *Initializer, const ASTContext &Context) {
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(
      Initializer ? unwrap(Initializer) : nullptr);
  return Made ? modeOfGuard(
                    Made->getType(),
                    flagIn({Made->getArgs(), Made->getNumArgs()}, Context))
              : GradMode::Unknown;
}

std::optional<Dropout> asDropout(const Call &C) {
  if (C.Name == "scaled_dot_product_attention" && isLibTorchs(C) &&
      C.Arguments.size() > 4)
    return Dropout{.Rate = C.Arguments[4]};
  if (!C.Name.contains("dropout") || C.Receiver || !isLibTorchs(C) ||
      C.Arguments.empty())
    return std::nullopt;
  const auto *Space = dyn_cast<NamespaceDecl>(C.Callee->getDeclContext());
  if (!Space || Space->getName() != "functional") {
    if (C.Arguments.size() < 3)
      return std::nullopt;
    return Dropout{C.Arguments[2]};
  }
  Dropout Found;
  if (C.Arguments.size() > 1 && !C.Arguments[1]->isDefaultArgument())
    Found.Options = C.Arguments[1];
  // The options of the alpha dropouts say "not training" unless told otherwise.
  if (!C.Name.contains("alpha"))
    Found.OptionsClass = "torch::nn::functional::DropoutFuncOptions";
  return Found;
}

bool isDropoutLayer(const CXXRecordDecl *Class) {
  return Class && isLayer(Class) && Class->getName().contains("Dropout");
}

bool isCustomFunction(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "autograd", "Function");
}

FunctionCall functionCallOf(const Call &C) {
  if (C.Name == "apply" && isCustomFunction(C.calleeClass()))
    return FunctionCall::Apply;
  const auto IsContext = [](const DeclContext *In) {
    return derivesFrom(dyn_cast_or_null<CXXRecordDecl>(In), "autograd",
                       "AutogradContext");
  };
  if (const auto *Member = dyn_cast_or_null<MemberExpr>(
          C.Receiver ? unwrap(C.Receiver) : nullptr);
      Member && C.Operator == OO_Subscript &&
      IsContext(Member->getMemberDecl()->getDeclContext()))
    return FunctionCall::SavedData;
  return NameSwitch<FunctionCall>(IsContext(C.calleeClass()) ? C.Name : "")
      .Case("save_for_backward", FunctionCall::Save)
      .Case("get_saved_variables", FunctionCall::GetSaved)
      .Case("mark_non_differentiable", FunctionCall::MarkConstant)
      .Default(FunctionCall::None);
}

} // namespace clang::nntidy::api
