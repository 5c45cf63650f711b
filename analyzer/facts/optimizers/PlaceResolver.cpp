#include "facts/optimizers/PlaceResolver.h"

#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Walk.h"
#include "clang/AST/StmtCXX.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

const ValueDecl *PlaceResolver::variableNamedBy(const Expr *E) {
  const auto *Name = E ? dyn_cast<DeclRefExpr>(api::unwrap(E)) : nullptr;
  return Name ? Name->getDecl() : nullptr;
}

PlaceResolver::PlaceResolver(const UserCode &Code, const FunctionDecl *Function)
    : Code(Code) {
  forEachStatement(Function, [&](const Stmt *S) {
    if (const auto *For = dyn_cast<CXXForRangeStmt>(S))
      Ranges[For->getLoopVariable()] = For->getRangeInit();
    if (const auto *Assignment = dyn_cast<BinaryOperator>(S);
        Assignment && Assignment->getOpcode() == BO_Assign)
      if (const ValueDecl *Variable = variableNamedBy(Assignment->getLHS()))
        Assigned[Variable].push_back(Assignment->getRHS());
    if (const auto *Update = dyn_cast<CompoundAssignOperator>(S))
      Changed.insert(variableNamedBy(Update->getLHS()));
    if (const auto *Update = dyn_cast<UnaryOperator>(S);
        Update && Update->isIncrementDecrementOp())
      Changed.insert(variableNamedBy(Update->getSubExpr()));
    if (isa<CXXConstructExpr, CallExpr>(S) &&
        api::isOptimizer(cast<Expr>(S)->getType()))
      forEachStatement(S, [&](const Stmt *Part) {
        Optimized.insert(variableNamedBy(dyn_cast<Expr>(Part)));
      });
    const std::optional<api::Call> C = api::asCall(S);
    const ValueDecl *Variable = C ? variableNamedBy(C->Receiver) : nullptr;
    if (!Variable)
      return;
    const Operation How = api::operationOf(*C);
    if ((C->Operator == OO_Equal || How == Operation::Reset) &&
        !C->Arguments.empty())
      Assigned[Variable].push_back(C->Arguments.front());
    else if (How == Operation::Insert || How == Operation::Emplace)
      Changed.insert(Variable);
  });
}

const Expr *PlaceResolver::stripCopies(const Expr *E) {
  for (;;) {
    E = api::unwrap(E);
    const auto *Copy = dyn_cast<CXXConstructExpr>(E);
    if (!Copy || Copy->getNumArgs() == 0 ||
        (Copy->getNumArgs() > 1 && !Copy->getArg(1)->isDefaultArgument()))
      return E;
    const TypeKind Kind = api::kindOf(E->getType());
    const QualType From = Copy->getArg(0)->getType();
    const bool Converts =
        Kind == TypeKind::Function || Kind == TypeKind::Borrowed ||
        (Kind == TypeKind::Handle &&
         (!api::isHolder(E->getType()) ||
          api::kindOf(api::pointee(From)) == TypeKind::Module));
    if (!Converts && !Copy->getConstructor()->isCopyOrMoveConstructor())
      return E;
    E = Copy->getArg(0);
  }
}

Place PlaceResolver::receiverOf(const api::Call &C) const {
  if (C.ImplicitThis)
    return {Place::Start::This, nullptr, {}};
  return C.Receiver ? resolve(C.Receiver) : Place();
}

const Expr *PlaceResolver::onlyValueOf(const Expr *Name) const {
  const auto *Variable =
      dyn_cast_or_null<VarDecl>(variableNamedBy(stripCopies(Name)));
  if (!Variable || !Variable->isLocalVarDecl() || Assigned.contains(Variable) ||
      Changed.contains(Variable) || Ranges.contains(Variable))
    return nullptr;
  return Variable->getInit();
}

const LambdaExpr *PlaceResolver::lambdaIn(const Expr *E) const {
  for (unsigned Depth = 0; E && Depth < MaxDepth; ++Depth, E = onlyValueOf(E))
    if (const auto *Lambda = dyn_cast<LambdaExpr>(stripCopies(E)))
      return Lambda;
  return nullptr;
}

Place PlaceResolver::resolveVariable(const ValueDecl *Variable,
                                     unsigned Depth) const {
  // While its values are being read, as in `x = f(x)`, it stands for itself.
  const auto [Known, IsNew] = Resolved.try_emplace(
      Variable, Place{Place::Start::Variable, Variable, {}});
  if (!IsNew)
    return Known->second;
  const Place Found = resolveValues(Variable, Depth);
  return Resolved[Variable] = Found;
}

Place PlaceResolver::resolveValues(const ValueDecl *Variable,
                                   unsigned Depth) const {
  if (const Expr *Range = Ranges.lookup(Variable)) {
    Place Element = resolve(Range, Depth);
    Element.Path.push_back(
        {nullptr, llvm::hash_value(Variable), /*Varies=*/true});
    return Element;
  }
  Place Own{Place::Start::Variable, Variable, {}};
  // A part of a pair or struct that was taken apart.
  Own.Vague = isa<BindingDecl>(Variable);
  const auto *Local = dyn_cast<VarDecl>(Variable);
  SmallVector<const Expr *, 1> Values = Assigned.lookup(Variable);
  if (Local && Local->isLocalVarDecl() && Local->getInit())
    Values.push_back(Local->getInit());
  for (const Expr *Value : Values) {
    Place Other = resolve(Value, Depth);
    // A pointer that is moved along an array.
    if (Changed.contains(Variable) && Variable->getType()->isPointerType())
      Other.Path.push_back(
          {nullptr, llvm::hash_value(Variable), /*Varies=*/true});
    if (Values.size() == 1 && Other.isKnown() && Local &&
        Local->isLocalVarDecl())
      return Other;
    // Only a reference or a pointer can be a second name for an object.
    Own.Vague |= Other.isKnown() || Other.Vague;
  }
  return Own;
}

Place PlaceResolver::elementOf(Place Collection, const Expr *Index) const {
  Place::Step &Element = Collection.Path.emplace_back();
  if (const std::optional<int64_t> Number =
          api::constantInteger(Index, Code.context())) {
    Element.Key = llvm::hash_value(*Number);
  } else if (const std::optional<StringRef> Text = api::constantString(Index)) {
    Element.Key = llvm::hash_value(*Text);
  } else {
    const ValueDecl *Counter = variableNamedBy(Index);
    Element.Key = Counter ? llvm::hash_value(Counter) : llvm::hash_value(Index);
    Element.Varies = true;
  }
  return Collection;
}

Place PlaceResolver::resolveCall(const api::Call &C, unsigned Depth) const {
  const Expr *Subject = C.subject();
  const Operation How = api::operationOf(C);
  Place Base = Subject ? resolve(Subject, Depth) : Place();
  if (How == Operation::Same || How == Operation::Move)
    return Base;
  if (How == Operation::Element || How == Operation::ListChildren) {
    // An iterator already stands for the elements.
    if (api::kindOf(Subject ? Subject->getType() : QualType()) ==
        TypeKind::Iterator)
      return Base;
    return elementOf(std::move(Base), C.Receiver && C.Arguments.size() == 1
                                          ? C.Arguments.front()
                                          : C.Site);
  }
  if (Code.isKnownLibrary(C.Callee))
    return {};

  const FunctionDecl *Definition = Code.definitionOf(C);
  const auto *Body =
      Definition ? dyn_cast<CompoundStmt>(Definition->getBody()) : nullptr;
  const auto *Return = Body && Body->size() == 1
                           ? dyn_cast<ReturnStmt>(Body->body_front())
                           : nullptr;
  if (Return && Return->getRetValue()) {
    SmallVector<Place, 4> Arguments;
    for (const Expr *Argument : C.Arguments)
      Arguments.push_back(resolve(Argument, Depth + MaxDepth / 4));
    return substitute(resolve(Return->getRetValue(), Depth + MaxDepth / 4),
                      Definition, Base, Arguments);
  }
  // A factory makes a new object. A getter may return any that exists.
  Place Result;
  if (C.Receiver && C.Callee && C.Arguments.empty()) {
    Result = std::move(Base);
    Result.Path.push_back({C.Callee});
  }
  Result.Vague = C.Site->isGLValue() || C.Site->getType()->isPointerType() ||
                 Result.isKnown();
  return Result;
}

Place PlaceResolver::resolve(const Expr *E, unsigned Depth) const {
  Place Result;
  if (++Depth > MaxDepth) {
    Result.Vague = true;
    return Result;
  }
  E = stripCopies(E);
  if (isa<CXXThisExpr>(E)) {
    Result.From = Place::Start::This;
  } else if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(E)) {
    Result.Null = true;
  } else if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
    return resolveVariable(Name->getDecl(), Depth);
  } else if (const auto *Access = dyn_cast<MemberExpr>(E)) {
    if (isa<VarDecl>(Access->getMemberDecl()))
      return resolveVariable(Access->getMemberDecl(), Depth);
    Result = resolve(Access->getBase(), Depth);
    Result.Path.push_back({Access->getMemberDecl()});
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(E)) {
    return resolve(Unary->getSubExpr(), Depth);
  } else if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
    return elementOf(resolve(Subscript->getBase(), Depth), Subscript->getIdx());
  } else if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    Place Then = resolve(Choice->getTrueExpr(), Depth + MaxDepth / 4);
    Place Else = resolve(Choice->getFalseExpr(), Depth + MaxDepth / 4);
    if (Then.Null || Else.Null)
      return Then.Null ? Else : Then;
    Result.Vague = Then.isKnown() || Else.isKnown() || Then.Vague || Else.Vague;
  } else if (const std::optional<api::Call> C = api::asCall(E)) {
    return resolveCall(*C, Depth);
  }
  return Result;
}

} // namespace clang::nntidy::facts
