#include "api/Losses.h"

#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Types.h"

namespace clang::nntidy::api {

Activation activationOf(const Call &C) {
  return NameSwitch<Activation>(isLibTorchs(C) ? C.Name : "")
      .Case("softmax", Activation::Softmax)
      .Cases({"sigmoid", "sigmoid_"}, Activation::Sigmoid)
      .Default(Activation::None);
}

static StringRef layerName(const CXXRecordDecl *Class) {
  return Class && isLayer(Class) ? Class->getName() : "";
}

Activation activationOf(const CXXRecordDecl *Layer) {
  return NameSwitch<Activation>(layerName(Layer))
      .StartsWith("Softmax", Activation::Softmax)
      .Case("SigmoidImpl", Activation::Sigmoid)
      .Default(Activation::None);
}

Activation activationOfFunctional(const Expr *Construction) {
  const auto *Made = dyn_cast_or_null<CXXConstructExpr>(Construction);
  if (!Made || Made->getNumArgs() == 0 ||
      layerName(classOf(pointee(Made->getType()))) != "FunctionalImpl")
    return Activation::None;
  const auto *Name = dyn_cast<DeclRefExpr>(unwrap(Made->getArg(0)));
  Call Applied;
  Applied.Callee = Name ? dyn_cast<FunctionDecl>(Name->getDecl()) : nullptr;
  if (Applied.Callee && Applied.Callee->getIdentifier())
    Applied.Name = Applied.Callee->getName();
  return activationOf(Applied);
}

std::optional<Loss> asLoss(const Call &C) {
  if (!isLibTorchs(C) || C.calleeClass())
    return std::nullopt;
  return NameSwitch<std::optional<Loss>>(C.Name)
      .StartsWith("cross_entropy", Loss{Activation::Softmax})
      .Case("classification", Loss{Activation::Softmax})
      .StartsWith("nll_loss", Loss{Activation::Softmax})
      .Case("binary_cross_entropy_with_logits", Loss{Activation::Sigmoid})
      .Case("binary_cross_entropy", Loss{})
      .Cases({"kl_div", "ctc_loss"}, Loss{Activation::Softmax})
      .Case("multilabel_soft_margin_loss", Loss{Activation::Sigmoid})
      .EndsWith("_loss", Loss{})
      .Default(std::nullopt);
}

std::optional<Loss> asLoss(const CXXRecordDecl *Layer) {
  return NameSwitch<std::optional<Loss>>(layerName(Layer))
      .Case("CrossEntropyLossImpl", Loss{Activation::Softmax})
      .Cases({"NLLLossImpl", "KLDivLossImpl", "CTCLossImpl"},
             Loss{Activation::Softmax})
      .Cases({"BCEWithLogitsLossImpl", "MultiLabelSoftMarginLossImpl"},
             Loss{Activation::Sigmoid})
      .StartsWith("AdaptiveLogSoftmax", std::nullopt)
      .EndsWith("LossImpl", Loss{})
      .Default(std::nullopt);
}

bool ranksClasses(const Call &C) {
  return llvm::is_contained(
             {"argmax", "topk", "softmax", "log_softmax", "sigmoid"}, C.Name) ||
         (C.Name == "max" && !C.Arguments.empty() &&
          kindOf(C.Site->getType()) == TypeKind::Collection);
}

bool isOtherReduction(const ValueDecl *Name) {
  return Name->getIdentifier() && inTorchNamespace(Name) &&
         llvm::is_contained({"kSum", "kNone", "Sum", "None"}, Name->getName());
}

bool isMean(const Call &C) { return C.Name == "mean" && isLibTorchs(C); }

} // namespace clang::nntidy::api
