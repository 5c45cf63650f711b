#include "facts/registry/Uses.h"

#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Walk.h"
#include "clang/AST/ParentMap.h"
#include "clang/AST/StmtCXX.h"

namespace clang::nntidy::facts {

using api::Operation;

namespace {

enum class Use { Plain, Neutral, ByHand, MovedInPlace, Returned, Listed };

/// Follows the value of one mention of a member up through its expression.
class UseFinder {
public:
  UseFinder(const UserCode &Code, const FunctionDecl *Function)
      : Code(Code), Function(Function), Parents(Function->getBody()) {}

  Use classify(const Expr *Value, const FieldDecl *Field,
               unsigned Aliases = 0) const;

private:
  const Stmt *consumerOf(const Expr *&Value) const;
  const VarDecl *variableOf(const DeclStmt *Declarations,
                            const Expr *Value) const;
  Use through(const VarDecl *Variable, const FieldDecl *Field,
              unsigned Aliases) const;

  const UserCode &Code;

  const FunctionDecl *Function;
  ParentMap Parents;
};

} // namespace

static const FieldDecl *fieldNamedBy(const Stmt *S) {
  if (const auto *Access = dyn_cast<MemberExpr>(S))
    return dyn_cast<FieldDecl>(Access->getMemberDecl());
  if (const auto *Access = dyn_cast<CXXDependentScopeMemberExpr>(S))
    return dyn_cast_or_null<FieldDecl>(api::resolveMember(Access));
  return nullptr;
}

/// The first node above \p Value that does something with it. \p Value becomes
/// that node's child.
const Stmt *UseFinder::consumerOf(const Expr *&Value) const {
  for (;;) {
    const Stmt *Parent = Parents.getParent(Value);
    const auto *E = dyn_cast_or_null<Expr>(Parent);
    const auto *Copy = dyn_cast_or_null<CXXConstructExpr>(E);
    if (!E ||
        !(api::wrappedOperand(E) ||
          isa<MemberExpr, UnresolvedMemberExpr, CXXDependentScopeMemberExpr>(
              E) ||
          (Copy && Copy->getConstructor()->isCopyOrMoveConstructor())))
      return Parent;
    Value = E;
  }
}

Use UseFinder::through(const VarDecl *Variable, const FieldDecl *Field,
                       unsigned Aliases) const {
  constexpr unsigned MaxAliases = 3;
  if (!Variable || Aliases == MaxAliases)
    return Use::Plain;
  // Once `x = x.to(device)` has run, later reads are of the moved tensor.
  Use Found = Use::Neutral;
  forEachStatement(Function->getBody(), [&](const Stmt *S) {
    const auto *Name = dyn_cast<DeclRefExpr>(S);
    if (Name && Name->getDecl() == Variable && Found == Use::Neutral)
      Found = classify(Name, Field, Aliases + 1);
  });
  return Found == Use::Returned ? Use::Plain : Found;
}

/// The variable that \p Value initializes; for a range, the loop's own.
const VarDecl *UseFinder::variableOf(const DeclStmt *Declarations,
                                     const Expr *Value) const {
  if (const auto *For =
          dyn_cast_or_null<CXXForRangeStmt>(Parents.getParent(Declarations));
      For && For->getRangeStmt() == Declarations)
    return For->getLoopVariable();
  for (const Decl *D : Declarations->decls())
    if (const auto *Variable = dyn_cast<VarDecl>(D);
        Variable && Variable->getInit() == Value)
      return Variable;
  return nullptr;
}

Use UseFinder::classify(const Expr *Value, const FieldDecl *Field,
                        unsigned Aliases) const {
  for (bool Whole = true;; Whole = false) {
    const Stmt *Consumer = consumerOf(Value);
    if (isa_and_nonnull<ReturnStmt>(Consumer))
      return Whole ? Use::Returned : Use::Plain;
    if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(Consumer))
      return through(variableOf(Declarations, Value), Field, Aliases);
    if (Whole && isa_and_nonnull<InitListExpr>(Consumer))
      return Use::Listed;
    const std::optional<api::Call> C = api::asCall(Consumer);
    if (!C)
      return Use::Plain;
    const bool IsReceiver =
        Value == C->Receiver || Value == C->Site->getCallee();
    const Operation How = api::operationOf(*C);
    if (Whole && !IsReceiver &&
        (How == Operation::Insert || How == Operation::Emplace))
      return Use::Listed;
    if ((C->Operator == OO_Equal && IsReceiver) || How == Operation::Describe ||
        How == Operation::Insert || How == Operation::Resize ||
        How == Operation::Emplace || C->Operator == OO_LessLess)
      return Use::Neutral;
    if (How == Operation::ReadScalars)
      return Use::ByHand;
    if (const FunctionDecl *Helper = Code.definitionOf(*C)) {
      const size_t Index =
          llvm::find(C->Arguments, Value) - C->Arguments.begin();
      return Index < Helper->getNumParams()
                 ? UseFinder(Code, Helper)
                       .through(Helper->getParamDecl(Index), Field, Aliases)
                 : Use::Plain;
    }
    Value = C->Site;
    if (How == Operation::Transfer && IsReceiver && api::movesToDevice(*C)) {
      const std::optional<api::Call> Next = api::asCall(consumerOf(Value));
      return Next && Next->Operator == OO_Equal &&
                     fieldNamedBy(api::unwrap(Next->Receiver)) == Field
                 ? Use::MovedInPlace
                 : Use::ByHand;
    }
    // Work on the tensor alone can happen before the move.
    const auto Tensors = llvm::count_if(C->Arguments, [](const Expr *Argument) {
      return api::kindOf(Argument->getType()) == api::TypeKind::Tensor;
    });
    if (!C->Callee || C->Operator == OO_Call || api::isForward(C->Callee) ||
        (How != Operation::View && Tensors > (IsReceiver ? 0 : 1)) ||
        (C->Receiver && !IsReceiver))
      return Use::Plain;
  }
}

llvm::DenseMap<SourceKey, Uses>
findUses(const UserCode &Code, const llvm::DenseSet<SourceKey> &Wanted,
         const llvm::DenseSet<SourceKey> &Construction) {
  llvm::DenseMap<SourceKey, Uses> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    if (Construction.contains(keyOf(Function)) && !api::isTransfer(Function))
      continue;
    std::optional<UseFinder> Finder;
    forEachStatement(Function->getBody(), [&](const Stmt *S) {
      const FieldDecl *Field = fieldNamedBy(S);
      if (!Field || !Wanted.contains(keyOf(Field)))
        return;
      if (!Finder)
        Finder.emplace(Code, Function);
      const Use How = Finder->classify(cast<Expr>(S), Field);
      Uses &Total = Found[keyOf(Field)];
      Total.ByHand += How == Use::ByHand;
      Total.Plain += How == Use::Plain || How == Use::Listed;
      Total.Listed |= How == Use::Listed && !api::isForward(Function);
      Total.Returned |= How == Use::Returned;
      Total.MovedInPlace |=
          How == Use::MovedInPlace || api::isTransfer(Function);
    });
  }
  return Found;
}

} // namespace clang::nntidy::facts
