#include "facts/memory/Addresses.h"

#include "api/Images.h"
#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::Operation;

void Addresses::take(Invocation &Call) {
  Call.Result = {};
  Ids Targets;
  for (const ObjectId Tensor : Memory.only(Sort::Tensor, Call.Receiver.Objects))
    unite(Targets,
          api::readsSizesToo(Call.Syntax) ? Tensor : Holders.memoryOf(Tensor));
  if (Targets.empty())
    return;
  Call.Result = {
      {Memory.add({Sort::Address, Birth::Built, nullptr, Call.site()})}};
  Pointer &New =
      Pointers[Call.Result.Objects.front()] = {Call.site(), std::move(Targets)};
  for (const ObjectId Target : New.Targets)
    New.Dropped.push_back(Holders[Target].Dropped);
}

bool Addresses::isDangling(ObjectId Id) const {
  const auto Found = Pointers.find(Id);
  return Found != Pointers.end() && Found->second.End.isValid();
}

std::optional<ObjectId> Addresses::behind(ObjectId Address) const {
  const auto Found = Pointers.find(Address);
  return Found == Pointers.end() || isDangling(Address) ||
                 Found->second.Targets.size() > 1
             ? std::nullopt
             : std::optional(Found->second.Targets.front());
}

/// One of several targets counts only if it has been let go of since, and is
/// not just ruled out by a test.
static std::optional<ObjectId> lostTarget(const Owners &Holders,
                                          const Ids &Targets,
                                          ArrayRef<SourceLocation> Dropped,
                                          const Ids &Freed) {
  for (const auto &[Target, Before] : llvm::zip(Targets, Dropped))
    if (llvm::binary_search(Freed, Target) &&
        (Holders[Target].Dropped != Before ||
         std::ranges::includes(Freed, Targets)))
      return Target;
  return std::nullopt;
}

/// Returns whether it has changed any.
bool Addresses::markFreed(Ids &Objects, SourceLocation Now) {
  Ids Targets;
  for (const ObjectId Id : Objects)
    if (const auto Found = Pointers.find(Id);
        Found != Pointers.end() && !isDangling(Id))
      unite(Targets, Found->second.Targets);
  Targets = Holders.freed(Targets);
  if (Targets.empty())
    return false;
  for (ObjectId &Id : Objects)
    if (const auto Found = Pointers.find(Id);
        Found != Pointers.end() && !isDangling(Id)) {
      Pointer Twin = Found->second;
      const std::optional<ObjectId> Lost =
          lostTarget(Holders, Twin.Targets, Twin.Dropped, Targets);
      if (!Lost)
        continue;
      Twin.Targets = {*Lost};
      const Owners::Life Tensor = Holders[Twin.Targets.back()];
      Twin.End = Tensor.Name && Tensor.Dropped.isValid() ? Tensor.Dropped : Now;
      Id = Memory.add({Sort::Address, Birth::Built, nullptr, Twin.Site});
      Pointers[Id] = Twin;
    }
  llvm::sort(Objects);
  return true;
}

void Addresses::use(const Ids &Objects, SourceLocation Site) {
  for (const ObjectId Id : Objects)
    if (isDangling(Id) && (Engine.isReachable() || Site.isInvalid())) {
      const Pointer Each = Pointers[Id];
      const Owners::Life Tensor = Holders[Each.Targets.back()];
      Facts.DanglingPointers.push_back(
          {Each.Site, Tensor.Name, Each.End, Site, Tensor.MayCopy});
    }
}

void Addresses::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  // A function that is entered shows what it does with them.
  if (Pointers.empty() || !C.Callee ||
      Engine.definitionFor(C, Call.Receiver.Objects) || !api::readsThrough(C))
    return;
  const SmallVector<size_t, 1> Outputs = api::outputsOf(C);
  use(Call.Receiver.Objects, C.Site->getExprLoc());
  for (const auto &[Index, Argument] : llvm::enumerate(Call.Arguments))
    // A pointer whose own address is passed is there to be set.
    if (!llvm::is_contained(Outputs, Index) &&
        (C.Operator == OO_None ||
         !Call.Written[Index]->getType()->isVoidPointerType()) &&
        (Argument.Cells.empty() ||
         !isa<UnaryOperator>(api::unwrap(Call.Written[Index]))))
      use(Argument.Objects, C.Site->getExprLoc());
  // `std::copy(first, last, out)` stores the values, and not the two pointers.
  if (Call.How == Operation::CopyOut || Call.How == Operation::Generate ||
      (Call.How == Operation::Insert &&
       !api::carriesAddress(api::pointee(C.subject()->getType()))))
    for (Value &Argument : Call.Arguments)
      llvm::erase_if(Argument.Objects,
                     [&](ObjectId Id) { return Pointers.contains(Id); });
}

void Addresses::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (api::takesAddress(C) || api::givesSizes(C))
    return take(Call);
  if (Pointers.empty())
    return;
  if (Call.Through == Invocation::Users &&
      Engine.definitionFor(C, Call.Receiver.Objects)) {
    markFreed(Call.Result.Objects, C.Site->getExprLoc());
  } else if (Call.How == Operation::Clear &&
             api::carriesAddress(C.subject()->getType())) {
    Engine.store({{}, Call.Receiver.Cells}, {}, C.Site, Heap::Update::Replace);
  } else if (C.Receiver && api::isLibTorchs(C) &&
             api::carriesAddress(C.Receiver->getType())) {
    // A row of an accessor, or a part of the sizes.
    unite(Call.Result.Objects,
          Memory.only(Sort::Address, Call.Receiver.Objects));
  } else if (Call.Through == Invocation::Users) {
    // Code that is not visible may give it another address.
    for (const auto &[Written, Argument] :
         llvm::zip(Call.Written, Call.Arguments))
      if (!Memory.only(Sort::Address, Argument.Objects).empty() &&
          !Argument.IsElement &&
          (!C.Callee ||
           (Written->isLValue() && !Written->getType().isConstQualified()) ||
           isa<UnaryOperator>(api::unwrap(Written))))
        Engine.store({{}, Argument.Cells}, {}, C.Site, Heap::Update::Replace);
  }
}

void Addresses::constructed(Creation &New) {
  if (Pointers.empty() || !New.Site ||
      (api::carriesAddress(New.Type) && !api::mayConvertImage(New.Site)) ||
      isFollowed(Code, api::classOf(New.Type)))
    return;
  use(New.objects(), New.Site->getExprLoc());
  llvm::erase_if(New.Result.Objects, [&](ObjectId Id) {
    return Memory.object(Id).Kind == Sort::Address;
  });
}

void Addresses::evaluated(const Expr *Site, Value &Found) {
  const auto *Unary = dyn_cast<UnaryOperator>(Site);
  if (Unary && Unary->getOpcode() == UO_AddrOf &&
      Element.first == api::unwrap(Unary->getSubExpr()))
    unite(Found.Objects, Element.second);
  const Ids Held = Memory.only(Sort::Address, Found.Objects);
  if (Held.empty() || api::carriesAddress(Site->getType()))
    return;
  if (isa<ArraySubscriptExpr>(Site) ||
      (Unary && Unary->getOpcode() == UO_Deref)) {
    use(Held, Site->getExprLoc());
    Found.Cells.clear();
  }
  Element = {Site, Held};
  llvm::erase_if(Found.Objects,
                 [&](ObjectId Id) { return llvm::is_contained(Held, Id); });
}

void Addresses::stored(const Store &Change) {
  // The branch that takes a new address may be the one that freed the old.
  if (Engine.isConditional())
    for (const ObjectId Id : Change.Target.Objects)
      if (isDangling(Id) && Change.How == Heap::Update::Replace)
        Pointers.erase(Id);
  if (llvm::none_of(Change.Objects,
                    [&](ObjectId Id) { return Pointers.contains(Id); }))
    return;
  if (api::mayConvertImage(Change.Site) && !Change.Target.IsElement)
    return Engine.store(Change.Target, {}, nullptr, Heap::Update::Replace);
  Watched.insert_range(Change.Target.Cells);
  // The element that is overwritten may be the one that dangles.
  if (Change.How == Heap::Update::Element)
    for (const CellId Id : Change.Target.Cells) {
      Ids Left = Memory.load(Id);
      llvm::erase_if(Left, [&](ObjectId Each) { return isDangling(Each); });
      Memory.store(Id, {Change.Site, unionOf(Left, Change.Objects)},
                   Heap::Update::Replace);
    }
}

bool Addresses::isRootsParameter(const ValueDecl *Name) const {
  return isa<ParmVarDecl>(Name) && Name->getDeclContext() == State.Root;
}

void Addresses::executed(const Stmt *Site) {
  if (Watched.empty())
    return;
  const SmallVector<CellId> Open = Engine.variablesInScope();
  Watched.remove_if([&](CellId Id) {
    const auto *Variable =
        dyn_cast_or_null<VarDecl>(Memory.cell(Id).Declaration);
    return Variable && Variable->hasLocalStorage() &&
           !isRootsParameter(Variable) && !llvm::is_contained(Open, Id);
  });
  for (const CellId Id : Watched)
    if (Ids Held = Memory.load(Id); markFreed(Held, Site->getEndLoc()))
      Memory.store(Id, {nullptr, Held}, Heap::Update::Replace);
}

/// A member may be scratch that only this run reads.
bool Addresses::isReadElsewhere(const ValueDecl *Name) const {
  return llvm::any_of(Code.functions(), [&](const FunctionDecl *Function) {
    return !State.Entered.contains(keyOf(Function)) &&
           !Code.changes().own(Function).Reassigned.contains(Name) &&
           Code.bodies().lastMention(Function, Name).isValid();
  });
}

void Addresses::finish(const Ids &) {
  if (Pointers.empty())
    return;
  Ids Left = Memory.reachedFrom(State.Result);
  for (const CellId Id : Watched) {
    const Cell &Each = Memory.cell(Id);
    const QualType Type = Each.Declaration->getType();
    Ids Held = Memory.load(Id);
    if (!markFreed(Held, State.Root->getEndLoc()) &&
        llvm::none_of(Held, [&](ObjectId One) { return isDangling(One); }))
      continue;
    if (isa<ParmVarDecl>(Each.Declaration)
            ? isRootsParameter(Each.Declaration) &&
                  Type->isLValueReferenceType()
            : Each.Owner &&
                  Memory.object(*Each.Owner).Origin == Birth::Existing &&
                  isReadElsewhere(Each.Declaration))
      unite(Left, Held);
  }
  markFreed(Left, State.Root->getEndLoc());
  use(Left, {});
}

void Addresses::describe(ObjectId Id, raw_ostream &Out) {
  if (const auto Found = Pointers.find(Id); Found != Pointers.end())
    printObjects(Found->second.Targets,
                 Out << (isDangling(Id) ? ", dangling from " : ", into "));
}

} // namespace clang::nntidy::facts
