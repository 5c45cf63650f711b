#include "codegen/migrate/Uses.h"

#include "api/Keys.h"
#include "api/Operations.h"
#include "api/Runtime.h"
#include "api/Types.h"
#include "codegen/migrate/Cloning.h"
#include "codegen/migrate/Effects.h"
#include "codegen/migrate/Rewrite.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "clang/Lex/Token.h"

namespace clang::nntidy::migrate {

static bool isInUsersModule(const facts::UserCode &Code, const Decl *D) {
  return api::isModule(dyn_cast<CXXRecordDecl>(D->getDeclContext())) &&
         Code.isUsers(D);
}

static void findUsesIn(const facts::UserCode &Code,
                       const FunctionDecl *Function, Places &Where,
                       std::vector<Use> &Found) {
  const auto Add = [&](Use::Kind How, const NamedDecl *Subject,
                       const Expr *At) {
    Found.push_back({How, Where.idOf(Subject), Where.idOf(Function),
                     Where.messageAt(At->getExprLoc(), "")});
  };
  const auto AddChange = [&](Use::Kind How, const Expr *Target) {
    const ValueDecl *Name = wholeOf(Target);
    if (!isa_and_nonnull<FieldDecl>(Name))
      Name = facts::declarationIn(Target);
    if (isa_and_nonnull<FieldDecl>(Name) && isInUsersModule(Code, Name) &&
        api::derivesFromCloneable(cast<CXXRecordDecl>(Name->getDeclContext())))
      Add(How, Name, Target);
  };
  llvm::SmallPtrSet<const Expr *, 16> Run;
  facts::forEachStatement(Function, [&](const Stmt *S) {
    for (const Expr *Each : operandsChangedBy(Code, S))
      AddChange(Use::Kind::Changes, Each);
    if (const std::optional<api::Call> C = api::asCall(S)) {
      if (api::operationOf(*C) == api::Operation::InPlace && C->subject())
        AddChange(Use::Kind::Writes, C->subject());
      if (api::convertsModule(*C))
        Found.push_back({Use::Kind::Converts, "", "",
                         Where.messageAt(C->Site->getExprLoc(), "")});
      if (roleRegisteredBy(*C) && isa<CXXMethodDecl>(Function))
        Add(Use::Kind::Registers, cast<CXXMethodDecl>(Function)->getParent(),
            C->Site);
      if (C->Receiver && (api::operationOf(*C) == api::Operation::RunModule ||
                          api::isForward(C->Callee))) {
        const auto Arrow = api::asCall(api::unwrap(C->Receiver));
        Run.insert(api::unwrap(Arrow && Arrow->Receiver ? Arrow->Receiver
                                                        : C->Receiver));
      }
    }
    if (!isa<MemberExpr, DeclRefExpr, CXXDependentScopeMemberExpr>(S))
      return;
    const auto *E = cast<Expr>(S);
    const ValueDecl *Name = facts::declarationIn(E);
    if (!Name || !Code.isUsers(Name))
      return;
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Name)) {
      if ((Method->isVirtual() || isInUsersModule(Code, Method)) &&
          !api::isForward(Method))
        Add(Use::Kind::Calls, Method, E);
    } else if (isInUsersModule(Code, Name) && api::isHolder(Name->getType()) &&
               !Run.contains(E)) {
      Add(Use::Kind::Inspects, Name, E);
    }
  });
}

std::vector<Use> findUses(const facts::UserCode &Code, Places &Where) {
  std::vector<Use> Found;
  for (const FunctionDecl *Function : Code.functions())
    findUsesIn(Code, Function, Where, Found);
  for (const CXXRecordDecl *Class : Code.modules())
    if (api::anyInHierarchy(Class, api::isCloneableBase))
      for (const FieldDecl *Field : Class->fields())
        if (const CXXRecordDecl *Held = unclonableIn(Field->getType());
            Held && Code.isUsers(Held))
          Found.push_back({Use::Kind::Clones, Where.idOf(Held), "",
                           Where.messageAt(Field->getLocation(), "")});
  return Found;
}

/// The class among the bases of \p Class, or itself, whose base is LibTorch's.
/// Null if one of them gives `Module` another meaning.
static const CXXRecordDecl *rootOf(const facts::UserCode &Code,
                                   const CXXRecordDecl *Class) {
  const CXXRecordDecl *Root = nullptr;
  const bool Hides = api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    if (!Code.isUsers(Each) || !Each->hasDefinition())
      return false;
    if (libraryBaseOf(Each))
      Root = Each;
    return !Each->lookup(&Code.context().Idents.get("Module")).empty();
  });
  return Hides ? nullptr : Root;
}

std::vector<Respelling> findRespellings(const facts::UserCode &Code,
                                        Places &Where) {
  llvm::DenseSet<SourceLocation> BaseInitializers;
  for (const FunctionDecl *Function : Code.functions())
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
      for (const CXXCtorInitializer *Each : Constructor->inits())
        if (Each->isWritten() && Each->isBaseInitializer())
          BaseInitializers.insert(Each->getSourceLocation());
  std::vector<Respelling> Found;
  const auto Search = [&](const CXXRecordDecl *Class, SourceRange Range) {
    const CXXRecordDecl *Root = rootOf(Code, Class);
    if (!Root || Range.getBegin().isMacroID())
      return;
    forEachWord(Code.context(), Range, [&](const Token &Word, bool Qualified) {
      checks::Fix Qualify(Code, "");
      if (Qualified || Word.getRawIdentifier() != "Module" ||
          BaseInitializers.contains(Word.getLocation()) ||
          Qualify.after(Word.getLocation()).starts_with("Module::Module"))
        return;
      for (report::Edit &Each :
           Where.editsOf(Qualify.insert(Word.getLocation(), "torch::nn::")))
        Found.push_back({Where.idOf(Root), std::move(Each)});
    });
  };
  for (const CXXRecordDecl *Class : Code.modules())
    Search(Class, asWritten(Class)->getBraceRange());
  for (const FunctionDecl *Function : Code.functions())
    if (Function->isOutOfLine() && isInUsersModule(Code, Function))
      Search(cast<CXXMethodDecl>(Function)->getParent(),
             {Function->getLocation(), Function->getEndLoc()});
  return Found;
}

} // namespace clang::nntidy::migrate
