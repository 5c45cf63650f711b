// Raw access to a tensor's memory, and tensors on raw memory.
#include "facts/tensors/Queries.h"

#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::Device;
using api::Operand;
using api::Problem;

Value Queries::access(const Invocation &Call, api::Query Asked,
                      Operand &Tensor) {
  const api::Access Wanted = api::accessOf(Call.Syntax);
  api::Application Use(Call.Syntax.Name, {}, Integers.symbolCount());
  if (Wanted.Element != api::Dtype::Unknown)
    Use.needDtype(Tensor, {Wanted.Element});
  if (Wanted.Rank)
    Use.needRank(Tensor, *Wanted.Rank);
  if (Asked == api::Query::Accessor && !Wanted.IsPacked &&
      clash(Tensor.Type.Place, Device::Host))
    Use.fail({Problem::HostRead, &Tensor});
  if (Use.Failed)
    Reports.add(*Use.Failed, Use.Name, Call.site()->getExprLoc(), &Call,
                Use.Names);
  if (Use.Failed || Asked != api::Query::Pointer)
    return {};
  Value Address = Types.valueOf({});
  Pointers[Address.Objects.front()] = {Tensor, Engine.function()};
  return Address;
}

/// Another function that is given the pointer may be a kernel.
void Queries::readThrough(const Ids &Objects, const Expr *Site) {
  const auto Found =
      Objects.size() == 1 ? Pointers.find(Objects.front()) : Pointers.end();
  if (Found == Pointers.end() || Found->second.TakenIn != Engine.function() ||
      !clash(Found->second.Into.Type.Place, Device::Host))
    return;
  api::SymbolNames Names;
  Reports.add({Problem::HostRead, &Found->second.Into}, "", Site->getExprLoc(),
              nullptr, Names);
}

void Queries::indexed(const Value &Whole, TermId, QualType, Value &) {
  Subscripted = Whole.Objects;
}

void Queries::evaluated(const Expr *Site, Value &Found) {
  if (Pointers.empty())
    return;
  const auto *Unary = dyn_cast<UnaryOperator>(Site);
  if (isa<ArraySubscriptExpr>(Site)) {
    readThrough(Subscripted, Site);
  } else if (Unary && Unary->getOpcode() == UO_Deref) {
    readThrough(std::exchange(Found.Objects, Site->getType()->isArithmeticType()
                                                 ? Ids()
                                                 : Found.Objects),
                Site);
  } else if (std::vector<TensorFault> &All = Reports.Found.Faults;
             Unary && Unary->getOpcode() == UO_AddrOf && !All.empty() &&
             All.back().At.Site ==
                 api::unwrap(Unary->getSubExpr())->getExprLoc()) {
    // `&values[i]` reads nothing.
    All.pop_back();
  }
}

void Queries::constructed(Creation &New) {
  if (Collections.wrapperOf(New.Type) == api::Wrapper::Sequence && New.Site &&
      isa<CXXConstructExpr>(New.Site) && New.Arguments.size() > 1)
    readThrough(New.Arguments.front().Objects, New.Site);
}

void Queries::checkBlob(const Invocation &Call) {
  const Operand Made = Types.operandOf(Call.Result, {});
  if (Made.Kind != Operand::Tensor)
    return;
  const Ids &Data = Call.Arguments.front().Objects;
  const auto Known =
      Data.size() == 1 ? Pointers.find(Data.front()) : Pointers.end();
  const Operand *Source =
      Known == Pointers.end() ? nullptr : &Known->second.Into;
  Device Memory = Source ? Source->Type.Place : Device::Unknown;
  if (api::isHostMemory(Call.Written.front()))
    Memory = Device::Host;
  if (!clash(Memory, Made.Type.Place))
    return;
  api::SymbolNames Names;
  Reports.add(
      {Memory == Device::Host ? Problem::HostMemory : Problem::DeviceMemory,
       &Made, Source},
      Call.Syntax.Name, Call.site()->getExprLoc(), nullptr, Names);
  Types.set(Made.Tag, {.IsSpoiled = true});
}

void Queries::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (C.Arguments.empty())
    return;
  if (api::asBlob(C)) {
    checkBlob(Call);
  } else if (Call.Through == Invocation::Library && api::readsOnHost(C)) {
    for (const Value &Argument :
         ArrayRef(Call.Arguments).take_front(1 + !C.Name.contains("copy")))
      readThrough(Argument.Objects, C.Site);
  } else if (api::allocatesOnDevice(C)) {
    const api::TensorType Type{.Place = Device::Other};
    const Value Address = Types.valueOf({});
    Pointers[Address.Objects.front()] = {
        {.Kind = Operand::Tensor,
         .Type = Type,
         .Tag = Types.add({.Type = Type, .DeviceFrom = C.Site->getExprLoc()})},
        nullptr};
    Engine.overwrite({{}, Call.Arguments.front().Cells}, Address, C.Site);
  }
}

} // namespace clang::nntidy::facts
