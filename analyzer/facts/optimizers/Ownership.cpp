#include "facts/optimizers/Ownership.h"

namespace clang::nntidy::facts {

using api::TypeKind;

/// The member that holds \p Each, and the object whose member that is.
static std::optional<std::pair<const FieldDecl *, ObjectId>>
holderOf(const Heap &Memory, const Object &Each) {
  if (isa_and_nonnull<FieldDecl>(Each.Source) && Each.PartOf.size() == 1)
    return std::pair(cast<FieldDecl>(Each.Source), Each.PartOf.front());
  if (const Cell *Home = Each.Home ? &Memory.cell(*Each.Home) : nullptr;
      Home && Home->Owner)
    return std::pair(cast<FieldDecl>(Home->Declaration), *Home->Owner);
  return std::nullopt;
}

std::optional<MemberPath> Ownership::pathTo(ObjectId Part,
                                            ObjectId Whole) const {
  MemberPath Found;
  while (Part != Whole) {
    const auto Holder = holderOf(Memory, Memory.object(Part));
    if (!Holder || Memory.object(Part).IsElement ||
        llvm::is_contained(Found, Holder->first))
      return std::nullopt;
    Found.insert(Found.begin(), Holder->first);
    Part = Holder->second;
  }
  return Found;
}

void Ownership::describeMembers(MemberOwners &Into) const {
  for (const CellId Id : Memory.cells()) {
    const Cell &Member = Memory.cell(Id);
    if (!Member.Owner)
      continue;
    for (const ObjectId Held : Memory.only(Sort::Opaque, Memory.load(Id))) {
      if (const Object &Each = Memory.object(Held);
          Each.Origin == Birth::Empty ||
          (Each.Source == Member.Declaration &&
           !llvm::is_contained(Events.extended(), Held)))
        continue;
      SmallVector<MemberPath, 1> Paths;
      const Ids Owners = Memory.object(Held).Source ? Ids() : ownersOfOne(Held);
      for (const ObjectId Owner : Owners)
        if (std::optional<MemberPath> Path = pathTo(Owner, *Member.Owner))
          Paths.push_back(std::move(*Path));
      const auto [Entry, IsNew] = Into.try_emplace(Member.Declaration, Paths);
      if (Paths.size() < Owners.size() || Entry->second != Paths)
        Entry->second.clear();
    }
  }
}

Ids Ownership::ownersOf(const Ids &Tensors) const {
  Ids Found;
  for (const ObjectId Id : Tensors) {
    const Object &Tensor = Memory.object(Id);
    const Ids Wholes = Memory.only(Sort::Module, Tensor.PartOf);
    // One that is made from nothing, or is the member of a plain struct.
    const bool IsFree =
        Tensor.Origin == Birth::Built
            ? Tensor.PartOf.empty() && Modules[Id].Inputs.empty()
            : !Tensor.IsElement && Wholes.empty() &&
                  isa_and_nonnull<FieldDecl>(Tensor.Source);
    if (Wholes.empty() ? !IsFree
                       : Tensor.Source || Tensor.Origin == Birth::Built)
      return {};
    unite(Found, IsFree ? Ids{Id} : Wholes);
  }
  return Found;
}

Ids Ownership::ownersOfOne(ObjectId Id) const {
  const Object &Each = Memory.object(Id);
  if (llvm::is_contained(Events.extended(), Id))
    return {};
  if (Each.Origin == Birth::Existing) {
    Ids Found;
    for (const MemberPath &Path : Members.lookup(Each.Source)) {
      Value Part{Each.PartOf};
      for (const FieldDecl *Field : Path)
        Part = Engine.member(Part, Field);
      unite(Found, Part.Objects);
    }
    return Found;
  }
  if (api::kindOf(api::typeOf(Each.Class)) != TypeKind::Optimizer) {
    Ids Stepped = Memory.only(Sort::Opaque, Each.Captured);
    llvm::erase_if(Stepped, [&](ObjectId Part) {
      return !api::isOptimizer(api::typeOf(Memory.object(Part).Class));
    });
    return Stepped;
  }
  return Memory.only(Sort::Module, Each.Captured).empty()
             ? ownersOf(Memory.only(Sort::Tensor, Each.Captured))
             : Ids();
}

Ids Ownership::ownersOf(const Target &Which) const {
  Ids Found;
  for (const ObjectId Id : Which.Objects) {
    const Ids Own = ownersOfOne(Id);
    if (Own.empty() || (!Found.empty() && Found != Own))
      return {};
    Found = Own;
  }
  return Found;
}

/// Two variables, or two members of one object, are taken to be two objects.
bool Ownership::mayBeOne(ObjectId A, ObjectId B) const {
  const auto IsVague = [&](ObjectId Id) {
    const Object &Each = Memory.object(Id);
    const auto Factory = api::asCall(Each.Site);
    return Each.Origin == Birth::Unknown &&
           (!Factory || Factory->Receiver || Each.Site->isGLValue() ||
            Each.Site->getType()->isPointerType());
  };
  const auto IsIndirect = [&](ObjectId Id) {
    return llvm::any_of(Memory.wholesOf(Id), [&](ObjectId Whole) {
      const Object &Each = Memory.object(Whole);
      const auto *Field = dyn_cast_or_null<FieldDecl>(Each.Source);
      return Each.IsElement ||
             (Field && (Field->getType()->isReferenceType() ||
                        api::pointee(Field->getType()) != Field->getType()));
    });
  };
  const Object &First = Memory.object(A), &Second = Memory.object(B);
  if (IsVague(A) || IsVague(B))
    return true;
  return First.Origin != Birth::Built && Second.Origin != Birth::Built &&
         (First.PartOf != Second.PartOf || First.IsElement ||
          Second.IsElement) &&
         (IsIndirect(A) || IsIndirect(B));
}

bool Ownership::mayAlias(const Target &A, const Target &B) const {
  if (A.Objects.empty() || B.Objects.empty())
    return true;
  if (intersect(A.Objects, B.Objects))
    return A.Key == B.Key || !A.Key || !B.Key || Table[A.Key].HasSymbol ||
           Table[B.Key].HasSymbol;
  return llvm::any_of(A.Objects, [&](ObjectId One) {
    return llvm::any_of(B.Objects,
                        [&](ObjectId Other) { return mayBeOne(One, Other); });
  });
}

bool Ownership::holdsAll(const Ids &Module, const Ids &Owners) const {
  return Module.size() == 1 && !Owners.empty() &&
         llvm::all_of(Owners, [&](ObjectId Owner) {
           return Modules.isWithin(Owner, Module.front());
         });
}

bool Ownership::covers(const Target &Optimizer, const Ids &Owners) const {
  if (Optimizer.Objects.size() != 1 || Optimizer.Key ||
      Memory.object(Optimizer.Objects.front()).Origin != Birth::Built)
    return false;
  return llvm::any_of(
      Memory.object(Optimizer.Objects.front()).Captured, [&](ObjectId List) {
        const Ids &Module = Memory.object(List).PartOf;
        return Events.isWhole(List) && holdsAll(Module, Owners) &&
               !Memory.object(Module.front()).IsElement &&
               !Memory.object(Module.front()).IsCollected;
      });
}

bool Ownership::hasOwnOptimizer(ObjectId Module) const {
  return llvm::any_of(
             Events.flow()->Nodes,
             [&](const Event &Node) {
               return Node.Kind == EventKind::Make &&
                      !Memory.only(Sort::Opaque, Node.On.Objects).empty() &&
                      llvm::is_contained(ownersOf(Node.On), Module);
             }) ||
         llvm::any_of(Members, [&](const auto &Member) {
           return llvm::any_of(Member.second, [&](const MemberPath &Path) {
             return !Path.empty() &&
                    Path.back() == Memory.object(Module).Source;
           });
         });
}

bool Ownership::isApart(ObjectId Module, const Ids &Owners) const {
  const Ids Parts = Modules.partsOf(Module);
  const Object &Each = Memory.object(Module);
  const auto IsLayer = [](const Object &Any) {
    return Any.Class && api::isLayer(Any.Class);
  };
  const auto IsOpen = [&](ObjectId Id) {
    const Object &Any = Memory.object(Id);
    return Any.Kind == Sort::Module && Any.Origin != Birth::Built &&
           (Any.IsElement || Any.Origin == Birth::Unknown);
  };
  bool AreDistinct = true;
  for (const ObjectId Id : Owners) {
    const Ids Theirs = Modules.partsOf(Id);
    // One module that is built from another shares its parameters.
    if (Modules.isAmong(Id, Parts) || Modules.isAmong(Module, Theirs) ||
        intersect(Memory.only(Sort::Module, Parts), Theirs) ||
        (Parts.size() > 1 && llvm::any_of(Parts, IsOpen)) ||
        (Theirs.size() > 1 && llvm::any_of(Theirs, IsOpen)) ||
        (Each.IsElement && Each.Origin != Birth::Built) ||
        (Memory.object(Id).IsElement &&
         Memory.object(Id).Origin != Birth::Built))
      return false;
    // Nothing that existed before, and no single layer, can hold what is made
    // here.
    const Object &Owner = Memory.object(Id);
    AreDistinct &=
        Owner.Kind == Sort::Tensor || (IsLayer(Each) && IsLayer(Owner)) ||
        (Owner.Origin == Birth::Built && Each.Origin == Birth::Argument) ||
        (Each.Origin == Birth::Built && !Each.Escaped);
  }
  return AreDistinct || hasOwnOptimizer(Module);
}

bool Ownership::holdsNone(const Ids &Module, const Ids &Owners) const {
  return !Module.empty() && !Owners.empty() &&
         llvm::all_of(Module, [&](ObjectId Id) { return isApart(Id, Owners); });
}

bool Ownership::areLocal(const Ids &Objects) const {
  return !Objects.empty() && llvm::all_of(Objects, [&](ObjectId Id) {
    const Object &Each = Memory.object(Id);
    if (Each.Origin != Birth::Built || Each.Home)
      return false;
    const std::optional<api::Call> Maker = api::asCall(Each.Site);
    return !Maker || api::isLibTorchs(*Maker) ||
           api::operationOf(*Maker) != api::Operation::None;
  });
}

bool Ownership::hasGlobal(const Ids &Objects) const {
  return llvm::any_of(Objects, [&](ObjectId Id) {
    return llvm::any_of(Memory.wholesOf(Id), [&](ObjectId Whole) {
      const auto *Variable =
          dyn_cast_or_null<VarDecl>(Memory.object(Whole).Source);
      return Variable && Variable->hasGlobalStorage() &&
             !Variable->isStaticLocal() && Variable->isExternallyVisible();
    });
  });
}

} // namespace clang::nntidy::facts
