#include "facts/module/Uses.h"

#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Walk.h"
#include "clang/AST/ParentMap.h"

namespace clang::nntidy::facts {

using api::Operation;

namespace {

enum class Use { Plain, Neutral, ByHand, MovedInPlace, Returned };

/// Follows the value of one mention of a member up through its expression.
class UseFinder {
public:
  explicit UseFinder(const FunctionDecl *Function)
      : Function(Function), Parents(Function->getBody()) {}

  Use classify(const Expr *Value, const FieldDecl *Field,
               unsigned Aliases = 0) const;

private:
  const Stmt *consumerOf(const Expr *&Value) const;
  Use throughVariable(const DeclStmt *Declarations, const Expr *Value,
                      const FieldDecl *Field, unsigned Aliases) const;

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

static bool movesToDevice(const api::Call &C) {
  return C.Name != "to" || llvm::any_of(C.Arguments, [](const Expr *Argument) {
           const api::TypeKind Kind = api::kindOf(Argument->getType());
           return Argument->isTypeDependent() ||
                  Kind == api::TypeKind::Placement ||
                  Kind == api::TypeKind::Tensor;
         });
}

Use UseFinder::throughVariable(const DeclStmt *Declarations, const Expr *Value,
                               const FieldDecl *Field, unsigned Aliases) const {
  constexpr unsigned MaxAliases = 2;
  if (Aliases == MaxAliases)
    return Use::Plain;
  Use Found = Use::Neutral;
  for (const Decl *D : Declarations->decls()) {
    const auto *Variable = dyn_cast<VarDecl>(D);
    if (!Variable || Variable->getInit() != Value)
      continue;
    // Once `x = x.to(device)` has run, later reads are of the moved tensor.
    bool Moved = false;
    forEachStatement(Function->getBody(), [&](const Stmt *S) {
      const auto *Name = dyn_cast<DeclRefExpr>(S);
      if (!Name || Name->getDecl() != Variable || Moved || Found == Use::Plain)
        return;
      const Use Next = classify(Name, Field, Aliases + 1);
      Moved = Next == Use::ByHand;
      if (Next != Use::Neutral)
        Found = Next == Use::Returned ? Use::Plain : Next;
    });
  }
  return Found;
}

Use UseFinder::classify(const Expr *Value, const FieldDecl *Field,
                        unsigned Aliases) const {
  for (bool Whole = true;; Whole = false) {
    const Stmt *Consumer = consumerOf(Value);
    if (isa_and_nonnull<ReturnStmt>(Consumer))
      return Whole ? Use::Returned : Use::Plain;
    if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(Consumer))
      return throughVariable(Declarations, Value, Field, Aliases);
    const std::optional<api::Call> C = api::asCall(Consumer);
    if (!C)
      return Use::Plain;
    const bool IsReceiver =
        Value == C->Receiver || Value == C->Site->getCallee();
    const Operation How = api::operationOf(*C);
    if ((C->Operator == OO_Equal && IsReceiver) || How == Operation::Describe ||
        How == Operation::Insert || How == Operation::Emplace ||
        C->Operator == OO_LessLess)
      return Use::Neutral;
    if (How == Operation::ReadScalars)
      return Use::ByHand;
    Value = C->Site;
    if (How == Operation::Transfer && IsReceiver && movesToDevice(*C)) {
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
        Tensors > (IsReceiver ? 0 : 1) || (C->Receiver && !IsReceiver))
      return Use::Plain;
  }
}

llvm::DenseMap<SourceKey, Uses>
findUses(const UserCode &Code, const llvm::DenseSet<SourceKey> &Construction) {
  llvm::DenseMap<SourceKey, Uses> Found;
  for (const FunctionDecl *Function : Code.functions()) {
    if (Construction.contains(keyOf(Function)) && !api::isTransfer(Function))
      continue;
    std::optional<UseFinder> Finder;
    forEachStatement(Function->getBody(), [&](const Stmt *S) {
      const FieldDecl *Field = fieldNamedBy(S);
      if (!Field || !Code.isUsers(Field) ||
          !api::isModule(cast<CXXRecordDecl>(Field->getParent())))
        return;
      if (!Finder)
        Finder.emplace(Function);
      const Use How = Finder->classify(cast<Expr>(S), Field);
      Uses &Total = Found[keyOf(Field)];
      Total.ByHand += How == Use::ByHand;
      Total.Plain += How == Use::Plain;
      Total.Returned |= How == Use::Returned;
      Total.MovedInPlace |=
          How == Use::MovedInPlace || api::isTransfer(Function);
    });
  }
  return Found;
}

} // namespace clang::nntidy::facts
