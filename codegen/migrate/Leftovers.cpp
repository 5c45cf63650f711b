#include "codegen/migrate/Leftovers.h"

#include "api/Keys.h"
#include "api/Values.h"
#include "codegen/migrate/Effects.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "clang/AST/Attr.h"

namespace clang::nntidy::migrate {

static bool contains(const Stmt *Outer, const Stmt *Inner) {
  bool Found = false;
  facts::forEachStatement(Outer, [&](const Stmt *S) { Found |= S == Inner; });
  return Found;
}

static const BinaryOperator *asComma(const Stmt *S) {
  const auto *E = dyn_cast<Expr>(S);
  const auto *Comma = E ? dyn_cast<BinaryOperator>(api::unwrap(E)) : nullptr;
  return Comma && Comma->isCommaOp() ? Comma : nullptr;
}

/// The target and the value of `a = b`.
static std::pair<const Expr *, const Expr *> assignmentIn(const Expr *E) {
  if (const auto *Plain = dyn_cast<BinaryOperator>(E);
      Plain && Plain->getOpcode() == BO_Assign)
    return {Plain->getLHS(), Plain->getRHS()};
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(E);
  if (Call && Call->getOperator() == OO_Equal)
    return {Call->getArg(0), Call->getArg(1)};
  return {};
}

/// \p E without the conversions between handles.
static const Expr *withoutConversions(const Expr *E) {
  E = api::unwrap(E);
  const auto *Made = dyn_cast<CXXConstructExpr>(E);
  return Made && Made->getNumArgs() > 0 &&
                 isSameObject(Made->getType(), Made->getArg(0))
             ? withoutConversions(Made->getArg(0))
             : E;
}

/// `register_module("fc", fc)`, also with `fc =` in front.
bool Leftovers::onlyRegisters(const Expr *E) const {
  const auto [Target, Source] = assignmentIn(api::unwrap(E));
  const auto *Site =
      dyn_cast<CallExpr>(withoutConversions(Source ? Source : E));
  if (!Site || !Built.Sites.contains(Site) || !isIdle(Site->getArg(1)) ||
      llvm::any_of(Members.Slots, [&](const Slot &Each) {
        return !Each.Field && Each.Site == Site;
      }))
    return false;
  return !Target ||
         (nameIn(Target) &&
          nameIn(Target) == nameIn(withoutConversions(Site->getArg(1))));
}

/// A block, a branch or a loop with nothing left to do.
bool Leftovers::isHollow(const Stmt *S) const {
  if (const BinaryOperator *Comma = asComma(S))
    return Dead.contains(Comma->getLHS()) && Dead.contains(Comma->getRHS());
  if (!isa<CompoundStmt, IfStmt, ForStmt, CXXForRangeStmt>(S) ||
      S->children().empty())
    return false;
  for (const Stmt *Child : S->children())
    if (Child && facts::isStatementOf(S, Child) && !Dead.contains(Child))
      return false;
  if (const auto *If = dyn_cast<IfStmt>(S))
    return !If->getInit() && !If->getConditionVariable() &&
           isIdle(If->getCond());
  if (const auto *Range = dyn_cast<CXXForRangeStmt>(S))
    return !Range->getInit() && isIdle(Range->getRangeInit());
  const auto *For = dyn_cast<ForStmt>(S);
  if (!For)
    return true;
  const auto *Counter = dyn_cast_or_null<DeclStmt>(For->getInit());
  return Counter && isIdle(For->getCond()) &&
         isIdle(For->getInc(), /*Counting=*/true) &&
         llvm::all_of(
             Counter->children(),
             [](const Stmt *Each) { return isIdle(cast<Expr>(Each)); }) &&
         llvm::all_of(changedIn(Code, For->getInc()), [&](const Decl *Name) {
           return llvm::is_contained(Counter->decls(), Name);
         });
}

bool Leftovers::isDropped(const Stmt *S) const {
  return covers(S) ||
         llvm::any_of(Keys, [&](const Expr *Key) { return contains(Key, S); });
}

/// Drops a counter or a name that only keys read, and the statements that
/// advance it.
bool Leftovers::dropVariable(const DeclStmt *Declaration) {
  const auto *Variable = Declaration->isSingleDecl()
                             ? dyn_cast<VarDecl>(Declaration->getSingleDecl())
                             : nullptr;
  if (!Variable ||
      !(Variable->getType()->isIntegerType() ||
        api::isText(Variable->getType())) ||
      !isIdle(Variable->getInit()))
    return false;
  SmallVector<const Stmt *> Updates;
  bool IsRead = false, IsNeeded = false;
  facts::forEachStatement(Body, [&](const Stmt *S) {
    for (const Stmt *Child : S->children())
      if (const auto *Step = dyn_cast_or_null<UnaryOperator>(Child);
          Step && Step->isIncrementDecrementOp() && isa<CompoundStmt>(S) &&
          nameIn(Step->getSubExpr()) == Variable)
        Updates.push_back(Step);
    const auto *Name = dyn_cast<DeclRefExpr>(S);
    if (Name && Name->getDecl() == Variable &&
        (Updates.empty() || llvm::none_of(Updates, [&](const Stmt *Each) {
           return contains(Each, S);
         })))
      (isDropped(S) ? IsRead : IsNeeded) = true;
  });
  if (!IsRead || IsNeeded)
    return false;
  Dead.insert(Updates.begin(), Updates.end());
  return true;
}

Leftovers::Leftovers(const facts::UserCode &Code, const FunctionDecl *Function,
                     const Construction &Built, const Layout &Members)
    : Code(Code), Function(Function), Body(Function->getBody()), Built(Built),
      Members(Members) {
  for (const auto &[Site, In] : Built.Sites)
    if (In == Function)
      for (const auto [Index, Argument] : llvm::enumerate(Site->arguments()))
        if (Index != 1)
          Keys.push_back(Argument);
  SmallVector<const Stmt *> Statements;
  facts::forEachStatement(Body, [&](const Stmt *S) {
    for (const Stmt *Child : S->children())
      if (Child && facts::isStatementOf(S, Child))
        Statements.push_back(Child);
  });
  for (size_t Index = 0; Index < Statements.size(); ++Index)
    if (const BinaryOperator *Comma = asComma(Statements[Index]))
      Statements.append({Comma->getLHS(), Comma->getRHS()});
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const Stmt *S : llvm::reverse(Statements))
      if (!Dead.contains(S) &&
          (isHollow(S) || (isa<Expr>(S) && onlyRegisters(cast<Expr>(S))) ||
           (isa<DeclStmt>(S) && dropVariable(cast<DeclStmt>(S)))))
        Changed |= Dead.insert(S);
  // The braces of a branch that stays are kept, unless it is an `else`.
  llvm::SmallPtrSet<const Stmt *, 4> Otherwise;
  for (const Stmt *S : Statements)
    if (const auto *If = dyn_cast<IfStmt>(S))
      Otherwise.insert(If->getElse());
  for (const Stmt *S : Statements)
    if (isa<CompoundStmt>(S) && !Otherwise.contains(S))
      Dead.remove(S);
}

bool Leftovers::covers(const Stmt *S) const {
  return llvm::any_of(Dead,
                      [&](const Stmt *Each) { return contains(Each, S); });
}

SmallVector<const Stmt *> Leftovers::outermost() const {
  SmallVector<const Stmt *> Found;
  for (const Stmt *S : Dead)
    if (llvm::none_of(Dead, [&](const Stmt *Other) {
          return Other != S && contains(Other, S);
        }))
      Found.push_back(S);
  return Found;
}

SmallVector<const VarDecl *> Leftovers::unusedVariables() const {
  llvm::MapVector<const VarDecl *, bool> IsNeeded;
  facts::forEachStatement(Function, [&](const Stmt *S) {
    const auto *Name = dyn_cast<DeclRefExpr>(S);
    if (const auto *Variable =
            Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
        Variable && Variable->getDeclContext() == Function &&
        !Variable->isImplicit())
      IsNeeded[Variable] |= !isDropped(S);
  });
  SmallVector<const VarDecl *> Found;
  for (const auto &[Variable, Needed] : IsNeeded)
    if (!Needed && !Variable->hasAttr<UnusedAttr>() &&
        (isa<ParmVarDecl>(Variable) || Variable->isCXXForRangeDecl()) &&
        llvm::none_of(Dead, [&, Own = Variable](const Stmt *Each) {
          return Each->getSourceRange().fullyContains(Own->getSourceRange());
        }))
      Found.push_back(Variable);
  return Found;
}

Refused Leftovers::findSharedCounter() const {
  for (const Expr *Key : Keys) {
    const auto IsGone = [&](const ValueDecl *Name) {
      bool Gone = false;
      facts::forEachStatement(Body, [&](const Stmt *S) {
        const auto *Declaration = dyn_cast<DeclStmt>(S);
        Gone |= Declaration && llvm::is_contained(Declaration->decls(), Name) &&
                covers(S);
      });
      return Gone;
    };
    if (!isIdle(Key, /*Counting=*/true) ||
        !llvm::all_of(changedIn(Code, Key), IsGone))
      return Refusal{Key->getBeginLoc(),
                     "computing this key does something that other code needs"};
  }
  return std::nullopt;
}

} // namespace clang::nntidy::migrate
