// Which functions get a memory run.
#include "facts/memory/MemoryFacts.h"

#include "api/Storage.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/memory/Addresses.h"
#include "facts/memory/Blobs.h"

namespace clang::nntidy::facts {

/// Whether \p Function itself borrows memory. Most calls of `sizes()` are used
/// up where they stand, and do not count.
static bool borrows(const FunctionDecl *Function) {
  bool Found = false, HasSizes = false,
       KeepsSpan = api::isSpan(Function->getReturnType());
  forEachStatement(Function, [&](const Stmt *S) {
    if (const std::optional<api::Call> C = api::asCall(S)) {
      Found |= api::asBlob(*C) || api::takesAddress(*C);
      HasSizes |= api::givesSizes(*C);
      KeepsSpan |=
          C->Operator == OO_Equal && api::isSpan(C->Receiver->getType());
    } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
      for (const Decl *Each : Declarations->decls())
        KeepsSpan |=
            isa<VarDecl>(Each) && api::isSpan(cast<VarDecl>(Each)->getType());
    }
  });
  return Found || (HasSizes && KeepsSpan);
}

MemoryFacts analyseMemory(const UserCode &Code, const Conversions &Copies) {
  MemoryFacts Facts;
  llvm::DenseSet<SourceKey> Entered;
  llvm::DenseSet<const FunctionDecl *> Started;
  const auto Follow = [&](const FunctionDecl *Function) {
    if (!Started.insert(Function).second)
      return;
    Run State(Code);
    Interpreter Engine(Code, State,
                       {.Purpose = "memory",
                        .Loops = RunOptions::Twice,
                        .Follows = Action::Borrows,
                        .BuildsModules = true,
                        .TellsAll = true});
    Guards Gradients(Engine);
    Owners Holders(Engine, Gradients, Copies);
    Buffers Blocks(Engine, Holders);
    Addresses Pointers(Engine, Holders, Facts);
    Blobs Borrowers(Engine, Holders, Blocks, Pointers, Copies, Facts);
    Engine.runFunction(Function);
    Engine.finish();
    Entered.insert(State.Entered.begin(), State.Entered.end());
  };
  // Callers come first, since they show where the memory is used.
  for (const bool Called : {false, true})
    for (const FunctionDecl *Function : llvm::reverse(Code.functions()))
      if (Code.hasCaller(Function) == Called &&
          !Entered.contains(keyOf(Function)) &&
          Code.may(Function, Action::Borrows))
        Follow(Function);
  // A caller's constants may have switched some of it off.
  for (const FunctionDecl *Function : Code.functions())
    if (borrows(Function))
      Follow(Function);
  return Facts;
}

} // namespace clang::nntidy::facts
