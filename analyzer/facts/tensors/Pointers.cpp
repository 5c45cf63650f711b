// Raw access to a tensor's memory, and tensors on raw memory.
#include "facts/tensors/Queries.h"

#include "api/Images.h"
#include "api/Storage.h"
#include "facts/Syntax.h"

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
  const ObjectId Address = Memory.add({Sort::Address, Birth::Built});
  Pointers[Address] = {Tensor, Engine.function(), Call.site()};
  return {{Address}};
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

void Queries::readAsDense(const Ids &Objects, const Expr *Site) {
  const auto Found =
      Objects.size() == 1 ? Pointers.find(Objects.front()) : Pointers.end();
  if (Found == Pointers.end() || !Found->second.Into.Type.Memory.isStrided() ||
      !Engine.isReachable())
    return;
  const Pointer &Read = Found->second;
  for (const FunctionDecl *In : {Read.TakenIn, Engine.function()})
    if (!In || anyCall(In->getBody(), api::asksForStrides))
      return;
  Reports.Found.StridedReads.push_back(
      {Reports.here(Site->getExprLoc()), Read.Site,
       Types.stateOf(Read.Into.Tag).LayoutFrom,
       Read.Into.Type.Memory.Kind == api::Layout::Permuted});
}

void Queries::readByIndex(const ArraySubscriptExpr *Site) {
  readThrough(Subscripted, Site);
  // `column[i * 6]` has the stride written out, and so has `slice[i * 6 + 2]`.
  const auto *Scaled = dyn_cast<BinaryOperator>(api::unwrap(Site->getIdx()));
  if (const auto Found = Subscripted.size() == 1
                             ? Pointers.find(Subscripted.front())
                             : Pointers.end();
      Scaled && Scaled->isAdditiveOp() && Found != Pointers.end() &&
      Found->second.Into.Type.Memory.Kind == api::Layout::Gapped)
    Scaled = dyn_cast<BinaryOperator>(api::unwrap(Scaled->getLHS()));
  if (!Integers.sizeOf(Subscript).is(0) &&
      !(Scaled && Scaled->getOpcode() == BO_Mul))
    readAsDense(Subscripted, Site);
}

void Queries::wrapInImage(const Creation &New) {
  const api::ImageArguments Has = api::imageArgumentsOf(New.Site);
  if (!Has.Data || !Has.Type || Has.HasStep)
    return;
  const Ids &Data = New.Arguments[*Has.Data].Objects;
  const auto Found =
      Data.size() == 1 ? Pointers.find(Data.front()) : Pointers.end();
  if (Found == Pointers.end())
    return;
  // An image of one channel shows that a channel axis is 1.
  const api::Dims &Shape = Found->second.Into.Type.Shape;
  if (Shape.Axes.size() < 3 || Shape.Axes.back().constant() ||
      api::pixelTypeOf(
          Integers.sizeOf(New.Arguments[*Has.Type].Term).constant())
              .Channels > 1)
    readAsDense(Data, New.Site);
}

void Queries::indexed(const Value &Whole, TermId Index, QualType, Value &) {
  Subscript = Index;
  Subscripted = Whole.Objects;
}

void Queries::evaluated(const Expr *Site, Value &Found) {
  if (Pointers.empty())
    return;
  const auto *Unary = dyn_cast<UnaryOperator>(Site);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Site)) {
    readByIndex(Element);
  } else if (Unary && Unary->getOpcode() == UO_Deref) {
    if (const auto *Step =
            dyn_cast<UnaryOperator>(api::unwrap(Unary->getSubExpr()));
        Step && Step->isIncrementOp())
      readAsDense(Found.Objects, Site);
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
      isa<CXXConstructExpr>(New.Site) && New.Arguments.size() > 1) {
    readThrough(New.Arguments.front().Objects, New.Site);
    if (New.Written.front()->getType()->isPointerType())
      readAsDense(New.Arguments.front().Objects, New.Site);
  } else if (!Pointers.empty() && api::isImage(New.Type)) {
    wrapInImage(New);
  }
}

void Queries::checkBlob(const Invocation &Call) {
  const Operand Made = Types.operandOf(Call.Result, {});
  if (Made.Kind != Operand::Tensor)
    return;
  // Bytes may be anything.
  if (const QualType Element = api::elementBehind(Call.Written.front());
      !Element.isNull() && !Element->isCharType() && Engine.isReachable() &&
      !Integers.mayBeGuarded() &&
      api::misreads(Made.Type.Element, api::dtypeOf(Element)))
    Reports.Found.MisreadBlobs.push_back(
        {Reports.here(Call.site()->getBeginLoc()), api::dtypeOf(Element),
         Made.Type.Element});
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
  if (!Pointers.empty() && api::copiesInOrder(C))
    // To fill a permuted tensor in the order of its memory is how one gets
    // channels last.
    for (const auto &[Index, Argument, Written] :
         llvm::enumerate(Call.Arguments, Call.Written))
      if (Written->getType()->isPointerType() && api::destinationOf(C) != Index)
        readAsDense(Argument.Objects, C.Site);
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
