#include "facts/tensors/Tensors.h"

#include "api/Values.h"
#include "facts/engine/Limits.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {

using api::Device;
using api::Dtype;
using api::Operand;

static TensorState join(const TensorState &A, const TensorState &B) {
  TensorState Both = A;
  // `if (gpu) x = x.cpu()` leaves it on the CPU, though one side has not moved.
  Both.Type = {common(A.Type.Shape, B.Type.Shape),
               sameOr<Dtype::Unknown>(A.Type.Element, B.Type.Element),
               A.Type.Place == Device::Host || B.Type.Place == Device::Host
                   ? sameOr<Device::Unknown>(A.Type.Place, B.Type.Place)
                   : common(A.Type.Place, B.Type.Place),
               common(A.Type.Memory, B.Type.Memory)};
  if (A.Values != B.Values)
    Both.Values = {.Raw = B.Values.Raw ? A.Values.Raw : 0};
  if (A.Factory.Site != B.Factory.Site)
    Both.Factory = {};
  Both.IsSpoiled |= B.IsSpoiled;
  return Both;
}

Tensors::Tensors(Interpreter &Engine, Numbers &Integers, Lists &Collections)
    : Domain(Engine), Integers(Integers), Collections(Collections),
      States(Engine.paths(), join) {}

void Tensors::nameAxes(TensorState &Of) {
  for (api::Size &Axis : Of.Type.Shape.Axes)
    if (!Axis.isKnown())
      Axis = Integers.fresh();
}

ObjectId Tensors::add(TensorState New) {
  nameAxes(New);
  const ObjectId Id = Memory.add({Sort::Tensor, Birth::Built});
  New.ShapeSince = New.ShapeSince ? New.ShapeSince : Id;
  States.initialize(Id, std::move(New));
  return Id;
}

void Tensors::set(ObjectId Id, TensorState New) {
  nameAxes(New);
  New.ShapeSince = New.ShapeSince ? New.ShapeSince : Id;
  States.set(Id, std::move(New));
}

TensorState Tensors::stateOf(ObjectId Id) const {
  TensorState Known = States[Id];
  if (HasLostLayout && !States.contains(Id))
    Known.Type.Memory.Kind = api::Layout::Unknown;
  for (api::Size &Axis : Known.Type.Shape.Axes)
    Axis = Integers.resolved(Axis);
  return Known;
}

std::optional<ObjectId> Tensors::single(const Value &Tensor) {
  Ids Defined = Tensor.Objects;
  llvm::erase_if(Defined, [&](ObjectId Id) {
    return Memory.object(Id).Origin == Birth::Empty &&
           !Memory.object(Id).Escaped;
  });
  if (Defined.empty())
    return Tensor.Objects.empty() ? std::optional(add({})) : std::nullopt;
  if (Defined.size() == 1)
    return Defined.front();
  SmallVector<const TensorState *, 2> Key;
  for (const ObjectId Id : Defined)
    Key.push_back(&States[Id]);
  // Tensors of which nothing is known share a state.
  if (!llvm::all_of(Defined, [&](ObjectId Id) { return States.contains(Id); }))
    return add({});
  const auto [Entry, IsNew] = Joined.try_emplace(Key);
  if (IsNew) {
    TensorState All = stateOf(Defined.front());
    for (const ObjectId Id : llvm::drop_begin(Defined))
      All = join(All, stateOf(Id));
    Entry->second = add(std::move(All));
  }
  return Entry->second;
}

Operand Tensors::numberOf(TermId Id, QualType Type) const {
  const api::Size Whole = Integers.sizeOf(Id);
  const std::optional<int64_t> Constant = Whole.constant();
  if (api::isDtypeEnum(Type))
    return {.Kind = Operand::Placement,
            .Type = {.Element = api::dtypeWithValue(Constant.value_or(-1))},
            .NamesDtype = true};
  Operand Number{.Kind = Operand::Number,
                 .Type = {.Element = api::dtypeOf(Type)}};
  if (Type->isIntegralOrEnumerationType()) {
    Number.Whole = Whole;
    if (Number.Type.Element == Dtype::Unknown)
      Number.Type.Element = Dtype::Long;
  }
  if (Constant)
    Number.Real = static_cast<double>(*Constant);
  else if (State.Table[Id].isNumber())
    Number.Real = State.Table[Id].Number;
  return Number;
}

static Operand common(Operand A, const Operand &B) {
  if (A.Kind != B.Kind || A.Name != B.Name || A.Word != B.Word ||
      A.Parts.size() != B.Parts.size() || A.Tag != B.Tag)
    return {.Name = A.Name};
  if (!same(A.Whole, B.Whole))
    A.Whole = {};
  if (A.Real != B.Real)
    A.Real.reset();
  A.Type.Shape = common(A.Type.Shape, B.Type.Shape);
  A.Type.Element = sameOr<Dtype::Unknown>(A.Type.Element, B.Type.Element);
  if (A.Type.Place != B.Type.Place)
    A.Type.Place =
        clash(A.Type.Place, Device::Host) || clash(B.Type.Place, Device::Host)
            ? Device::Chosen
            : Device::Unknown;
  A.NamesDtype |= B.NamesDtype;
  A.NamesDevice |= B.NamesDevice;
  for (const auto &[Part, Other] : llvm::zip(A.Parts, B.Parts)) {
    if (Part.Name != Other.Name)
      return {.Name = A.Name};
    Part = common(Part, Other);
  }
  return A;
}

Operand Tensors::snapshotOf(const Ids &Objects) const {
  std::optional<Operand> All;
  for (ObjectId Id : Objects) {
    if (const Object &Each = Memory.object(Id);
        Each.Source && api::isOptionsMember(Each.Source) &&
        !Each.PartOf.empty())
      Id = Each.PartOf.front();
    const Operand One = Memory.object(Id).Origin == Birth::Empty
                            ? Operand{Operand::Absent}
                            : Snapshots.lookup(Id);
    All = All ? common(*All, One) : One;
  }
  return All.value_or(Operand());
}

Operand Tensors::operandOf(const Value &Given, QualType Type) {
  Type = Type.isNull() ? Type : Type.getNonReferenceType();
  const Term &Own = State.Table[State.Tests.valueOf(Given.Term)];
  const api::Wrapper Kind = Collections.wrapperOf(Type);
  if (!Type.isNull() && Kind == api::Wrapper::None) {
    if (Type->isArithmeticType() || Type->isEnumeralType())
      return numberOf(Given.Term, Type);
    if (Own.Kind == Term::Text)
      return {.Kind = Operand::Text, .Word = Own.Name};
    if (api::isNull(Type) || Own.Kind == Term::Null)
      return {Operand::Absent};
  }
  if (Type.isNull()
          ? !Memory.only(Sort::Tensor, Given.Objects).empty()
          : Kind == api::Wrapper::None &&
                api::kindOf(api::pointee(Type)) == api::TypeKind::Tensor) {
    const std::optional<ObjectId> Id = single(Given);
    return Id ? Operand{.Kind = Operand::Tensor,
                        .Type = stateOf(*Id).Type,
                        .Tag = *Id}
              : Operand{Operand::Absent};
  }
  if (const auto Items = Collections.itemsOf(Collections.listOf(Given))) {
    // The limit is for all the lists within each other.
    const llvm::SaveAndRestore Nested(Breadth, Breadth * Items->size());
    if (Breadth > limits::Elements)
      return {};
    Operand List{Operand::List};
    List.Parts.reserve(Items->size());
    for (const ListItem &Each : *Items)
      List.Parts.push_back(operandOf(Each.Held, Each.Type));
    // A vector converts what it is given to its own type.
    const auto Held = Kind == api::Wrapper::Sequence
                          ? api::partsOf(Type)
                          : SmallVector<QualType, 2>();
    if (Held.size() == 1 && Held.front()->isArithmeticType())
      for (Operand &Each : List.Parts)
        Each.Type.Element = api::dtypeOf(Held.front());
    return List;
  }
  // A list whose length is not known has one part, which stands for them all.
  if (const std::optional<Value> Any =
          Kind == api::Wrapper::None
              ? std::nullopt
              : Collections.elementOf(Collections.listOf(Given), 0);
      Any && !Any->Objects.empty() &&
      Memory.only(Sort::Tensor, Any->Objects) == Any->Objects)
    return {.Kind = Operand::Unknown,
            .Whole = Integers.fresh(api::ListLength),
            .Parts = {operandOf(*Any, {})}};
  Operand Found = snapshotOf(Given.Objects);
  if (Found.Kind == Operand::Unknown && Kind == api::Wrapper::Sequence)
    for (const QualType Held : api::partsOf(Type))
      Found.Type.Element = api::dtypeOf(Held);
  if (Found.Kind == Operand::Unknown && Kind == api::Wrapper::Placement) {
    const bool IsDevice = api::isDevice(Type) || Type->isEnumeralType();
    return {.Kind = Operand::Placement,
            .NamesDtype = !IsDevice,
            .NamesDevice = true};
  }
  return Found;
}

Value Tensors::valueOf(Operand Snapshot) {
  const ObjectId Id = Memory.add({Sort::Snapshot, Birth::Built});
  Snapshots[Id] = std::move(Snapshot);
  return {{Id}};
}

void Tensors::loseLayouts(const Ids &Objects) {
  for (const ObjectId Id : Memory.only(Sort::Tensor, Objects))
    HasLostLayout |= States[Id].Type.Memory.Kind > api::Layout::Dense;
}

/// A function is not expected to reshape a tensor in place. A statement may.
void Tensors::unseen(const UnseenCode &Code) {
  loseLayouts(Code.objects());
  for (const ObjectId Id :
       Memory.only(Sort::Tensor, Memory.reachedFrom(Code.objects()))) {
    TensorState Left = Code.Unparsed ? TensorState() : States[Id];
    Left.Values = {};
    if (States.contains(Id))
      States.set(Id, std::move(Left));
  }
}

void Tensors::describe(ObjectId Id, raw_ostream &Out) {
  if (!States.contains(Id))
    return;
  static constexpr StringRef Places[] = {"", ", on the CPU", ", on a device",
                                         ", perhaps on a device"};
  const api::TensorType Type = stateOf(Id).Type;
  api::SymbolNames Names;
  Out << ", shape " << Type.Shape.str(Names);
  if (Type.Element != Dtype::Unknown)
    Out << ", " << api::nameOf(Type.Element);
  static constexpr StringRef Layouts[] = {"", ", dense", ", permuted",
                                          ", with gaps", ""};
  Out << Places[static_cast<int>(Type.Place)] << Layouts[Type.Memory.Kind];
}

} // namespace clang::nntidy::facts
