#include "api/tensors/Wrappers.h"

#include "api/Images.h"
#include "api/Library.h"
#include "api/NameSwitch.h"
#include "api/Types.h"
#include "api/tensors/Models.h"
#include "clang/AST/ASTContext.h"
#include <cmath>

namespace clang::nntidy::api {

static bool isAboutData(const Decl *D) {
  for (const DeclContext *In = D->getDeclContext(); In; In = In->getParent())
    if (nameOf(dyn_cast<NamespaceDecl>(In)) == "data")
      return true;
  return false;
}

Wrapper wrapperOf(QualType Type) {
  if (Type.isNull())
    return Wrapper::None;
  Type = Type.getNonReferenceType();
  if (Type->isArrayType())
    return Type->getPointeeOrArrayElementType()->isCharType()
               ? Wrapper::None
               : Wrapper::Sequence;
  const CXXRecordDecl *Class = classOf(Type);
  if (!Class)
    return kindOf(Type) == TypeKind::Placement ? Wrapper::Placement
                                               : Wrapper::None;
  const StringRef Name = nameOf(Class);
  if (inStandardNamespace(Class)) {
    if (Name == "optional") {
      const QualType Held = pointee(Type);
      return Held->isScalarType() || isSnapshot(Held) ? Wrapper::Box
                                                      : Wrapper::None;
    }
    return NameSwitch<Wrapper>(Name)
        .Cases({"vector", "array", "deque", "list", "initializer_list"},
               Wrapper::Sequence)
        .Cases({"pair", "tuple"}, Wrapper::Tuple)
        .Cases({"map", "unordered_map"}, Wrapper::Map)
        .Case("variant", Wrapper::Box)
        .Default(Wrapper::None);
  }
  if (!inTorchNamespace(Class))
    return isImage(Type) ? Wrapper::Image : Wrapper::None;
  return NameSwitch<Wrapper>(Name)
      .Cases({"Device", "TensorOptions", "TypeMeta"}, Wrapper::Placement)
      .Cases({"Example", "NamedAnyModule", "Item"}, Wrapper::Tuple)
      .Case("OrderedDict", Wrapper::Map)
      .Cases({"ArrayRef", "HeaderOnlyArrayRef", "IListRef", "List",
              "integer_range"},
             Wrapper::Span)
      .Cases({"Scalar", "SymInt", "OptionalArrayRef", "TensorIndex",
              "TensorDataContainer", "ExpandingArray",
              "ExpandingArrayWithOptionalElem"},
             Wrapper::Box)
      .Case("Slice", Wrapper::Slice)
      .EndsWith("Options", Wrapper::Options)
      .Default(isAboutData(Class) || dataPartOf(Class) != DataPart::None
                   ? Wrapper::Dataset
                   : Wrapper::None);
}

bool mayWriteThrough(QualType Type) {
  return (Type->isPointerType() || Type->isLValueReferenceType()) &&
         !Type->getPointeeType().isConstQualified();
}

bool isExample(const RecordDecl *Class) {
  return nameOf(Class) == "Example" && inTorchNamespace(Class);
}

Dtype dtypeOf(QualType Type) {
  Type = Type.getNonReferenceType();
  if (const CXXRecordDecl *Class = classOf(Type);
      Class && inTorchNamespace(Class))
    return NameSwitch<Dtype>(nameOf(Class))
        .Case("Half", Dtype::Half)
        .Case("BFloat16", Dtype::BFloat16)
        .Default(Dtype::Unknown);
  const auto *Builtin = Type->getAs<BuiltinType>();
  switch (Builtin ? Builtin->getKind() : BuiltinType::Void) {
  case BuiltinType::Bool:
    return Dtype::Bool;
  case BuiltinType::UChar:
    return Dtype::Byte;
  case BuiltinType::SChar:
    return Dtype::Char;
  case BuiltinType::Short:
    return Dtype::Short;
  case BuiltinType::Int:
    return Dtype::Int;
  case BuiltinType::Long:
  case BuiltinType::LongLong:
    return Dtype::Long;
  case BuiltinType::Float:
    return Dtype::Float;
  case BuiltinType::Double:
    return Dtype::Double;
  default:
    return Dtype::Unknown;
  }
}

bool isDtypeEnum(QualType Type) {
  const auto *Enum = Type.getNonReferenceType()->getAs<EnumType>();
  return Enum && nameOf(Enum->getDecl()) == "ScalarType";
}

Device deviceNamed(StringRef Text) {
  return NameSwitch<Device>(Text.split(':').first)
      .Case("cpu", Device::Host)
      .Cases({"cuda", "mps", "xpu"}, Device::Other)
      .Default(Device::Unknown);
}

std::optional<Operand> constantOf(const DeclRefExpr *Name) {
  const ValueDecl *Named = Name->getDecl();
  if (!isa<VarDecl, EnumConstantDecl>(Named) || !inTorchNamespace(Named))
    return std::nullopt;
  StringRef Word = nameOf(Named);
  if (wrapperOf(Name->getType()) == Wrapper::Placement) {
    Word.consume_front("k");
    return Operand{.Kind = Operand::Placement,
                   .Type = {.Place = deviceNamed(Word.lower())},
                   .NamesDevice = true};
  }
  if (!Name->getType()->isRecordType() || isNull(Name->getType()))
    return std::nullopt;
  return Operand{.Kind = Operand::Text, .Word = Word};
}

ListOperation listOperationOf(const Call &C) {
  using Switch = NameSwitch<ListOperation>;
  const Expr *Subject = C.subject();
  const QualType Type = Subject ? Subject->getType() : QualType();
  const Wrapper Whole = wrapperOf(
      Subject && Type->isPointerType() ? Type->getPointeeType() : Type);
  if (!C.Receiver)
    return Switch(C.Name)
        .Cases({"make_tuple", "make_pair", "forward_as_tuple"},
               ListOperation::Pack)
        .Case("tie", isLibTorchs(C) ? ListOperation::None : ListOperation::Tie)
        .Case("ref", ListOperation::Refer)
        .Case("irange", ListOperation::Range)
        .Case("get", Whole == Wrapper::Tuple || Whole == Wrapper::Sequence
                         ? ListOperation::At
                         : ListOperation::None)
        .Cases({"begin", "end", "data", "back_inserter", "inserter"},
               ListOperation::Expose)
        .Default(ListOperation::None);
  if (Whole != Wrapper::Sequence && Whole != Wrapper::Span &&
      Whole != Wrapper::Map)
    return ListOperation::None;
  if (C.Operator == OO_Subscript || C.Name == "at")
    return ListOperation::At;
  if (C.Name.ends_with("begin") || C.Name.ends_with("end") ||
      C.Name == "data" || C.Name == "find")
    return ListOperation::Expose;
  if (Whole == Wrapper::Map)
    return ListOperation::None;
  return Switch(C.Name)
      .Case("front", ListOperation::Front)
      .Case("back", ListOperation::Back)
      .Case("size", ListOperation::Length)
      .Case("empty", ListOperation::IsEmpty)
      .Case("push_back", ListOperation::Append)
      .Case("emplace_back", ListOperation::Emplace)
      .Case("pop_back", ListOperation::Pop)
      .Case("clear", ListOperation::Clear)
      .Cases({"reserve", "shrink_to_fit"}, ListOperation::Keep)
      .Case("vec", ListOperation::Copy)
      .Case("slice", ListOperation::Part)
      .Default(ListOperation::None);
}

using Function = double (*)(double, double);

static Function functionOf(const Call &C) {
  return NameSwitch<Function>(C.Receiver || isLibTorchs(C) ? "" : C.Name)
      .Case("min", [](double A, double B) { return std::min(A, B); })
      .Case("max", [](double A, double B) { return std::max(A, B); })
      .Case("pow", [](double A, double B) { return std::pow(A, B); })
      .Case("abs", [](double A, double) { return std::abs(A); })
      .Case("floor", [](double A, double) { return std::floor(A); })
      .Case("ceil", [](double A, double) { return std::ceil(A); })
      .Cases({"round", "lround", "llround"},
             [](double A, double) { return std::round(A); })
      .Case("sqrt", [](double A, double) { return std::sqrt(A); })
      .Case("log2", [](double A, double) { return std::log2(A); })
      .Default(nullptr);
}

bool isMathematical(const Call &C) {
  return functionOf(C) && !C.Arguments.empty() && C.Arguments.size() <= 2 &&
         llvm::all_of(C.Arguments, [](const Expr *Each) {
           return Each->getType()->isArithmeticType();
         });
}

std::optional<double> computed(const Call &C, ArrayRef<double> Arguments) {
  const double Result = functionOf(C)(Arguments.front(), Arguments.back());
  // Past this a `double` does not hold every integer.
  return std::abs(Result) < 1e15 ? std::optional(Result) : std::nullopt;
}

} // namespace clang::nntidy::api
