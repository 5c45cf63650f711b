#include "facts/memory/Storage.h"

#include "api/Storage.h"
#include "api/Threads.h"

namespace clang::nntidy::facts {

using api::Operation;

void Storage::locate(const Invocation &Call, ObjectId Made) {
  const api::Call &C = Call.Syntax;
  Location New;
  if (const std::optional<api::Blob> Borrow = api::asBlob(C)) {
    New.Blob = C.Site;
    New.IsOnHost = !Borrow->Options;
    if (const Ids &Cells = Call.Arguments.front().Cells;
        Cells.size() == 1 && !Borrow->HasDeleter)
      if (const auto *Variable =
              dyn_cast_or_null<VarDecl>(Memory.cell(Cells.front()).Declaration);
          Variable && api::ownsStorage(Variable->getType())) {
        New.Owner = Cells.front();
        Owners.insert(Cells.front());
      }
  } else if (const Ids &Base = Call.subject().Objects;
             Base.size() == 1 &&
             llvm::is_contained(
                 {Operation::View, Operation::Detach, Operation::Same},
                 Call.How)) {
    New = (*this)[Base.front()];
    if ((New.IsReordered && api::mayCopyView(C)) || api::choosesLayout(C))
      return;
    New.IsReordered |= api::reordersView(C);
  } else {
    New.IsPinned =
        (api::pins(C) && Engine.flag(Call, api::flagOf(C)) == true) ||
        llvm::any_of(Memory.only(Sort::Options, Call.objects()),
                     [&](ObjectId Id) { return (*this)[Id].IsPinned; });
    New.IsOnHost = New.IsPinned ||
                   (Call.How == Operation::Transfer && api::movesToHost(C));
  }
  Locations[Made] = New;
}

void Storage::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (!Concurrent.empty() && Threads.empty() && api::mayAwaitThread(C))
    Concurrent.clear();
  if (Call.Through == Invocation::Library && api::releasesStorage(C)) {
    Released.insert(Call.subject().Cells.begin(), Call.subject().Cells.end());
    for (const Value &Argument : Call.Arguments)
      Released.insert(Argument.Cells.begin(), Argument.Cells.end());
  }
  if (Call.How != Operation::RunModule &&
      (Call.Through != Invocation::Library || !api::isLibTorchs(C)))
    return;
  if (api::touchesValues(C))
    use(Call.How == Operation::RunModule ? Call.argumentObjects()
                                         : Call.objects(),
        C.Site->getExprLoc());
  if (const Ids &Made = Call.Result.Objects;
      Made.size() == 1 && Memory.object(Made.front()).Site == C.Site)
    locate(Call, Made.front());
}

void Storage::unseen(const UnseenCode &Unseen) {
  if (Threads.empty())
    Concurrent.clear();
  if (!Unseen.Unparsed) {
    use(Unseen.argumentObjects(), Unseen.Site->getExprLoc());
    return;
  }
  // A hole may copy the tensor, or keep its owner alive.
  for (const Value &Operand : Unseen.Arguments)
    Released.insert(Operand.Cells.begin(), Operand.Cells.end());
}

void Storage::beginCallback(const Callback &Running) {
  if (Running.MayOutliveScope)
    Threads.push_back(Memory.cells().size());
}

void Storage::endCallback(const Callback &Running) {
  if (Running.MayOutliveScope)
    Threads.pop_back();
}

void Storage::destroyed(const VarDecl *, CellId Id) {
  if (!Owners.contains(Id) || Released.contains(Id))
    return;
  Ended.set(Id, true);
  if (Threads.empty())
    for (const auto &[Tensor, Site] : Concurrent)
      use({Tensor}, Site);
}

/// A thread that is kept in a member still holds what it used, even once it has
/// been joined.
void Storage::finish(const Ids &Survivors) {
  Ids Kept = Survivors;
  llvm::erase_if(Kept, [&](ObjectId Id) { return OnThreads.contains(Id); });
  use(Kept, {});
}

void Storage::use(const Ids &Objects, SourceLocation Site) {
  if (Owners.empty())
    return;
  for (const ObjectId Id : Memory.tensorsIn(Objects)) {
    const Location Where = (*this)[Id];
    if (!Where.Owner)
      continue;
    if (Ended[*Where.Owner])
      Facts.DanglingBlobs.push_back(
          {Where.Blob, cast<VarDecl>(Memory.cell(*Where.Owner).Declaration),
           Site});
    else if (!Threads.empty() && *Where.Owner < Threads.back()) {
      Concurrent.emplace_back(Id, Site);
      OnThreads.insert(Id);
    }
  }
}

void Storage::describe(ObjectId Id, raw_ostream &Out) {
  const Location Where = (*this)[Id];
  if (Where.Owner)
    Out << (Ended[*Where.Owner] ? ", outlives " : ", borrows ")
        << Memory.cell(*Where.Owner).Declaration->getName();
  Out << (Where.IsPinned ? ", pinned" : "");
}

} // namespace clang::nntidy::facts
