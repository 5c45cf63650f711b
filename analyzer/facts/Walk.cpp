#include "facts/Walk.h"

#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

namespace clang::nntidy::facts {

void forEachStatement(const Stmt *Root,
                      llvm::function_ref<void(const Stmt *)> Visit) {
  SmallVector<const Stmt *, 64> Pending{Root};
  while (!Pending.empty()) {
    const Stmt *Next = Pending.pop_back_val();
    if (!Next)
      continue;
    Visit(Next);
    const size_t First = Pending.size();
    if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Next))
      Pending.push_back(Default->getExpr());
    llvm::append_range(Pending, Next->children());
    std::reverse(Pending.begin() + First, Pending.end());
  }
}

void forEachStatement(const FunctionDecl *Function,
                      llvm::function_ref<void(const Stmt *)> Visit) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      forEachStatement(Initializer->getInit(), Visit);
  forEachStatement(Function->getBody(), Visit);
}

template <typename TemplateDecl>
static void forEachInstance(TemplateDecl *Template,
                            llvm::function_ref<void(Decl *)> Visit) {
  forEachDeclaration(Template->getTemplatedDecl(), Visit);
  if (!Template->isThisDeclarationADefinition())
    return;
  // Visiting may instantiate more, which would move the range.
  for (auto *Instance : llvm::to_vector(Template->specializations()))
    if (Instance->getTemplateSpecializationKind() != TSK_ExplicitSpecialization)
      forEachDeclaration(Instance, Visit);
}

void forEachDeclaration(Decl *Root, llvm::function_ref<void(Decl *)> Visit) {
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Root);
      Class && (Class->isLambda() || Class->isImplicit()))
    return;
  Visit(Root);
  if (auto *Template = dyn_cast<ClassTemplateDecl>(Root)) {
    forEachInstance(Template, Visit);
  } else if (auto *Template = dyn_cast<FunctionTemplateDecl>(Root)) {
    forEachInstance(Template, Visit);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(Root)) {
    if (auto *Function =
            dyn_cast_or_null<FunctionDecl>(Friend->getFriendDecl()))
      forEachDeclaration(Function, Visit);
  } else if (const auto *Scope = dyn_cast<DeclContext>(Root)) {
    for (Decl *Member : Scope->decls())
      forEachDeclaration(Member, Visit);
  }
}

} // namespace clang::nntidy::facts
