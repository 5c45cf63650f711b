#include "facts/Syntax.h"

#include "facts/Walk.h"
#include "clang/AST/StmtCXX.h"

namespace clang::nntidy::facts {

Path::Path(const UserCode &Code, SourceLocation Site) : Site(Site) {
  const SourceManager &Sources = Code.context().getSourceManager();
  const SourceLocation At = Sources.getExpansionLoc(Site);
  // Offsets grow along a file, and the ranges of two files never overlap.
  const auto Holds = [&](const Stmt *S) {
    if (!S || S->getBeginLoc().isInvalid() || S->getEndLoc().isInvalid())
      return false;
    const CharSourceRange Range =
        Sources.getExpansionRange(S->getSourceRange());
    return !(At < Range.getBegin()) && !(Range.getEnd() < At);
  };
  Function = Code.bodies().functionAt(Site);
  for (const Stmt *Next = Function ? Function->getBody() : nullptr; Next;) {
    const Stmt *Parent = Nodes.emplace_back(std::exchange(Next, nullptr));
    if (const auto *Block = dyn_cast<CompoundStmt>(Parent)) {
      const auto *Later =
          llvm::partition_point(Block->body(), [&](const Stmt *S) {
            return !(At < Sources.getExpansionLoc(S->getBeginLoc()));
          });
      if (Later != Block->body_begin() && Holds(*std::prev(Later)))
        Next = *std::prev(Later);
      continue;
    }
    for (const Stmt *Child : Parent->children())
      // An operator's name lies inside the range of its call, around operands.
      if (Holds(Child) && (!Next || isStatementOf(Parent, Child) ||
                           isa<CXXOperatorCallExpr>(Parent)))
        Next = Child;
  }
}

std::optional<api::Call> Path::call() const {
  for (const Stmt *S : llvm::reverse(Nodes))
    if (const auto *Site = dyn_cast<CallExpr>(S);
        Site && Site->getExprLoc() == this->Site)
      return api::asCall(Site);
  return std::nullopt;
}

size_t Path::lengthToStatement() const {
  for (size_t Length = Nodes.size(); Length > 1; --Length)
    if (isStatementOf(Nodes[Length - 2], Nodes[Length - 1]))
      return Length;
  return 0;
}

const Stmt *Path::statement() const {
  const size_t Length = lengthToStatement();
  return Length ? Nodes[Length - 1] : nullptr;
}

const Stmt *Path::holder() const {
  const size_t Length = lengthToStatement();
  return Length ? Nodes[Length - 2] : nullptr;
}

Path Path::prefix(size_t Length) const {
  Path Shorter = *this;
  Shorter.Nodes.truncate(Length);
  return Shorter;
}

Path Path::outer() const {
  Path Around = prefix(std::max<size_t>(lengthToStatement(), 1) - 1);
  // A block that is the body of a loop or a branch stands for that.
  while (isa_and_nonnull<CompoundStmt>(Around.statement()) &&
         !isa<CompoundStmt>(Around.holder()))
    Around = Around.prefix(Around.lengthToStatement() - 1);
  return Around.prefix(Around.lengthToStatement());
}

Path Path::within(const Stmt *Block) const {
  const size_t Length = llvm::find(Nodes, Block) - Nodes.begin() + 2;
  return prefix(Length <= Nodes.size() ? Length : 0);
}

Path Path::sibling(const Stmt *Other) const {
  Path Beside = prefix(lengthToStatement());
  if (!Beside.Nodes.empty())
    Beside.Nodes.back() = Other;
  return Beside;
}

bool isStatementOf(const Stmt *Parent, const Stmt *Child) {
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return Child == If->getThen() || Child == If->getElse();
  if (const auto *For = dyn_cast<ForStmt>(Parent))
    return Child == For->getBody();
  if (const auto *For = dyn_cast<CXXForRangeStmt>(Parent))
    return Child == For->getBody();
  if (const auto *While = dyn_cast<WhileStmt>(Parent))
    return Child == While->getBody();
  if (const auto *Do = dyn_cast<DoStmt>(Parent))
    return Child == Do->getBody();
  if (const auto *Case = dyn_cast<SwitchCase>(Parent))
    return Child == Case->getSubStmt();
  return isa<CompoundStmt, LabelStmt>(Parent);
}

bool isLoop(const Stmt *S) {
  return isa_and_nonnull<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S);
}

bool anyCall(const Stmt *Root,
             llvm::function_ref<bool(const api::Call &)> Test) {
  bool Found = false;
  forEachStatement(Root, [&](const Stmt *S) {
    if (const std::optional<api::Call> C =
            Found ? std::nullopt : api::asCall(S))
      Found = Test(*C);
  });
  return Found;
}

const ValueDecl *declarationIn(const Expr *E) {
  E = E ? api::unwrap(E) : nullptr;
  if (const auto *Name = dyn_cast_or_null<DeclRefExpr>(E))
    return Name->getDecl();
  if (const auto *Access = dyn_cast_or_null<MemberExpr>(E))
    return Access->getMemberDecl();
  if (const auto *Access = dyn_cast_or_null<CXXDependentScopeMemberExpr>(E))
    return dyn_cast_or_null<ValueDecl>(api::resolveMember(Access));
  return nullptr;
}

const Expr *withoutCopies(const Expr *E) {
  E = api::unwrap(E);
  const auto *Copy = dyn_cast<CXXConstructExpr>(E);
  return Copy && Copy->getConstructor()->isCopyOrMoveConstructor()
             ? withoutCopies(Copy->getArg(0))
             : E;
}

std::optional<ArrayRef<Expr *>> elementsOf(const Expr *List) {
  List = withoutCopies(List);
  if (const auto *Braces = dyn_cast<InitListExpr>(List))
    return Braces->inits();
  const auto *Made = dyn_cast<CXXConstructExpr>(List);
  if (!Made || Made->getNumArgs() == 0 ||
      (Made->getNumArgs() > 1 && !Made->getArg(1)->isDefaultArgument()))
    return std::nullopt;
  return elementsOf(Made->getArg(0));
}

} // namespace clang::nntidy::facts
