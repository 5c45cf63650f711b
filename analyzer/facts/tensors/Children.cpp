// What each module registers, and so what `to()` and loading reach.
#include "facts/tensors/Modules.h"

#include "api/Values.h"
#include "facts/marks/MarkedClass.h"

namespace clang::nntidy::facts {

using api::Device;
using api::Operand;
using api::Operation;
using api::Wrapper;

Ids Modules::partsOf(const Ids &Wholes, bool WithMembers) const {
  return closure(Wholes, [&](ObjectId Id, Ids &Next) {
    Collections.forEachItem(childrenOf(Id), [&](const ListItem &Child) {
      Next.append(Child.Held.Objects);
    });
    if (!WithMembers)
      return;
    for (const CellId Member : Memory.object(Id).Members)
      Next.append(Memory.load(Member));
    Next.append(Memory.object(Id).Captured);
  });
}

void Modules::addChildren(const Value &Parent, ListId New) {
  const Ids Parents = existing(Parent);
  for (const ObjectId Id : Parents)
    Children.set(
        Id, Collections.concatenate(childrenOf(Id),
                                    Parents.size() == 1
                                        ? New
                                        : Collections.join(Lists::Empty, New)));
  Collections.forEachItem(New, [&](const ListItem &Child) {
    unite(RegisteredTensors, Memory.only(Sort::Tensor, Child.Held.Objects));
  });
}

/// From the arguments of a container's constructor, or of a call that adds to
/// it.
ListId Modules::childrenFrom(ArrayRef<ListItem> Given) {
  ListId All = Lists::Empty;
  TermId Key = 0;
  for (const ListItem &Each : Given) {
    const Wrapper Kind = Collections.wrapperOf(Each.Type);
    if (!Each.Type.isNull() &&
        (api::isText(Each.Type) || Each.Type->isIntegerType())) {
      // `insert(2, layer)`.
      if (Each.Type->isIntegerType())
        return Lists::Unknown;
      Key = Each.Held.Term ? Each.Held.Term : Engine.terms().symbol();
      continue;
    }
    ListId New = Lists::Unknown;
    if (Kind == Wrapper::None || Kind == Wrapper::Tuple) {
      ListItem Child = Kind == Wrapper::Tuple
                           ? Collections.keyed(Each)
                           : ListItem{Each.Held, {}, Key ? Key : Each.Key};
      New = Collections.of(
          {{{Child.Held.Objects}, {}, Child.Key, /*IsParameter=*/true}});
    } else if (const auto Items =
                   Collections.itemsOf(Collections.listOf(Each.Held))) {
      New = childrenFrom(*Items);
    }
    All = Collections.concatenate(All, New);
  }
  return All;
}

std::optional<Value> Modules::callOnRegistry(const Invocation &Call) {
  if (Call.Arguments.empty())
    return std::nullopt;
  Value Given{
      Call.Arguments[std::min<size_t>(1, Call.Arguments.size() - 1)].Objects};
  const TermId Key =
      Call.Arguments[0].Term ? Call.Arguments[0].Term : Engine.terms().symbol();
  switch (Call.How) {
  case Operation::RegisterModule:
  case Operation::RegisterParameter:
  case Operation::RegisterBuffer:
    addChildren(
        Call.Receiver,
        Collections.of(
            {{Given, {}, Key, Call.How == Operation::RegisterParameter}}));
    return Given;
  case Operation::AddChild:
    if (const ListId New = childrenFrom(itemsOf(Call)); New != Lists::Unknown) {
      addChildren(Call.Receiver, New);
      return Value();
    }
    break;
  case Operation::Extend: {
    const Ids Others = existing(Given);
    const bool IsModule = Others.size() == 1 &&
                          Memory.object(Others.front()).Kind == Sort::Module;
    addChildren(Call.Receiver, IsModule ? childrenOf(Others.front())
                                        : Collections.listOf(Given));
    return Value();
  }
  case Operation::ReplaceModule:
  case Operation::UnregisterModule:
    break;
  default:
    return std::nullopt;
  }
  for (const ObjectId Id : existing(Call.Receiver)) {
    auto Items = Collections.itemsOf(childrenOf(Id))
                     .value_or(SmallVector<ListItem, 4>());
    auto *Old = llvm::find_if(
        Items, [&](const ListItem &Each) { return Each.Key == Key; });
    // A `Sequential` keeps its order apart from its registry.
    if (Call.How == Operation::ReplaceModule && Old != Items.end() &&
        !api::isSequential(Memory.object(Id).Class)) {
      Old->Held = Given;
      Children.set(Id, Collections.of(Items));
    } else {
      lose({Id});
    }
  }
  return Call.How == Operation::ReplaceModule ? Given : Value();
}

/// An element of a container gets its position or key after that of \p Named.
ListId Modules::markedChildren(const Value &Member, QualType Type,
                               const ListItem &Named) {
  const Wrapper Kind = Collections.wrapperOf(Type);
  if (Kind != Wrapper::Sequence && Kind != Wrapper::Map)
    return existing(Member).empty() && !Member.Objects.empty()
               ? Lists::Empty
               : Collections.of(
                     {{{Member.Objects}, {}, Named.Key, Named.IsParameter}});
  const auto Items = Collections.itemsOf(Collections.listOf(Member));
  if (!Items)
    return Lists::Unknown;
  Terms &Table = Engine.terms();
  ListId All = Lists::Empty;
  for (const auto &[Position, Each] : llvm::enumerate(*Items)) {
    ListItem Part = Named;
    Part.Key = Table.text(api::keyOfElement(
        Table[Named.Key].Name, Position, Each.Key ? Table[Each.Key].Name : ""));
    All = Collections.concatenate(
        All, markedChildren(Each.Held, api::partsOf(Type).front(), Part));
  }
  return All;
}

void Modules::registerMarked(ObjectId Module, const CXXRecordDecl *Class) {
  const std::optional<MarkedClass> Marked =
      Class ? readMarks(Class) : std::nullopt;
  if (!Marked || !Generated.insert({Module, keyOf(Class)}).second)
    return;
  for (const CXXBaseSpecifier *Base : Marked->Bases)
    registerMarked(Module, api::classOf(Base->getType()));
  for (const MarkedMember &Member : Marked->Members)
    if (Member.TiedTo && Member.isRegistered() && !Member.isTiedTensor())
      for (const ObjectId Layer :
           Engine.member({{Module}}, cast<FieldDecl>(Member.Field)).Objects)
        Tied[Layer] = Answer::Yes;
  for (const MarkedMember &Member : Marked->Members)
    if (Member.isTiedTensor())
      Engine.blur(
          Engine.member({{Module}}, cast<FieldDecl>(Member.Field)).Cells);
    else if (Member.isRegistered())
      addChildren({{Module}},
                  markedChildren(
                      Engine.member({{Module}}, cast<FieldDecl>(Member.Field)),
                      Member.Field->getType(),
                      {{},
                       {},
                       Engine.terms().text(Member.Key),
                       Member.Role == api::Role::Parameter}));
}

void Modules::tie(const Invocation &Call) {
  if (Call.Arguments.size() < 3)
    return;
  const auto OwnerOf = [&](size_t Index) {
    const auto *Access = dyn_cast<MemberExpr>(api::unwrap(Call.Written[Index]));
    return Access && !Code.isUsers(Access->getMemberDecl())
               ? Engine.evaluate(Access->getBase()).Objects
               : Call.Arguments[Index].Objects;
  };
  const Ids Source = OwnerOf(2);
  for (const ObjectId Id : OwnerOf(1))
    if (!llvm::is_contained(Source, Id))
      Tied[Id] = Engine.isConditional() ? Answer::Unknown : Answer::Yes;
}

/// \p Id is a layer or a tensor.
void Modules::place(ObjectId Id, const Operand &To, SourceLocation Site) {
  const bool IsTensor = Memory.object(Id).Kind == Sort::Tensor;
  Placement Known = IsTensor ? Types.stateOf(Id) : Placements[Id];
  if (!Known)
    return;
  if (To.NamesDtype && Known->Type.Element != To.Type.Element) {
    Known->Type.Element = To.Type.Element;
    Known->DtypeFrom = Site;
  }
  if (To.NamesDevice) {
    Known->Type.Place = To.Type.Place;
    Known->DeviceFrom = Site;
    Known->Factory = {};
  }
  if (IsTensor)
    Types.set(Id, *Known);
  else
    Placements.set(Id, Known);
}

void Modules::move(const Value &Module, const Operand &To,
                   SourceLocation Site) {
  const Ids Moved = existing(Module);
  // It may be a part of any model.
  if (llvm::any_of(Moved, [&](ObjectId Id) {
        return Memory.object(Id).Origin == Birth::Unknown;
      }))
    return forgetPlacements();
  Operand Anywhere = To;
  Anywhere.Type = {};
  const Ids Registered = partsOf(Moved, /*WithMembers=*/false);
  // What is not registered stays behind, and other checks say so.
  for (const ObjectId Id : partsOf(Moved, /*WithMembers=*/true))
    place(Id,
          Moved.size() == 1 && llvm::binary_search(Registered, Id) ? To
                                                                   : Anywhere,
          Site);
}

/// A file decides the dtypes, and the device too unless one is given. The
/// runtime may move a model as well.
void Modules::load(const Invocation &Call) {
  Operand To{.NamesDtype = true};
  for (const ListItem &Each : itemsOf(Call))
    if (const Operand Given = Types.operandOf(Each.Held, Each.Type);
        Given.Kind == Operand::Placement && Given.NamesDevice) {
      To.NamesDevice = true;
      To.Type.Place = Given.Type.Place;
    }
  for (const ObjectId Id : Memory.only(Sort::Module, Call.objects())) {
    // One that was moved is loaded from what it saved there.
    const bool WasMoved =
        llvm::any_of(partsOf({Id}, /*WithMembers=*/false), [&](ObjectId Each) {
          const Placement &Known = Placements[Each];
          return Known && clash(Known->Type.Place, Device::Host);
        });
    Operand Own = To;
    Own.NamesDevice |= !WasMoved;
    if (Memory.object(Id).Origin != Birth::Unknown)
      move({{Id}}, Own, Call.site()->getExprLoc());
  }
}

} // namespace clang::nntidy::facts
