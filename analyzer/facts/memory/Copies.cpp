#include "facts/memory/Copies.h"

#include "api/Storage.h"
#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Operation;

void Copies::wait() {
  if (*Awaited != *Started)
    Awaited.set(*Started);
}

void Copies::access(const Expr *Site, const Ids &Tensors, bool Writes) {
  for (const unsigned Index : *Started)
    if (const Copy &Running = All[Index];
        Running.IsSource == Writes && !llvm::binary_search(*Awaited, Index) &&
        llvm::any_of(Tensors, [&](ObjectId Id) {
          return llvm::binary_search(Memory.wholesOf(Id), Running.Tensor);
        })) {
      Found.push_back({Site, Running.Site->getExprLoc(), Writes});
      Awaited.set(unionOf(*Awaited, {Index}));
    }
}

void Copies::writeThrough(const Expr *Site, const Expr *Pointer) {
  if (!All.empty())
    anyCall(Pointer, [&](const api::Call &C) {
      access(Site, Exposed.lookup(C.Site), /*Writes=*/true);
      return false;
    });
}

void Copies::operated(const BinaryOperator *Site, const Value &,
                      const Value &) {
  if (Site->getOpcode() == BO_Assign && Site->getType()->isArithmeticType())
    writeThrough(Site, Site->getLHS());
}

void Copies::start(const Invocation &Call) {
  const bool InPlace = Call.How == Operation::InPlace;
  const Value &From = InPlace ? Call.Arguments.front() : Call.Receiver;
  if (Call.Result.Objects.size() != 1 || From.Objects.size() != 1 ||
      From.IsElement)
    return;
  const ObjectId Source = From.Objects.front(),
                 Destination = Call.Result.Objects.front();
  if (Where[Source].IsPinned && !Where[Destination].IsOnHost)
    All.push_back({Call.site(), Source, /*IsSource=*/true});
  else if (!Where[Source].IsOnHost && !Call.Receiver.IsElement &&
           (InPlace ? Where[Destination].IsPinned
                    : Where[Destination].IsOnHost))
    All.push_back({Call.site(), Destination, /*IsSource=*/false});
  else
    return;
  Started.set(unionOf(*Started, {static_cast<unsigned>(All.size() - 1)}));
}

void Copies::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const bool IsOperation =
      Call.Through == Invocation::Library && api::isLibTorchs(C);
  if (!All.empty()) {
    if (api::writesToFirstArgument(C))
      writeThrough(C.Site, C.Arguments.front());
    if (api::synchronizes(C))
      wait();
    if (IsOperation && Call.subject().Objects.size() == 1) {
      if (Call.How == Operation::ReadScalars)
        Exposed[C.Site] = Call.subject().Objects;
      if (Call.How == Operation::InPlace || Call.How == Operation::FillRandom)
        access(C.Site, Call.subject().Objects, /*Writes=*/true);
    }
  }
  if (const std::optional<size_t> Flag = api::nonBlockingFlagOf(C);
      Flag && Engine.flag(Call, *Flag) == true)
    return start(Call);
  if (All.empty() || (!IsOperation && Call.How != Operation::RunModule) ||
      !api::touchesValues(C) || api::returnsView(Call.How))
    return;
  access(C.Site, Call.objects(), /*Writes=*/false);
  // Whatever brings a value from the device to the host waits for it.
  if ((api::mayCrossDevices(C) ||
       Memory.only(Sort::Tensor, Call.Result.Objects).empty()) &&
      llvm::any_of(Memory.tensorsIn(Call.objects()),
                   [&](ObjectId Id) { return !Where[Id].IsOnHost; }))
    wait();
}

void Copies::unseen(const UnseenCode &Unseen) {
  if (Unseen.Call)
    wait();
}

} // namespace clang::nntidy::facts
