#include "facts/engine/Heap.h"

#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

Ids closure(Ids Start, llvm::function_ref<void(ObjectId, Ids &)> Next) {
  llvm::SmallDenseSet<ObjectId, 16> Seen;
  while (!Start.empty())
    if (const ObjectId Id = Start.pop_back_val(); Seen.insert(Id).second)
      Next(Id, Start);
  Ids Found(Seen.begin(), Seen.end());
  llvm::sort(Found);
  return Found;
}

void Value::add(const Value &Other) {
  unite(Objects, Other.Objects);
  unite(Cells, Other.Cells);
  IsElement |= Other.IsElement;
  Term = sameOr<TermId(0)>(Term, Other.Term);
  Key = sameOr<TermId(0)>(Key, Other.Key);
}

void addTo(std::optional<Value> &All, const Value &One) {
  if (All)
    All->add(One);
  else
    All = One;
}

Heap::Heap(Paths &All)
    : Contents(All, [this](const Ids &A, const Ids &B) {
        return widen(unionOf(A, B));
      }) {}

ObjectId Heap::add(Object New) {
  Objects.push_back(std::move(New));
  return Objects.size() - 1;
}

ObjectId Heap::alias(ObjectId Id) {
  Object Second = Objects[Id];
  Second.Original = original(Id);
  return add(std::move(Second));
}

std::optional<CellId> Heap::findMember(ObjectId Owner,
                                       const ValueDecl *Field) const {
  const auto Found = MemberCells.find({Owner, keyOf(Field)});
  if (Found == MemberCells.end())
    return std::nullopt;
  return Found->second;
}

CellId Heap::addCell(const ValueDecl *Declaration,
                     std::optional<ObjectId> Owner, Ids Initial) {
  const CellId Id = Cells.size();
  Cells.push_back({Declaration, Owner});
  if (!Initial.empty()) {
    Contents.initialize(Id, {writeCount()});
    Writes.push_back({nullptr, std::move(Initial)});
  }
  if (Owner) {
    MemberCells[{*Owner, keyOf(Declaration)}] = Id;
    Objects[*Owner].Members.push_back(Id);
  }
  return Id;
}

Ids Heap::load(CellId From) const {
  Ids Held;
  for (const WriteId Id : Contents[From])
    unite(Held, Writes[Id].Objects);
  return Held;
}

void Heap::store(CellId Into, Write New, Update How) {
  const Ids &Before = Contents[Into];
  if (How == Update::Replace || How == Update::Element)
    for (const WriteId Id : Before) {
      Write &Old = Writes[Id];
      // `w = w.requires_grad_()` leaves the same object in the cell.
      if (Old.Objects == New.Objects && How == Update::Replace &&
          Before.size() == 1)
        return;
      Old.Overwritten = true;
      if (!Cells[Into].Owner)
        continue;
      unite(New.Replaced, Old.Replaced);
      unite(New.Replaced, Old.Objects);
      unite(New.Previous, Old.Objects);
    }
  if (Cells[Into].Owner)
    for (const ObjectId Held : New.Objects)
      if (!Objects[Held].Home && Objects[Held].Origin != Birth::Existing)
        Objects[Held].Home = Into;
  Ids Content = How == Update::Replace ? Ids() : Before;
  Content.push_back(Writes.size());
  Writes.push_back(std::move(New));
  Contents.set(Into, std::move(Content));
}

/// A tensor that is updated under one condition after another could be any of
/// ever more objects. Past a limit it is simply unknown.
Ids Heap::widen(Ids Content) {
  if (Content.size() <= limits::Alternatives)
    return Content;
  Ids Held;
  for (const WriteId Id : Content)
    unite(Held, Writes[Id].Objects);
  if (only(Sort::Tensor, Held) != Held)
    return Content;
  for (const ObjectId Id : Held)
    Objects[Id].Escaped = true;
  HasWidened |= !Held.empty();
  Writes.push_back({nullptr, Held.empty()
                                 ? Ids()
                                 : Ids{add({Sort::Tensor, Birth::Unknown})}});
  return {writeCount() - 1};
}

Ids Heap::only(Sort Kind, Ids Among) const {
  llvm::erase_if(Among, [&](ObjectId Id) { return Objects[Id].Kind != Kind; });
  return Among;
}

Ids Heap::tensorsIn(const Ids &Among) const {
  Ids Found = only(Sort::Tensor, Among);
  for (const ObjectId Id : only(Sort::Struct, Among))
    if (Objects[Id].Origin == Birth::Built)
      for (const CellId Member : Objects[Id].Members)
        unite(Found, only(Sort::Tensor, load(Member)));
  return Found;
}

Ids Heap::reachedFrom(const Ids &Start) const {
  return closure(Start, [&](ObjectId Id, Ids &Next) {
    for (const CellId Member : Objects[Id].Members)
      Next.append(load(Member));
    Next.append(Objects[Id].Captured);
  });
}

Ids Heap::wholesOf(ObjectId Part) const {
  return closure(
      {Part}, [&](ObjectId Id, Ids &Next) { Next.append(Objects[Id].PartOf); });
}

} // namespace clang::nntidy::facts
