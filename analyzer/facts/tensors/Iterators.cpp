#include "facts/tensors/Iterators.h"

namespace clang::nntidy::facts {

using api::TypeKind;

static bool holdsTensors(QualType Type) {
  const SmallVector<QualType, 2> Parts = api::partsOf(Type);
  return api::wrapperOf(Type) == api::Wrapper::Sequence && Parts.size() == 1 &&
         api::kindOf(Parts.front()) == TypeKind::Tensor;
}

Ids Iterators::sequencesOf(const Ids &Objects) const {
  Ids Found;
  for (const ObjectId Id : Objects)
    unite(Found, Sequences.lookup(Id));
  return Found;
}

void Iterators::giveUp(const Ids &Objects) {
  if (!Sequences.empty())
    Engine.blur(sequencesOf(Objects));
}

Value Iterators::follow(const Ids &Cells, QualType Type) {
  std::optional<Value> Any;
  if (Cells.size() == 1)
    Any = Collections.elementOf(
        Collections.listOf({Memory.load(Cells.front())}), 0);
  const Ids Held =
      Any ? Any->Objects : Engine.materialize(Type, Birth::Unknown, nullptr);
  const CellId Id =
      Memory.addCell(Collections.nameFor(Type), std::nullopt, Held);
  Elements[Id] = Cells;
  return {Held, {Id}};
}

/// Each element may now be any of the old ones, or one of \p Added.
void Iterators::mix(const Ids &Cells, const Ids &Added, bool Grows) {
  const ListId Before = Cells.size() == 1
                            ? Collections.listOf({Memory.load(Cells.front())})
                            : Lists::Unknown;
  ListItem Any{{Added}};
  if (Added.empty() ||
      !Collections.forEachItem(Before, [&](const ListItem &Each) {
        unite(Any.Held.Objects, Each.Held.Objects);
      }))
    return Engine.blur(Cells);
  const auto Items = Collections.itemsOf(Before);
  const ListId After =
      Items
          ? Collections.of(SmallVector<ListItem>(Items->size() + Grows, Any))
          : Collections.join(Collections.of({Any}), Collections.of({Any, Any}));
  Engine.overwrite({{}, Cells}, Collections.valueOf(After), nullptr);
}

void Iterators::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.Through != Invocation::Library) {
    if (Call.Through == Invocation::Users)
      giveUp(Call.objects());
    return;
  }
  const QualType Type = C.Site->getType();
  const bool GivesIterator = api::kindOf(Type) == TypeKind::Iterator;
  if (C.Receiver && !Call.Receiver.Cells.empty() &&
      holdsTensors(C.Receiver->getType()) && GivesIterator) {
    if (C.Arguments.empty()) {
      const ObjectId Id = Memory.add({Sort::Address, Birth::Built});
      Sequences[Id] = Call.Receiver.Cells;
      return Call.standIn({{Id}});
    }
    if (C.Name == "insert" && C.Arguments.size() == 2 &&
        api::kindOf(C.Arguments[1]->getType()) == TypeKind::Tensor &&
        !isa_and_nonnull<Expr, DeclStmt, ReturnStmt>(
            Code.references().userOf(C.Site))) {
      mix(Call.Receiver.Cells, Call.Arguments[1].Objects, /*Grows=*/true);
      return Call.standIn();
    }
  }
  const Ids Cells =
      Sequences.empty() ? Ids() : sequencesOf(Call.subject().Objects);
  if (Cells.empty() || C.Operator == OO_None || C.Operator == OO_Arrow)
    giveUp(Call.objects());
  else if (GivesIterator)
    Call.standIn({Memory.only(Sort::Address, Call.subject().Objects)});
  else if (api::kindOf(Type) == TypeKind::Tensor)
    Call.standIn(follow(Cells, Type));
}

void Iterators::constructed(Creation &New) {
  if (Sequences.empty())
    return;
  if (api::kindOf(New.Type) != TypeKind::Iterator)
    giveUp(New.objects());
  else if (!sequencesOf(New.objects()).empty())
    New.Result = {Memory.only(Sort::Address, New.objects())};
}

void Iterators::stored(const Store &Change) {
  if (Sequences.empty())
    return;
  for (const CellId Id : Change.Target.Cells)
    if (const auto Found = Elements.find(Id); Found != Elements.end())
      mix(Ids(Found->second), Change.Objects, /*Grows=*/false);
    // One that is kept in a member, or is lost, may write at any time.
    else if (Memory.cell(Id).Owner || !Change.Site)
      Engine.abandon(
          sequencesOf(Change.Site ? Change.Objects : Change.Target.Objects));
}

} // namespace clang::nntidy::facts
