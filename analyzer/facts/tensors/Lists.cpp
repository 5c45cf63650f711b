#include "facts/tensors/Lists.h"

#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

Lists::Lists(Interpreter &Engine) : Domain(Engine) {
  All.push_back({add(ListPart{ListPart::Unknown})});
  All.emplace_back();
}

unsigned Lists::add(ListPart Part) {
  Parts.push_back(std::move(Part));
  return Parts.size() - 1;
}

ListId Lists::add(std::vector<unsigned> Content) {
  if (Content.size() > limits::Elements)
    return Unknown;
  All.push_back(std::move(Content));
  return All.size() - 1;
}

ListId Lists::of(ArrayRef<ListItem> Items) {
  std::vector<unsigned> Content;
  Content.reserve(Items.size());
  for (const ListItem &Each : Items)
    Content.push_back(add({ListPart::One, Each}));
  return add(std::move(Content));
}

ListId Lists::concatenate(ListId Front, ListId Back) {
  std::vector<unsigned> Content = All[Front];
  llvm::append_range(Content, All[Back]);
  return add(std::move(Content));
}

ListId Lists::join(ListId A, ListId B) {
  const auto [RestOfA, RestOfB] = std::ranges::mismatch(All[A], All[B]);
  if (RestOfA == All[A].end() && RestOfB == All[B].end())
    return A;
  std::vector<unsigned> Content(All[A].begin(), RestOfA);
  const ListId Left = add(std::vector(RestOfA, All[A].end())),
               Right = add(std::vector(RestOfB, All[B].end()));
  Content.push_back(add({ListPart::Either, {}, {Left, Right}}));
  return add(std::move(Content));
}

std::optional<SmallVector<ListItem, 4>> Lists::itemsOf(ListId Id) const {
  SmallVector<ListItem, 4> Items;
  for (const ListPart &Part : partsOf(Id)) {
    if (Part.Kind == ListPart::Unknown)
      return std::nullopt;
    if (Part.Kind == ListPart::One) {
      Items.push_back(Part.Element);
      continue;
    }
    const auto ItemsOn = [&](ListId Side) {
      if (!Sides.contains(Side))
        Sides.try_emplace(Side, itemsOf(Side));
      return Sides.at(Side);
    };
    auto Left = ItemsOn(Part.Sides[0]);
    const auto Right = Left ? ItemsOn(Part.Sides[1]) : std::nullopt;
    if (!Left || !Right || Left->size() != Right->size())
      return std::nullopt;
    for (const auto &[One, Other] : llvm::zip(*Left, *Right)) {
      One.Held.add(Other.Held);
      One.Key = sameOr<TermId(0)>(One.Key, Other.Key);
    }
    Items.append(*Left);
  }
  return Items;
}

bool Lists::forEachItem(
    ListId Id, llvm::function_ref<void(const ListItem &)> Visit) const {
  bool IsAll = true;
  llvm::SmallDenseSet<unsigned, 16> Seen;
  const auto Walk = [&](const auto &Self, ListId Next) -> void {
    for (const unsigned Each : All[Next]) {
      const ListPart &Part = Parts[Each];
      IsAll &= Part.Kind != ListPart::Unknown;
      if (!Seen.insert(Each).second)
        continue;
      if (Part.Kind == ListPart::One)
        Visit(Part.Element);
      else if (Part.Kind == ListPart::Either)
        for (const ListId Side : Part.Sides)
          Self(Self, Side);
    }
  };
  Walk(Walk, Id);
  return IsAll;
}

std::optional<Value> Lists::elementOf(ListId Id, TermId Index) const {
  const Term &Wanted = State.Table[Index];
  std::optional<Value> Found;
  if (Wanted.Kind == Term::Text) {
    const auto Items = itemsOf(Id);
    for (const ListItem &Each : Items ? ArrayRef(*Items) : ArrayRef<ListItem>())
      if (Each.Key == Index)
        Found = Each.Held;
      else if (State.Table[Each.Key].Kind != Term::Text)
        Found.reset();
    return Found;
  }
  if (Wanted.Kind == Term::Integer && Wanted.Whole >= 0) {
    const auto Position = static_cast<size_t>(Wanted.Whole);
    const auto Known = partsOf(Id);
    if (Position < All[Id].size() &&
        std::all_of(
            Known.begin(), Known.begin() + Wanted.Whole + 1,
            [](const ListPart &Part) { return Part.Kind == ListPart::One; }))
      return Parts[All[Id][Position]].Element.Held;
    if (const auto Items = itemsOf(Id))
      return Position < Items->size() ? std::optional((*Items)[Position].Held)
                                      : std::nullopt;
  }
  return forEachItem(Id, [&](const ListItem &Each) { addTo(Found, Each.Held); })
             ? Found
             : std::nullopt;
}

ListItem Lists::keyed(const ListItem &Pair) {
  const auto Halves = itemsOf(listOf(Pair.Held));
  if (!Halves || Halves->size() != 2)
    return Pair;
  return {Halves->back().Held, Halves->back().Type, Halves->front().Held.Term};
}

Value Lists::valueOf(ListId Id) {
  Object Snapshot{Sort::Snapshot, Birth::Built};
  forEachItem(Id, [&](const ListItem &Each) {
    unite(Snapshot.Captured, Each.Held.Objects);
  });
  const ObjectId Made = Memory.add(std::move(Snapshot));
  ByObject[Made] = Id;
  return {{Made}};
}

ListId Lists::listOf(const Value &Collection) {
  const Ids &Objects = Collection.Objects;
  // A pointer that has moved along an array has a key.
  if (Objects.empty() || Collection.Key ||
      Objects.size() > limits::Alternatives)
    return Unknown;
  if (Objects.size() == 1)
    return ByObject.lookup(Objects.front());
  const auto [Entry, IsNew] =
      Joined.try_emplace(Objects, ByObject.lookup(Objects.front()));
  if (IsNew)
    for (const ObjectId Other : llvm::drop_begin(Objects))
      Entry->second = join(Entry->second, ByObject.lookup(Other));
  return Entry->second;
}

api::Wrapper Lists::wrapperOf(QualType Type) const {
  if (Type.isNull())
    return api::Wrapper::None;
  const auto [Entry, IsNew] = Wrappers.try_emplace(Type.getTypePtr());
  if (IsNew)
    Entry->second = api::wrapperOf(Type);
  return Entry->second;
}

} // namespace clang::nntidy::facts
