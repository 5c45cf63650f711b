#include "codegen/migrate/Effects.h"

#include "api/Keys.h"
#include "api/Operations.h"
#include "api/Types.h"
#include "api/Values.h"
#include "api/tensors/Models.h"
#include "api/tensors/Wrappers.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::migrate {

using api::ListOperation;
using api::Operation;
using api::TypeKind;

bool isThis(const Expr *E) {
  E = E ? api::unwrap(E) : nullptr;
  if (const auto *Star = dyn_cast_or_null<UnaryOperator>(E);
      Star && Star->getOpcode() == UO_Deref)
    E = api::unwrap(Star->getSubExpr());
  return isa_and_nonnull<CXXThisExpr>(E);
}

bool isOnThis(const api::Call &C) {
  return C.ImplicitThis || isThis(C.Receiver);
}

std::optional<api::Role> roleRegisteredBy(const api::Call &C) {
  if (!isOnThis(C) || C.Arguments.size() < 2)
    return std::nullopt;
  switch (api::operationOf(C)) {
  case Operation::RegisterModule:
    return api::Role::Module;
  case Operation::RegisterParameter:
    return api::Role::Parameter;
  case Operation::RegisterBuffer:
    return api::Role::Buffer;
  default:
    return std::nullopt;
  }
}

/// The object of a member access; null for any other node, and in a template
/// for an implicit `this`.
static const Expr *objectOf(const Expr *E) {
  if (const auto *Access = dyn_cast<MemberExpr>(E))
    return Access->getBase();
  const auto *Access = dyn_cast<CXXDependentScopeMemberExpr>(E);
  return Access && !Access->isImplicitAccess() ? Access->getBase() : nullptr;
}

const ValueDecl *nameIn(const Expr *E) {
  E = api::unwrap(E);
  const ValueDecl *Name = facts::declarationIn(E);
  return isa_and_nonnull<VarDecl, FieldDecl, BindingDecl>(Name) &&
                 (!objectOf(E) || isThis(objectOf(E)))
             ? Name
             : nullptr;
}

const ValueDecl *wholeOf(const Expr *E) {
  E = api::unwrap(E);
  if (const ValueDecl *Name = nameIn(E))
    return Name;
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E))
    return wholeOf(Element->getBase());
  if (const Expr *Object = objectOf(E))
    return wholeOf(Object);
  const std::optional<api::Call> C = api::asCall(E);
  return C && C->subject() &&
                 llvm::is_contained({Operation::Element, Operation::Move},
                                    api::operationOf(*C))
             ? wholeOf(C->subject())
             : nullptr;
}

SmallVector<const Expr *, 4> written(ArrayRef<const Expr *> Arguments) {
  return llvm::to_vector<4>(
      Arguments.take_until(std::mem_fn(&Expr::isDefaultArgument)));
}

std::optional<SmallVector<const Expr *, 4>> constructionOf(const Expr *E) {
  if (!isa<CXXConstructExpr, CXXUnresolvedConstructExpr, ParenListExpr,
           InitListExpr>(E))
    return std::nullopt;
  SmallVector<const Expr *, 4> Arguments;
  for (const Stmt *Child : E->children())
    if (Child)
      Arguments.push_back(cast<Expr>(Child));
  return written(Arguments);
}

bool isSameObject(QualType Type, const Expr *Argument) {
  const QualType Given = api::unwrap(Argument)->getType();
  if (Given.isNull() || Given->isNullPtrType() ||
      api::kindOf(Given) == TypeKind::Module)
    return false;
  if (Type.getNonReferenceType()->getCanonicalTypeUnqualified() ==
      Given->getCanonicalTypeUnqualified())
    return true;
  switch (api::kindOf(Type)) {
  case TypeKind::Tensor:
  case TypeKind::AnyModule:
    return api::canHoldState(Given);
  case TypeKind::Handle:
    return api::canHoldState(Given) &&
           api::givesValue(api::pointee(Type), Given);
  default:
    return false;
  }
}

/// Whether a call of a method that is not const leaves its object's value as
/// it is.
static bool keepsReceiver(const api::Call &C) {
  return api::kindOf(C.Receiver->getType()) == TypeKind::Module ||
         C.Receiver->getType()->isPointerType() || C.Operator == OO_Call ||
         api::answerWithValue(C) ||
         llvm::is_contained(
             {Operation::Same, Operation::ListChildren, Operation::RunModule},
             api::operationOf(C)) ||
         llvm::is_contained({ListOperation::At, ListOperation::Front,
                             ListOperation::Back, ListOperation::Length,
                             ListOperation::IsEmpty, ListOperation::Keep},
                            api::listOperationOf(C));
}

static bool mayAssign(const facts::UserCode &Code, const FunctionDecl *Callee,
                      size_t Index) {
  if (!Callee || Index >= Callee->getNumParams())
    return false;
  const QualType Type = Callee->getParamDecl(Index)->getType();
  if (!Type->isLValueReferenceType() ||
      Type.getNonReferenceType().isConstQualified())
    return false;
  // LibTorch fills a tensor or a module in place, and its factories only
  // forward what they are given.
  if (Code.isKnownLibrary(Callee) && api::canHoldState(Type))
    return false;
  const FunctionDecl *Definition = Code.definitionOf(Callee);
  if (!Definition)
    return !Code.isKnownLibrary(Callee) || !Callee->isTemplateInstantiation() ||
           Callee->isOverloadedOperator();
  static thread_local llvm::SmallPtrSet<const FunctionDecl *, 4> Open;
  if (!Open.insert(Definition).second)
    return false;
  const bool Assigns = changedIn(Code, Definition->getBody())
                           .contains(Definition->getParamDecl(Index));
  Open.erase(Definition);
  return Assigns;
}

SmallVector<const Expr *, 2> operandsChangedBy(const facts::UserCode &Code,
                                               const Stmt *S) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(S);
      Binary && Binary->isAssignmentOp())
    return {Binary->getLHS()};
  if (const auto *Unary = dyn_cast<UnaryOperator>(S);
      Unary &&
      (Unary->isIncrementDecrementOp() || Unary->getOpcode() == UO_AddrOf))
    return {Unary->getSubExpr()};
  const std::optional<api::Call> C = api::asCall(S);
  if (!C)
    return {};
  SmallVector<const Expr *, 2> Changed;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C->Callee);
  if (C->Receiver && (!Method || !Method->isConst()) && !keepsReceiver(*C) &&
      (C->Operator == OO_Equal ||
       api::kindOf(C->Receiver->getType()) != TypeKind::Tensor))
    Changed.push_back(C->Receiver);
  const bool Trades =
      llvm::is_contained({Operation::Swap, Operation::Exchange, Operation::Tie,
                          Operation::Move, Operation::Element},
                         api::operationOf(*C)) &&
      (!C->Receiver || api::operationOf(*C) == Operation::Swap);
  for (const auto [Index, Argument] : llvm::enumerate(C->Arguments))
    if (Trades || mayAssign(Code, C->Callee, Index))
      Changed.push_back(Argument);
  return Changed;
}

llvm::SmallSetVector<const ValueDecl *, 4>
changedIn(const facts::UserCode &Code, const Stmt *Root) {
  llvm::SmallSetVector<const ValueDecl *, 4> Changed;
  SmallVector<const VarDecl *> Declared;
  llvm::DenseMap<const VarDecl *, const Expr *> Ranges;
  llvm::SmallPtrSet<const Stmt *, 8> Unwritten;
  facts::forEachStatement(Root, [&](const Stmt *S) {
    if (const auto *Loop = dyn_cast<CXXForRangeStmt>(S)) {
      Ranges[Loop->getLoopVariable()] = Loop->getRangeInit();
      for (const Stmt *Part : {Loop->getBeginStmt(), Loop->getEndStmt()})
        facts::forEachStatement(
            Part, [&](const Stmt *Each) { Unwritten.insert(Each); });
    }
    if (const auto *Declarations = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Declarations->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(D))
          Declared.push_back(Variable);
    if (!Unwritten.contains(S))
      for (const Expr *Operand : operandsChangedBy(Code, S))
        if (const ValueDecl *Name = wholeOf(Operand))
          Changed.insert(Name);
  });
  for (const VarDecl *Variable : llvm::reverse(Declared)) {
    const Expr *Bound = Ranges.lookup(Variable);
    if (Changed.remove(Variable) && Variable->getType()->isReferenceType() &&
        (Bound || Variable->getInit()))
      if (const ValueDecl *Name = wholeOf(Bound ? Bound : Variable->getInit()))
        Changed.insert(Name);
  }
  return Changed;
}

bool usesThis(const Stmt *Root) {
  llvm::SmallPtrSet<const Stmt *, 8> ForMembers;
  bool Found = false;
  facts::forEachStatement(Root, [&](const Stmt *S) {
    if (const auto *E = dyn_cast<Expr>(S); E && objectOf(E) && nameIn(E))
      facts::forEachStatement(
          E, [&](const Stmt *Part) { ForMembers.insert(Part); });
    if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
      ForMembers.insert(Lambda->capture_init_begin(),
                        Lambda->capture_init_end());
    const std::optional<api::Call> C = api::asCall(S);
    Found |= (isa<CXXThisExpr>(S) && !ForMembers.contains(S)) ||
             (C && C->ImplicitThis);
  });
  return Found;
}

static bool isIdleCall(const api::Call &C) {
  if (api::joinsText(C) || api::answerWithValue(C))
    return true;
  if (api::listOperationOf(C) != ListOperation::None)
    return llvm::is_contained({ListOperation::At, ListOperation::Front,
                               ListOperation::Back, ListOperation::Length,
                               ListOperation::IsEmpty, ListOperation::Range},
                              api::listOperationOf(C));
  if (C.Operator == OO_EqualEqual || C.Operator == OO_ExclaimEqual)
    return C.Site->getType()->isBooleanType();
  return api::operationOf(C) == Operation::Move ||
         (api::isModuleContainer(C.calleeClass()) &&
          llvm::is_contained(
              {api::ModuleCall::IsEmpty, api::ModuleCall::Length},
              api::moduleCallOf(C))) ||
         (api::operationOf(C) == Operation::Same &&
          api::kindOf(api::resultTypeOf(C)) != TypeKind::Other);
}

bool isIdle(const Expr *E, bool Counting) {
  bool Idle = true;
  facts::forEachStatement(E, [&](const Stmt *S) {
    if (const std::optional<api::Call> C = api::asCall(S)) {
      Idle &= isIdleCall(*C);
    } else if (const auto *Unary = dyn_cast<UnaryOperator>(S)) {
      Idle &= Counting || !Unary->isIncrementDecrementOp();
    } else if (const auto *Binary = dyn_cast<BinaryOperator>(S)) {
      Idle &= !Binary->isAssignmentOp();
    } else if (isa<CXXConstructExpr, CXXUnresolvedConstructExpr>(S)) {
      const QualType Type = cast<Expr>(S)->getType();
      const auto Arguments =
          constructionOf(cast<Expr>(S)).value_or(written({}));
      Idle &= api::isText(Type) ||
              (Arguments.empty() && api::kindOf(Type) == TypeKind::Tensor) ||
              (Arguments.size() == 1 && isSameObject(Type, Arguments.front()));
    } else {
      Idle &=
          !isa<CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, LambdaExpr, StmtExpr>(
              S);
    }
  });
  return Idle;
}

} // namespace clang::nntidy::migrate
