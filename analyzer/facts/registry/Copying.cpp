// Copy constructors and assignment operators that part the members from the
// registry.
#include "facts/registry/Faults.h"

#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/registry/States.h"

namespace clang::nntidy::facts {

using api::Operation;

/// Whether \p Method, a copy constructor or `operator=`, is LibTorch's own or
/// the compiler's, and so copies the registry.
static bool isPlainCopy(const UserCode &Code, const CXXMethodDecl *Method) {
  return Method && api::isModule(Method->getParent()) &&
         !api::anyInHierarchy(
             Method->getParent(), [&](const CXXRecordDecl *Each) {
               return Code.isUsers(Each) && api::isModule(Each) &&
                      Each->hasDefinition() &&
                      (isa<CXXConstructorDecl>(Method)
                           ? Each->hasUserDeclaredCopyConstructor()
                           : Each->hasUserDeclaredCopyAssignment());
             });
}

/// Where \p Constructor copies the registry; invalid if it does not.
static SourceLocation copyIn(const UserCode &Code,
                             const CXXConstructorDecl *Constructor) {
  for (const CXXCtorInitializer *Each : Constructor->inits())
    if (const auto *Made =
            dyn_cast<CXXConstructExpr>(Each->getInit()->IgnoreImplicit());
        Each->isBaseInitializer() && Made &&
        Made->getConstructor()->isCopyConstructor() &&
        isPlainCopy(Code, Made->getConstructor()))
      return Each->getSourceLocation();
  for (const Stmt *S : Constructor->getBody()->children())
    if (const Hole *Does = Code.holeAt(S); Does && Does->CopiesBase)
      return Constructor->getLocation();
  return {};
}

/// Whether a test around \p Site, or before it, may tell a copy from a new
/// module, as `if (!ready)` does.
static bool asksIfBuilt(const UserCode &Code, const FunctionDecl *Constructor,
                        SourceLocation Site) {
  std::vector<const FunctionDecl *> Functions =
      Code.actions().calledBy(Constructor->getBody());
  Functions.push_back(Constructor);
  llvm::SmallPtrSet<const ValueDecl *, 8> Assigned;
  for (const FunctionDecl *Function : Functions)
    forEachStatement(Function->getBody(), [&](const Stmt *S) {
      if (const auto *Write = dyn_cast<BinaryOperator>(S);
          Write && Write->isAssignmentOp())
        Assigned.insert(declarationIn(Write->getLHS()));
    });
  bool Asks = false;
  for (const FunctionDecl *Function : Functions)
    forEachStatement(Function->getBody(), [&](const Stmt *S) {
      const auto *If = dyn_cast<IfStmt>(S);
      if (!If)
        return;
      bool Decides = If->getSourceRange().fullyContains(Site);
      forEachStatement(If, [&](const Stmt *Part) {
        const std::optional<api::Call> C = api::asCall(Part);
        Decides |=
            isa<ReturnStmt>(Part) || (C && Code.definitionOf(C->Callee) &&
                                      Code.may(Part, Action::MovesState));
      });
      if (Decides)
        forEachStatement(If->getCond(), [&](const Stmt *Part) {
          const ValueDecl *Name = declarationIn(dyn_cast<Expr>(Part));
          Asks |= isa<CallExpr>(Part) ||
                  (isa_and_nonnull<FieldDecl>(Name) && Assigned.contains(Name));
        });
    });
  return Asks;
}

std::vector<CopiedName> findCopiedNames(const Program &All) {
  const UserCode &Code = All.code();
  std::vector<CopiedName> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function);
    if (!Constructor || !Constructor->isCopyConstructor() ||
        !api::isModule(Constructor->getParent()) ||
        Code.isBroken(Constructor->getParent()))
      continue;
    const SourceLocation Copy = copyIn(Code, Constructor);
    if (Copy.isInvalid())
      continue;
    const Trace In(Code, Constructor->getParent(), Constructor);
    const auto IsOwn = [](const Trace &Run, const Registration &Call) {
      return Run.Self && Call.Owners == Ids{*Run.Self} && Call.Key &&
             Call.How != Operation::ReplaceModule;
    };
    for (const Registration &Call : In.Registrations) {
      const auto Registers = [&](const Trace *Original) {
        return llvm::any_of(
            Original->ByKey.lookup(Call.Key.value_or("")),
            [&](const Registration *Other) {
              return IsOwn(*Original, *Other) &&
                     (Other->Site == Call.Site ||
                      (!Other->IsConditional && !Call.IsConditional));
            });
      };
      if (IsOwn(In, Call) && !Call.FollowsRelease &&
          !Call.IsAfterConstruction &&
          llvm::any_of(All.constructionsOf(Constructor->getParent()),
                       Registers) &&
          !asksIfBuilt(Code, Constructor, Call.Site->getExprLoc())) {
        Found.push_back(
            {Copy, Call.Site->getExprLoc(), Call.Key.value_or("").str()});
        break;
      }
    }
  }
  return Found;
}

std::vector<ForgottenMember> findForgottenMembers(const Program &All) {
  const UserCode &Code = All.code();
  std::vector<ForgottenMember> Found;
  States Holds(All);
  for (const FunctionDecl *Function : Code.functions()) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Function);
    if (!Method || !Method->isCopyAssignmentOperator() ||
        !Method->isUserProvided() || !api::isModule(Method->getParent()) ||
        Code.hasHoles(Method) ||
        Code.may(Method, Action::Unseen | Action::HandsOver))
      continue;
    SourceLocation Copy;
    anyCall(Method->getBody(), [&](const api::Call &C) {
      const auto *Callee = dyn_cast_or_null<CXXMethodDecl>(C.Callee);
      if (Callee && Callee->isCopyAssignmentOperator() &&
          isPlainCopy(Code, Callee) && C.Receiver &&
          isa<CXXThisExpr>(api::unwrap(C.Receiver)))
        Copy = C.Site->getExprLoc();
      return Copy.isValid();
    });
    if (Copy.isInvalid())
      continue;
    for (const Trace *In : All.constructionsOf(Method->getParent()))
      for (const FieldDecl *Field : Method->getParent()->fields())
        if (const std::optional<CellId> Member = In->memberOfSelf(Field);
            Member && !Code.actions().names(Method, Field) &&
            llvm::any_of(In->leaves(In->Memory.load(*Member)),
                         [&](ObjectId Id) {
                           return In->Registered.contains(Id) &&
                                  Holds.heldBy(*In, Id) != api::State::None;
                         }))
          Found.push_back({Field, Copy});
  }
  return Found;
}

} // namespace clang::nntidy::facts
