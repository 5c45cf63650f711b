#include "api/tensors/Uses.h"

#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Operations.h"
#include "api/Runtime.h"
#include "api/Types.h"
#include "api/tensors/Wrappers.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::api {

static StringRef nameOf(const NamedDecl *D) {
  return D && D->getIdentifier() ? D->getName() : "";
}

static StringRef namespaceOf(const Decl *D) {
  return nameOf(dyn_cast<NamespaceDecl>(
      D->getDeclContext()->getEnclosingNamespaceContext()));
}

static StringRef nameOf(OverloadedOperatorKind Operator, bool IsUnary) {
  static constexpr std::pair<OverloadedOperatorKind, StringRef> Names[] = {
      {OO_Plus, "add"},          {OO_PlusEqual, "add_"},
      {OO_Minus, "sub"},         {OO_MinusEqual, "sub_"},
      {OO_Star, "mul"},          {OO_StarEqual, "mul_"},
      {OO_Slash, "div"},         {OO_SlashEqual, "div_"},
      {OO_Amp, "bitwise_and"},   {OO_AmpEqual, "bitwise_and_"},
      {OO_Pipe, "bitwise_or"},   {OO_PipeEqual, "bitwise_or_"},
      {OO_Caret, "bitwise_xor"}, {OO_Tilde, "bitwise_not"},
      {OO_Percent, "remainder"}, {OO_Subscript, "select"},
      {OO_Less, "lt"},           {OO_LessEqual, "le"},
      {OO_Greater, "gt"},        {OO_GreaterEqual, "ge"},
      {OO_EqualEqual, "eq"},     {OO_ExclaimEqual, "ne"},
      {OO_Equal, "copy_"}};
  if (Operator == OO_Minus && IsUnary)
    return "neg";
  for (const auto &[Kind, Name] : Names)
    if (Kind == Operator)
      return Name;
  return "";
}

TensorOperation tensorOperationOf(const FunctionDecl *Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  const StringRef Space = namespaceOf(Callee);
  if (Method
          ? kindOf(typeOf(Method->getParent())) != TypeKind::Tensor
          : !llvm::is_contained({"at", "torch", "functional", "init"}, Space))
    return {};
  TensorOperation Found{
      Callee->isOverloadedOperator()
          ? nameOf(Callee->getOverloadedOperator(), Callee->param_empty())
          : nameOf(Callee)};
  Found.IsFunctional = Space == "functional";
  Found.Replaces = Found.Name.ends_with("_out") ||
                   Found.Name.ends_with("_outf") ||
                   Found.Name.starts_with("resize_") ||
                   llvm::is_contained({"set_", "set_data", "as_strided_",
                                       "reset", "swapdims_"},
                                      Found.Name);
  Found.IsInPlace = Found.Name.consume_back("_") || Found.Replaces;
  if (Space != "init" && !Found.Replaces)
    Found.How = ruleFor(Found.Name);
  return Found;
}

bool isReshaping(const Rule &How) {
  return How.Gives == Values::Kept && How.Shape != rules::unchanged;
}

bool mayReturnItself(const Rule &How, StringRef Operation) {
  return How.Shape == rules::convert || Operation == "contiguous" ||
         Operation == "flatten";
}

bool setsPlacement(const Call &C) {
  return isLibTorchs(C) && !C.Arguments.empty() &&
         llvm::is_contained({"dtype", "device", "requires_grad", "layout",
                             "pinned_memory", "memory_format"},
                            C.Name);
}

Query queryOf(const Call &C) {
  if (!C.Receiver)
    return isLibTorchs(C) &&
                   llvm::is_contained(
                       {"is_available", "device_count", "hasCUDA"}, C.Name)
               ? Query::HasCuda
               : Query::None;
  const TypeKind Kind = kindOf(typeOf(C.calleeClass()));
  if ((Kind != TypeKind::Tensor && Kind != TypeKind::Placement) ||
      (C.Arguments.size() != (C.Name == "size")))
    return Query::None;
  const Query Placing =
      NameSwitch<Query>(C.Name)
          .Case("is_cpu", Query::IsOnHost)
          .Case("is_cuda", Query::IsOnCuda)
          .Cases({"device", "options", "dtype"}, Query::Placement)
          .Case("type",
                Kind == TypeKind::Tensor ? Query::None : Query::Placement)
          .Default(Query::None);
  if (Placing != Query::None || Kind != TypeKind::Tensor)
    return Placing;
  return NameSwitch<Query>(C.Name)
      .Case("size", Query::Size)
      .Case("sizes", Query::Sizes)
      .Cases({"dim", "ndimension"}, Query::Rank)
      .Case("numel", Query::Count)
      .Case("defined", Query::IsDefined)
      .Case("is_floating_point", Query::IsFloating)
      .Case("scalar_type", Query::Dtype)
      .Cases({"accessor", "packed_accessor32", "packed_accessor64"},
             Query::Accessor)
      .EndsWith("data_ptr", Query::Pointer)
      .Cases({"item", "requires_grad", "is_contiguous", "is_nonzero"},
             Query::Value)
      .Default(Query::None);
}

bool includesDtype(const Call &C) {
  return C.Name == "options" || C.Name == "dtype";
}

Access accessOf(const Call &C) {
  const TemplateArgumentList *Given = C.Callee->getTemplateSpecializationArgs();
  Access Found{.IsPacked = C.Name.starts_with("packed")};
  if (Given && Given->get(0).getKind() == TemplateArgument::Type)
    Found.Element = dtypeOf(Given->get(0).getAsType());
  if (Given && Given->size() > 1 && C.Name.contains("accessor") &&
      Given->get(1).getKind() == TemplateArgument::Integral)
    Found.Rank = Given->get(1).getAsIntegral().tryExtValue();
  return Found;
}

bool isAboutAutocast(const Call &C) {
  return C.Name.starts_with("set_") && C.Name.ends_with("enabled") &&
         namespaceOf(C.Callee) == "autocast";
}

bool readsOnHost(const Call &C) {
  return !isLibTorchs(C) &&
         llvm::is_contained({"memcpy", "memmove", "copy", "copy_n",
                             "accumulate", "max_element", "min_element",
                             "assign", "fwrite"},
                            C.Name);
}

bool isHostMemory(const Expr *Pointer) {
  Pointer = unwrap(Pointer);
  const std::optional<Call> C = asCall(Pointer);
  if (!C || !C->Receiver || C->Name != "data")
    return isa<DeclRefExpr>(Pointer) && Pointer->getType()->isArrayType();
  const QualType Whole = C->Receiver->getType().getCanonicalType();
  // Another allocator may give memory that a device shares.
  return wrapperOf(Whole) == Wrapper::Sequence &&
         llvm::all_of(
             llvm::drop_begin(typeArguments(Whole)), [](QualType Each) {
               return classOf(Each) && inStandardNamespace(classOf(Each));
             });
}

bool allocatesOnDevice(const Call &C) { return C.Name == "cudaMalloc"; }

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
  return NameSwitch<DataPart>(Class && inTorchNamespace(Class) ? nameOf(Class)
                                                               : "")
      .Case("MNIST", DataPart::Digits)
      .Case("TensorDataset", DataPart::Rows)
      .Case("Stack", DataPart::Stack)
      .Case("Normalize", DataPart::SameShape)
      .Default(DataPart::None);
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

Expectation expectationOf(StringRef Loss) {
  return NameSwitch<Expectation>(Loss)
      .StartsWith("nll_loss", Expectation::LogProbabilities)
      .Case("kl_div", Expectation::LogProbabilities)
      .Case("binary_cross_entropy", Expectation::Probabilities)
      .Default(Expectation::Nothing);
}

bool takesBinaryLogits(StringRef Loss) { return Loss.ends_with("with_logits"); }

bool isOverClasses(StringRef Loss) {
  return Loss.starts_with("nll_loss") || Loss == "NLLLoss" ||
         takesProbabilities(Loss);
}

bool takesProbabilities(StringRef Loss) {
  return Loss.starts_with("cross_entropy") || Loss == "CrossEntropyLoss";
}

bool isOrdering(StringRef Operation) {
  return llvm::is_contained({"lt", "le", "gt", "ge"}, Operation);
}

bool isScaling(StringRef Operation) {
  return Operation == "mul" || Operation == "div";
}

bool sumsExponentials(StringRef Operation) { return Operation == "logsumexp"; }

bool onlyPicks(Application &Loss) {
  return Loss.Name.starts_with("nll_loss") &&
         Loss.Results.front().Shape.rank() != 0U;
}

bool addsAxis(StringRef Operation) {
  return llvm::is_contained({"unsqueeze", "index", "view", "reshape"},
                            Operation);
}

} // namespace clang::nntidy::api
