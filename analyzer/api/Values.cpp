#include "api/Values.h"

#include "api/Library.h"
#include "api/Operations.h"
#include "api/Types.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::api {

bool isText(QualType Type) {
  Type = Type.getNonReferenceType();
  if (Type->isPointerType() || Type->isArrayType())
    return Type->getPointeeOrArrayElementType()->isCharType();
  const CXXRecordDecl *Class = classOf(Type);
  return Class && Class->getIdentifier() &&
         Class->getName().starts_with("basic_string") &&
         !Class->getName().contains("stream") && inStandardNamespace(Class);
}

bool isNullable(QualType Type) {
  if (Type.getNonReferenceType()->isPointerType())
    return true;
  const CXXRecordDecl *Class = classOf(Type);
  return Class && inStandardNamespace(Class) &&
         kindOf(Type) == TypeKind::Handle;
}

bool isScalar(QualType Type) {
  if (Type.isNull() || Type->isDependentType())
    return false;
  Type = Type.getNonReferenceType();
  return Type->isIntegralOrEnumerationType() || Type->isRealFloatingType() ||
         (!Type->isArrayType() && (isText(Type) || isNullable(Type)));
}

ValueOperation valueOperationOf(const Call &C) {
  const Expr *Subject = C.subject();
  if (C.Name.starts_with("make_") && operationOf(C) == Operation::Make)
    return ValueOperation::Make;
  if (!Subject || C.Site->isTypeDependent())
    return ValueOperation::None;
  const QualType First = Subject->getType();
  const QualType Last =
      C.Arguments.empty() ? First : C.Arguments.back()->getType();
  const bool Converts = isa<CXXConversionDecl>(C.Callee);
  if (!C.Receiver &&
      (C.Name == "__builtin_expect" ||
       (C.Arguments.size() == 1 && (C.Name == "move" || C.Name == "forward"))))
    return ValueOperation::Same;
  if ((C.Operator == OO_EqualEqual || C.Operator == OO_ExclaimEqual) &&
      ((isText(First) && isText(Last)) ||
       (isNullable(First) && isNull(Last))) &&
      inStandardNamespace(C.Callee))
    return ValueOperation::Compare;
  if (C.Operator == OO_Plus && isText(First) && isText(Last))
    return ValueOperation::Concatenate;
  if (!C.Receiver)
    return C.Name == "to_string" && First->isIntegerType()
               ? ValueOperation::Spell
               : ValueOperation::None;
  if (C.Name == "size" || C.Name == "numel" || C.Name == "dim")
    return ValueOperation::Measure;
  if (First->isPointerType())
    return ValueOperation::None;
  if (isText(First) && (Converts || C.Name == "c_str"))
    return ValueOperation::Same;
  if (isText(First) && C.Name == "empty")
    return ValueOperation::IsEmptyText;
  if ((Converts && isNullable(First)) || C.Name == "has_value")
    return ValueOperation::Test;
  return ValueOperation::None;
}

bool changesReceiver(const Call &C) {
  const auto *Method = dyn_cast<CXXMethodDecl>(C.Callee);
  const Operation How = operationOf(C);
  if (!Method || Method->isConst())
    return How == Operation::InPlace;
  if (How == Operation::Same)
    return C.Name == "release";
  return How != Operation::Element && inStandardNamespace(Method);
}

bool changesArguments(const Call &C) {
  const Operation How = operationOf(C);
  if (How == Operation::Same || How == Operation::Element)
    return C.Name == "ref" || C.Name == "addressof";
  // `T &&` is there to hand an argument on.
  const FunctionTemplateDecl *Template = C.Callee->getPrimaryTemplate();
  return How == Operation::Move || C.Operator == OO_GreaterGreater ||
         !Template || How == Operation::Exchange ||
         llvm::none_of(Template->getTemplatedDecl()->parameters(),
                       [](const ParmVarDecl *Parameter) {
                         return Parameter->getType()
                             .getNonPackExpansionType()
                             ->isRValueReferenceType();
                       });
}

} // namespace clang::nntidy::api
