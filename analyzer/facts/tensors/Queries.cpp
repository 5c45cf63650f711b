#include "facts/tensors/Queries.h"

namespace clang::nntidy::facts {

using api::Device;
using api::Dtype;
using api::Operand;
using api::Query;

TermId Queries::sizeAt(const Invocation &Call, Operand &Tensor) {
  const TermId Dim = Call.Arguments.front().Term;
  api::Application Use(Call.Syntax.Name, {}, Integers.symbolCount());
  const size_t Before = Tensor.Type.Shape.Axes.size();
  const std::optional<size_t> At =
      Use.axis(Tensor, Integers.sizeOf(Dim).constant());
  if (Use.Failed)
    Reports.add(*Use.Failed, Use.Name, Call.site()->getExprLoc(), &Call,
                Use.Names);
  if (!At) {
    TermId &Same = Unplaced[{Tensor.Tag, Dim}];
    // It may be one of the last axes, which are known.
    if (!Same || !Dim)
      Same = Before > 0 ? Integers.doubtful() : Integers.termOf({});
    return Same;
  }
  if (Tensor.Type.Shape.Axes.size() > Before) {
    TensorState Known = Types.stateOf(Tensor.Tag);
    Known.Type = Tensor.Type;
    Types.set(Tensor.Tag, std::move(Known));
  }
  return Integers.termOf(Tensor.Type.Shape.Axes[*At]);
}

TermId Queries::isDefined(const Value &Tensor) {
  const auto AreAll = [&](Birth Origin) {
    return !Tensor.Objects.empty() &&
           llvm::all_of(Tensor.Objects, [&](ObjectId Id) {
             return Memory.object(Id).Origin == Origin &&
                    !Memory.object(Id).Escaped;
           });
  };
  Terms &Table = Engine.terms();
  if (AreAll(Birth::Empty) || AreAll(Birth::Built))
    return Table.integer(AreAll(Birth::Built));
  return Table.truth(Engine.identityOf(Tensor));
}

Value Queries::answerOfPlacement(const Invocation &Call, Query Asked,
                                 const Operand &Known) {
  const Device Place = Known.Type.Place;
  if (Asked != Query::Placement) {
    // Another device need not be CUDA's.
    const bool IsCertain = Place == Device::Host ||
                           (Place == Device::Other && Asked == Query::IsOnHost);
    if (IsCertain)
      return {.Term = Engine.terms().integer((Place == Device::Host) ==
                                             (Asked == Query::IsOnHost))};
    if (Place == Device::Other)
      return {.Term = Integers.doubtful()};
    const TermId OnHost = Integers.isOnHost();
    return {.Term = Asked == Query::IsOnHost ? OnHost
                                             : Engine.terms().negation(OnHost)};
  }
  const bool IsOptions = api::includesDtype(Call.Syntax);
  Value Found = Types.valueOf(
      {.Kind = Operand::Placement,
       .Type = {.Element = Known.Type.Element, .Place = Place},
       .NamesDtype = IsOptions,
       .NamesDevice = !IsOptions || Call.Syntax.Name == "options"});
  if (Call.site()->getType()->isEnumeralType())
    Found.Term = Integers.doubtful();
  return Found;
}

Value Queries::answer(const Invocation &Call, Query Asked, Operand Tensor) {
  const auto &[Shape, Element, Place, Layout] = Tensor.Type;
  Terms &Table = Engine.terms();
  switch (Asked) {
  case Query::Size:
    return {.Term = sizeAt(Call, Tensor)};
  case Query::Sizes: {
    if (Shape.IsOpen)
      return Types.valueOf({.Type = {Shape}});
    SmallVector<ListItem, 4> Items;
    for (const api::Size &Axis : Shape.Axes)
      Items.push_back({{.Term = Integers.termOf(Axis)}, Code.context().LongTy});
    return Collections.valueOf(Collections.of(Items));
  }
  case Query::Rank:
    return {.Term =
                Shape.IsOpen
                    ? Integers.doubtful()
                    : Table.integer(static_cast<int64_t>(Shape.Axes.size()))};
  case Query::Count:
    return {.Term = Integers.termOf(Shape.count())};
  case Query::IsFloating:
    return {.Term = Element == Dtype::Unknown
                        ? 0
                        : Table.integer(isFloating(Element))};
  case Query::Dtype:
    return {.Term = Element == Dtype::Unknown
                        ? 0
                        : Table.integer(static_cast<int64_t>(Element))};
  case Query::Accessor:
  case Query::Pointer:
    return access(Call, Asked, Tensor);
  case Query::Value:
    return {};
  default:
    return answerOfPlacement(Call, Asked, Tensor);
  }
}

void Queries::calling(Invocation &Call) {
  if (Call.Through != Invocation::Library)
    return;
  const Query Asked = api::queryOf(Call.Syntax);
  if (Asked == Query::None)
    return;
  if (Asked == Query::HasCuda)
    return Call.standIn({.Term = Integers.hasOtherDevice()});
  if (Asked == Query::IsDefined)
    return Call.standIn({.Term = isDefined(Call.Receiver)});
  const Operand Known =
      Types.operandOf(Call.Receiver, Call.Syntax.Receiver->getType());
  if (Known.Kind == Operand::Tensor)
    Call.standIn(answer(Call, Asked, Known));
  else if (Known.Kind == Operand::Placement && Known.NamesDevice &&
           !api::includesDtype(Call.Syntax))
    Call.standIn(answerOfPlacement(Call, Asked, Known));
}

} // namespace clang::nntidy::facts
