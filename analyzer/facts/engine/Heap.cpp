#include "facts/engine/Heap.h"

namespace clang::nntidy::facts {

void unite(Ids &Into, ArrayRef<unsigned> More) {
  if (More.empty())
    return;
  if (Into.empty() || Into.back() < More.front()) {
    llvm::append_range(Into, More);
    return;
  }
  Ids Both;
  std::set_union(Into.begin(), Into.end(), More.begin(), More.end(),
                 std::back_inserter(Both));
  Into = std::move(Both);
}

bool intersect(ArrayRef<unsigned> A, ArrayRef<unsigned> B) {
  return llvm::any_of(A,
                      [&](unsigned Id) { return llvm::binary_search(B, Id); });
}

ObjectId Heap::add(Object New) {
  New.MadeInForward = InForward;
  New.MadeInReset = InReset;
  Objects.push_back(std::move(New));
  return Objects.size() - 1;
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
    Cells.back().Content.push_back(Writes.size());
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
  for (const WriteId Id : Cells[From].Content)
    unite(Held, Writes[Id].Objects);
  return Held;
}

void Heap::store(CellId Into, Write New, Update How) {
  if (How != Update::Append)
    for (const WriteId Id : Cells[Into].Content) {
      Write &Old = Writes[Id];
      // `w = w.requires_grad_()` leaves the same object in the cell.
      if (Old.Objects == New.Objects && How == Update::Replace &&
          Cells[Into].Content.size() == 1)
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
  const WriteId Id = Writes.size();
  Writes.push_back(std::move(New));
  Ids Content = How == Update::Replace ? Ids() : Cells[Into].Content;
  Content.push_back(Id);
  setContent(Into, std::move(Content));
}

void Heap::setContent(CellId Id, Ids Content) {
  Trail.emplace_back(Id, std::exchange(Cells[Id].Content, std::move(Content)));
}

Heap::Changes Heap::changesSince(Mark Start) const {
  Changes Changed;
  for (const auto &Entry : llvm::drop_begin(Trail, Start))
    Changed.try_emplace(Entry.first, Cells[Entry.first].Content);
  return Changed;
}

void Heap::rollBack(Mark Start) {
  for (; Trail.size() > Start; Trail.pop_back())
    Cells[Trail.back().first].Content = std::move(Trail.back().second);
}

void Heap::join(ArrayRef<Changes> Paths) {
  llvm::DenseMap<CellId, std::pair<Ids, size_t>> Joined;
  for (const Changes &Path : Paths)
    for (const auto &[Id, Content] : Path) {
      auto &[Union, Count] = Joined[Id];
      unite(Union, Content);
      ++Count;
    }
  for (auto &[Id, Entry] : Joined) {
    auto &[Union, Count] = Entry;
    if (Count < Paths.size())
      unite(Union, Cells[Id].Content);
    widen(Union);
    setContent(Id, std::move(Union));
  }
}

/// A tensor that is updated under one condition after another could be any of
/// ever more objects. Past a limit it is simply unknown.
void Heap::widen(Ids &Content) {

  const auto IsTensor = [&](ObjectId Id) {
    return Objects[Id].Kind == Sort::Tensor;
  };
  if (Content.size() <= MaxAlternatives ||
      !llvm::all_of(Content, [&](WriteId Id) {
        return llvm::all_of(Writes[Id].Objects, IsTensor);
      }))
    return;
  for (const WriteId Id : Content)
    for (const ObjectId Held : Writes[Id].Objects)
      Objects[Held].Escaped = true;
  HasWidened = true;
  Content = {static_cast<WriteId>(Writes.size())};
  Writes.push_back({nullptr, {add({Sort::Tensor, Birth::Unknown})}});
}

} // namespace clang::nntidy::facts
