#include "facts/autograd/Rollouts.h"

#include "facts/Syntax.h"

namespace clang::nntidy::facts {

using api::Operation;

/// Whether every use of \p Name is visible. Uses in two files show that the
/// parse is of a whole program.
static bool isClosed(const UserCode &Code, const ValueDecl *Name) {
  const SourceManager &Sources = Code.context().getSourceManager();
  llvm::SmallDenseSet<FileID, 4> Files;
  for (const References::Reference &Each : Code.references().to(Name))
    if (Each.In->isOutOfLine() || !isa<CXXMethodDecl>(Each.In))
      Files.insert(
          Sources.getFileID(Sources.getExpansionLoc(Each.In->getLocation())));
  if (const auto *Field = dyn_cast<FieldDecl>(Name))
    return !Code.isNamedInHole(Field) &&
           (Code.hasMain() || Files.size() > 1 ||
            !Code.isInHeader(cast<CXXRecordDecl>(Field->getParent())));
  const auto *Variable = dyn_cast<VarDecl>(Name);
  return Variable && Variable->isLocalVarDecl() &&
         !Variable->getType()->isReferenceType();
}

/// The method or the function of LibTorch's whose subject is \p Tensor.
static std::optional<api::Call> operationOn(const References &Names,
                                            const Expr *Tensor) {
  std::optional<api::Call> C = Names.callOn(Tensor);
  if (!C)
    C = api::asCall(Names.userOf(Tensor));
  return C && api::isLibTorchs(*C) && withoutCopies(C->subject()) == Tensor
             ? C
             : std::nullopt;
}

/// Where `stack(list).detach()` reads \p List; null if anything else reads it.
static const Expr *onlyReaderOf(const UserCode &Code, const ValueDecl *List) {
  const References &Names = Code.references();
  const Expr *Reader = nullptr;
  for (const References::Reference &Each : Names.to(List)) {
    if (const std::optional<api::Call> C = Names.callOn(Each.Site)) {
      if (api::appends(*C) ||
          llvm::is_contained({"clear", "size", "empty", "reserve"}, C->Name))
        continue;
      return nullptr;
    }
    const Stmt *User = Names.userOf(Each.Site);
    while (isa_and_nonnull<CXXConstructExpr>(User))
      User = Names.userOf(cast<Expr>(User));
    std::optional<api::Call> Next = api::asCall(User);
    if (!Next || !api::joinsList(*Next))
      return nullptr;
    do
      Next = operationOn(Names, Next->Site);
    while (Next && llvm::is_contained({Operation::Transfer, Operation::View},
                                      api::operationOf(*Next)));
    if (!Next || api::operationOf(*Next) != Operation::Detach)
      return nullptr;
    Reader = Next->Site;
  }
  return Reader;
}

void Rollouts::collect(const Invocation &Call) {
  const ValueDecl *List = declarationIn(Call.Syntax.Receiver);
  const Ids Stored = Call.argumentObjects();
  if (!List || Stored.empty() ||
      Tensors[Stored.front()].State != Graph::Attached || !isClosed(Code, List))
    return;
  const Expr *Reader = onlyReaderOf(Code, List);
  if (!Reader)
    return;
  const Ids Behind = Tensors.behind(Stored);
  for (const ObjectId Id : llvm::reverse(Behind))
    if (const auto Found = Calls.find(Id); Found != Calls.end())
      if (const Expr *Site = Found->second.lookup(Engine.function())) {
        Entries.push_back({Stored,
                           Id,
                           {Site->getExprLoc(), Call.site()->getExprLoc(),
                            Reader->getExprLoc(), List}});
        return;
      }
}

void Rollouts::called(Invocation &Call) {
  if (Call.How == Operation::RunModule) {
    for (const ObjectId Id : Call.Result.Objects) {
      if (Tensors[Id].State != Graph::Attached || Tensors[Id].Models.empty() ||
          Tensors.forward().Differentiates)
        continue;
      const Expr *Site = Call.site();
      for (const Interpreter::Frame *Each : llvm::reverse(Engine.frames()))
        Calls[Id][Each->Function] = std::exchange(Site, Each->Site);
    }
  } else if (!Calls.empty() && Call.Syntax.Receiver &&
             api::appends(Call.Syntax) &&
             (Call.How == Operation::Insert ||
              Call.How == Operation::Emplace)) {
    collect(Call);
  }
}

void Rollouts::finish(const Ids &Survivors) {
  if (Entries.empty())
    return;
  Ids Others = Tensors.valuesIn(Survivors);
  llvm::erase_if(Others, [&](ObjectId Id) {
    return llvm::any_of(Entries, [&](const Entry &Each) {
      return llvm::is_contained(Each.Stored, Id);
    });
  });
  const Ids Needed =
      unionOf(Tensors.behind(unionOf(Others, Tensors.valuesIn(State.Result))),
              Tensors.fates().Differentiated);
  for (const Entry &Each : Entries)
    if (!llvm::binary_search(Needed, Each.Result))
      Facts.WastedGraphs.push_back(Each.Where);
}

} // namespace clang::nntidy::facts
