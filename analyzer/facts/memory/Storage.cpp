#include "facts/memory/Storage.h"

#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::Operation;

void Storage::locate(const Invocation &Call, ObjectId Made) {
  const api::Call &C = Call.Syntax;
  Location New;
  if (const std::optional<api::Blob> Borrow = api::asBlob(C)) {
    New.IsBorrowed = true;
    New.IsOnHost = !Borrow->Options;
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
  if (Call.How != Operation::RunModule &&
      (Call.Through != Invocation::Library || !api::isLibTorchs(Call.Syntax)))
    return;
  if (const Ids &Made = Call.Result.Objects;
      Made.size() == 1 && Memory.object(Made.front()).Site == Call.site())
    locate(Call, Made.front());
}

void Storage::describe(ObjectId Id, raw_ostream &Out) {
  Out << ((*this)[Id].IsPinned ? ", pinned" : "");
}

} // namespace clang::nntidy::facts
