#include "api/Operations.h"

#include "api/Aten.h"
#include "api/Autograd.h"
#include "api/Layers.h"
#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Precision.h"
#include "api/Runtime.h"
#include "api/Scripts.h"
#include "api/Types.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::api {

using Switch = NameSwitch<Operation>;

static TypeKind kindOfClass(const CXXRecordDecl *Class) {
  return kindOf(typeOf(Class));
}

static Operation moduleOperation(const Call &C) {
  if (C.Name == "zero_grad")
    return Operation::ClearModule;
  if (!inTorchNamespace(C.Callee))
    return Operation::None;
  if (C.Operator == OO_Subscript)
    return Operation::ListChildren;
  return Switch(C.Name)
      .Case("register_parameter", Operation::RegisterParameter)
      .Case("register_buffer", Operation::RegisterBuffer)
      .Case("register_module", Operation::RegisterModule)
      .Case("replace_module", Operation::ReplaceModule)
      .Case("unregister_module", Operation::UnregisterModule)
      .Cases({"push_back", "insert", "append", "update"}, Operation::AddChild)
      .Case("extend", Operation::Extend)
      .Cases({"parameters", "named_parameters", "buffers", "named_buffers"},
             Operation::ListParameters)
      .Cases({"children", "named_children", "modules", "named_modules", "at",
              "ptr", "get", "begin", "end", "values", "items", "pop"},
             Operation::ListChildren)
      .Case("clone", Operation::CloneModule)
      .Case("apply", Operation::ApplyToModules)
      .Case("is_training", Operation::QueryMode)
      .Case("as", Operation::Same)
      .Default(Operation::None);
}

static Operation handleOperation(const Call &C) {
  if (C.Operator == OO_Arrow || C.Operator == OO_Star)
    return Operation::Same;
  if (C.Operator == OO_Subscript)
    return kindOfClass(C.calleeClass()) == TypeKind::Handle &&
                   inTorchNamespace(C.Callee)
               ? Operation::ListChildren
               : Operation::Element;
  if (const auto *Conversion = dyn_cast<CXXConversionDecl>(C.Callee))
    return Conversion->getConversionType()->isBooleanType() ? Operation::None
                                                            : Operation::Same;
  return Switch(C.Name)
      .Cases({"get", "ptr", "value", "lock", "release", "module"},
             Operation::Same)
      .Case("reset", Operation::Reset)
      .Case("emplace", Operation::Emplace)
      .Case("swap", Operation::Swap)
      .Case("clone", Operation::CloneModule)
      .Default(Operation::None);
}

static Operation collectionOperation(const Call &C) {
  if (C.Operator != OO_None)
    return Operation::Element;
  return Switch(C.Name)
      .Cases({"push_back", "push_front", "insert", "insert_or_assign", "assign",
              "fill", "update"},
             Operation::Insert)
      .Case("resize", Operation::Resize)
      .Cases({"clear", "erase", "pop_back"}, Operation::Clear)
      .Cases({"emplace_back", "emplace_front", "emplace", "try_emplace"},
             Operation::Emplace)
      .Case("swap", Operation::Swap)
      .Cases({"at", "front", "back", "data", "find", "value", "values", "items",
              "pairs", "pair"},
             Operation::Element)
      .EndsWith("begin", Operation::Element)
      .EndsWith("end", Operation::Element)
      .Default(Operation::None);
}

static Operation standardFunction(const Call &C) {
  return Switch(C.Name)
      .Case("move",
            C.Arguments.size() == 1 ? Operation::Move : Operation::CopyOut)
      .Cases({"forward", "ref", "cref", "addressof", "as_const"},
             Operation::Same)
      .EndsWith("_pointer_cast", Operation::Same)
      .Cases({"get", "data", "begin", "end", "next", "prev", "back_inserter",
              "front_inserter", "inserter", "make_move_iterator"},
             Operation::Element)
      .Cases({"make_shared", "make_unique", "make_optional"}, Operation::Make)
      .Case("swap", Operation::Swap)
      .Case("exchange", Operation::Exchange)
      .Case("tie", Operation::Tie)
      .Cases({"copy", "copy_n", "copy_if", "fill", "fill_n"},
             Operation::CopyOut)
      .Cases({"transform", "generate", "generate_n"}, Operation::Generate)
      .StartsWith("for_each", Operation::ForEach)
      .Default(Operation::None);
}

static Operation atenOperation(const Call &C) {
  switch (atenEffectOf(C)) {
  case AtenEffect::InPlace:
    return Operation::InPlace;
  case AtenEffect::View:
  case AtenEffect::StridedView:
  case AtenEffect::ViewIfContiguous:
    return Operation::View;
  default:
    // `torch::nn::init` and `torch::nn::utils` keep to ATen's naming.
    return C.Name.ends_with("_") ? Operation::InPlace : Operation::None;
  }
}

/// Most tensor operations exist as a method and as a function of one name.
static Operation tensorOperation(const Call &C) {
  if (C.Operator == OO_Subscript)
    return Operation::View;
  if (C.Operator != OO_None)
    return CXXOperatorCallExpr::isAssignmentOp(C.Operator) ? Operation::InPlace
                                                           : Operation::None;
  return Switch(C.Name)
      .Case("backward", Operation::Backward)
      .Case("grad", C.Receiver ? Operation::Gradient : Operation::None)
      .Case("mutable_grad", Operation::MutableGradient)
      .Cases({"requires_grad_", "set_requires_grad", "make_variable"},
             Operation::RequireGradients)
      .Case("requires_grad", C.Arguments.empty() ? Operation::Describe
                                                 : Operation::RequireGradients)
      .Case("load", Operation::Load)
      .StartsWith("xavier_", Operation::FillRandom)
      .StartsWith("kaiming_", Operation::FillRandom)
      .Cases({"random_", "normal_", "uniform_", "bernoulli_", "orthogonal_"},
             Operation::FillRandom)
      .StartsWith("rand", Operation::Random)
      .Cases({"normal", "bernoulli", "multinomial"}, Operation::Random)
      .Cases({"detach", "data", "variable_data", "tensor_data"},
             Operation::Detach)
      .Case("contiguous", Operation::Same)
      .Case("clone", Operation::CloneTensor)
      .Cases({"to", "type_as", "cuda", "cpu"}, Operation::Transfer)
      .Cases({"item", "accessor", "data_ptr", "const_data_ptr"},
             Operation::ReadScalars)
      .Cases({"size", "sizes", "dim", "numel", "defined", "device", "dtype",
              "scalar_type", "is_cuda"},
             Operation::Describe)
      .Cases({"set_data", "reset"}, Operation::InPlace)
      .Default(atenOperation(C));
}

/// The runtime's parts that do what one of LibTorch's does.
static Operation runtimeOperation(const Call &C) {
  if (scalerCallOf(C) == ScalerCall::Step)
    return Operation::StepOptimizer;
  if (C.calleeClass())
    return C.Name == "backward" ? Operation::Backward : Operation::None;
  return Switch(C.Name)
      .Case("unique_parameters", Operation::ListParameters)
      .Case("add_group", Operation::AddParameters)
      .Case("load_state_dict", Operation::Load)
      .Default(Operation::None);
}

Operation operationOf(const Call &C) {
  if (runsModule(C))
    return Operation::RunModule;
  if (setsMode(C))
    return Operation::SetMode;
  if (!C.Callee)
    return Operation::None;
  const TypeKind Kind = kindOfClass(C.calleeClass());
  if (Kind == TypeKind::Module)
    return moduleOperation(C);
  if (Kind == TypeKind::Optimizer)
    return Switch(C.Name)
        .Case("zero_grad", Operation::ClearOptimizer)
        .Case("step", Operation::StepOptimizer)
        .Cases({"add_param_group", "add_parameters"}, Operation::AddParameters)
        .Case("load", Operation::Load)
        .Default(Operation::None);
  const bool Standard = inStandardNamespace(C.Callee);
  if (!Standard && !inTorchNamespace(C.Callee))
    return Operation::None;

  switch (Kind) {
  case TypeKind::Scheduler:
    return C.Name == "step" ? Operation::StepScheduler : Operation::None;
  case TypeKind::Handle:
  case TypeKind::Borrowed:
  case TypeKind::AnyModule:
    return C.ImplicitThis ? Operation::None : handleOperation(C);
  case TypeKind::Collection:
  case TypeKind::Iterator:
    // The rules need a receiver, which a template that derives from one lacks.
    return C.ImplicitThis ? Operation::None : collectionOperation(C);
  case TypeKind::Options:
    return layerOptionOf(C) == LayerOption::None ? Operation::None
                                                 : Operation::SetLayerOption;
  case TypeKind::Tensor:
  case TypeKind::Placement:
    return tensorOperation(C);
  default:
    if (isRuntimes(C.Callee))
      return runtimeOperation(C);
    if (C.Name == "shared_from_this" ||
        scriptCallOf(C) == ScriptCall::GetMethod)
      return Operation::Same;
    if (C.calleeClass())
      return Operation::None;
    return Standard ? standardFunction(C) : tensorOperation(C);
  }
}

bool returnsItsSubject(const Call &C, Operation How) {
  // `requires_grad` changes a tensor in place, and options by copy.
  if (How == Operation::RequireGradients)
    return kindOf(C.Site->getType()) == TypeKind::Tensor;
  return How == Operation::SetLayerOption || How == Operation::FillRandom ||
         How == Operation::InPlace;
}

bool returnsView(Operation How) {
  return How == Operation::View || How == Operation::Detach;
}

static bool isModuleMethod(const FunctionDecl *Function, StringRef Name) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Function);
  return Method && Method->getIdentifier() && Method->getName() == Name &&
         isModule(Method->getParent());
}

bool isForward(const FunctionDecl *Function) {
  return isModuleMethod(Function, "forward");
}

const FunctionDecl *forwardOf(const CXXRecordDecl *Class) {
  SmallVector<const FunctionDecl *, 1> Found;
  anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    if (Each->hasDefinition())
      llvm::copy_if(Each->methods(), std::back_inserter(Found), isForward);
    return !Found.empty();
  });
  return Found.size() == 1 ? Found.front() : nullptr;
}

bool isBoundCall(QualType Type) {
  const CXXRecordDecl *Class = classOf(Type);
  return Class && Class->getIdentifier() && inStandardNamespace(Class) &&
         llvm::any_of(std::array{"bind", "mem_fn", "reference_wrapper",
                                 "function", "packaged_task", "future"},
                      [&](StringRef Name) {
                        return Class->getName().contains_insensitive(Name);
                      });
}

bool isReset(const FunctionDecl *Function) {
  return isModuleMethod(Function, "reset") && Function->param_empty();
}

bool isTransfer(const FunctionDecl *Function) {
  return isModuleMethod(Function, "to");
}

bool overridesMode(const FunctionDecl *Function) {
  return isModuleMethod(Function, "train") &&
         cast<CXXMethodDecl>(Function)->isVirtual();
}

bool testsForEmpty(const Call &C) {
  return C.Name == "is_empty" || isa_and_nonnull<CXXConversionDecl>(C.Callee);
}

bool needsValue(const Call &C) {
  return C.Receiver && isHolder(C.Receiver->getType()) &&
         llvm::is_contained({OO_Arrow, OO_Star, OO_Call}, C.Operator);
}

Overwrite overwriteOf(const Call &C) {
  if (C.Operator == OO_Equal)
    return Overwrite::Replaces;
  if (C.Operator == OO_PlusEqual || C.Operator == OO_MinusEqual)
    return Overwrite::Adds;
  return NameSwitch<Overwrite>(C.Name)
      .Cases({"zero_", "_foreach_zero_", "zeros_", "fill_", "reset"},
             Overwrite::Zeroes)
      .Cases({"copy_", "set_", "set_data", "index_put_"}, Overwrite::Replaces)
      .StartsWith("add", Overwrite::Adds)
      .StartsWith("sub", Overwrite::Adds)
      .Default(Overwrite::Scales);
}

bool movesToDevice(const Call &C) {
  return C.Name != "to" || llvm::any_of(C.Arguments, [](const Expr *Argument) {
           const TypeKind Kind = kindOf(Argument->getType());
           return Argument->isTypeDependent() || Kind == TypeKind::Placement ||
                  Kind == TypeKind::Tensor;
         });
}

size_t flagOf(const Call &C) {
  if (C.Name == "pin_memory")
    return C.Arguments.size();
  return C.Name == "make_variable" ? 1 : 0;
}

bool looksLikeBackward(const Call &C) { return C.Name == "backward"; }
bool looksLikeForward(const Call &C) { return C.Name == "forward"; }

bool appends(const Call &C) {
  return C.Name.ends_with("_back") || C.Name.ends_with("_front");
}

bool listsAllParameters(const Call &C) {
  return C.Name == "parameters" &&
         llvm::all_of(C.Arguments, std::mem_fn(&Expr::isDefaultArgument));
}

std::optional<int64_t> positionOf(const Call &C) {
  const TemplateArgumentList *Given = C.Callee->getTemplateSpecializationArgs();
  if (!Given || Given->size() == 0 ||
      Given->get(0).getKind() != TemplateArgument::Integral)
    return std::nullopt;
  return Given->get(0).getAsIntegral().tryExtValue();
}

unsigned outputArgument(const Call &C) {
  if (C.Name.starts_with("generate") || C.Name.starts_with("fill"))
    return 0;
  return C.Name == "transform" && C.Arguments.size() == 5 ? 3 : 2;
}

Forwarding forwardingOf(const Call &C) {
  const QualType Outer = C.Receiver ? C.Receiver->getType() : C.Site->getType();
  const QualType Whole =
      Outer->isPointerType() ? Outer->getPointeeType() : Outer;
  const SmallVector<QualType, 2> Parts = partsOf(Whole);
  ArrayRef<const Expr *> Arguments = C.Arguments;
  // A key or a position comes first.
  if (C.Receiver && kindOf(Whole) == TypeKind::Collection &&
      C.Name.ends_with("emplace") && Arguments.size() > 1)
    Arguments = Arguments.drop_front();
  return {Parts.size() == 1 ? Parts.front() : QualType(), Arguments};
}

} // namespace clang::nntidy::api
