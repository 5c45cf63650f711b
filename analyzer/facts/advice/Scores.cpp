#include "facts/advice/Scores.h"

#include "api/Storage.h"
#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

static bool mentions(const Stmt *Root, const ValueDecl *Variable) {
  bool Found = false;
  forEachStatement(Root, [&](const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    Found |= E && Variable && declarationIn(E) == Variable;
  });
  return Found;
}

/// Whether \p Divisor is the number of iterations of \p Loop.
static bool countsIterations(const Expr *Divisor, const Stmt *Loop,
                             const ASTContext &Context) {
  Divisor = api::unwrap(Divisor);
  if (const auto *Conversion = dyn_cast<CXXConstructExpr>(Divisor);
      Conversion && Conversion->getNumArgs() == 1)
    return countsIterations(Conversion->getArg(0), Loop, Context);
  if (const std::optional<api::Call> Size = api::asCall(Divisor)) {
    const auto *For = dyn_cast<CXXForRangeStmt>(Loop);
    return For && Size->Name == "size" && declarationIn(Size->Receiver) &&
           declarationIn(Size->Receiver) == declarationIn(For->getRangeInit());
  }
  const ValueDecl *Counter = declarationIn(Divisor);
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    if (const auto *Test = dyn_cast_or_null<BinaryOperator>(For->getCond());
        Test && Counter && declarationIn(Test->getRHS()) == Counter &&
        isa_and_nonnull<UnaryOperator>(For->getInc()))
      return true;
  bool Counts = false;
  forEachStatement(Loop, [&](const Stmt *S) {
    if (const auto *Next = dyn_cast<UnaryOperator>(S))
      Counts |=
          Next->isIncrementOp() && declarationIn(Next->getSubExpr()) == Counter;
    if (const auto *Sum = dyn_cast<CompoundAssignOperator>(S))
      Counts |= declarationIn(Sum->getLHS()) == Counter &&
                api::constantInteger(Sum->getRHS(), Context) == 1;
  });
  return Counter && Counts;
}

void Scores::add(const Expr *Sum, const Expr *Total, const Ids &Added) {
  const ValueDecl *Variable = declarationIn(Total);
  if (!Engine.iteration() || !Engine.iteration()->IsFirst ||
      !Engine.function() || Added.size() != 1 ||
      Tensors.valuesIn(Added) != Added || !Tensors[Added.front()].IsBatchMean)
    return;
  const Stmt *Loop = Engine.iteration()->Site;
  // An ensemble averages over models, and not over batches.
  if (const auto *For = dyn_cast<CXXForRangeStmt>(Loop);
      For && api::kindOf(api::pointee(For->getLoopVariable()->getType())) ==
                 api::TypeKind::Module)
    return;
  forEachStatement(Engine.function(), [&](const Stmt *S) {
    const Expr *Left = nullptr, *Right = nullptr;
    if (const auto *Builtin = dyn_cast<BinaryOperator>(S);
        Builtin && (Builtin->getOpcode() == BO_Div ||
                    Builtin->getOpcode() == BO_DivAssign))
      std::tie(Left, Right) = std::pair(Builtin->getLHS(), Builtin->getRHS());
    if (const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(S);
        Overloaded && (Overloaded->getOperator() == OO_Slash ||
                       Overloaded->getOperator() == OO_SlashEqual))
      std::tie(Left, Right) =
          std::pair(Overloaded->getArg(0), Overloaded->getArg(1));
    if (Left && Sum->getExprLoc() < Left->getBeginLoc() &&
        mentions(Left, Variable) &&
        countsIterations(Right, Loop, Code.context()) &&
        llvm::none_of(Facts.MeansOfMeans, [&](const MeanOfMeans &Known) {
          return Known.Sum == Sum->getExprLoc();
        }))
      Facts.MeansOfMeans.push_back(
          {cast<Expr>(S), Sum->getExprLoc(), Variable});
  });
}

void Scores::operated(const BinaryOperator *Site, const Value &,
                      const Value &Right) {
  const auto *Sum = dyn_cast<BinaryOperator>(api::unwrap(Site->getRHS()));
  if (Site->getOpcode() == BO_Add)
    Summand = Right.Objects;
  else if (Site->getOpcode() == BO_AddAssign)
    add(Site, Site->getLHS(), Right.Objects);
  else if (Site->getOpcode() == BO_Assign && Sum &&
           Sum->getOpcode() == BO_Add &&
           declarationIn(Sum->getLHS()) == declarationIn(Site->getLHS()))
    add(Site, Site->getLHS(), Summand);
}

void Scores::calling(Invocation &Call) {
  const api::Call &C = Call.Syntax;
  if (Call.How == api::Operation::InPlace && C.Receiver &&
      !Call.Arguments.empty() && api::overwriteOf(C) == api::Overwrite::Adds)
    add(C.Site, C.Receiver, Call.Arguments.front().Objects);
  else if (Engine.isInEveryIteration() && api::readsOneScalar(C))
    Items.emplace_back(C.Site, Engine.loop());
}

void Scores::finish(const Ids &) {
  for (const auto &[Site, In] : Items)
    if (Steps.stepsIn(In))
      Facts.ItemsInLoops.push_back({Site, State.Loops[In].Site->getBeginLoc()});
}

} // namespace clang::nntidy::facts
