// How a program makes, reads and changes its collections.
#include "facts/tensors/Lists.h"

#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

using api::ListOperation;
using api::Wrapper;

ListItem Lists::itemOf(const Operands &Given, size_t Index) {
  const Expr *Written = Given.Written[Index];
  const Value &Held = Given.Arguments[Index];
  if (api::mayWriteThrough(Written->getType()))
    Engine.abandon(Held.Cells);
  return {{.Objects = Written->isLValue()
                          ? Engine.copyOf(Held, Written->getType()).Objects
                          : Held.Objects,
           .Term = Held.Term},
          Written->getType()};
}

/// Elements that are all \p With, or else are not known.
ListId Lists::filled(QualType Collection, TermId Count, const ListItem *With) {
  const SmallVector<QualType, 2> Types = api::partsOf(Collection);
  const Term &Length = State.Table[Count];
  if (Types.size() != 1 || Length.Kind != Term::Integer || Length.Whole < 0 ||
      Length.Whole > limits::CountedIterations)
    return Unknown;
  SmallVector<ListItem> Items;
  for (int64_t Made = 0; Made < Length.Whole; ++Made)
    Items.push_back(
        With ? ListItem{Engine.copyOf(With->Held, Types.front()), Types.front()}
             : ListItem{
                   {Engine.materialize(Types.front(), Birth::Unknown, nullptr)},
                   Types.front()});
  return of(Items);
}

/// How many elements an array has, as a term.
static TermId extentOf(QualType Array, const ASTContext &Context,
                       Terms &Table) {
  if (const CXXRecordDecl *Class = Array->getAsCXXRecordDecl();
      Class && !Class->field_empty())
    Array = Class->field_begin()->getType();
  const ConstantArrayType *Known = Context.getAsConstantArrayType(Array);
  return Known ? Table.integer(Known->getSize().getSExtValue()) : 0;
}

ListId Lists::listFrom(const Creation &New, Wrapper Kind) {
  const size_t Count = llvm::count_if(
      New.Written, [](const Expr *Each) { return !Each->isDefaultArgument(); });
  const auto Given = [&] {
    SmallVector<ListItem> Items;
    for (size_t Index = 0;
         Index < std::min<size_t>(Count, limits::Elements + 1); ++Index)
      Items.push_back(itemOf(New, Index));
    return of(Items);
  };
  Terms &Table = Engine.terms();
  if (api::isArray(New.Type) && (Count == 0 || New.Type->isArrayType())) {
    const TermId Extent = extentOf(New.Type, Code.context(), Table);
    return Extent == Table.integer(static_cast<int64_t>(Count))
               ? Given()
               : filled(New.Type, Extent, nullptr);
  }
  const Wrapper From =
      Count == 1 ? wrapperOf(New.Written[0]->getType()) : Wrapper::None;
  if (Kind == Wrapper::Tuple && From != Wrapper::Tuple) {
    for (const auto &[Type, Argument] : llvm::zip(
             api::typeArguments(New.Type.getCanonicalType()), New.Arguments))
      if (api::mayWriteThrough(Type))
        Engine.abandon(Argument.Cells);
    if (Count > 0)
      return Given();
    SmallVector<ListItem> Items;
    for (const QualType Type : api::typeArguments(New.Type.getCanonicalType()))
      Items.push_back(
          {{Engine.materialize(Type, Birth::Unknown, nullptr)}, Type});
    return of(Items);
  }
  if (Count == 0)
    return Empty;
  if (Kind == Wrapper::Map && From == Wrapper::Sequence) {
    auto Pairs = itemsOf(listOf(New.Arguments[0]));
    if (!Pairs)
      return Unknown;
    for (ListItem &Each : *Pairs)
      Each = keyed(Each);
    return of(*Pairs);
  }
  if (From != Wrapper::None && From != Wrapper::Box)
    return listOf(New.Arguments[0]);
  if (Kind == Wrapper::Span)
    return Count == 1 ? Given() : Unknown;
  if (Kind != Wrapper::Sequence || Count > 2 ||
      !New.Written[0]->getType()->isIntegerType())
    return Unknown;
  const ListItem Filler = itemOf(New, Count - 1);
  return filled(New.Type, New.Arguments[0].Term,
                Count == 2 ? &Filler : nullptr);
}

void Lists::constructed(Creation &New) {
  if (const Wrapper Kind = wrapperOf(New.Type); llvm::is_contained(
          {Wrapper::Sequence, Wrapper::Span, Wrapper::Tuple, Wrapper::Map},
          Kind))
    New.Result = valueOf(listFrom(New, Kind));
}

void Lists::measured(const Value &Range, TermId &Length) {
  const ListId Id = listOf(Range);
  if (const auto Items = itemsOf(Id)) {
    Length = Engine.terms().integer(static_cast<int64_t>(Items->size()));
    return;
  }
  if (Id == Unknown && Range.Objects.size() != 1)
    return;
  // Snapshots that are not known are told apart by their objects.
  TermId &Same = Lengths[Id == Unknown ? ~Range.Objects.front() - 2 : Id];
  Length = Same = Same ? Same : Engine.terms().symbol();
}

const ValueDecl *Lists::nameFor(QualType Type) {
  const ValueDecl *&Name = SlotNames[Type];
  if (!Name)
    Name = ImplicitParamDecl::Create(
        Code.context(), Code.context().getTranslationUnitDecl(), {}, nullptr,
        Type, ImplicitParamKind::Other);
  return Name;
}

void Lists::indexed(const Value &Whole, TermId Index, QualType Type,
                    Value &Part) {
  Index = State.Tests.valueOf(Index);
  std::optional<Value> Found = elementOf(listOf(Whole), Index);
  Part = Found ? Value{.Objects = Found->Objects, .Term = Found->Term}
               : Value{Engine.materialize(Type, Birth::Unknown, nullptr)};
  if (Whole.Cells.empty() || Type.isConstQualified())
    return;
  const CellId Id = Memory.addCell(nameFor(Type), std::nullopt, Part.Objects);
  if (Part.Term)
    Engine.overwrite({{}, {Id}}, Part, nullptr);
  Slots[Id] = {Whole, Index};
  Part.Cells = {Id};
}

void Lists::writeBack(CellId Element) {
  const auto Found = Slots.find(Element);
  if (Found == Slots.end())
    return;
  auto [Whole, Index] = Found->second;
  Whole.Objects.clear();
  for (const CellId Id : Whole.Cells)
    unite(Whole.Objects, Memory.load(Id));
  const ListItem New{
      {.Objects = Memory.load(Element), .Term = State.Known.peek(Element)},
      Memory.cell(Element).Declaration->getType()};
  const Term &At = State.Table[Index];
  auto Items = itemsOf(listOf(Whole));
  if (Items && At.Kind == Term::Text)
    Items->push_back({New.Held, New.Type, Index});
  else if (Items && At.Kind == Term::Integer &&
           static_cast<size_t>(At.Whole) < Items->size() && !Items->front().Key)
    (*Items)[At.Whole] = New;
  else
    return Engine.blur(Whole.Cells);
  Engine.overwrite(Whole, valueOf(of(*Items)), nullptr);
}

void Lists::assigned(const Value &Place) {
  for (const CellId Id : Place.Cells)
    writeBack(Id);
}

void Lists::stored(const Store &Change) {
  const Value &Target = Change.Target;
  // A `tie` that is kept in a variable.
  if (Change.Objects.size() == 1 && Ties.contains(Change.Objects.front()) &&
      !Target.Cells.empty())
    forEachItem(listOf({Change.Objects}),
                [&](const ListItem &Each) { Engine.abandon(Each.Held.Cells); });
  if (Target.Objects.size() == 1 && Ties.contains(Target.Objects.front()) &&
      Target.Cells.empty()) {
    const Value Source{Change.Objects};
    const auto Places =
        itemsOf(listOf(Target)).value_or(SmallVector<ListItem, 4>());
    for (const auto &[Index, Place] : llvm::enumerate(Places)) {
      Value Part;
      indexed(Source, Engine.terms().integer(static_cast<int64_t>(Index)),
              Place.Type, Part);
      Engine.overwrite(Place.Held, Part, Change.Site);
    }
    return;
  }
  // `size = 3` for an optional leaves no object, which a join would overlook.
  if (Change.Objects.empty() && Change.Site)
    for (const CellId Id : Target.Cells)
      if (api::isSnapshot(Memory.cell(Id).Declaration->getType()))
        Engine.blur({Id});
  assigned(Target);
}

std::optional<Value> Lists::read(const Invocation &Call, ListOperation Does) {
  const api::Call &C = Call.Syntax;
  const Value &Whole = Call.subject();
  Terms &Table = Engine.terms();
  TermId Length = 0;
  Value Part;
  switch (Does) {
  case ListOperation::At: {
    const std::optional<int64_t> Position =
        C.Receiver ? std::nullopt : api::positionOf(C);
    TermId Index = C.Receiver ? Call.Arguments.back().Term : 0;
    if (Position)
      Index = Table.integer(*Position);
    const bool IsKeyed =
        wrapperOf(api::pointee(C.subject()->getType())) == Wrapper::Map;
    indexed(IsKeyed && Table[Index].Kind != Term::Text ? Value{{}, Whole.Cells}
                                                       : Whole,
            IsKeyed && Table[Index].Kind != Term::Text ? 0 : Index,
            C.Site->getType(), Part);
    return Part;
  }
  case ListOperation::Front:
  case ListOperation::Back:
    measured(Whole, Length);
    indexed(Whole,
            Does == ListOperation::Front
                ? Table.integer(0)
                : Table.apply(BO_Sub, Length, Table.integer(1)),
            C.Site->getType(), Part);
    return Part;
  case ListOperation::Length:
  case ListOperation::IsEmpty:
    measured(Whole, Length);
    return Value{.Term = Does == ListOperation::Length
                             ? Length
                             : Table.negation(Length)};
  case ListOperation::Keep:
    return Value();
  case ListOperation::Copy:
    return Value{Whole.Objects};
  case ListOperation::Part: {
    const auto Items = itemsOf(listOf(Whole));
    const Term &From = Table[Call.Arguments.front().Term],
               &Count = Table[Call.Arguments.back().Term];
    if (!Items || From.Kind != Term::Integer || Count.Kind != Term::Integer ||
        static_cast<size_t>(From.Whole) > Items->size())
      return std::nullopt;
    return valueOf(
        of(ArrayRef(*Items)
               .drop_front(From.Whole)
               .take_front(Call.Arguments.size() == 2 ? Count.Whole
                                                      : Items->size())));
  }
  case ListOperation::Pack:
  case ListOperation::Tie: {
    // `forward_as_tuple` refers to its arguments, and to those of a `tie` among
    // them.
    if (Does == ListOperation::Pack)
      for (const auto &[Type, Argument] :
           llvm::zip(api::typeArguments(C.Site->getType().getCanonicalType()),
                     Call.Arguments)) {
        if (api::mayWriteThrough(Type))
          Engine.abandon(Argument.Cells);
        if (Argument.Objects.size() == 1 &&
            Ties.contains(Argument.Objects.front()))
          forEachItem(listOf(Argument), [&](const ListItem &Each) {
            Engine.abandon(Each.Held.Cells);
          });
      }
    SmallVector<ListItem> Items;
    for (size_t Index = 0; Index < Call.Arguments.size(); ++Index)
      Items.push_back(Does == ListOperation::Pack
                          ? itemOf(Call, Index)
                          : ListItem{Call.Arguments[Index],
                                     Call.Written[Index]->getType()});
    Part = valueOf(of(Items));
    if (Does == ListOperation::Tie)
      Ties.insert(Part.Objects.front());
    return Part;
  }
  case ListOperation::Range: {
    const Term &From = Table[Call.Arguments.size() == 2 ? Call.Arguments[0].Term
                                                        : Table.integer(0)],
               &To = Table[Call.Arguments.back().Term];
    if (From.Kind != Term::Integer || To.Kind != Term::Integer ||
        To.Number - From.Number > limits::CountedIterations)
      return std::nullopt;
    SmallVector<ListItem> Items;
    for (int64_t Each = From.Whole; Each < To.Whole; ++Each)
      Items.push_back(
          {{.Term = Table.integer(Each)}, Call.Written.back()->getType()});
    return valueOf(of(Items));
  }
  default:
    return std::nullopt;
  }
}

std::optional<ListId> Lists::changed(const Invocation &Call,
                                     ListOperation Does) {
  const ListId Before = listOf(Call.Receiver);
  switch (Does) {
  case ListOperation::Append:
    return concatenate(Before, of({itemOf(Call, 0)}));
  case ListOperation::Emplace: {
    const QualType Type = api::forwardingOf(Call.Syntax).Type;
    if (Type.isNull())
      return Unknown;
    return concatenate(
        Before,
        of({{Engine.construct(Type, nullptr, {{}, Call.Arguments, Call.Written},
                              Call.site()),
             Type}}));
  }
  case ListOperation::Pop: {
    const auto Items = itemsOf(Before);
    return Items && !Items->empty() ? of(ArrayRef(*Items).drop_back())
                                    : Unknown;
  }
  case ListOperation::Clear:
    return Empty;
  default:
    return std::nullopt;
  }
}

void Lists::calling(Invocation &Call) {
  if (Call.Through != Invocation::Library)
    return;
  const ListOperation Does = api::listOperationOf(Call.Syntax);
  if (Does == ListOperation::None)
    return;
  if (Does == ListOperation::Refer) {
    Engine.abandon(Call.subject().Cells);
  } else if (Does == ListOperation::Expose) {
    if (const Expr *Subject = Call.Syntax.subject();
        Subject && !api::pointee(Subject->getType()).isConstQualified() &&
        wrapperOf(api::pointee(Subject->getType())) != Wrapper::None)
      Engine.blur(Call.subject().Cells);
  } else if (const std::optional<Value> Found = read(Call, Does)) {
    Call.standIn(*Found);
  } else if (const std::optional<ListId> New = changed(Call, Does)) {
    const Value Whole = valueOf(*New);
    Engine.overwrite(Call.Receiver, Whole, Call.site());
    Call.standIn();
  }
}

void Lists::iterating(const CXXForRangeStmt *Site, Value &Elements) {
  if (wrapperOf(Site->getRangeInit()->getType()) != Wrapper::Map)
    return;
  if (api::mayWriteThrough(Site->getLoopVariable()->getType()))
    Engine.blur(Elements.Cells);
  Elements = {};
}

void Lists::evaluated(const Expr *Site, Value &Found) {
  // `&sizes[0]` may be used to write any element.
  if (const auto *Unary = dyn_cast<UnaryOperator>(Site);
      Unary && Unary->getOpcode() == UO_AddrOf)
    for (const CellId Id : Found.Cells)
      if (const auto Element = Slots.find(Id); Element != Slots.end())
        Engine.blur(Ids(Element->second.Whole.Cells));
  if (!Found.Objects.empty() || Site->getType().isNull() ||
      Site->getType()->isBuiltinType())
    return;
  const auto Entry =
      HasObjects.try_emplace(Site->getType().getTypePtr(), true).first;
  if (Entry->second) {
    Found.Objects = Engine.materialize(Site->getType(), Birth::Unknown, Site);
    Entry->second = !Found.Objects.empty();
  }
}

} // namespace clang::nntidy::facts
