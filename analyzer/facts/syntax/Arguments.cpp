#include "facts/syntax/Arguments.h"

#include "api/Arguments.h"
#include "api/Operations.h"
#include "api/Optimizers.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

/// The latest value that the text gives the variable \p Name before that place,
/// or all the values of a member.
static SmallVector<const Expr *, 2> valuesOf(const UserCode &Code,
                                             const Expr *Name) {
  SmallVector<const Expr *, 2> Found;
  const ValueDecl *Named = declarationIn(Name);
  if (!Named)
    return Found;
  const auto *Variable = dyn_cast<VarDecl>(Named);
  if (Variable && Variable->hasInit() && !isa<ParmVarDecl>(Variable))
    Found.push_back(Variable->getInit());
  for (const References::Reference &Each : Code.references().to(Named)) {
    const std::optional<api::Call> C = Code.references().callOn(Each.Site);
    if (!C || C->Site->getSourceRange().fullyContains(Name->getSourceRange()) ||
        (Variable && Name->getBeginLoc() < Each.Site->getBeginLoc()) ||
        (C->Operator != OO_Equal &&
         api::operationOf(*C) != api::Operation::InPlace))
      continue;
    if (Variable)
      Found.clear();
    // A branch that lies beside the place says nothing of the value there.
    if (const Stmt *Block = Path(Code, C->Site->getExprLoc()).holder();
        Variable && (!Block || !Block->getSourceRange().fullyContains(
                                   Name->getSourceRange())))
      continue;
    Found.push_back(C->Operator == OO_Equal ? C->Arguments.front() : C->Site);
  }
  return Found;
}

static bool holdsLogProbabilities(const UserCode &Code, const Expr *Tensor) {
  const auto Gives = [](const Expr *E) {
    const std::optional<api::Call> C = api::asCall(withoutCopies(E));
    return C && api::givesLogProbabilities(*C);
  };
  return Gives(Tensor) || llvm::any_of(valuesOf(Code, Tensor), Gives);
}

/// A tiny positive fill is right for weights that are divided by their sum. It
/// is wrong for scores, which the next thing that is done with them shows.
static bool fillsScores(const UserCode &Code, const api::Call &Fill) {
  const References &Uses = Code.references();
  // `d.masked_fill(d == 0, tiny)` puts a floor under it.
  if (const ValueDecl *Filled = declarationIn(Fill.subject());
      Filled && llvm::any_of(Fill.Arguments, [&](const Expr *Mask) {
        const std::optional<api::Call> Test = api::asCall(api::unwrap(Mask));
        return Test && declarationIn(Test->subject()) == Filled;
      }))
    return false;
  const std::optional<api::Call> User = api::asCall(Uses.userOf(Fill.Site));
  const ValueDecl *Kept = Uses.variableFrom(Fill.Site);
  if (!Kept)
    Kept = declarationIn(User && User->Operator == OO_Equal ? User->Receiver
                         : Fill.Site->isLValue()            ? Fill.Receiver
                                                            : nullptr);
  const Expr *Result = Fill.Site;
  if (Kept)
    for (const References::Reference &Each : llvm::reverse(Uses.to(Kept)))
      if (Fill.Site->getEndLoc() < Each.Site->getBeginLoc() &&
          !(Uses.callOn(Each.Site).value_or(api::Call()).Operator == OO_Equal))
        Result = Each.Site;
  std::optional<api::Call> Next = Uses.callOn(Result);
  if (!Next)
    Next = api::asCall(Uses.userOf(Result));
  return Next ? api::takesScores(*Next)
              : isa_and_nonnull<ReturnStmt>(Uses.userOf(Result));
}

static bool isSmallestPositive(const UserCode &Code, const Expr *Number) {
  const Expr *Value = Code.changes().onlyValueOf(Number);
  return api::isSmallestPositive(Value ? Value : Number, Code.context());
}

static bool keepsOrder(const UserCode &Code, const Expr *Axes) {
  const auto List = elementsOf(Axes).value_or(ArrayRef<Expr *>());
  return List.size() > 1 &&
         llvm::all_of(llvm::enumerate(List), [&](const auto &Each) {
           return api::constantInteger(Each.value(), Code.context()) ==
                  static_cast<int64_t>(Each.index());
         });
}

static bool isInBraces(const Expr *Argument) {
  const auto *Made = dyn_cast<CXXConstructExpr>(api::unwrap(Argument));
  return Made && Made->isListInitialization() &&
         !isa<CXXTemporaryObjectExpr>(Made) && Made->getNumArgs() == 1 &&
         Made->getArg(0)->getType()->isIntegerType();
}

static std::optional<MisreadArgument> read(const UserCode &Code,
                                           const api::Call &C) {
  if (const Expr *Order = api::orderOfNorm(C); Order && isInBraces(Order))
    return {{MisreadArgument::NormOrder, C, Order}};
  if (api::ignoresValues(C)) {
    const std::optional<api::Call> Inner =
        api::asCall(api::unwrap(C.Arguments.front()));
    const Expr *Number = Inner ? api::numberIn(*Inner) : nullptr;
    // `x * 1.0` and `x + 0.0` are there for the dtype.
    if (const double Value =
            Number ? api::constantNumber(Number, Code.context()).value_or(2)
                   : 0;
        Value != 0 && Value != 1)
      return {{MisreadArgument::IgnoredArithmetic, C,
               api::unwrap(C.Arguments.front())}};
  }
  if (const Expr *Bound = api::lowerBoundOf(C);
      Bound && isSmallestPositive(Code, Bound) &&
      holdsLogProbabilities(Code, C.subject()))
    return {{MisreadArgument::PositiveBound, C, Bound}};
  if (const Expr *Fill = api::fillOf(C);
      Fill && isSmallestPositive(Code, Fill) &&
      (fillsScores(Code, C) || holdsLogProbabilities(Code, C.subject())))
    return {{MisreadArgument::PositiveFill, C, Fill}};
  if (const Expr *Axes = api::permutationOf(C); Axes && keepsOrder(Code, Axes))
    return {{MisreadArgument::SameOrder, C, Axes}};
  return std::nullopt;
}

std::vector<MisreadArgument> findMisreadArguments(const UserCode &Code) {
  std::vector<MisreadArgument> Found;
  for (const FunctionDecl *Function : Code.functions())
    forEachStatement(Function, [&](const Stmt *S) {
      if (const std::optional<api::Call> C = api::asCall(S);
          C && !C->Arguments.empty())
        if (const std::optional<MisreadArgument> Wrong = read(Code, *C))
          Found.push_back(*Wrong);
    });
  return Found;
}

} // namespace clang::nntidy::facts
