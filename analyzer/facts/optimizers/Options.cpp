#include "facts/optimizers/Options.h"

#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::OptionsAccess;

bool OptimizerOptions::hasMomentum(const Ids &Objects) const {
  return llvm::any_of(Objects, [&](ObjectId Id) {
    const auto Known = Options.find(Id);
    return Known != Options.end() &&
           Known->second.Settings.contains("momentum") &&
           Known->second.Settings.lookup("momentum").Number != 0.0;
  });
}

const OptimizerOptions::View *
OptimizerOptions::viewIn(const Ids &Objects) const {
  const auto Found =
      Objects.size() == 1 ? Views.find(Objects.front()) : Views.end();
  return Found == Views.end() ? nullptr : &Found->second;
}

Value OptimizerOptions::addView(View New, const Expr *Site) {
  const ObjectId Id = Memory.add({Sort::Options, Birth::Built, nullptr, Site});
  Views[Id] = std::move(New);
  return {{Id}};
}

void OptimizerOptions::handOn(const Value &Given) {
  for (const ObjectId Id : Given.Objects)
    if (const View *Known = viewIn({Id}))
      unite(HandedOn, unionOf(Given.Cells, Known->Originals));
}

void OptimizerOptions::setOnView(const Invocation &Call, StringRef Option,
                                 OptionsAccess From) {
  Suspect New{
      {LostOption::Cause::OnDefaults, Call.site()->getExprLoc(), Option},
      Engine.function()};
  const Ids &Cells = Call.Receiver.Cells;
  const auto *Variable = dyn_cast_or_null<VarDecl>(
      Cells.size() == 1 ? Memory.cell(Cells.front()).Declaration : nullptr);
  if (Variable && !Variable->getType()->isReferenceType() &&
      !Variable->getType()->isPointerType()) {
    New.Where.How = LostOption::Cause::OnCopy;
    New.Where.Other = Variable->getLocation();
    New.Copy = Cells.front();
  } else if (From == OptionsAccess::Groups) {
    SetGroups.insert(Engine.function());
    return;
  }
  // One warning is enough for a copy, and a chain of setters gets it at its
  // end.
  const Stmt *Statement = Path(Code, New.Where.Site).statement();
  if (!Suspects.empty() &&
      Path(Code, Suspects.back().Where.Site).statement() == Statement)
    Suspects.back() = New;
  else if (!New.Copy || llvm::none_of(Suspects, [&](const Suspect &Other) {
             return Other.Where.Other == New.Where.Other;
           }))
    Suspects.push_back(New);
}

/// LibTorch takes an option of a group that has its default value to be unset.
void OptimizerOptions::compare(const Ids &Groups, const Made &Shared) {
  for (const ObjectId Id : Groups) {
    const auto Own = Options.find(Id);
    if (Own == Options.end() || !api::mergesGroupOptions(Own->second.Class))
      continue;
    for (const auto &[Option, Set] : Own->second.Settings)
      if (const Setting Other = Shared.Settings.lookup(Option);
          Other.Site && Set.Number && Other.Number != Set.Number &&
          Set.Number == api::defaultOf(Own->second.Class, Option))
        Suspects.push_back(
            {{LostOption::Cause::Replaced, Set.Site->getExprLoc(), Option,
              Other.Site->getExprLoc()},
             Engine.function()});
  }
}

void OptimizerOptions::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const OptionsAccess Access = api::optionsAccessOf(C);
  const StringRef Option = api::optionSetBy(C);
  if (!Views.empty()) {
    for (const Value &Argument : Call.Arguments)
      handOn(Argument);
    if (Access == OptionsAccess::Clone)
      handOn(Call.Receiver);
  }
  if (Access == OptionsAccess::Groups || Access == OptionsAccess::Defaults)
    Call.Result = addView({Access, {}}, C.Site);
  else if (Access == OptionsAccess::GroupOptions || !Option.empty())
    Call.Result = Call.Receiver;
  if (Call.How == api::Operation::AddParameters) {
    AddGroups.insert(Engine.function());
    for (const ObjectId Id : Call.Receiver.Objects)
      compare(Call.argumentObjects(), Shared[Id]);
  }
  if (Option.empty())
    return;
  if (const View *Known = viewIn(Call.Receiver.Objects))
    setOnView(Call, Option, Known->From);
  for (const ObjectId Id : Call.Receiver.Objects)
    if (const auto Own = Options.find(Id); Own != Options.end())
      Own->second.Settings[Option] = {api::unwrap(C.Arguments.front()),
                                      Engine.number(Call, 0)};
}

void OptimizerOptions::constructed(Creation &New) {
  if (const View *Known = New.IsCopy ? viewIn(New.objects()) : nullptr) {
    New.Result = addView(
        {Known->From, unionOf(Known->Originals, New.Arguments.front().Cells)},
        New.Site);
    return;
  }
  for (const Value &Argument : New.Arguments)
    handOn(Argument);
  const bool IsOptimizer = api::kindOf(New.Type) == api::TypeKind::Optimizer;
  if ((!IsOptimizer && !api::isOptimizerOptions(New.Type)) ||
      New.Result.Objects.size() != 1)
    return;
  // Options, or a bare rate, come last in both.
  Made Given;
  if (const Expr *Last = New.Written.empty() ? nullptr : New.Written.back();
      Last && !Last->isDefaultArgument() &&
      (!IsOptimizer || New.Written.size() > 1)) {
    const Ids &Objects = New.Arguments.back().Objects;
    if (Last->getType()->isArithmeticType())
      Given.Settings["lr"] = {api::unwrap(Last),
                              Engine.number(New, New.Written.size() - 1)};
    else if (Objects.size() == 1 && Options.contains(Objects.front()))
      Given = Options[Objects.front()];
  }
  Given.Class = api::classOf(New.Type);
  if (IsOptimizer && New.Arguments.size() > 1)
    compare(New.Arguments.front().Objects, Given);
  (IsOptimizer ? Shared : Options)[New.Result.Objects.front()] =
      std::move(Given);
}

/// `groups[0] = copy` does not say which copy it is given.
void OptimizerOptions::stored(const Store &Change) {
  if (viewIn(Change.Objects) &&
      isa_and_nonnull<CXXOperatorCallExpr>(Change.Site) &&
      cast<CXXOperatorCallExpr>(Change.Site)->isAssignmentOp())
    for (const Suspect &Each : Suspects)
      if (Each.Copy)
        unite(HandedOn, *Each.Copy);
}

void OptimizerOptions::finish(const Ids &Survivors) {
  for (const Suspect &Each : Suspects) {
    // An optimizer's own methods may read its defaults in every step.
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Each.In);
    if ((Method && api::isOptimizer(api::typeOf(Method->getParent()))) ||
        (Each.In && !Each.Copy && Code.hasHoles(Each.In)))
      continue;
    const bool IsSaved =
        Each.Copy ? llvm::binary_search(HandedOn, *Each.Copy) ||
                        llvm::any_of(Survivors,
                                     [&](ObjectId Id) {
                                       const View *Kept = viewIn({Id});
                                       return Kept &&
                                              llvm::binary_search(
                                                  Kept->Originals, *Each.Copy);
                                     }) ||
                        cast<VarDecl>(Memory.cell(*Each.Copy).Declaration)
                            ->isNRVOVariable()
                  // A group that is added later starts from the defaults.
                  : SetGroups.contains(Each.In) ||
                        (Each.Where.How == LostOption::Cause::OnDefaults &&
                         AddGroups.contains(Each.In));
    if (!IsSaved)
      Facts.LostOptions.push_back(Each.Where);
  }
}

} // namespace clang::nntidy::facts
