// Which member holds what each key names.
#include "codegen/migrate/Layout.h"

#include "api/Shapes.h"
#include "api/Types.h"
#include "api/tensors/Models.h"
#include "codegen/migrate/Effects.h"
#include "codegen/migrate/Order.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/registry/Program.h"
#include "clang/Basic/CharInfo.h"

namespace clang::nntidy::migrate {

using Fill = Object::Fill;

const Slot *Layout::slotOf(const FieldDecl *Field) const {
  const auto Found = llvm::find_if(
      Slots, [&](const Slot &Each) { return Each.Field == Field; });
  return Found == Slots.end() ? nullptr : &*Found;
}

static bool isNullInitializer(const Expr *E) {
  const auto Arguments = constructionOf(api::unwrap(E));
  return Arguments
             ? Arguments->size() == 1 && isNullInitializer(Arguments->front())
             : api::isNull(api::unwrap(E)->getType());
}

/// Whether a \p Class from its default constructor draws no random number, and
/// stands in for one that another constructor makes.
static bool isHollow(const facts::UserCode &Code, const CXXRecordDecl *Class,
                     unsigned Depth = 0) {
  if (!Class || !Class->hasDefinition() || Depth > 16)
    return false;
  if (!Code.isUsers(Class))
    return Depth > 0 || api::isSequential(Class);
  const auto Constructors = constructorsToFollow(Code, Class);
  const auto *Default = llvm::find_if(Constructors, [](const auto *Each) {
    return Each && Each->param_empty();
  });
  if (Default == Constructors.end() || Constructors.size() == 1)
    return false;
  const auto *Definition =
      cast_or_null<CXXConstructorDecl>(Code.definitionOf(*Default));
  if (facts::isUnseen(Code, *Default) ||
      (Definition && !facts::isEmpty(Definition)))
    return false;
  return llvm::all_of(Class->fields(), [&](const FieldDecl *Field) {
    const QualType Type = Field->getType();
    if (const Expr *Initializer = Field->getInClassInitializer())
      return !api::canHoldState(Type) || isNullInitializer(Initializer);
    return !api::isHolder(Type) ||
           isHollow(Code, api::classOf(api::pointee(Type)), Depth + 1);
  });
}

/// `register_module("encoder", std::shared_ptr<Backbone>(encoder))`
static bool adopts(const CallExpr *Site, const FieldDecl *Field) {
  const auto Arguments = constructionOf(facts::withoutCopies(Site->getArg(1)));
  return Field->getType()->isPointerType() && Arguments &&
         Arguments->size() == 1 && nameIn(Arguments->front()) == Field;
}

namespace {

class SlotFinder {
public:
  SlotFinder(const facts::UserCode &Code, const CXXRecordDecl *Class,
             const Construction &Built, Layout &Into)
      : Code(Code), Class(Class), Into(Into) {
    llvm::SmallPtrSet<const CXXConstructorDecl *, 2> Registering;
    for (const Ending &Each : Built.Endings)
      if (!Each.Registry.empty())
        Registering.insert(Each.Constructor);
    for (const Ending &Each : Built.Endings)
      if (Registering.contains(Each.Constructor) || Registering.empty())
        Endings.push_back(&Each);
      else if (!llvm::is_contained(Into.Placeholders, Each.Constructor))
        Into.Placeholders.push_back(Each.Constructor);
    for (const Ending *End : Endings)
      for (const Entry &Each : End->Registry)
        ByKey[{Each.Role, Each.Key}].emplace_back(End, &Each);
  }

  Refused find();

private:
  using Occurrences = std::vector<std::pair<const Ending *, const Entry *>>;

  bool isFree(const FieldDecl *Field, unsigned Depth) const;
  void claim(Slot New, const Occurrences &Where);
  void findMember(const Occurrences &Where);
  void findPattern(const FieldDecl *Field);
  Refused addMember(const Occurrences &Where);
  Refused confirm(size_t Index, const Ending &End);
  void explainLeftovers(Slot &Own) const;
  std::vector<std::vector<Turn>> sequences() const;

  const facts::UserCode &Code;
  const CXXRecordDecl *Class;
  Layout &Into;
  std::vector<const Ending *> Endings;
  llvm::MapVector<std::pair<api::Role, std::string>, Occurrences,
                  std::map<std::pair<api::Role, std::string>, unsigned>>
      ByKey;
  /// The index of each entry's slot.
  llvm::DenseMap<const Entry *, size_t> Owners;
};

} // namespace

static ArrayRef<size_t> heldBy(const Ending &End, const FieldDecl *Field) {
  const auto Found = End.Members.find(Field);
  if (Found == End.Members.end())
    return {};
  const std::optional<std::vector<size_t>> &Held = Found->second.Held;
  return Held ? ArrayRef(*Held) : ArrayRef<size_t>();
}

bool SlotFinder::isFree(const FieldDecl *Field, unsigned Depth) const {
  return api::shapeOf(Field->getType()).Depth == Depth && !Into.slotOf(Field);
}

void SlotFinder::claim(Slot New, const Occurrences &Where) {
  New.Site = Where.front().second->Site;
  New.Role = Where.front().second->Role;
  New.IsFrozen = Where.front().second->IsFrozen;
  if (New.Field)
    New.Name = New.Field->getName();
  for (const auto &[End, Each] : Where) {
    Owners[Each] = Into.Slots.size();
    Into.Destinations[Each->Site] = New.Field;
  }
  Into.Slots.push_back(std::move(New));
}

void SlotFinder::findMember(const Occurrences &Where) {
  const Entry &First = *Where.front().second;
  const FieldDecl *Best = nullptr;
  for (const FieldDecl *Field : Class->fields())
    if (isFree(Field, 0) &&
        llvm::all_of(Where,
                     [&](const auto &At) {
                       return !Owners.contains(At.second) &&
                              heldBy(*At.first, Field) ==
                                  ArrayRef(At.second->Held) &&
                              (api::shapeOf(Field->getType()).isSupported() ||
                               adopts(At.second->Site, Field));
                     }) &&
        (!Best || Field->getName().rtrim('_') == First.Key))
      Best = Field;
  if (Best)
    claim({.Field = Best,
           .Name = {},
           .Key = First.Key,
           .BecomesShared = Best->getType()->isPointerType()},
          Where);
}

/// The patterns that could give the element at \p Position the \p Key.
static std::vector<std::string> patternsFor(StringRef Key, size_t Position) {
  std::vector<std::string> Patterns;
  for (const size_t From : {0, 1}) {
    const std::string Number = std::to_string(Position + From);
    for (size_t At = Key.rfind(Number); At != StringRef::npos;
         At = Key.take_front(At).rfind(Number))
      Patterns.push_back((Key.take_front(At) + (From ? "{+1}" : "{}") +
                          Key.drop_front(At + Number.size()))
                             .str());
  }
  return Patterns;
}

void SlotFinder::findPattern(const FieldDecl *Field) {
  if (!isFree(Field, 1) || !api::shapeOf(Field->getType()).isSupported())
    return;
  Occurrences Where;
  std::vector<std::string> Patterns;
  for (const Ending *End : Endings)
    for (const auto [Position, Held] : llvm::enumerate(heldBy(*End, Field))) {
      if (End->Objects[Held].Holds == Fill::Empty)
        continue;
      const auto Found = llvm::find_if(End->Registry, [&](const Entry &Each) {
        return Each.Held == Held && !Owners.contains(&Each);
      });
      if (Found == End->Registry.end() ||
          StringRef(Found->Key).find_first_of("{}") != StringRef::npos)
        return;
      const std::vector<std::string> Own = patternsFor(Found->Key, Position);
      if (Where.empty())
        Patterns = Own;
      std::erase_if(Patterns, [&](const std::string &Each) {
        return !llvm::is_contained(Own, Each);
      });
      Where.emplace_back(End, &*Found);
    }
  if (!Patterns.empty())
    claim({.Field = Field, .Name = {}, .Key = Patterns.front()}, Where);
}

/// For what no member holds, as in `register_module("relu", ReLU());`.
Refused SlotFinder::addMember(const Occurrences &Where) {
  const Entry &First = *Where.front().second;
  for (const auto &[Key, Others] : ByKey)
    for (const auto &[End, Each] : Others)
      if ((Each->Site == First.Site) != (&Others == &Where) ||
          (&Others == &Where &&
           (Each->InLoop || Each->InInitializer || Owners.contains(Each))))
        return Refusal{First.Site->getExprLoc(),
                       Each->InLoop
                           ? "the keys of this call do not count, from 0 or 1, "
                             "the elements of a vector or an array member"
                           : "no one member holds '" + First.Key + "'"};
  std::string Name = First.Key;
  std::ranges::replace_if(
      Name, [](char C) { return !isAsciiIdentifierContinue(C); }, '_');
  if (!isValidAsciiIdentifier(Name) || Name.front() == '_')
    Name = "member" + Name;
  const auto IsTaken = [&](const std::string &Wanted) {
    return llvm::any_of(
               Into.Slots,
               [&](const Slot &Each) { return Each.Name == Wanted; }) ||
           Code.context().Idents.find(Wanted) != Code.context().Idents.end();
  };
  Name += '_';
  for (unsigned Number = 2; IsTaken(Name); ++Number)
    Name = (StringRef(Name).rtrim("_0123456789") + Twine(Number) + "_").str();
  claim({.Name = Name, .Key = First.Key}, Where);
  return std::nullopt;
}

/// For a holder that has a module on paths that do not register it: how the
/// generated code can tell those paths, if it can.
void SlotFinder::explainLeftovers(Slot &Own) const {
  bool HasLeftover = false, ByChildren = true, ByDefault = true;
  for (const Ending *End : Endings) {
    const Ending::Member Member = End->Members.lookup(Own.Field);
    const ArrayRef<size_t> Held = heldBy(*End, Own.Field);
    if (Held.size() != 1 || End->Objects[Held.front()].Holds == Fill::Empty)
      continue;
    const bool IsRegistered = llvm::is_contained(
        llvm::map_range(End->Registry, std::mem_fn(&Entry::Held)),
        Held.front());
    HasLeftover |= !IsRegistered;
    ByChildren &= End->Objects[Held.front()].Children ==
                  (IsRegistered ? Fill::Full : Fill::Empty);
    ByDefault &=
        Member.Default && End->Objects[*Member.Default].IsUnusedDefault;
  }
  Own.UnlessEmpty = HasLeftover && ByChildren;
  Own.StartsNull =
      HasLeftover && !ByChildren && ByDefault &&
      isHollow(Code, api::classOf(api::pointee(Own.Field->getType())));
}

/// Whether the slot holds, in the \p End, exactly what it has keys for.
Refused SlotFinder::confirm(size_t Index, const Ending &End) {
  Slot &Own = Into.Slots[Index];
  std::vector<size_t> Registered;
  for (const Entry &Each : End.Registry) {
    if (Owners.at(&Each) != Index)
      continue;
    if (Each.IsFrozen != Own.IsFrozen || Each.Role != Own.Role)
      return Refusal{Each.Site->getExprLoc(),
                     "'" + Own.Name +
                         "' is a trained parameter on some paths only"};
    Registered.push_back(Each.Held);
    Own.IsOptional |= End.Objects[Each.Held].Holds == Fill::Maybe;
  }
  if (!Own.Field) {
    Own.IsOptional |= Registered.empty();
    return std::nullopt;
  }
  std::vector<size_t> Held;
  for (const size_t Each : heldBy(End, Own.Field)) {
    const Object &Kept = End.Objects[Each];
    if (Kept.Holds == Fill::Empty || (Own.StartsNull && Kept.IsUnusedDefault) ||
        (Own.UnlessEmpty && Kept.Children == Fill::Empty))
      Own.IsOptional = true;
    else
      Held.push_back(Each);
  }
  if (Held == Registered && End.Members.lookup(Own.Field).Held)
    return std::nullopt;
  return Refusal{Own.Site->getExprLoc(),
                 Held.size() == Registered.size() && !Held.empty()
                     ? "the elements of '" + Own.Name +
                           "' are not registered in their order"
                     : "'" + Own.Name +
                           "' may have a value on a path that does not "
                           "register it; leave it null there"};
}

std::vector<std::vector<Turn>> SlotFinder::sequences() const {
  std::vector<std::vector<Turn>> All;
  for (const Ending *End : Endings) {
    std::map<api::Role, std::vector<Turn>> ByRole;
    for (const Entry &Each : End->Registry) {
      const size_t Own = Owners.at(&Each);
      const ArrayRef<size_t> Held = heldBy(*End, Into.Slots[Own].Field);
      ByRole[Each.Role].push_back(
          {Own, static_cast<size_t>(llvm::find(Held, Each.Held) - Held.begin()),
           Each.Site});
    }
    llvm::append_range(All, llvm::make_second_range(ByRole));
  }
  return All;
}

Refused SlotFinder::find() {
  const auto IsOpen = [&](const Occurrences &Where) {
    return llvm::any_of(
        Where, [&](const auto &At) { return !Owners.contains(At.second); });
  };
  // A member that is set in a loop, such as `last`, may only be a second name.
  for (const auto &[Key, Where] : ByKey)
    if (llvm::none_of(Where, [](const auto &At) { return At.second->InLoop; }))
      findMember(Where);
  for (const FieldDecl *Field : Class->fields())
    findPattern(Field);
  for (const auto &[Key, Where] : ByKey)
    if (IsOpen(Where))
      if (Refused Why = addMember(Where))
        return Why;
  for (const auto [Index, Each] : llvm::enumerate(Into.Slots)) {
    if (api::isInvalidKey(Each.Key) ||
        (api::isKeyPattern(Each.Key) &&
         (!Each.Field || api::shapeOf(Each.Field->getType()).Depth == 0)))
      return Refusal{
          Each.Site->getExprLoc(),
          "NNTIDY_NAME cannot give the key '" + Each.Key +
              "': it takes no braces, and LibTorch cannot load 'class'"};
    if (Each.Field && !api::isKeyPattern(Each.Key))
      explainLeftovers(Each);
    for (const Ending *End : Endings)
      if (Refused Why = confirm(Index, *End))
        return Why;
  }
  return putInOrder(sequences(), Into);
}

Refused findSlots(const facts::UserCode &Code, const CXXRecordDecl *Class,
                  const Construction &Built, Layout &Into) {
  return SlotFinder(Code, Class, Built, Into).find();
}

} // namespace clang::nntidy::migrate
