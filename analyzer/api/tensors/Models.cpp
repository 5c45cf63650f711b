#include "api/tensors/Models.h"

#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Runtime.h"
#include "api/Types.h"

namespace clang::nntidy::api {

ModuleCall moduleCallOf(const Call &C) {
  const QualType Class = typeOf(C.calleeClass());
  if (isHolder(Class))
    return C.Operator == OO_Subscript ? ModuleCall::Child : ModuleCall::None;
  if (kindOf(Class) != TypeKind::Module)
    return ModuleCall::None;
  if (C.Operator == OO_Subscript)
    return ModuleCall::Child;
  return NameSwitch<ModuleCall>(C.Name)
      .Case("to", ModuleCall::Move)
      .Case("size", ModuleCall::Length)
      .Cases({"is_empty", "empty"}, ModuleCall::IsEmpty)
      .Cases({"at", "ptr"}, ModuleCall::Child)
      .Case("children", ModuleCall::Children)
      .Case("as", ModuleCall::Cast)
      .Case("apply", ModuleCall::Apply)
      .Cases({"train", "eval", "is_training", "zero_grad", "begin", "end",
              "reset_parameters", "flatten_parameters", "shared_from_this"},
             ModuleCall::Inert)
      .Default(ModuleCall::None);
}

bool isSequential(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "nn", "SequentialImpl");
}

bool iteratesChildren(const CXXRecordDecl *Class) {
  return isSequential(Class) || derivesFrom(Class, "nn", "ModuleListImpl");
}

bool isFunctionalLayer(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "nn", "FunctionalImpl");
}

StringRef holderNameOf(const CXXRecordDecl *Class) {
  StringRef Name = nameOf(Class);
  Name.consume_back("Impl");
  return Name;
}

const CXXRecordDecl *layerOf(const CXXRecordDecl *Class) {
  const CXXRecordDecl *Found = nullptr;
  anyInHierarchy(Class, [&](const CXXRecordDecl *Base) {
    Found = isLayer(Base) ? Base : nullptr;
    return Found != nullptr;
  });
  return Found;
}

bool isOptionsMember(const ValueDecl *Member) {
  return nameOf(Member) == "options" && inTorchNamespace(Member);
}

const FunctionDecl *optionsConstructorOf(const CXXRecordDecl *Layer,
                                         size_t Count) {
  const FunctionDecl *Found = nullptr;
  anyInHierarchy(Layer, [&](const CXXRecordDecl *Base) {
    for (const FieldDecl *Field : Base->fields())
      if (const CXXRecordDecl *Options = classOf(Field->getType());
          isOptionsMember(Field) && Options && Options->hasDefinition())
        for (const CXXConstructorDecl *Each : Options->ctors())
          if (Each->getNumParams() == Count && !Each->isCopyOrMoveConstructor())
            Found = Each;
    return Found != nullptr;
  });
  return Found;
}

bool lendsOptions(StringRef Name) {
  return Name.starts_with("encoder_layer") || Name.starts_with("decoder_layer");
}

DataPart dataPartOf(const CXXRecordDecl *Class) {
  if (runtimePartOf(typeOf(Class)) == RuntimePart::Loader)
    return DataPart::Loader;
  return NameSwitch<DataPart>(Class && inTorchNamespace(Class) ? nameOf(Class)
                                                               : "")
      .Case("MNIST", DataPart::Digits)
      .Case("TensorDataset", DataPart::Rows)
      .Case("Stack", DataPart::Stack)
      .Case("Normalize", DataPart::SameShape)
      .Default(DataPart::None);
}

bool asksForSingleRows(const Expr *Options, const ASTContext &Context) {
  const auto *List = dyn_cast<InitListExpr>(unwrap(Options));
  return Options->isDefaultArgument() ||
         (List && List->getNumInits() > 0 &&
          constantInteger(List->getInit(0), Context) == 1);
}

bool mapsDataset(const Call &C) {
  return C.Name == "map" && C.Receiver && isLibTorchs(C);
}

const FunctionDecl *getterOf(const CXXRecordDecl *Dataset) {
  const FunctionDecl *Found = nullptr;
  if (derivesFrom(Dataset, "datasets", "Dataset"))
    anyInHierarchy(Dataset, [&](const CXXRecordDecl *Base) {
      for (const CXXMethodDecl *Method : Base->methods())
        if (nameOf(Method) == "get_batch" && !inTorchNamespace(Method))
          return true;
      for (const CXXMethodDecl *Method : Base->methods())
        if (nameOf(Method) == "get" && Method->isVirtual())
          Found = Method;
      return Found != nullptr;
    });
  return Found;
}

bool declaresDefaultArguments(const CXXRecordDecl *Class) {
  return anyInHierarchy(Class, [](const CXXRecordDecl *Each) {
    return Each->hasDefinition() &&
           llvm::any_of(Each->methods(), [](const CXXMethodDecl *Method) {
             return nameOf(Method) == "_forward_has_default_args" &&
                    Method->size_overridden_methods() > 0;
           });
  });
}

} // namespace clang::nntidy::api
