#include "facts/memory/Buffers.h"

#include "api/Images.h"
#include "api/Storage.h"

namespace clang::nntidy::facts {

using api::ImageEffect;

std::optional<ObjectId> Buffers::behind(ObjectId Address) const {
  const auto Found = Targets.find(Address);
  return Found == Targets.end() ? std::nullopt : std::optional(Found->second);
}

ObjectId Buffers::allocate(const Expr *Site, bool IsCounted) {
  const ObjectId Id = Memory.add({Sort::Snapshot, Birth::Built, nullptr, Site});
  Holders.add(Id, {IsCounted});
  return Id;
}

Ids Buffers::addressesOf(const Ids &Objects) {
  Ids Found = Objects;
  llvm::erase_if(Found, [&](ObjectId Id) {
    return Memory.object(Id).Kind == Sort::Snapshot;
  });
  for (const ObjectId Id : Memory.only(Sort::Snapshot, Objects))
    if (Memory.object(Id).Origin == Birth::Built) {
      Found.push_back(Memory.add({Sort::Address, Birth::Built}));
      Targets[Found.back()] = Id;
    }
  return Found;
}

void Buffers::free(const Ids &Addresses, const Expr *Site) {
  if (const std::optional<ObjectId> Buffer =
          Addresses.size() == 1 ? behind(Addresses.front()) : std::nullopt)
    Deletions.set(*Buffer, Site->getBeginLoc());
}

/// An empty image gets new memory. Any other keeps its own if that fits.
Ids Buffers::filled(const Ids &Image, const Expr *Site) {
  Ids Now = Memory.only(Sort::Snapshot, Image);
  const size_t Before = Now.size();
  llvm::erase_if(Now, [&](ObjectId Id) {
    return Memory.object(Id).Origin == Birth::Empty;
  });
  if (Now.size() < Before)
    Now.push_back(allocate(Site, /*IsCounted=*/true));
  return Now;
}

void Buffers::write(const Value &Output, const Expr *Site) {
  if (const Ids Now = filled(Output.Objects, Site);
      !Output.IsElement && Now != Output.Objects)
    Engine.store({{}, Output.Cells}, Now, Site, Heap::Update::Replace);
}

void Buffers::calling(Invocation &Call) {
  // The engine knows this of the standard library alone.
  if (Call.Through == Invocation::Users && api::exposesStorage(Call.Syntax))
    Call.standIn({{}, Call.Receiver.Cells, /*IsElement=*/true});
}

void Buffers::called(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (api::allocates(C))
    Call.Result.Objects = {allocate(C.Site, /*IsCounted=*/false)};
  else if (api::frees(C))
    free(Call.Arguments.front().Objects, C.Site);
  else if (Call.How == api::Operation::Make && C.Name == "make_shared" &&
           api::ownsStorage(api::forwardingOf(C).Type) &&
           Call.Result.Objects.empty())
    Call.Result.Objects = {allocate(C.Site, /*IsCounted=*/true)};
  switch (api::imageEffectOf(C)) {
  case ImageEffect::None:
  case ImageEffect::CountsChannels:
    break;
  case ImageEffect::Loads:
  case ImageEffect::Clones:
  case ImageEffect::Computes:
    Call.Result = {{allocate(C.Site, /*IsCounted=*/true)}};
    break;
  case ImageEffect::Shares:
  case ImageEffect::GivesAddress:
    Call.Result = {Call.Receiver.Objects};
    break;
  default:
    for (const size_t Output : api::outputsOf(C))
      write(Call.Arguments[Output], C.Site);
  }
}

void Buffers::constructed(Creation &New) {
  if (!api::isImage(New.Type))
    return;
  const api::ImageArguments Has = api::imageArgumentsOf(New.Site);
  if (New.Arguments.empty())
    New.Result = {{Memory.add({Sort::Snapshot, Birth::Empty})}};
  else if (Has.Type && !Has.Data)
    New.Result = {{allocate(New.Site, /*IsCounted=*/true)}};
}

void Buffers::stored(const Store &Change) {
  const std::optional<api::Call> C = api::asCall(Change.Site);
  if (!C || !api::assignsExpression(*C) || Change.Target.IsElement)
    return;
  for (const CellId Id : Change.Target.Cells)
    Memory.store(Id, {C->Site, filled(Change.Target.Objects, C->Site)},
                 Heap::Update::Replace);
}

void Buffers::evaluated(const Expr *Site, Value &Found) {
  const QualType Type = Site->getType();
  if (const auto *New = dyn_cast<CXXNewExpr>(Site);
      New && New->getAllocatedType()->isArithmeticType())
    Found.Objects = {allocate(Site, /*IsCounted=*/false)};
  else if (isa<CXXDeleteExpr>(Site))
    free(Found.Objects, Site);
  else if (api::imagePartOf(Site) == api::ImagePart::Data)
    Found = {Latest};
  const auto *Unary = dyn_cast<UnaryOperator>(Site);
  if (!Found.Objects.empty() && !Type.isNull() && Type->isPointerType() &&
      (Type->getPointeeType()->isScalarType() || Type->isVoidPointerType()) &&
      (isa<CallExpr, MemberExpr, CXXNewExpr>(Site) || Unary))
    Found.Objects = addressesOf(Found.Objects);
  Latest = Found.Objects;
}

} // namespace clang::nntidy::facts
