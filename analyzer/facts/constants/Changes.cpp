#include "facts/constants/Changes.h"

#include "api/Autograd.h"
#include "api/Operations.h"
#include "api/Values.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/engine/Interpreter.h"
#include "llvm/ADT/SetOperations.h"

namespace clang::nntidy::facts {

bool isMutable(const Expr *Operand) {
  const QualType Type = Operand->getType();
  if (Type.isNull())
    return false;
  const QualType Target = api::pointee(Type);
  return (Operand->isGLValue() && !Type.isConstQualified()) ||
         (Target != Type && !Target.isConstQualified() && api::classOf(Target));
}

void Changes::add(const Expr *Target, bool WithMembers, Changed &Into) const {
  if (const ValueDecl *Name = declarationIn(Target);
      Name && Target->isGLValue() && !Target->getType().isConstQualified()) {
    Into.Names.insert(Name);
    Into.Reassigned.insert(Name);
  }
  if (!WithMembers)
    return;
  // A handle that gets another module leaves the old one as it is.
  const bool IsHandle = api::kindOf(Target->getType()) == api::TypeKind::Handle;
  llvm::SmallPtrSet<const CXXRecordDecl *, 4> Seen;
  for (SmallVector<QualType> Pending{Target->getType()}; !Pending.empty();)
    api::anyInHierarchy(api::classOf(api::pointee(Pending.pop_back_val())),
                        [&](const CXXRecordDecl *Class) {
                          if (isFollowed(Code, Class) &&
                              Seen.insert(Class).second)
                            for (const FieldDecl *Field : Class->fields()) {
                              Into.Names.insert(Field);
                              if (!IsHandle)
                                Into.Reassigned.insert(Field);
                              Pending.push_back(Field->getType());
                            }
                          return false;
                        });
}

void Changes::readCall(const api::Call &C, Changed &Into) const {
  const FunctionDecl *Callee = C.Callee;
  if (api::runsModule(C) && C.Receiver && !api::isForward(Callee))
    Callee = api::forwardOf(api::classOf(api::pointee(C.Receiver->getType())));
  if (const FunctionDecl *Definition = Code.definitionOf(Callee))
    Into.Callees.insert(Definition);
  const bool IsLibrarys = Code.isKnownLibrary(C.Callee);
  const bool IsUnseen =
      !IsLibrarys && !Code.definitionOf(C) && !api::isForward(C.Callee);
  Into.CallsUnseen |= IsUnseen;
  Into.CallsIndirectly |= C.Virtual ? !IsLibrarys
                                    : C.Operator == OO_Call &&
                                          (!C.Callee || IsLibrarys) &&
                                          !api::runsModule(C);
  if (C.Receiver && (C.Operator == OO_Equal ||
                     (IsUnseen ? isMutable(C.Receiver)
                               : IsLibrarys && api::changesReceiver(C))))
    add(C.Receiver, IsUnseen || C.Operator == OO_Equal, Into);
  if (!IsLibrarys || api::changesArguments(C))
    for (const Expr *Argument : C.Arguments)
      if (isMutable(Argument))
        add(Argument,
            IsUnseen || (IsLibrarys && api::inStandardNamespace(C.Callee)),
            Into);
}

void Changes::read(const Stmt *S, Changed &Into) const {
  if (const std::optional<api::Call> C = api::asCall(S)) {
    readCall(*C, Into);
  } else if (const auto *Binary = dyn_cast<BinaryOperator>(S)) {
    if (Binary->isCompoundAssignmentOp())
      Into.Stepped.insert(declarationIn(Binary->getLHS()));
    if (Binary->isAssignmentOp()) {
      // A pointer that gets another object leaves the old one as it is.
      const bool IsPointer = Binary->getType()->isPointerType();
      add(Binary->getLHS(), /*WithMembers=*/!IsPointer, Into);
      Changed Behind;
      if (IsPointer)
        add(Binary->getLHS(), /*WithMembers=*/true, Behind);
      Into.Names.insert_range(Behind.Names);
    }
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(S)) {
    if (Unary->isIncrementDecrementOp())
      Into.Stepped.insert(declarationIn(Unary->getSubExpr()));
    if (Unary->isIncrementDecrementOp() || Unary->getOpcode() == UO_AddrOf)
      add(Unary->getSubExpr(), /*WithMembers=*/false, Into);
  } else if (const auto *Made = dyn_cast<CXXConstructExpr>(S)) {
    const FunctionDecl *Definition = Code.definitionOf(Made->getConstructor());
    if (Definition)
      Into.Callees.insert(Definition);
    if (!Code.isKnownLibrary(Made->getConstructor()) &&
        !api::isHolder(Made->getType()) &&
        !Made->getConstructor()->isCopyOrMoveConstructor())
      for (const Expr *Argument : Made->arguments())
        if (isMutable(Argument))
          add(Argument, /*WithMembers=*/!Definition, Into);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(D)) {
        if (Variable->getType()->isReferenceType() && Variable->getInit() &&
            !Variable->isImplicit())
          add(Variable->getInit(), /*WithMembers=*/false, Into);
        if (const CXXRecordDecl *Class =
                Variable->getType()->getAsCXXRecordDecl();
            isFollowed(Code, Class))
          if (const FunctionDecl *End =
                  Code.definitionOf(Class->getDestructor()))
            Into.Callees.insert(End);
      }
  } else if (const auto *Name = dyn_cast<DeclRefExpr>(S)) {
    if (const FunctionDecl *Definition =
            Code.definitionOf(dyn_cast<FunctionDecl>(Name->getDecl())))
      Into.Callees.insert(Definition);
  }
}

const Changed &Changes::own(const FunctionDecl *Definition) {
  const auto [Entry, IsNew] = Own.try_emplace(Definition);
  Changed &Found = Entry->second;
  if (IsNew)
    forEachStatement(Definition, [&](const Stmt *S) { read(S, Found); });
  return Found;
}

void Changes::readAll() {
  if (Anywhere)
    return;
  llvm::DenseSet<SourceLocation> &Names = Anywhere.emplace();
  for (const FunctionDecl *Function : Code.functions()) {
    for (const ValueDecl *Name : own(Function).Names)
      Names.insert(Name->getCanonicalDecl()->getLocation());
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Function);
        Method && Method->isVirtual())
      Indirectly.Callees.insert(Function);
    forEachStatement(Function, [&](const Stmt *S) {
      if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
        Indirectly.Callees.insert(Lambda->getCallOperator());
    });
  }
}

const Changed &Changes::by(const Stmt *Root) {
  const auto [Entry, IsNew] = Closed.try_emplace(Root);
  Changed &All = Entry->second;
  if (!IsNew)
    return All;
  forEachStatement(Root, [&](const Stmt *S) { read(S, All); });
  bool HasIndirect = false;
  for (size_t Next = 0;; ++Next) {
    if (All.CallsIndirectly && !std::exchange(HasIndirect, true)) {
      readAll();
      All.Callees.set_union(Indirectly.Callees);
    }
    if (Next == All.Callees.size())
      return All;
    const FunctionDecl *Callee = All.Callees[Next];
    const Changed &More = own(Callee);
    for (const ValueDecl *Name : More.Names)
      if (Name->getDeclContext() != Callee)
        All.Names.insert(Name);
    for (const ValueDecl *Name : More.Reassigned)
      if (Name->getDeclContext() != Callee &&
          (!isa<CXXConstructorDecl>(Callee) ||
           Name->getDeclContext() != Callee->getParent()))
        All.Reassigned.insert(Name);
    All.Callees.set_union(More.Callees);
    All.CallsUnseen |= More.CallsUnseen;
    All.CallsIndirectly |= More.CallsIndirectly;
  }
}

bool Changes::isStepped(const ValueDecl *Name) {
  const auto *Function = dyn_cast<FunctionDecl>(Name->getDeclContext());
  return Function && own(Function).Stepped.contains(Name);
}

/// Whether a branch of \p If is a part of the program, and not one step.
static bool picksWork(const UserCode &Code, const IfStmt *If) {
  bool HasLoop = false;
  forEachStatement(If, [&](const Stmt *S) { HasLoop |= isLoop(S); });
  return Code.may(If, Action::RunsModule) ||
         (HasLoop && Code.may(If, Action::UsesLibTorch));
}

bool Changes::isHandSwitch(const VarDecl *Name) {
  if (!HandSwitches) {
    llvm::DenseSet<const Decl *> &Found = HandSwitches.emplace();
    llvm::DenseSet<const Decl *> Compiled;
    const auto Add = [&](const IfStmt *If) {
      forEachStatement(If->getCond(), [&](const Stmt *S) {
        if (const auto *Variable =
                dyn_cast_or_null<VarDecl>(declarationIn(dyn_cast<Expr>(S))))
          (If->isConstexpr() ? Compiled : Found)
              .insert(Variable->getCanonicalDecl());
      });
    };
    for (const FunctionDecl *Function : Code.functions())
      forEachStatement(Function, [&](const Stmt *S) {
        if (const auto *If = dyn_cast<IfStmt>(S);
            If && (If->isConstexpr() || picksWork(Code, If)))
          Add(If);
      });
    // An `if constexpr` takes one side, and the other tests must agree with it.
    llvm::set_subtract(Found, Compiled);
  }
  return HandSwitches && HandSwitches->contains(Name->getCanonicalDecl()) &&
         !Name->isCXXForRangeDecl() && !isa<ParmVarDecl>(Name) && !ever(Name);
}

const Expr *Changes::onlyValueOf(const Expr *E) {
  E = api::unwrap(E);
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(E);
      Copy && Copy->getConstructor()->isCopyOrMoveConstructor())
    E = Copy->getArg(0);
  const auto *Variable = dyn_cast_or_null<VarDecl>(declarationIn(E));
  return Variable && Variable->isLocalVarDecl() &&
                 !Variable->isCXXForRangeDecl() && !ever(Variable)
             ? Variable->getInit()
             : nullptr;
}

bool Changes::ever(const ValueDecl *Name) {
  if (const auto *Function = dyn_cast<FunctionDecl>(Name->getDeclContext()))
    return own(Function).Names.contains(Name);
  readAll();
  return Anywhere &&
         Anywhere->contains(Name->getCanonicalDecl()->getLocation());
}

} // namespace clang::nntidy::facts
