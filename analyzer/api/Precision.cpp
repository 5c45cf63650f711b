#include "api/Precision.h"

#include "api/NameSwitch.h"
#include "api/Runtime.h"
#include "api/Types.h"

namespace clang::nntidy::api {

ScalerCall scalerCallOf(const Call &C) {
  const ScalerCall Named = NameSwitch<ScalerCall>(C.Name)
                               .Case("scale", ScalerCall::Scale)
                               .Case("unscale_", ScalerCall::Unscale)
                               .Case("step", ScalerCall::Step)
                               .Case("get_scale", ScalerCall::ReadScale)
                               .Default(ScalerCall::None);
  return Named != ScalerCall::None && C.Receiver &&
                 C.Arguments.size() == (Named != ScalerCall::ReadScale) &&
                 runtimePartOf(typeOf(C.calleeClass())) == RuntimePart::Scaler
             ? Named
             : ScalerCall::None;
}

const CXXMethodDecl *stepBehind(const Call &C) {
  for (const CXXMethodDecl *Method :
       classOf(C.Callee->getParamDecl(0)->getType())->methods())
    if (nameOf(Method) == "step")
      return Method;
  return nullptr;
}

static bool isOption(const ValueDecl *Member, StringRef Class, StringRef Name) {
  return isa<FieldDecl>(Member) && nameOf(Member) == Name &&
         nameOf(cast<FieldDecl>(Member)->getParent()) == Class &&
         isRuntimes(Member);
}

static std::optional<size_t> positionIn(QualType Options,
                                        bool (*IsWanted)(const ValueDecl *)) {
  if (const CXXRecordDecl *Class = classOf(Options); isRuntimes(Class))
    for (const FieldDecl *Field : Class->fields())
      if (IsWanted(Field))
        return Field->getFieldIndex();
  return std::nullopt;
}

bool isScalerSwitch(const ValueDecl *Member) {
  return isOption(Member, "GradScalerOptions", "enabled");
}

std::optional<size_t> scalerSwitchOf(QualType Options) {
  return positionIn(Options, isScalerSwitch);
}

bool holdsAutocast(QualType Type) {
  return holds(Type, [](QualType Leaf) {
    return derivesFrom(classOf(Leaf), "nntidy", "Autocast");
  });
}

static bool isAutocastOption(const ValueDecl *Member) {
  return isOption(Member, "FitOptions", "autocast");
}

bool namesAutocastOption(const Stmt *S) {
  if (const auto *Access = dyn_cast<MemberExpr>(S))
    return isAutocastOption(Access->getMemberDecl());
  const auto *List = dyn_cast<InitListExpr>(S);
  const std::optional<size_t> At =
      List ? positionIn(List->getType(), isAutocastOption) : std::nullopt;
  return At && *At < List->getNumInits() &&
         !isa_and_nonnull<CXXDefaultInitExpr>(List->getInit(*At));
}

} // namespace clang::nntidy::api
