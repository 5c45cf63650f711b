#include "facts/syntax/Archives.h"

#include "api/Archives.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::ArchiveCall;
using api::NumberKind;

namespace {
struct Entry {
  NumberKind Kind = NumberKind::Unknown;
  SourceLocation Write = {};
};
} // namespace

/// What the functions beside \p Reader write under the key of \p Read.
static Entry entryOf(const UserCode &Code, const FunctionDecl *Reader,
                     const api::Call &Read) {
  const std::string Key = api::patternOf(Read.Arguments.front());
  std::optional<Entry> Found;
  for (const FunctionDecl *Writer : Code.functions())
    if (Writer->getDeclContext() == Reader->getDeclContext() && Key != "*")
      forEachStatement(Writer, [&](const Stmt *S) {
        const std::optional<api::Call> C = api::asCall(S);
        if (!C || api::archiveCallOf(*C) != ArchiveCall::Write ||
            api::patternOf(C->Arguments.front()) != Key)
          return;
        const std::optional<api::Call> Factory =
            api::asCall(withoutCopies(C->Arguments[1]));
        const NumberKind Kind =
            Factory ? api::numberKindOf(*Factory) : NumberKind::Unknown;
        Found = {!Found || Found->Kind == Kind ? Kind : NumberKind::Unknown,
                 C->Site->getExprLoc()};
      });
  return Found.value_or(Entry());
}

std::vector<ReusedTarget> findReusedTargets(const UserCode &Code) {
  std::vector<ReusedTarget> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    // The first read into each tensor, since it was last given a value.
    llvm::SmallDenseMap<const ValueDecl *, api::Call, 2> First;
    forEachStatement(Function, [&](const Stmt *S) {
      const std::optional<api::Call> C = api::asCall(S);
      if (!C)
        return;
      if (api::archiveCallOf(*C) != ArchiveCall::Read) {
        if (C->Receiver && !First.empty() && isMutable(C->Receiver))
          First.erase(declarationIn(C->Receiver));
        return;
      }
      const ValueDecl *Tensor = declarationIn(C->Arguments[1]);
      if (!isa_and_nonnull<VarDecl>(Tensor) || Code.hasHoles(Function))
        return;
      const auto [Earlier, IsNew] = First.try_emplace(Tensor, *C);
      const SourceLocation Before = Earlier->second.Site->getExprLoc(),
                           Here = C->Site->getExprLoc();
      if (IsNew ||
          !isa_and_nonnull<CompoundStmt>(Path(Code, Before).holder()) ||
          !llvm::is_contained(Path(Code, Here).nodes(),
                              Path(Code, Before).holder()))
        return;
      const Entry Had = entryOf(Code, Function, Earlier->second),
                  Gets = entryOf(Code, Function, *C);
      if (Had.Kind != NumberKind::Unknown && Gets.Kind != NumberKind::Unknown &&
          Had.Kind != Gets.Kind) {
        Found.push_back({Tensor, Here, Before, Gets.Write});
        First.erase(Tensor);
      }
    });
  }
  return Found;
}

} // namespace clang::nntidy::facts
