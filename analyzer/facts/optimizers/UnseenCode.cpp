// Calls, constructors and destructors that cannot be followed.
#include "facts/optimizers/EventReader.h"

#include "api/Types.h"
#include "facts/engine/Reach.h"

namespace clang::nntidy::facts {

using api::TypeKind;

void EventReader::appendAnything(SourceLocation Site, Route Through) {
  Event New{EventKind::Unseen, Site};
  New.May = {true, true, true};
  New.Through = Through;
  append(std::move(New));
}

void EventReader::readUnseen(const Expr *Operand, SourceLocation Site,
                             bool MayChange) {
  const QualType Type = Operand->IgnoreParenImpCasts()->getType();
  if (const LambdaExpr *Lambda = Places.lambdaIn(Operand)) {
    const Flow *Body = All.of(Lambda->getCallOperator(), &Places);
    if (!Body || Body->hasEvents())
      appendAnything(Site);
    return;
  }
  const Reach Reaches = reachOf(Code, Type);
  const TypeKind Kind = api::kindOf(api::pointee(Type));
  const bool Direct = Reaches.Modules || Reaches.Optimizers ||
                      Places.mayListParameters(Operand);
  const bool Unknown = Reaches.Anything || Reaches.AnythingInside;
  Event New{EventKind::Unseen, Site};
  New.Type = api::pointee(Type);
  New.May = {Reaches.Tensors || Direct || Unknown,
             MayChange && (Direct || Unknown),
             MayChange &&
                 (Reaches.Optimizers || (Unknown && Kind != TypeKind::Module))};
  if (!Direct)
    New.Through = Reaches.Anything ? Route::Callback : Route::HeldCallback;
  if (Kind == TypeKind::Optimizer ||
      (Kind == TypeKind::Module && !New.May.Step))
    New.Target = Places.resolve(Operand);
  Result.LendsModule |= MayChange && Direct;
  if (New.May.Backward)
    append(std::move(New));
}

/// Whether \p Type is an optimizer or a module that cannot be cleared through
/// it.
static bool isReadOnly(QualType Type) {
  if (Type->isPointerType())
    Type = Type->getPointeeType();
  return Type.isConstQualified() && (api::kindOf(Type) == TypeKind::Optimizer ||
                                     api::kindOf(Type) == TypeKind::Module);
}

void EventReader::readUnseenCall(const api::Call &C) {
  const SourceLocation Site = C.Site->getExprLoc();
  // A forward pass computes. It neither clears nor differentiates.
  if (api::isForward(C.Callee))
    return;
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(C.Callee);
  if (!C.Callee || Code.isKnownLibrary(C.Callee) ||
      (Method && (C.Virtual || Method->getParent()->isLambda())))
    appendAnything(Site, Method && Method->getParent()->isLambda()
                             ? Route::Direct
                             : Route::Callback);
  if (C.Receiver && Method)
    readUnseen(C.Receiver, Site,
               !Method->isConst() ||
                   api::kindOf(api::pointee(C.Receiver->getType())) !=
                       TypeKind::Module);
  else if (C.ImplicitThis)
    appendAnything(Site);
  for (const Expr *Argument : C.Arguments) {
    readUnseen(Argument, Site, !isReadOnly(Argument->getType()));
    // A function is given a reference to use, and a pointer to keep.
    Result.SharesOptimizer |=
        api::isOptimizer(Argument->getType()) &&
        (C.Receiver || Argument->getType()->isPointerType());
  }
  // It can reach a global without being given it.
  if (C.Callee && Code.isUsers(C.Callee))
    append({EventKind::Unseen, Site});
}

void EventReader::noteLent(ArrayRef<const Expr *> Arguments) {
  for (const Expr *Argument : Arguments) {
    const Reach Given = reachOf(Code, Argument->getType());
    Result.LendsModule |= Given.Modules;
    Result.LendsOptimizer |= Given.Optimizers;
  }
}

void EventReader::readConstruction(const CXXConstructExpr *Construction) {
  const CXXConstructorDecl *Constructor = Construction->getConstructor();
  const TypeKind Kind = api::kindOf(Construction->getType());
  const SourceLocation Site = Construction->getExprLoc();
  if (Constructor->isCopyOrMoveConstructor() || Kind != TypeKind::Other)
    return;
  noteLent({Construction->getArgs(), Construction->getNumArgs()});
  // A thread runs the function that it is given at some time.
  if (Code.isKnownLibrary(Constructor)) {
    for (const Expr *Argument : Construction->arguments())
      if (Places.lambdaIn(Argument) || Argument->getType()->isFunctionType() ||
          api::kindOf(Argument->getType()) == TypeKind::Function)
        readUnseen(Argument, Site, /*MayChange=*/true);
    return;
  }
  if (isIdle(Constructor))
    return;
  for (const Expr *Argument : Construction->arguments()) {
    readUnseen(Argument, Site, !isReadOnly(Argument->getType()));
    Result.SharesOptimizer |= api::isOptimizer(Argument->getType());
  }
}

/// Whether a constructor or destructor is certain to leave gradients alone.
bool EventReader::isIdle(const CXXMethodDecl *Method) {
  if (!Method || !Method->isUserProvided() || !Code.isUsers(Method))
    return true;
  const FunctionDecl *Definition = Code.definitionOf(Method);
  const Flow *Body = Definition ? All.of(Definition) : nullptr;
  return Body && llvm::none_of(Body->Nodes, [](const Event &Node) {
           return Node.May.Clear || Node.Kind == EventKind::Backward ||
                  Node.Kind == EventKind::Step ||
                  Node.Kind == EventKind::ClearOptimizer ||
                  Node.Kind == EventKind::ClearModule;
         });
}

} // namespace clang::nntidy::facts
