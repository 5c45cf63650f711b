#include "driver/repair/Repair.h"

#include "driver/repair/Bodies.h"
#include "facts/UserCode.h"
#include "facts/Walk.h"

namespace clang::nntidy::driver {

/// A macro among the members reads as a method or a member without a type.
static bool isMember(const Decl *D) {
  const auto *Named = dyn_cast<NamedDecl>(D);
  return !D->isImplicit() && !isa<AccessSpecDecl>(D) &&
         !(Named && Named->getIdentifier() && D->isInvalidDecl() &&
           Word{tok::raw_identifier, Named->getName()}.looksLikeMacro());
}

/// Whether an error lies between the members that Clang kept.
static bool mayLackMembers(const CXXRecordDecl *Class, const Errors &Failed) {
  const SourceRange Whole = Failed.spanOf(Class->getSourceRange());
  size_t Left = Failed.countIn(Whole);
  SourceLocation Covered = Whole.getBegin();
  for (const Decl *Member : Class->decls()) {
    SourceRange Span = Failed.spanOf(Member->getSourceRange());
    if (Left == 0 || !isMember(Member) || !Whole.fullyContains(Span))
      continue;
    Span.setBegin(std::max(Covered, Span.getBegin()));
    Left -= std::min(Left, Failed.countIn(Span));
    Covered = std::max(Covered, Span.getEnd().getLocWithOffset(1));
  }
  return Left > 0;
}

/// Clang does not match a definition to its declaration if either has an
/// unknown type.
static void attach(CXXMethodDecl *Definition) {
  if (!Definition->isInvalidDecl() || !Definition->isFirstDecl() ||
      Definition->getLexicalDeclContext() == Definition->getParent())
    return;
  SmallVector<CXXMethodDecl *, 1> Declared;
  for (CXXMethodDecl *Each : Definition->getParent()->methods())
    if (Each->getDeclName() == Definition->getDeclName() &&
        Each->getNumParams() == Definition->getNumParams() &&
        Each->isInvalidDecl() && !Each->isDefined())
      Declared.push_back(Each);
  if (Declared.size() == 1)
    Definition->setPreviousDeclaration(Declared.front());
}

/// Code that was dropped outside any function runs from its error to the next
/// declaration that was kept. It may call or register whatever it names.
static void readDropped(std::vector<SourceRange> Kept, const Errors &Failed,
                        const SourceManager &Sources, facts::Damage &Found) {
  llvm::sort(Kept, [](SourceRange A, SourceRange B) {
    return A.getBegin() < B.getBegin();
  });
  const api::LibraryFiles Library(Sources);
  auto Next = Kept.begin();
  SourceLocation Covered;
  for (const SourceLocation Error : Failed.all()) {
    for (; Next != Kept.end() && !(Error < Next->getBegin()); ++Next)
      Covered = std::max(Covered, Next->getEnd());
    if (!(Covered < Error) || Library.contains(Error))
      continue;
    Covered = Sources.getLocForEndOfFile(Sources.getFileID(Error));
    if (Next != Kept.end())
      Covered = std::min(Covered, Next->getBegin());
    const std::vector<Word> Words = Failed.wordsOf({Error, Covered});
    const bool MayRegister = llvm::any_of(Words, [](const Word &Each) {
      return Each.Text.contains_insensitive("register");
    });
    for (const Word &Each : Words)
      if (Each.isName())
        Found.Names[Each.Text] |= MayRegister;
  }
}

facts::Damage repair(ArrayRef<Decl *> Scope, const Errors &Failed,
                     const UnknownTypes &Unknown) {
  facts::Damage Found;
  llvm::SetVector<FunctionDecl *> Functions;
  Globals Outside;
  std::vector<SourceRange> Kept;
  const auto Read = [&](Decl *D) {
    if (auto *Method = dyn_cast<CXXMethodDecl>(D))
      attach(Method);
    if (auto *Function = dyn_cast<FunctionDecl>(D)) {
      if (Function->doesThisDeclarationHaveABody() && !D->isImplicit())
        Functions.insert(Function);
    } else if (const auto *Class = dyn_cast<CXXRecordDecl>(D)) {
      if (Class->isThisDeclarationADefinition() &&
          mayLackMembers(Class, Failed))
        Found.Broken.insert(facts::keyOf(Class));
    } else if (const auto *Field = dyn_cast<FieldDecl>(D)) {
      const Expr *Initial = Field->getInClassInitializer();
      if (Unknown.has(Field))
        Found.Patched.insert(facts::keyOf(Field->getParent()));
      if (Failed.countIn(Failed.spanOf(D->getSourceRange())) > 0 ||
          (Initial && Initial->containsErrors()))
        for (const Word &Each :
             Failed.wordsOf(Failed.spanOf(D->getSourceRange())))
          if (Each.isName() && Each.Text != Field->getName())
            Found.Names[Each.Text] |= Initial != nullptr;
    } else if (auto *Variable = dyn_cast<VarDecl>(D);
               Variable && Variable->isFileVarDecl() &&
               Variable->getIdentifier()) {
      Outside[Variable->getName()].push_back(Variable);
    }
    if (const auto *Function = dyn_cast<FunctionDecl>(D);
        Function
            ? !Function->doesThisDeclarationHaveABody() || Function->getBody()
            : isa<FieldDecl, VarDecl, TypedefNameDecl>(D))
      if (const SourceRange Span = Failed.spanOf(D->getSourceRange());
          Span.isValid())
        Kept.push_back(Span);
  };
  for (Decl *Top : Scope)
    facts::forEachDeclaration(Top, Read);
  for (FunctionDecl *Function : Functions) {
    HoleMaker Holes(Function, Unknown, Outside, Found);
    repairBody(Function, Failed, Holes);
  }
  if (!Scope.empty())
    readDropped(std::move(Kept), Failed,
                Scope.front()->getASTContext().getSourceManager(), Found);
  return Found;
}

} // namespace clang::nntidy::driver
