// Losses that are added up or collected over the passes of a loop.
#include "facts/training/Tracer.h"

#include "facts/Syntax.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

/// \p C adds its argument to its receiver, in each pass of \p Loop.
static Slip accumulationBy(const api::Call &C, const Stmt *Loop) {
  return {C.Arguments.front(), Loop->getBeginLoc(), declarationIn(C.Receiver)};
}

bool Tracer::outlivesPass(const Value &Target) const {
  return CurrentLoop && !Target.Cells.empty() &&
         llvm::all_of(Target.Cells, [&](CellId Id) {
           const Cell &Each = Memory.cell(Id);
           return Each.Owner
                      ? *Each.Owner < Repetitions.back().FirstObject ||
                            Memory.object(*Each.Owner).Origin == Birth::Existing
                      : Id < Repetitions.back().FirstCell;
         });
}

Value Tracer::assignTensor(const api::Call &C) {
  const Operands Given = operandsOf(C);
  const Value &New = Given.Arguments.front();
  Value Target = Given.Receiver;
  // Assigning to a temporary, as in `out[i] = x`, copies values.
  if (!C.Receiver->isLValue()) {
    followInPlace(C.Site, Target.Objects, valuesIn(New.Objects));
    return Target;
  }
  if (outlivesPass(Target) && New.Objects.size() == 1 && !Target.IsElement) {
    const ObjectId Total = New.Objects.front();
    Ids Added = node(Total).Sources;
    llvm::erase_if(Added, [&](ObjectId Id) {
      return llvm::is_contained(Target.Objects, Id);
    });
    if (llvm::any_of(Target.Objects, [&](ObjectId Old) {
          return (Old < Repetitions.back().FirstObject ||
                  Memory.object(Old).Origin == Birth::Existing) &&
                 llvm::binary_search(Memory.object(Total).Inputs, Old);
        }))
      Accumulations.push_back(
          {accumulationBy(C, Repetitions.back().Site), Total, Added});
  }
  store(Target, New.Objects, C.Site,
        Target.IsElement ? Heap::Update::Element : Heap::Update::Replace);
  Target.Objects = New.Objects;
  return Target;
}

/// The collection gets a stand-in for the loss, so that a `backward()` through
/// the collection can be told from one on the loss itself.
std::optional<Value> Tracer::insertLoss(const api::Call &C, Operands &Given) {
  if (C.Arguments.size() != 1 || !outlivesPass(Given.Receiver) ||
      api::kindOf(C.Arguments.front()->getType()) != api::TypeKind::Tensor ||
      api::kindOf(api::pointee(C.Receiver->getType())) !=
          api::TypeKind::Collection)
    return std::nullopt;
  Ids Stored;
  for (ObjectId Id : evaluate(C.Arguments.front()).Objects) {
    unite(Acting, Id);
    node(Id).Used = true;
    if (!node(Id).Sources.empty() || node(Id).Differentiated) {
      const ObjectId Original =
          std::exchange(Id, Memory.add(Memory.object(Id)));
      Node &Copy = node(Id) = node(Original);
      Copy.Sources = {Original};
      Copy.Differentiated = false;
      if (Copy.Storage)
        Borrowers[Copy.Storage].push_back(Id);
      Accumulations.push_back(
          {accumulationBy(C, Repetitions.back().Site), Id, {Original}});
    }
    unite(Stored, Id);
  }
  store(Given.Receiver, Stored, C.Site, Heap::Update::Append);
  return Value{Stored, Given.Receiver.Cells, /*IsElement=*/true};
}

void Tracer::noteSum(const api::Call &C, const Operands &Given) {
  if (api::overwriteOf(C) != api::Overwrite::Adds || Given.Arguments.empty())
    return;
  noteMeans(C.Site, C.Receiver, Given.Arguments.front().Objects);
  if (outlivesPass(Given.Receiver) && Gradients == api::GradMode::On)
    for (const ObjectId Total : Given.Receiver.Objects)
      Accumulations.push_back({accumulationBy(C, Repetitions.back().Site),
                               Total,
                               valuesIn(Given.Arguments.front().Objects)});
}

static bool mentions(const Stmt *Root, const ValueDecl *Variable) {
  bool Found = false;
  forEachStatement(Root, [&](const Stmt *S) {
    const auto *E = dyn_cast<Expr>(S);
    Found |= E && Variable && declarationIn(E) == Variable;
  });
  return Found;
}

/// Whether \p Divisor is the number of passes of \p Loop.
static bool countsPasses(const Expr *Divisor, const Stmt *Loop,
                         const ASTContext &Context) {
  Divisor = api::unwrap(Divisor);
  if (const auto *Conversion = dyn_cast<CXXConstructExpr>(Divisor);
      Conversion && Conversion->getNumArgs() == 1)
    return countsPasses(Conversion->getArg(0), Loop, Context);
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

void Tracer::noteMeans(const Expr *Sum, const Expr *Total, const Ids &Added) {
  const ValueDecl *Variable = declarationIn(Total);
  if (!CurrentLoop || Added.size() != 1 || !Nodes.contains(Added.front()) ||
      !node(Added.front()).IsBatchMean || !frame().Function ||
      !Repetitions.back().IsFirstPass)
    return;
  const Stmt *Loop = Repetitions.back().Site;
  // An ensemble averages over models, and not over batches.
  if (const auto *For = dyn_cast<CXXForRangeStmt>(Loop);
      For && api::kindOf(api::pointee(For->getLoopVariable()->getType())) ==
                 api::TypeKind::Module)
    return;
  forEachStatement(frame().Function, [&](const Stmt *S) {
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
        mentions(Left, Variable) && countsPasses(Right, Loop, Code.context()) &&
        llvm::none_of(Facts.MeansOfMeans, [&](const Slip &Known) {
          return Known.Cause == Sum->getExprLoc();
        }))
      Facts.MeansOfMeans.push_back(
          {cast<Expr>(S), Sum->getExprLoc(), Variable});
  });
}

/// Where a pass lacks its guard, that is the cure for what validation keeps.
void Tracer::judgeSums(const Fates &Fate, bool LacksGuard) {
  // One pass of the loop may differentiate what another leaves.

  for (const Accumulation &Each : Accumulations)
    if (Fate.Differentiated.contains(Each.Total))
      Whole.noteNeeded(Each.Where.Site);
  const auto WasDifferentiated = [&](ObjectId Id) {
    return node(Id).Differentiated ||
           llvm::any_of(node(Id).Sources, [&](ObjectId From) {
             return node(From).Differentiated;
           });
  };
  const auto Holds = [&](const Accumulation &Each, ObjectId Id) {
    if (node(Id).State == Graph::Cut || node(Id).State == Graph::Constant ||
        (node(Id).Detached && node(Id).CutAt.isValid()))
      return false;
    // Its graph is used up, so nobody can want it later.
    if (WasDifferentiated(Id) ||
        (node(Id).IsLoss && Fate.Differentiated.contains(Id)))
      return true;
    return node(Id).IsLoss && node(Id).State == Graph::Attached &&
           !Fate.KeptAttached.contains(Each.Total) && !LacksGuard;
  };
  for (const Accumulation &Each : Accumulations)
    if (llvm::any_of(Each.Added, [&](ObjectId Id) { return Holds(Each, Id); }))
      Facts.RetainedGraphs.push_back(Each.Where);

  for (const auto &[Site, In] : Items)
    if (Loops[In].Steps)
      Facts.ItemsInLoops.push_back({Site, Loops[In].Site->getBeginLoc()});
}

} // namespace clang::nntidy::facts
