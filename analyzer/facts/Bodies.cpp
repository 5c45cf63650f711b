#include "facts/Bodies.h"

#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

SourceRange Bodies::rangeOf(const Stmt *S) const {
  return Sources->getExpansionRange(S->getSourceRange()).getAsRange();
}

Bodies::Bodies(const SourceManager &Sources,
               ArrayRef<const FunctionDecl *> Functions)
    : Sources(&Sources) {
  for (const FunctionDecl *Function : Functions)
    if (const Stmt *Text = Function->getBody();
        Text && Text->getSourceRange().isValid())
      All.push_back({rangeOf(Text), Function});
  // Offsets grow along a file, and the ranges of two files never overlap.
  llvm::stable_sort(All, [](const Body &A, const Body &B) {
    return A.Range.getBegin() < B.Range.getBegin();
  });
  // The first instance of a template stands for all.
  All.erase(llvm::unique(All, [](const Body &A,
                                 const Body &B) { return A.Range == B.Range; }),
            All.end());
  std::optional<size_t> Open;
  for (const auto [Index, Each] : llvm::enumerate(All)) {
    while (Open && All[*Open].Range.getEnd() < Each.Range.getBegin())
      Open = All[*Open].Outer;
    Each.Outer = std::exchange(Open, Index);
  }
}

const FunctionDecl *Bodies::functionAt(SourceLocation Site) const {
  const SourceLocation At = Sources->getExpansionLoc(Site);
  const auto Later = llvm::partition_point(
      All, [&](const Body &Each) { return !(At < Each.Range.getBegin()); });
  if (Later == All.begin())
    return nullptr;
  std::optional<size_t> Found = Later - All.begin() - 1;
  while (Found && All[*Found].Range.getEnd() < At)
    Found = All[*Found].Outer;
  return Found ? All[*Found].Function : nullptr;
}

static bool usesThis(const api::Call &C) {
  const auto IsThis = [](const Expr *E) {
    const auto *Star =
        dyn_cast_or_null<UnaryOperator>(E ? api::unwrap(E) : nullptr);
    return E && isa<CXXThisExpr>(api::unwrap(Star ? Star->getSubExpr() : E));
  };
  return !C.Name.starts_with("register_") &&
         (C.ImplicitThis || IsThis(C.Receiver) ||
          llvm::any_of(C.Arguments, IsThis));
}

static bool isLeftBy(const Stmt *Scope, const Stmt *Jump) {
  if (isa<ReturnStmt, GotoStmt>(Jump))
    return isa<LambdaExpr>(Scope);
  return isLoop(Scope) || (isa<SwitchStmt>(Scope) && isa<BreakStmt>(Jump));
}

const Bodies::Contents &Bodies::contentsOf(const FunctionDecl *Function) {
  const auto [Entry, IsNew] = Read.try_emplace(Function);
  Contents &Found = Entry->second;
  if (!IsNew)
    return Found;
  for (const ParmVarDecl *Parameter : Function->parameters())
    Found.Names.insert(Parameter->getName());
  SmallVector<const Stmt *> Scopes;
  forEachStatement(Function->getBody(), [&](const Stmt *S) {
    if (const ValueDecl *Name = declarationIn(dyn_cast<Expr>(S));
        isa_and_nonnull<FieldDecl>(Name))
      Found.LastMentions[Name->getLocation()] = rangeOf(S).getBegin();
    if (const std::optional<api::Call> C = api::asCall(S); C && usesThis(*C))
      Found.UsesOfThis.push_back(rangeOf(S).getBegin());
    if (const auto *Declarations = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Declarations->decls())
        if (const auto *Named = dyn_cast<NamedDecl>(D))
          Found.Names.insert(Named->getNameAsString());
    const bool IsScope = isLoop(S) || isa<SwitchStmt, LambdaExpr>(S);
    if (!IsScope && !isa<ReturnStmt, GotoStmt, BreakStmt, ContinueStmt>(S))
      return;
    const SourceLocation At = rangeOf(S).getBegin();
    while (!Scopes.empty() && rangeOf(Scopes.back()).getEnd() < At)
      Scopes.pop_back();
    if (IsScope) {
      Scopes.push_back(S);
      return;
    }
    const auto Left =
        llvm::find_if(llvm::reverse(Scopes),
                      [&](const Stmt *Scope) { return isLeftBy(Scope, S); });
    Found.Jumps.emplace_back(At, Left == Scopes.rend()
                                     ? SourceLocation()
                                     : rangeOf(*Left).getBegin());
  });
  llvm::sort(Found.Jumps);
  llvm::sort(Found.UsesOfThis);
  return Found;
}

SourceLocation Bodies::lastMention(const FunctionDecl *Function,
                                   const ValueDecl *Member) {
  return contentsOf(Function).LastMentions.lookup(Member->getLocation());
}

ArrayRef<SourceLocation> Bodies::usesOfThis(const FunctionDecl *Function) {
  return contentsOf(Function).UsesOfThis;
}

bool Bodies::declares(const FunctionDecl *Function, StringRef Name) {
  return contentsOf(Function).Names.contains(Name);
}

bool Bodies::jumpsOut(const Stmt *First, const Stmt *Last) {
  const SourceLocation Begin = rangeOf(First).getBegin(),
                       End = rangeOf(Last).getEnd();
  const FunctionDecl *Function = functionAt(Begin);
  if (!Function)
    return true;
  const auto &Jumps = contentsOf(Function).Jumps;
  for (auto Jump = llvm::lower_bound(Jumps, std::pair(Begin, SourceLocation()));
       Jump != Jumps.end() && !(End < Jump->first); ++Jump)
    if (Jump->second < Begin)
      return true;
  return false;
}

} // namespace clang::nntidy::facts
