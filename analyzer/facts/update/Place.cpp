#include "facts/update/Place.h"

#include "api/Operations.h"
#include "api/Types.h"
#include "facts/Walk.h"
#include "clang/AST/StmtCXX.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

/// Chains of aliases and getters are followed this far.
constexpr unsigned MaxDepth = 24;

bool Place::isPrefixOf(const Place &Other) const {
  return isKnown() && From == Other.From && Root == Other.Root &&
         Path.size() <= Other.Path.size() &&
         std::equal(Path.begin(), Path.end(), Other.Path.begin());
}

bool Place::operator==(const Place &Other) const {
  return isPrefixOf(Other) && Path.size() == Other.Path.size();
}

const ValueDecl *Place::name() const {
  for (const Step &Each : llvm::reverse(Path))
    if (Each.Member)
      return Each.Member;
  return Root;
}

QualType Place::type() const {
  const ValueDecl *Last = Path.empty() ? Root : Path.back().Member;
  return Last ? api::pointee(Last->getType()) : QualType();
}

static bool isIndirect(const Place &P) {
  return llvm::any_of(P.Path, [](const Place::Step &Each) {
    return !Each.Member ||
           api::kindOf(Each.Member->getType()) == TypeKind::Handle ||
           Each.Member->getType()->isReferenceType() ||
           Each.Member->getType()->isPointerType();
  });
}

bool mayAlias(const Place &A, const Place &B) {
  if (A.Null || B.Null)
    return false;
  if (!A.isKnown() || !B.isKnown() || A.Vague || B.Vague || A.isPrefixOf(B) ||
      B.isPrefixOf(A))
    return true;
  const bool Siblings =
      A.From == B.From && A.Root == B.Root && A.Path.size() == B.Path.size() &&
      std::equal(A.Path.begin(), A.Path.end() - 1, B.Path.begin()) &&
      !A.Path.back().Varies && !B.Path.back().Varies;
  return !Siblings && (isIndirect(A) || isIndirect(B));
}

Place substitute(const Place &Inner, const FunctionDecl *Callee,
                 const Place &Receiver, ArrayRef<Place> Arguments) {
  const Place *Outer = nullptr;
  const auto *Method = dyn_cast<CXXMethodDecl>(Callee);
  // A lambda's `this` is that of the function around it.
  if (Inner.From == Place::Start::This &&
      !(Method && Method->getParent()->isLambda()))
    Outer = &Receiver;
  if (const auto *Parameter = dyn_cast_or_null<ParmVarDecl>(Inner.Root);
      Parameter && Parameter->getDeclContext() == Callee &&
      Parameter->getFunctionScopeIndex() < Arguments.size())
    Outer = &Arguments[Parameter->getFunctionScopeIndex()];
  if (!Outer)
    return Inner;
  Place Result = *Outer;
  Result.Path.append(Inner.Path);
  Result.Vague |= Inner.Vague;
  // A call on a list that the callee walks would otherwise grow without end.
  if (Result.Path.size() > MaxDepth)
    return {};
  return Result;
}

static const ValueDecl *variableNamedBy(const Expr *E) {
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
        api::kindOf(api::pointee(cast<Expr>(S)->getType())) ==
            TypeKind::Optimizer)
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

/// \p E without wrappers, copies and conversions between handles.
static const Expr *stripCopies(const Expr *E) {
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

std::pair<QualType, SmallVector<const Expr *, 4>>
PlaceResolver::constructionIn(const Expr *E) const {
  E = stripCopies(E);
  if (const auto *New = dyn_cast<CXXNewExpr>(E); New && New->getInitializer())
    return constructionIn(New->getInitializer());
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(E)) {
    if (api::kindOf(E->getType()) == TypeKind::Handle &&
        !api::isHolder(E->getType()))
      return {};
    return {api::pointee(E->getType()),
            llvm::to_vector_of<const Expr *, 4>(Construction->arguments())};
  }
  const std::optional<api::Call> C = api::asCall(E);
  if (!C || (api::operationOf(*C) != Operation::Make &&
             api::operationOf(*C) != Operation::Emplace))
    return {};
  const api::Forwarding Made = api::forwardingOf(*C);
  return {Made.Type, llvm::to_vector<4>(Made.Arguments)};
}

/// Whether \p E names a tensor that is no module's: a local one made from
/// nothing, or a member of a class that is not a module.
bool PlaceResolver::isFreeTensor(const Expr *E) const {
  if (api::kindOf(E->getType()) != TypeKind::Tensor)
    return false;
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return isa<CXXThisExpr>(api::unwrap(Member->getBase())) &&
           !api::isModule(
               api::classOf(api::pointee(Member->getBase()->getType())));
  const Expr *Value = onlyValueOf(E);
  bool FromNothing = Value != nullptr;
  forEachStatement(Value, [&](const Stmt *S) {
    if (const auto *Name = dyn_cast<DeclRefExpr>(S))
      FromNothing &= !Code.isUsers(Name->getDecl()) ||
                     Name->getType()->isScalarType() ||
                     api::kindOf(Name->getType()) == TypeKind::Placement;
    FromNothing &= !isa<CXXThisExpr>(S);
  });
  return FromNothing;
}

SmallVector<Place, 1> PlaceResolver::ownersFromFactory(const Expr *E) const {
  const std::optional<api::Call> C = api::asCall(stripCopies(E));
  if (!C || C->Receiver)
    return {};
  SmallVector<const Expr *, 1> Lists;
  llvm::copy_if(C->Arguments, std::back_inserter(Lists),
                [](const Expr *Argument) {
                  return llvm::any_of(
                      api::leavesOf(Argument->getType()), [](QualType Leaf) {
                        return api::kindOf(Leaf) == TypeKind::Tensor ||
                               api::kindOf(Leaf) == TypeKind::Module;
                      });
                });
  return Lists.size() == 1 ? ownersOf(Lists.front()) : SmallVector<Place, 1>();
}

SmallVector<Place, 1> PlaceResolver::ownersOf(const Expr *E) const {
  SmallVector<Place, 1> Owners;
  SmallVector<const Expr *, 4> Pending{E};
  for (unsigned Steps = 0; !Pending.empty(); ++Steps) {
    const Expr *Next = stripCopies(Pending.pop_back_val());
    const std::optional<api::Call> C = api::asCall(Next);
    if (Steps > 4 * MaxDepth)
      return {};
    if (isa<CXXDefaultArgExpr>(Next) ||
        api::kindOf(Next->getType()) == TypeKind::Options)
      continue;
    if (C && api::operationOf(*C) == Operation::ListParameters) {
      Owners.push_back(C->Receiver ? resolve(C->Receiver) : Place());
      if (!Owners.back().isKnown())
        return {};
    } else if (isFreeTensor(Next)) {
      Owners.push_back(resolve(Next));
    } else if (const Expr *Value = onlyValueOf(Next)) {
      Pending.push_back(Value);
    } else if (isa<CXXConstructExpr, InitListExpr>(Next)) {
      for (const Stmt *Child : Next->children())
        if (const auto *Part = cast<Expr>(Child); !Part->isDefaultArgument())
          Pending.push_back(Part);
    } else if (!C || api::operationOf(*C) != Operation::Make) {
      return {};
    }
  }
  return Owners;
}

bool PlaceResolver::mayListParameters(const Expr *E) const {
  const SmallVector<QualType, 2> Parts = api::partsOf(E->getType());
  if (Parts.size() != 1 || api::kindOf(Parts.front()) != TypeKind::Tensor)
    return false;
  // A member or a parameter may hold anything.
  const auto *Variable =
      dyn_cast_or_null<VarDecl>(variableNamedBy(stripCopies(E)));
  if (Variable ? !Variable->isLocalVarDecl() || Optimized.contains(Variable)
               : stripCopies(E)->isGLValue())
    return true;
  return !ownersOf(E).empty();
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
    const Place Other = resolve(Value, Depth);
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
  const Expr *Subject =
      C.Receiver || C.Arguments.empty() ? C.Receiver : C.Arguments.front();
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
