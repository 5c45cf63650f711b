#include "api/tensors/Uses.h"

#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Operations.h"
#include "api/Types.h"
#include "api/tensors/Wrappers.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::api {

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

bool copiesInOrder(const Call &C) {
  return C.Callee && (C.Callee->isExternC() || inStandardNamespace(C.Callee)) &&
         llvm::is_contained({"memcpy", "memmove", "copy", "copy_n", "transform",
                             "assign", "insert", "fwrite", "fread", "write",
                             "read", "cudaMemcpy", "cudaMemcpyAsync"},
                            C.Name);
}

bool asksForStrides(const Call &C) {
  return llvm::is_contained({"stride", "strides", "is_contiguous"}, C.Name);
}

bool needsDefined(const Call &C, const Expr *Tensor) {
  if (!isLibTorchs(C) || kindOf(Tensor->getType()) != TypeKind::Tensor)
    return false;
  const TensorOperation Does = tensorOperationOf(C.Callee);
  const Query Asked = queryOf(C);
  if (Asked == Query::Accessor || Asked == Query::Pointer || C.Name == "item" ||
      C.Name == "backward")
    return Tensor == C.Receiver;
  if (Does.Replaces || (!Does.How && !Does.IsInPlace) ||
      Does.Name.contains("dropout") ||
      llvm::is_contained({"contiguous", "flatten"}, Does.Name))
    return false;
  // ATen says so where a tensor is optional. `torch::nn` does not.
  return Tensor == C.subject() ||
         (!Does.IsFunctional && !Does.Name.starts_with("cl") &&
          namespaceOf(C.Callee) != "init");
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

std::optional<size_t> destinationOf(const Call &C) {
  if (C.Name.contains_insensitive("mem") || C.Name.ends_with("read"))
    return 0;
  return C.Name.starts_with("copy") || C.Name == "transform"
             ? std::optional<size_t>(2)
             : std::nullopt;
}

} // namespace clang::nntidy::api
