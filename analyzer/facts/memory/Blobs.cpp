#include "facts/memory/Blobs.h"

#include "api/Arguments.h"
#include "api/Storage.h"
#include "api/Threads.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Copying;
using api::Operation;

std::optional<Blobs::Loan> Blobs::borrow(const Invocation &Call) const {
  const Value &Data = Call.Arguments.front();
  if (Data.Cells.size() == 1)
    if (const auto *Variable = dyn_cast_or_null<VarDecl>(
            Memory.cell(Data.Cells.front()).Declaration);
        Variable && (api::ownsStorage(Variable->getType()) ||
                     Temporaries.contains(Data.Cells.front())))
      return Loan{Call.site(), Data.Cells.front()};
  for (const ObjectId Address : Data.Objects)
    for (const std::optional<ObjectId> Buffer :
         {Blocks.behind(Address), Pointers.behind(Address)})
      if (Buffer)
        return Loan{Call.site(), std::nullopt, *Buffer};
  return std::nullopt;
}

/// Whether the program asks for a GPU, and so is meant to run without one too.
bool Blobs::mayStayOnHost() const {
  return llvm::any_of(Code.functions(), [](const FunctionDecl *Function) {
    return anyCall(Function->getBody(), [](const api::Call &C) {
      return api::queryOf(C) == api::Query::HasCuda;
    });
  });
}

/// What the result of \p Call borrows, whose subject borrows \p Base.
std::optional<Blobs::Loan> Blobs::passOn(const Invocation &Call,
                                         Loan Base) const {
  const api::Call &C = Call.Syntax;
  if (api::returnsView(Call.How) || Call.How == Operation::Same) {
    if ((Base.IsReordered && api::mayCopyView(C) &&
         Copies[C.Site] != Copying::Never) ||
        api::choosesLayout(C))
      return std::nullopt;
    Base.IsReordered |= api::reordersView(C);
    return Base;
  }
  const Copying Does = api::mayCopy(C) ? Copies[C.Site] : Copying::Always;
  if (Does != Copying::Never && Does != Copying::AcrossDevices &&
      (Does != Copying::PerhapsAcrossDevices || !mayStayOnHost()))
    return std::nullopt;
  // Code that asks where a tensor is may clone it just where this does not
  // copy.
  if (Does != Copying::Never && Engine.function() &&
      anyCall(Engine.function()->getBody(), [](const api::Call &Each) {
        return llvm::is_contained({api::Query::IsOnHost, api::Query::IsOnCuda},
                                  api::queryOf(Each));
      }))
    return std::nullopt;
  Base.Kept = C.Site;
  return Base;
}

void Blobs::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (!Concurrent.empty() && Threads.empty() && api::mayAwaitThread(C))
    Concurrent.clear();
  if (Call.Through == Invocation::Library && api::releasesStorage(C)) {
    Released.insert_range(Call.subject().Cells);
    for (const Value &Argument : Call.Arguments)
      Released.insert_range(Argument.Cells);
  }
  if (Call.Through == Invocation::Library && api::letsGo(C))
    for (const ObjectId Id : Call.Receiver.Objects)
      Loans.erase(Id);
  if (Call.How != Operation::RunModule &&
      (Call.Through != Invocation::Library || !api::isLibTorchs(C)))
    return;
  if (api::touchesValues(C) && !api::ignoresValues(C))
    use(Call.How == Operation::RunModule ? Call.argumentObjects()
                                         : Call.objects(),
        C.Site->getExprLoc());
  if (Call.Result.Objects.size() != 1)
    return;
  std::optional<Loan> New;
  const Ids &Base = Call.subject().Objects;
  if (const std::optional<api::Blob> Made = api::asBlob(C);
      Made && !Made->HasDeleter) {
    New = borrow(Call);
    // Strides follow the sizes.
    if (New && C.Arguments.size() > 2)
      New->IsReordered = api::isSpan(C.Arguments[2]->getType());
  } else if (const auto Found =
                 Base.size() == 1 ? Loans.find(Base.front()) : Loans.end();
             Found != Loans.end()) {
    New = passOn(Call, Found->second);
  }
  if (!New || Memory.object(Call.Result.Objects.front()).Kind != Sort::Tensor)
    return;
  Loans[Call.Result.Objects.front()] = *New;
  if (New->Variable)
    Lenders.insert(*New->Variable);
}

/// A collection is one set of objects, so the element that is overwritten may
/// be any. Two branches that each replace a tensor may cover every path.
void Blobs::stored(const Store &Change) {
  for (const ObjectId Id : Change.Target.Objects)
    if (Loans.contains(Id) && !llvm::is_contained(Change.Objects, Id) &&
        (Change.How == Heap::Update::Element ||
         (Change.How == Heap::Update::Replace && Engine.isConditional() &&
          Replaced.try_emplace(Id, Change.Site).first->second != Change.Site)))
      Loans.erase(Id);
}

void Blobs::unseen(const UnseenCode &Unseen) {
  if (Threads.empty())
    Concurrent.clear();
  if (!Unseen.Unparsed) {
    use(Unseen.argumentObjects(), Unseen.Site->getExprLoc());
    return;
  }
  // A hole may copy the tensor, or keep its owner alive.
  for (const Value &Operand : Unseen.Arguments)
    Released.insert_range(Operand.Cells);
}

void Blobs::declared(const VarDecl *Variable, CellId Id) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(Variable);
  if (!Parameter || api::ownsStorage(Parameter->getType()))
    return;
  const bool IsList = api::isInitializerList(Parameter->getType());
  const std::optional<api::Call> C = api::asCall(Engine.frames().back()->Site);
  const unsigned Index = Parameter->getFunctionScopeIndex();
  if (Engine.frames().size() == 1
          ? IsList && !Code.hasCaller(Engine.function())
          : C && C->Callee && keyOf(C->Callee) == keyOf(Engine.function()) &&
                Index < C->Arguments.size() &&
                (IsList ? isa<InitListExpr>(api::unwrap(C->Arguments[Index]))
                        : api::unwrap(C->Arguments[Index])->isPRValue() &&
                              Parameter->getType()->isReferenceType() &&
                              api::ownsStorage(
                                  Parameter->getType().getNonReferenceType())))
    Temporaries[Id] = Engine.frames().size() - 1;
}

void Blobs::executed(const Stmt *) {
  for (auto &[Id, Depth] : Temporaries)
    if (Depth == Engine.frames().size() && Lenders.contains(Id) &&
        !Released.contains(Id) && !Ended[Id])
      Ended.set(Id, true);
}

void Blobs::beginCallback(const Callback &Running) {
  if (Running.MayOutliveScope)
    Threads.push_back(Memory.cells().size());
}

void Blobs::endCallback(const Callback &Running) {
  if (Running.MayOutliveScope)
    Threads.pop_back();
}

void Blobs::destroyed(const VarDecl *Variable, CellId Id) {
  if (!Lenders.contains(Id) || Variable->isNRVOVariable() ||
      Released.contains(Id) || Temporaries.lookup(Id) > 0)
    return;
  Ended.set(Id, true);
  if (Threads.empty())
    for (const auto &[Tensor, Site] : Concurrent)
      use({Tensor}, Site);
}

/// A thread that is kept in a member still holds what it used, even once it has
/// been joined.
void Blobs::finish(const Ids &Survivors) {
  Ids Kept = Survivors;
  llvm::erase_if(Kept, [&](ObjectId Id) { return OnThreads.contains(Id); });
  use(Kept, {});
}

void Blobs::use(const Ids &Objects, SourceLocation Site) {
  if (Loans.empty())
    return;
  for (const ObjectId Id : Memory.tensorsIn(Objects)) {
    const auto Found = Loans.find(Id);
    if (Found == Loans.end())
      continue;
    const Loan &Each = Found->second;
    const auto Report = [&](const ValueDecl *Name, DanglingBlob::Ending How,
                            SourceLocation End) {
      Facts.DanglingBlobs.push_back(
          {Each.Site, Name, Site, How, End, Each.Kept});
    };
    if (!Each.Variable) {
      const Owners::Life Buffer = Holders[Each.Buffer];
      if (const SourceLocation Deleted = Blocks.deletionOf(Each.Buffer);
          Deleted.isValid())
        Report(nullptr, DanglingBlob::Deletion, Deleted);
      else if (!Buffer.MayCopy && !Holders.freed({Each.Buffer}).empty())
        Report(Buffer.Name, DanglingBlob::LastOwner, Buffer.Dropped);
    } else if (const ValueDecl *Name = Memory.cell(*Each.Variable).Declaration;
               Ended[*Each.Variable]) {
      Report(Name,
             Temporaries.contains(*Each.Variable) ? DanglingBlob::Statement
                                                  : DanglingBlob::Scope,
             Name->getLocation());
    } else if (!Threads.empty() && *Each.Variable < Threads.back()) {
      Concurrent.emplace_back(Id, Site);
      OnThreads.insert(Id);
    }
  }
}

void Blobs::describe(ObjectId Id, raw_ostream &Out) {
  const auto Found = Loans.find(Id);
  if (Found == Loans.end())
    return;
  if (const std::optional<CellId> Variable = Found->second.Variable)
    Out << (Ended[*Variable] ? ", outlives " : ", borrows ")
        << Memory.cell(*Variable).Declaration->getName();
  else
    Out << ", borrows #" << Found->second.Buffer;
}

} // namespace clang::nntidy::facts
