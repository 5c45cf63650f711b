#include "api/Call.h"

#include "api/Images.h"
#include "api/Library.h"
#include "api/Precision.h"
#include "api/Runtime.h"
#include "api/Types.h"
#include "clang/AST/DeclTemplate.h"

namespace clang::nntidy::api {

const CXXRecordDecl *Call::calleeClass() const {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  return Method ? Method->getParent() : nullptr;
}

/// Overloads in a library mean the same, so any will do. Among the user's, only
/// a single one that takes \p Count arguments is certain.
template <typename Range>
static const FunctionDecl *chooseOverload(Range Candidates, unsigned Count) {
  const FunctionDecl *Chosen = nullptr;
  for (const NamedDecl *Candidate : Candidates) {
    const FunctionDecl *Function =
        Candidate->getUnderlyingDecl()->getAsFunction();
    if (!Function)
      continue;
    if (inTorchNamespace(Function) || inStandardNamespace(Function))
      return Function;
    if (Count < Function->getMinRequiredArguments() ||
        Count > Function->getNumParams())
      continue;
    if (Chosen)
      return nullptr;
    Chosen = Function;
  }
  return Chosen;
}

static DeclContextLookupResult
lookUp(const CXXDependentScopeMemberExpr *Access) {
  QualType Base = Access->getBaseType();
  if (!Access->isImplicitAccess())
    if (const auto *Inner =
            dyn_cast<CXXDependentScopeMemberExpr>(unwrap(Access->getBase())))
      if (const auto *Field = dyn_cast_or_null<FieldDecl>(resolveMember(Inner)))
        Base = Field->getType();
  DeclContextLookupResult Found;
  anyInHierarchy(classOf(Access->isArrow() ? pointee(Base) : Base),
                 [&](const CXXRecordDecl *Class) {
                   Found = Class->lookup(Access->getMember());
                   return !Found.empty();
                 });
  return Found;
}

const NamedDecl *resolveMember(const CXXDependentScopeMemberExpr *Access) {
  const DeclContextLookupResult Found = lookUp(Access);
  return Found.empty() ? nullptr : Found.front();
}

template <typename Access>
static void setReceiver(Call &Result, const Access *Member) {
  Result.ImplicitThis = Member->isImplicitAccess();
  Result.Receiver = Result.ImplicitThis ? nullptr : Member->getBase();
}

std::optional<Call> asCall(const Stmt *Statement) {
  const auto *Site = dyn_cast_or_null<CallExpr>(Statement);
  if (!Site)
    return std::nullopt;
  Call Result;
  Result.Site = Site;
  Result.Callee = Site->getDirectCallee();
  Result.Arguments.assign(Site->arg_begin(), Site->arg_end());
  const Expr *Target = Site->getCallee()->IgnoreParenImpCasts();
  DeclarationName Name;
  bool Qualified = false;

  if (const auto *Operator = dyn_cast<CXXOperatorCallExpr>(Site)) {
    Result.Operator = Operator->getOperator();
    if (!Result.Callee || isa<CXXMethodDecl>(Result.Callee)) {
      Result.Receiver = Result.Arguments.front();
      Result.Arguments.erase(Result.Arguments.begin());
    }
  } else if (const auto *Member = dyn_cast<MemberExpr>(Target);
             Member && isa<CXXMethodDecl>(Member->getMemberDecl())) {
    Result.Receiver = Member->getBase();
    Qualified = Member->hasQualifier();
  } else if (const auto *Overloads = dyn_cast<OverloadExpr>(Target)) {
    Name = Overloads->getName();
    Result.Callee = chooseOverload(Overloads->decls(), Site->getNumArgs());
    if (const auto *Method = dyn_cast<UnresolvedMemberExpr>(Overloads))
      setReceiver(Result, Method);
  } else if (const auto *Dependent =
                 dyn_cast<CXXDependentScopeMemberExpr>(Target)) {
    Name = Dependent->getMember();
    Result.Callee = chooseOverload(lookUp(Dependent), Site->getNumArgs());
    setReceiver(Result, Dependent);
  } else if (!Result.Callee) {
    Result.Receiver = Target;
    Result.Operator = OO_Call;
  }

  if (Result.Callee)
    Name = Result.Callee->getDeclName();
  if (const IdentifierInfo *Identifier = Name.getAsIdentifierInfo())
    Result.Name = Identifier->getName();
  if (actsAsMethod(Result.Callee) && !Result.Arguments.empty()) {
    Result.Receiver = Result.Arguments.front();
    Result.Arguments.erase(Result.Arguments.begin());
  }
  if (const ScalerCall Does = scalerCallOf(Result);
      Does == ScalerCall::Step || Does == ScalerCall::Unscale)
    std::swap(Result.Receiver, Result.Arguments.front());
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Result.Callee);
  Result.Virtual = Method && Method->isVirtual() && !Qualified;
  return Result;
}

QualType resultTypeOf(const Call &C) {
  return C.Callee && C.Site->isTypeDependent() ? C.Callee->getReturnType()
                                               : C.Site->getType();
}

bool isLibTorchs(const Call &C) {
  return C.Callee && inTorchNamespace(C.Callee);
}

const Expr *wrappedOperand(const Expr *Wrapper) {
  if (const auto *Cast = dyn_cast<CastExpr>(Wrapper))
    return Cast->getSubExpr();
  if (const auto *Parentheses = dyn_cast<ParenExpr>(Wrapper))
    return Parentheses->getSubExpr();
  if (const auto *Full = dyn_cast<FullExpr>(Wrapper))
    return Full->getSubExpr();
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(Wrapper))
    return Temporary->getSubExpr();
  if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(Wrapper))
    return Bound->getSubExpr();
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(Wrapper))
    return List->getSubExpr();
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(Wrapper))
    return Default->getExpr();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(Wrapper))
    return Default->getExpr();
  if (const auto *Made = dyn_cast<CXXConstructExpr>(Wrapper);
      Made && Made->getNumArgs() == 1 &&
      (runtimePartOf(Made->getType()) == RuntimePart::ModuleRef ||
       (isImageProxy(Made->getType()) && isImage(Made->getArg(0)->getType()))))
    return Made->getArg(0);
  if (const auto *Access = dyn_cast<MemberExpr>(Wrapper);
      Access && isValueOfMean(Access->getMemberDecl()))
    return Access->getBase();
  if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(Wrapper))
    return Opaque->getSourceExpr();
  if (const auto *Pack = dyn_cast<PackExpansionExpr>(Wrapper))
    return Pack->getPattern();
  return nullptr;
}

const Expr *unwrap(const Expr *Expression) {
  while (const Expr *Operand = wrappedOperand(Expression))
    Expression = Operand;
  return Expression;
}

/// The single written argument of a conversion such as `optional<bool>(true)`.
static const Expr *convertedValue(const Expr *Expression) {
  const auto *Construction = dyn_cast<CXXConstructExpr>(Expression);
  if (!Construction || Construction->getNumArgs() == 0 ||
      (Construction->getNumArgs() > 1 &&
       !Construction->getArg(1)->isDefaultArgument()))
    return nullptr;
  return Construction->getArg(0);
}

std::optional<int64_t> constantInteger(const Expr *Expression,
                                       const ASTContext &Context) {
  Expression = unwrap(Expression);
  if (const Expr *Inner = convertedValue(Expression))
    return constantInteger(Inner, Context);
  Expr::EvalResult Result;
  if (Expression->isValueDependent() ||
      !Expression->EvaluateAsInt(Result, Context))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

std::optional<StringRef> constantString(const Expr *Expression) {
  // A constant may be initialized with itself.
  for (llvm::SmallPtrSet<const Expr *, 4> Seen;
       Expression && Seen.insert(Expression).second;) {
    Expression = unwrap(Expression);
    if (const auto *Literal = dyn_cast<StringLiteral>(Expression))
      return Literal->getBytes();
    const auto *Reference = dyn_cast<DeclRefExpr>(Expression);
    const auto *Variable =
        Reference ? dyn_cast<VarDecl>(Reference->getDecl()) : nullptr;
    if (Variable && !isa<ParmVarDecl>(Variable) &&
        Variable->getType().isConstQualified())
      Expression = Variable->getInit();
    else
      Expression = convertedValue(Expression);
  }
  return std::nullopt;
}

std::string patternOf(const Expr *Name) {
  if (const std::optional<StringRef> Text = constantString(Name))
    return Text->str();
  Name = unwrap(Name);
  if (const auto *Copy = dyn_cast<CXXConstructExpr>(Name);
      Copy && Copy->getNumArgs() == 1)
    return patternOf(Copy->getArg(0));
  const auto *Sum = dyn_cast<CXXOperatorCallExpr>(Name);
  if (!Sum || Sum->getOperator() != OO_Plus || Sum->getNumArgs() != 2)
    return "*";
  return patternOf(Sum->getArg(0)) + patternOf(Sum->getArg(1));
}

} // namespace clang::nntidy::api
