#include "api/Runtime.h"

#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Types.h"

namespace clang::nntidy::api {

bool isRuntimes(const Decl *D) {
  const auto *Space =
      D ? dyn_cast<NamespaceDecl>(
              D->getDeclContext()->getEnclosingNamespaceContext())
        : nullptr;
  return Space && Space->getName() == "nntidy";
}

static RuntimePart partOf(const CXXRecordDecl *Class) {
  if (!isRuntimes(Class) || !Class->getIdentifier())
    return RuntimePart::None;
  return NameSwitch<RuntimePart>(Class->getName())
      .Case("ModuleRef", RuntimePart::ModuleRef)
      .Case("Mean", RuntimePart::Mean)
      .Case("EvalGuard", RuntimePart::EvalGuard)
      .Case("DataLoader", RuntimePart::Loader)
      .Case("LoaderOptions", RuntimePart::LoaderOptions)
      .Case("Checkpoint", RuntimePart::Checkpoint)
      .Case("Accumulator", RuntimePart::Accumulator)
      .Case("StreamLoader", RuntimePart::Stream)
      .Case("GradScaler", RuntimePart::Scaler)
      .Case("Autocast", RuntimePart::Autocast)
      .Case("WeightAverage", RuntimePart::Average)
      .Case("Applied", RuntimePart::AppliedAverage)
      .Case("Update", RuntimePart::Update)
      .Case("UpdateOptions", RuntimePart::UpdateOptions)
      .Case("ProcessGroup", RuntimePart::Group)
      .Default(RuntimePart::None);
}

RuntimePart runtimePartOf(QualType Type) { return partOf(classOf(Type)); }

bool isUpdate(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "nntidy", "Update");
}

bool runsUpdate(const CXXMethodDecl *Method) {
  return nameOf(Method) == "run" && Method->isVirtual() &&
         isUpdate(Method->getParent());
}

bool isValueOfMean(const ValueDecl *Member) {
  return partOf(dyn_cast<CXXRecordDecl>(Member->getDeclContext())) ==
             RuntimePart::Mean &&
         Member->getIdentifier() && Member->getName() == "value";
}

static RuntimeCall methodCallOf(const Call &C) {
  NameSwitch<RuntimeCall> Method(C.Name);
  switch (partOf(C.calleeClass())) {
  case RuntimePart::Checkpoint:
    Method.Case("add", RuntimeCall::Enlist)
        .StartsWith("load", RuntimeCall::Restore);
    break;
  case RuntimePart::Group:
    Method.Cases({"all_reduce", "broadcast"}, RuntimeCall::Share);
    break;
  case RuntimePart::Average:
    Method.Cases({"apply", "copy_to_model"}, RuntimeCall::Adopt)
        .Case("model", RuntimeCall::Held);
    break;
  case RuntimePart::Update:
    Method.Cases({"run", "step"}, RuntimeCall::Train)
        .Case("optimizer", RuntimeCall::Held);
    break;
  default:
    Method.Case("add", RuntimeCall::Tally);
  }
  return Method.Default(RuntimeCall::None);
}

RuntimeCall runtimeCallOf(const Call &C) {
  if (!isRuntimes(C.Callee))
    return RuntimeCall::None;
  if (C.calleeClass())
    return methodCallOf(C);
  return NameSwitch<RuntimeCall>(C.Name)
      .Case("fit", RuntimeCall::Fit)
      .Case("evaluate", RuntimeCall::Evaluate)
      .Cases({"audit", "overfit_one_batch"}, RuntimeCall::Trial)
      .Case("freeze", RuntimeCall::Freeze)
      .Case("unfreeze", RuntimeCall::Unfreeze)
      .Case("accuracy", RuntimeCall::Score)
      .Case("tie", RuntimeCall::Tie)
      .Default(RuntimeCall::None);
}

bool derivesFromCloneable(const CXXRecordDecl *Class) {
  return derivesFrom(Class, "nn", "Cloneable") ||
         anyInHierarchy(Class, [](const CXXRecordDecl *Base) {
           return isRuntimes(Base) && nameOf(Base) == "Cloneable";
         });
}

bool declaresTie(ASTContext &Context) {
  const auto *Space = Context.getTranslationUnitDecl()
                          ->lookup(&Context.Idents.get("nntidy"))
                          .find_first<NamespaceDecl>();
  return Space && !Space->lookup(&Context.Idents.get("tie")).empty();
}

bool actsAsMethod(const FunctionDecl *Function) {
  return isRuntimes(Function) && !isa<CXXMethodDecl>(Function) &&
         Function->getIdentifier() &&
         llvm::is_contained({"unique_parameters", "add_group"},
                            Function->getName());
}

std::optional<size_t> dropLastFlagOf(QualType Options) {
  if (runtimePartOf(Options) == RuntimePart::LoaderOptions)
    for (const FieldDecl *Field : classOf(Options)->fields())
      if (Field->getName() == "drop_last")
        return Field->getFieldIndex();
  return std::nullopt;
}

bool bundlesSteps(const Call &C) {
  return llvm::is_contained({"make_tuple", "forward_as_tuple", "tie"},
                            C.Name) &&
         C.Callee && inStandardNamespace(C.Callee);
}

LoopArguments loopArgumentsOf(const Call &C) {
  // In a template the overload is not known.
  if (C.Site->isTypeDependent())
    return {};
  if (runtimeCallOf(C) == RuntimeCall::Evaluate)
    return {std::nullopt, 1, 2};
  // The options come last.
  return C.Arguments.size() == 5 ? LoopArguments{2, std::nullopt, 3}
                                 : LoopArguments{2, 3, 4};
}

} // namespace clang::nntidy::api
