#include "facts/optimizers/Scalers.h"

#include "api/Precision.h"
#include "api/Runtime.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

/// Whether \p Initializer has options with `.enabled = false`.
static bool disables(const Expr *Initializer, const ASTContext &Context) {
  bool Found = false;
  forEachStatement(Initializer, [&](const Stmt *S) {
    if (const auto *List = dyn_cast<InitListExpr>(S))
      if (const std::optional<size_t> At = api::scalerSwitchOf(List->getType());
          At && *At < List->getNumInits())
        Found |= api::constantInteger(List->getInit(*At), Context) == 0;
  });
  return Found;
}

/// For a scaler that the run finds in a global or a member.
static bool startsDisabled(const UserCode &Code, const ValueDecl *Holder) {
  if (const auto *Global = dyn_cast_or_null<VarDecl>(Holder))
    return disables(Global->getAnyInitializer(), Code.context());
  const auto *Field = dyn_cast_or_null<FieldDecl>(Holder);
  if (!Field)
    return false;
  bool Found = disables(Field->getInClassInitializer(), Code.context());
  for (const CXXConstructorDecl *Each :
       cast<CXXRecordDecl>(Field->getParent())->ctors())
    if (const FunctionDecl *Definition = Code.definitionOf(Each))
      for (const CXXCtorInitializer *Initializer :
           cast<CXXConstructorDecl>(Definition)->inits())
        Found |= Initializer->getMember() == Field &&
                 disables(Initializer->getInit(), Code.context());
  return Found;
}

bool Scalers::areDisabled(const Ids &Objects) const {
  return !Objects.empty() && llvm::all_of(Objects, [&](ObjectId Id) {
    return Disabled[Id] || startsDisabled(Code, Memory.object(Id).Source);
  });
}

void Scalers::constructed(Creation &New) {
  const std::optional<size_t> Switch = api::scalerSwitchOf(New.Type);
  if (!Switch && api::runtimePartOf(New.Type) != api::RuntimePart::Scaler)
    return;
  const bool IsOff = Switch && !New.IsCopy ? Engine.flag(New, *Switch) == false
                                           : areDisabled(New.objects());
  for (const ObjectId Id : New.Result.Objects)
    if (IsOff && !Disabled.contains(Id))
      Disabled.initialize(Id, true);
}

/// `options.enabled = false`.
void Scalers::operated(const BinaryOperator *Site, const Value &,
                       const Value &Right) {
  const auto *Access = dyn_cast<MemberExpr>(api::unwrap(Site->getLHS()));
  if (Site->getOpcode() != BO_Assign || !Access ||
      !api::isScalerSwitch(Access->getMemberDecl()) ||
      !declarationIn(Access->getBase()))
    return;
  for (const ObjectId Id : Engine.evaluate(Access->getBase()).Objects)
    Disabled.set(Id, Right.Term == Engine.terms().integer(0));
}

void Scalers::called(Invocation &Call) {
  if (api::scalerCallOf(Call.Syntax) == api::ScalerCall::Scale)
    unite(Scaled, Call.Result.Objects);
}

bool Scalers::areScaled(const Ids &Losses) const {
  return !Scaled.empty() && !Losses.empty() &&
         llvm::all_of(Losses, [&](ObjectId Id) {
           return intersect(Tensors.behind({Id}), Scaled);
         });
}

Scaling Scalers::partIn(const Invocation &Call) const {
  if (api::scalerCallOf(Call.Syntax) == api::ScalerCall::None)
    return Scaling::None;
  return areDisabled(Call.argumentObjects()) ? Scaling::Disabled
                                             : Scaling::Active;
}

} // namespace clang::nntidy::facts
