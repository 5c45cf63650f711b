#include "facts/autograd/Vacancies.h"

#include "api/Runtime.h"
#include "api/tensors/Uses.h"
#include "facts/optimizers/Optimizers.h"

namespace clang::nntidy::facts {

using api::Operation;

Vacancies::Vacancies(Interpreter &Engine, const Registry &Modules,
                     const Graphs &Tensors, const Leaves &Known,
                     AutogradFacts &Facts)
    : Domain(Engine), Modules(Modules), Tensors(Tensors), Known(Known),
      Facts(Facts), Open(Engine.paths(), [](Ids A, const Ids &B) {
        llvm::erase_if(
            A, [&](unsigned Index) { return !llvm::binary_search(B, Index); });
        return A;
      }) {}

void Vacancies::add(const Ids &Objects, const Expr *Site, bool IsCleared) {
  Ids Now = *Open;
  for (const ObjectId Id : Objects) {
    Now.push_back(All.size());
    All.push_back({Id, Site, IsCleared, Engine.loop()});
  }
  Open.set(std::move(Now));
}

void Vacancies::constructed(Creation &New) {
  if (api::kindOf(New.Type) == api::TypeKind::Module && New.Site &&
      !New.IsCopy && api::isLayer(api::classOf(New.Type)))
    add(New.Result.Objects, New.Site, /*IsCleared=*/false);
}

/// Before LibTorch 2.0 it has no flag, or one that is off, and leaves zeros.
void Vacancies::clear(const Invocation &Call) {
  if (Call.Arguments.size() != 1 || Engine.flag(Call, 0) != true ||
      Call.Receiver.Objects.size() != 1 || !api::isLibTorchs(Call.Syntax))
    return;
  Ids Cleared = Call.Receiver.Objects;
  if (Call.How == Operation::ClearOptimizer) {
    Cleared = parametersOf(Memory, Cleared);
    for (ObjectId &Id : Cleared)
      if (const std::optional<api::Call> C =
              api::asCall(Memory.object(Id).Site);
          C && api::listsAllParameters(*C) && !Memory.object(Id).IsCollected &&
          Memory.object(Id).PartOf.size() == 1)
        Id = Memory.object(Id).PartOf.front();
  }
  llvm::erase_if(Cleared, [&](ObjectId Id) {
    return Memory.object(Id).IsElement &&
           Memory.object(Id).Origin != Birth::Built;
  });
  add(Cleared, Call.site(), /*IsCleared=*/true);
}

void Vacancies::read(const Invocation &Call) {
  if (Call.Receiver.Objects.size() != 1 || Call.Result.Objects.size() != 1)
    return;
  const ObjectId Tensor = Call.Receiver.Objects.front();
  for (const unsigned Index : llvm::reverse(*Open)) {
    const Vacancy &Each = All[Index];
    // A test such as `i > 0` may skip the iteration in which there is none.
    const bool IsCertain =
        (Each.IsCleared && Each.In == Engine.loop()) ||
        (!Engine.isConditional() &&
         (!Engine.iteration() || Engine.isInEveryIteration()));
    if (IsCertain && (Each.Of == Tensor ||
                      (Memory.object(Tensor).Origin == Birth::Existing &&
                       Modules.isWithin(Tensor, Each.Of)))) {
      Undefined[Call.Result.Objects.front()] = Index;
      return;
    }
  }
}

void Vacancies::use(const api::Call &C, const Expr *Written,
                    const Value &Operand) {
  const auto Found = Operand.Objects.size() == 1
                         ? Undefined.find(Operand.Objects.front())
                         : Undefined.end();
  // `grad()` returns a reference, which shows a later gradient too.
  if (Found == Undefined.end() || !llvm::binary_search(*Open, Found->second))
    return;
  IsCareful |= api::operationOf(C) == Operation::Describe;
  if (const Vacancy &Why = All[Found->second];
      !IsCareful && Engine.isReachable() && !Engine.isTried() &&
      api::needsDefined(C, Written))
    Facts.MissingGradients.push_back(
        {Memory.object(Found->first).Site->getExprLoc(), Engine.via(),
         Why.Site->getExprLoc(), Why.IsCleared});
}

void Vacancies::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (!Undefined.empty()) {
    if (C.Receiver)
      use(C, C.Receiver, Call.Receiver);
    for (const auto &[Written, Argument] :
         llvm::zip(Call.Written, Call.Arguments))
      use(C, Written, Argument);
  }
  switch (Call.How) {
  case Operation::ClearOptimizer:
  case Operation::ClearModule:
    return clear(Call);
  case Operation::Gradient:
    return read(Call);
  case Operation::RunModule:
    if (!Tensors.forward().Differentiates && !Tensors.forward().IsUnseen)
      return;
    [[fallthrough]];
  case Operation::Backward:
  case Operation::MutableGradient:
  case Operation::StepOptimizer:
    return Open.set({});
  default:
    break;
  }
  if (!llvm::is_contained({api::RuntimeCall::None, api::RuntimeCall::Share,
                           api::RuntimeCall::Adopt, api::RuntimeCall::Held},
                          api::runtimeCallOf(C)))
    Open.set({});
  else if (const Ids &Made = Call.Result.Objects;
           Made.size() == 1 && Known.originOf(Made.front()) == C.Site)
    add(Made, C.Site, /*IsCleared=*/false);
}

} // namespace clang::nntidy::facts
