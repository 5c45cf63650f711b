#include "api/Layers.h"

#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Types.h"
#include "clang/AST/ASTContext.h"

namespace clang::nntidy::api {

static bool isAboutDropout(const CXXRecordDecl *Class) {
  return Class && Class->getIdentifier() && inTorchNamespace(Class) &&
         Class->getName().contains("Dropout");
}

LayerOption layerOptionOf(const Call &C) {
  if (C.Arguments.size() != 1)
    return LayerOption::None;
  return NameSwitch<LayerOption>(C.Name)
      .Cases({"affine", "elementwise_affine"}, LayerOption::Affine)
      .Case("track_running_stats", LayerOption::RunningStatistics)
      .Case(isAboutDropout(C.calleeClass()) ? "p" : "dropout",
            LayerOption::Dropout)
      .Case("num_layers", LayerOption::Stacked)
      .Default(LayerOption::None);
}

LayerOption firstOptionOf(const CXXRecordDecl *Class,
                          ArrayRef<const Expr *> Arguments) {
  return isAboutDropout(Class) && !Arguments.empty() &&
                 !Arguments.front()->getType().isNull() &&
                 Arguments.front()->getType()->isArithmeticType()
             ? LayerOption::Dropout
             : LayerOption::None;
}

LayerSettings settingOf(LayerOption Option, std::optional<double> Value) {
  return Value == (Option == LayerOption::Stacked ? 1 : 0)
             ? LayerSettings{LayerOption::None, Option}
             : LayerSettings{Option};
}

static bool declaresWeights(const CXXRecordDecl *Class) {
  if (Class->getName() == "Module" || inStandardNamespace(Class) ||
      !Class->hasDefinition())
    return false;
  return llvm::any_of(Class->fields(), [](const FieldDecl *Field) {
    return llvm::any_of(leavesOf(Field->getType()), [](QualType Leaf) {
      return llvm::is_contained(
          {TypeKind::Tensor, TypeKind::Module, TypeKind::AnyModule},
          kindOf(Leaf));
    });
  });
}

bool isAlwaysDefined(const FieldDecl *Member) {
  return Member->getName() == "weight" &&
         !Member->getParent()->getName().contains("Norm") &&
         !Member->getParent()->getName().contains("Loss");
}

State stateOfLayer(const CXXRecordDecl *Class, LayerSettings Settings) {
  const StringRef Name = Class->getName();
  const auto Uses = [&](LayerOption Option, bool ByDefault) {
    return ByDefault ? (Settings.Off & Option) != Option
                     : (Settings.On & Option) == Option;
  };
  const auto If = [](bool Holds, State Then) {
    return Holds ? Then : State::None;
  };
  if (Name.contains("Dropout"))
    return If(Uses(LayerOption::Dropout, true), State::Mode);
  if (Name == "RReLUImpl")
    return State::Mode;
  if (const bool IsBatch = Name.starts_with("BatchNorm");
      IsBatch || Name.starts_with("InstanceNorm"))
    return If(Uses(LayerOption::Affine, IsBatch), State::Parameters) |
           If(Uses(LayerOption::RunningStatistics, IsBatch),
              State::Buffers | State::Mode);
  if (Name == "LayerNormImpl" || Name == "GroupNormImpl")
    return If(Uses(LayerOption::Affine, true), State::Parameters);
  if (llvm::is_contained({"RNNImpl", "LSTMImpl", "GRUImpl"}, Name))
    return State::Parameters |
           If(Uses(LayerOption::Dropout | LayerOption::Stacked, false),
              State::Mode);
  if (const bool IsTransformer = Name.starts_with("Transformer");
      IsTransformer || Name == "MultiheadAttentionImpl")
    return State::Parameters |
           If(Uses(LayerOption::Dropout, IsTransformer), State::Mode);
  // These keep only what the caller owns: class weights, or random samples.
  if ((Name.ends_with("LossImpl") && !Name.starts_with("AdaptiveLogSoftmax")) ||
      Name.starts_with("FractionalMaxPool") || isModuleContainer(Class))
    return State::None;
  return If(anyInHierarchy(Class, declaresWeights), State::Parameters);
}

} // namespace clang::nntidy::api
