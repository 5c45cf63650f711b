// Memory that a tensor only borrows, and memory that a copy is still using.
#include "facts/training/Tracer.h"

#include "api/Storage.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::Operation;

/// The local variable that owns the memory which \p Pointer points into.
const VarDecl *Tracer::storageOf(const Expr *Pointer, unsigned Depth) {
  constexpr unsigned MaxDepth = 8;
  const Expr *E = api::unwrap(Pointer);
  if (Depth > MaxDepth)
    return nullptr;
  const auto Owned = [&](const Expr *Name) -> const VarDecl * {
    const auto *Variable = dyn_cast_or_null<VarDecl>(declarationIn(Name));
    // A reference stands for what the caller passed.
    if (Variable && Variable->getType()->isReferenceType())
      if (const Value Bound = variable(Variable);
          Bound.Cells.size() == 1 && !Bound.IsElement)
        Variable = dyn_cast_or_null<VarDecl>(
            Memory.cell(Bound.Cells.front()).Declaration);
    return Variable && Variable->hasLocalStorage() &&
                   !Variable->getType()->isReferenceType() &&
                   !Variable->getType()->isPointerType()
               ? Variable
               : nullptr;
  };
  if (const std::optional<api::Call> C = api::asCall(E))
    return api::exposesStorage(*C) && C->Site->getType()->isPointerType() &&
                   C->Site->isPRValue()
               ? Owned(C->Receiver)
               : nullptr;
  if (const auto *Sum = dyn_cast<BinaryOperator>(E); Sum && Sum->isAdditiveOp())
    return storageOf(Sum->getLHS(), Depth + 1);
  if (const auto *Address = dyn_cast<UnaryOperator>(E);
      Address && Address->getOpcode() == UO_AddrOf) {
    const Expr *Element = api::unwrap(Address->getSubExpr());
    if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Element))
      return storageOf(Subscript->getBase(), Depth + 1);
    const std::optional<api::Call> C = api::asCall(Element);
    return C && api::exposesStorage(*C) ? Owned(C->Receiver) : Owned(Element);
  }
  const auto *Variable = dyn_cast_or_null<VarDecl>(declarationIn(E));
  if (!Variable || Variable->getType()->isArrayType())
    return Owned(E);
  return Variable->isLocalVarDecl() && Variable->getInit() &&
                 Variable->getType()->isPointerType()
             ? storageOf(Variable->getInit(), Depth + 1)
             : nullptr;
}

/// Whether the memory may get another owner, or the pointer another value.
static bool changesHands(const FunctionDecl *Function, const VarDecl *Storage,
                         const Expr *Pointer) {
  bool Found = false;
  forEachStatement(Function, [&](const Stmt *S) {
    if (const auto *Assignment = dyn_cast<BinaryOperator>(S))
      Found |= Assignment->getOpcode() == BO_Assign && declarationIn(Pointer) &&
               declarationIn(Assignment->getLHS()) == declarationIn(Pointer);
    if (const std::optional<api::Call> C = api::asCall(S))
      if (const Operation How = api::operationOf(*C); How == Operation::Move ||
                                                      How == Operation::Swap ||
                                                      How == Operation::Same)
        Found |= (C->Name != "get" && declarationIn(C->subject()) == Storage &&
                  C->Operator == OO_None) ||
                 (How == Operation::Swap &&
                  declarationIn(C->Arguments.back()) == Storage);
  });
  return Found;
}

void Tracer::followMemory(const api::Call &C, const Operands &Given,
                          const Ids &Made) {
  if (Made.size() != 1)
    return;
  const ObjectId Id = Made.front();
  const Operation How = api::operationOf(C);
  if (const std::optional<api::Blob> Borrow = api::asBlob(C)) {
    node(Id).Blob = C.Site;
    node(Id).IsOnHost = !Borrow->Options;
    if (const VarDecl *Storage = storageOf(Borrow->Data);
        Storage && !Borrow->HasDeleter &&
        llvm::none_of(Frames, [&](const Frame *Each) {
          return Each->Function &&
                 changesHands(Each->Function, Storage, Borrow->Data);
        })) {
      node(Id).Storage = Storage;
      Borrowers[Storage].push_back(Id);
    }
    return;
  }
  const Ids Inputs = Given.objects();
  const Ids &Base = C.Receiver || Given.Arguments.empty()
                        ? Given.Receiver.Objects
                        : Given.Arguments.front().Objects;
  // Options hand pinning on to the tensor that is made with them.
  if (api::pins(C, Code.context()) || llvm::any_of(Inputs, [&](ObjectId Each) {
        return Memory.object(Each).Kind == Sort::Options &&
               Memory.object(Each).has(Trait::Pinned);
      }))
    node(Id).IsPinned = node(Id).IsOnHost = true;
  if (Memory.object(Id).Kind == Sort::Options && api::pins(C, Code.context()))
    Memory.object(Id).Traits |= Trait::Pinned;
  if (How == Operation::Transfer && api::movesToHost(C))
    node(Id).IsOnHost = true;
  if (Base.size() != 1 || (How != Operation::View && How != Operation::Detach &&
                           How != Operation::Same))
    return;
  const Node &Viewed = node(Base.front());
  if ((Viewed.IsReordered && api::mayCopyView(C)) || api::choosesLayout(C))
    return;
  Node &View = node(Id);
  View.IsReordered = Viewed.IsReordered || api::reordersView(C);
  View.IsPinned = Viewed.IsPinned;
  View.IsOnHost = Viewed.IsOnHost;
  View.Blob = Viewed.Blob;
  View.Storage = Viewed.Storage;
  if (View.Storage)
    Borrowers[View.Storage].push_back(Id);
}

void Tracer::releaseBlobs(const VarDecl *Storage) {
  for (const ObjectId Id : Borrowers.lookup(Storage))
    node(Id).Dangles = true;
  Borrowers.erase(Storage);
}

void Tracer::noteLateUse(const Ids &Objects, SourceLocation Site) {
  for (const ObjectId Id : Objects)
    if (const auto Known = Nodes.find(Id);
        Known != Nodes.end() && Known->second.Dangles)
      Facts.DanglingBlobs.push_back(
          {Known->second.Blob, Site, Known->second.Storage});
}

void Tracer::noteWrite(const Expr *Site, const Ids &Targets) {
  if (Targets.size() != 1 || !CopiesOnPath)
    return;
  for (const ObjectId Id : Memory.load(*CopiesOnPath))
    if (const auto Pending = Copies.find(Id); Pending != Copies.end())
      if (const std::optional<ObjectId> Source = Pending->second.PinnedSource;
          Source && isWithin(Targets.front(), *Source)) {
        Facts.AsyncAccesses.push_back(
            {Site, Pending->second.Site->getExprLoc(), /*Writes=*/true});
        Copies.erase(Pending);
      }
}

void Tracer::noteRawWrite(const Expr *Site, const Expr *Target) {
  if (!Copies.empty())
    anyCall(Target, [&](const api::Call &C) {
      if (api::operationOf(C) == Operation::ReadScalars &&
          declarationIn(C.Receiver))
        noteWrite(Site, evaluate(C.Receiver).Objects);
      return false;
    });
}

void Tracer::followCopies(const api::Call &C, const Operands &Given,
                          const Ids &Made) {
  const Operation How = api::operationOf(C);
  const bool IsCopy = How == Operation::InPlace;
  const bool Starts = api::isNonBlocking(C, Code.context());
  if (CopiesOnPath && !Copies.empty() && How != Operation::View &&
      How != Operation::Detach && !Starts) {
    for (const ObjectId Id : Memory.load(*CopiesOnPath))
      if (const auto Pending = Copies.find(Id); Pending != Copies.end())
        if (const auto Destination = Pending->second.HostDestination;
            Destination && llvm::any_of(Given.objects(), [&](ObjectId Read) {
              return isWithin(Read, *Destination);
            })) {
          Facts.AsyncAccesses.push_back(
              {C.Site, Pending->second.Site->getExprLoc(), /*Writes=*/false});
          Copies.erase(Pending);
        }
    // Whatever brings a value from the device to the host waits for it.
    if (How == Operation::ReadScalars || How == Operation::Transfer ||
        C.Operator == OO_LessLess || Made.empty() != api::runsModule(C) ||
        C.Name == "copy_")
      if (llvm::any_of(valuesIn(Given.objects()),
                       [&](ObjectId Id) { return !node(Id).IsOnHost; }) &&
          (C.Name != "to" || api::movesToDevice(C)))
        Copies.clear();
  }
  if (!Starts || Made.size() != 1)
    return;
  const Value &From = IsCopy ? Given.Arguments.front() : Given.Receiver;
  if (From.Objects.size() != 1 || From.IsElement)
    return;
  const Node &Source = node(From.Objects.front());
  const Node &Destination = node(Made.front());
  Copy New{C.Site, {}, {}};
  if (Source.IsPinned && !Destination.IsOnHost)
    New.PinnedSource = From.Objects.front();
  else if (!Source.IsOnHost && !Given.Receiver.IsElement &&
           (IsCopy ? Destination.IsPinned : Destination.IsOnHost))
    New.HostDestination = Made.front();
  else
    return;
  const ObjectId Id = token();
  Copies.emplace(Id, New);
  addToPath(CopiesOnPath, Id);
}

} // namespace clang::nntidy::facts
