#include "facts/optimizers/Flows.h"

#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/optimizers/EventReader.h"
#include "clang/AST/ParentMap.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Analysis/CFG.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {
namespace {

/// Lays the events of each block out along the edges of the CFG.
class FlowBuilder {
public:
  FlowBuilder(Flows &All, const FunctionDecl *Function,
              const PlaceResolver &Places, Flow &Result)
      : Context(All.code().context()), Parents(Function->getBody()),
        Result(Result), Reader(All, Function, Places, Result) {}

  void build(const CFG &Graph);

private:
  LoopId loopAround(const Stmt *S);
  LoopId idOf(const Stmt *Loop);
  bool runsOnce(const Stmt *S) const;
  void readBlock(const CFGBlock &Block);
  std::optional<Event> assumption(const CFGBlock &Block, bool Taken) const;
  void connect(const CFGBlock &From, const CFGBlock &To, bool Taken);

  struct Span {
    NodeId First, Last;
  };

  ASTContext &Context;
  ParentMap Parents;
  Flow &Result;
  EventReader Reader;
  llvm::DenseMap<const CFGBlock *, Span> Spans;
  llvm::DenseMap<const Stmt *, LoopId> Around, Ids;
};

} // namespace

/// Whether \p Child runs once, before the first pass of \p Loop.
static bool isSetUp(const Stmt *Loop, const Stmt *Child) {
  if (const auto *For = dyn_cast<ForStmt>(Loop))
    return Child == For->getInit();
  const auto *For = dyn_cast<CXXForRangeStmt>(Loop);
  return For && (Child == For->getInit() || Child == For->getRangeStmt());
}

LoopId FlowBuilder::idOf(const Stmt *Loop) {
  if (const LoopId Known = Ids.lookup(Loop))
    return Known;
  const LoopId Parent = loopAround(Loop);
  Result.Loops.push_back({Parent, Loop->getBeginLoc()});
  return Ids[Loop] = Result.Loops.size() - 1;
}

LoopId FlowBuilder::loopAround(const Stmt *S) {
  SmallVector<const Stmt *, 16> Climbed;
  LoopId Found = 0;
  for (const Stmt *Parent = nullptr; S; S = Parent) {
    if (const auto Known = Around.find(S); Known != Around.end()) {
      Found = Known->second;
      break;
    }
    Climbed.push_back(S);
    Parent = Parents.getParent(S);
    if (isLoop(Parent) && !isSetUp(Parent, S)) {
      Found = idOf(Parent);
      break;
    }
  }
  for (const Stmt *Each : Climbed)
    Around[Each] = Found;
  return Found;
}

/// Whether \p S is under a test such as `i == n - 1` of its loop's counter.
bool FlowBuilder::runsOnce(const Stmt *S) const {
  SmallVector<const Expr *, 2> Tests;
  const Stmt *Parent = Parents.getParent(S);
  for (; Parent && !isLoop(Parent); S = Parent, Parent = Parents.getParent(S))
    if (const auto *If = dyn_cast<IfStmt>(Parent); If && If->getThen() == S)
      Tests.push_back(If->getCond());
  const auto *For = dyn_cast_or_null<ForStmt>(Parent);
  const auto *Counters =
      For ? dyn_cast_or_null<DeclStmt>(For->getInit()) : nullptr;
  return Counters && llvm::any_of(Tests, [&](const Expr *Test) {
           const auto *Comparison = dyn_cast_or_null<BinaryOperator>(
               Test ? api::unwrap(Test) : nullptr);
           if (!Comparison || Comparison->getOpcode() != BO_EQ)
             return false;
           bool Counts = false, Repeats = false;
           forEachStatement(Comparison, [&](const Stmt *Part) {
             if (const auto *Name = dyn_cast<DeclRefExpr>(Part))
               Counts |= llvm::is_contained(Counters->decls(), Name->getDecl());
             if (const auto *Operator = dyn_cast<BinaryOperator>(Part))
               Repeats |= Operator != Comparison && !Operator->isAdditiveOp();
           });
           return Counts && !Repeats;
         });
}

void FlowBuilder::readBlock(const CFGBlock &Block) {
  const NodeId First = Result.add({});
  Reader.continueFrom(First);
  for (const CFGElement &Element : Block) {
    if (const std::optional<CFGInitializer> Member =
            Element.getAs<CFGInitializer>())
      Reader.readInitializer(Member->getInitializer());
    const std::optional<CFGStmt> Statement = Element.getAs<CFGStmt>();
    if (!Statement ||
        !isa<CallExpr, CXXConstructExpr, DeclStmt, BinaryOperator, LambdaExpr>(
            Statement->getStmt()))
      continue;
    const Stmt *S = Statement->getStmt();
    // The CFG splits `T a, b;` into statements that are not in the tree.
    const Stmt *InTree = S;
    if (const auto *Declarations = dyn_cast<DeclStmt>(S))
      if (const auto *Variable = dyn_cast<VarDecl>(*Declarations->decl_begin());
          Variable && Variable->getInit())
        InTree = Variable->getInit();
    const NodeId Before = Result.Nodes.size();
    Reader.read(S, loopAround(InTree));
    for (Event &Added : llvm::drop_begin(Result.Nodes, Before))
      if (Added.Kind == EventKind::Step && Added.Loop == loopAround(InTree))
        Added.Once |= runsOnce(InTree);
  }
  Result.Jumps |= isa_and_nonnull<GotoStmt>(Block.getTerminatorStmt());
  if (const Stmt *Loop = Block.getLoopTarget())
    Reader.append({EventKind::NextPass, Loop->getBeginLoc()}, idOf(Loop));
  Spans[&Block] = {First, Reader.last()};
}

/// What taking one side of `if (train)` or `if (phase == Phase::Fit)` says
/// about a variable that never changes.
std::optional<Event> FlowBuilder::assumption(const CFGBlock &Block,
                                             bool Taken) const {
  const Expr *Test = Block.getLastCondition();
  if (!Test || Block.succ_size() != 2 || isLoop(Block.getTerminatorStmt()) ||
      isa_and_nonnull<SwitchStmt>(Block.getTerminatorStmt()))
    return std::nullopt;
  Event Assumed{EventKind::Assume};
  Assumed.Equal = !Taken;
  Test = api::unwrap(Test);
  if (const auto *Not = dyn_cast<UnaryOperator>(Test);
      Not && Not->getOpcode() == UO_LNot) {
    Assumed.Equal = Taken;
    Test = api::unwrap(Not->getSubExpr());
  } else if (const auto *Comparison = dyn_cast<BinaryOperator>(Test);
             Comparison && Comparison->isEqualityOp()) {
    const std::optional<int64_t> Value =
        testedValue(Comparison->getRHS(), Context);
    if (!Value ||
        (*Value != 0 && Comparison->getRHS()->getType()->isPointerType()))
      return std::nullopt;
    Assumed.Value = *Value;
    Assumed.Equal = Taken == (Comparison->getOpcode() == BO_EQ);
    Test = api::unwrap(Comparison->getLHS());
  }
  const auto *Name = dyn_cast<DeclRefExpr>(Test);
  const auto *Variable = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  if (!Variable || !Variable->hasLocalStorage() ||
      !Variable->getType()->isScalarType() || Reader.isAssigned(Name))
    return std::nullopt;
  Assumed.Target = {Place::Start::Variable, Name->getDecl(), {}};
  return Assumed;
}

void FlowBuilder::connect(const CFGBlock &From, const CFGBlock &To,
                          bool Taken) {
  NodeId Target = Spans[&To].First;
  // A loop is taken to run at least once: the way in leads past its test.
  const Stmt *Loop = To.getTerminatorStmt();
  if (isLoop(Loop) && !isa<DoStmt>(Loop) && From.getLoopTarget() != Loop &&
      Spans[&To].First == Spans[&To].Last &&
      llvm::any_of(To.preds(), [&](const CFGBlock *Other) {
        return Other && Other->getLoopTarget() == Loop;
      }))
    if (const CFGBlock *Body = *To.succ_begin())
      Target = Spans[Body].First;
  if (std::optional<Event> Assumed = assumption(From, Taken)) {
    Assumed->Next = {Target};
    Target = Result.add(std::move(*Assumed));
  }
  Result.Nodes[Spans[&From].Last].Next.push_back(Target);
}

void FlowBuilder::build(const CFG &Graph) {
  for (const CFGBlock *Block : Graph)
    readBlock(*Block);
  Result.Nodes[Flow::Entry].Next = {Reader.top()};
  Result.Nodes[Reader.top()].Next = {Spans[&Graph.getEntry()].First};
  Result.Nodes[Spans[&Graph.getExit()].Last].Next = {Flow::Exit};
  for (const CFGBlock *Block : Graph) {
    // A path that throws or aborts does not come back to the caller.
    const std::optional<CFGStmt> Last =
        Block->empty() ? std::nullopt : Block->back().getAs<CFGStmt>();
    const bool Stops = Block->hasNoReturnElement() ||
                       (Last && isa<CXXThrowExpr>(Last->getStmt()));
    for (const auto [Index, Next] : llvm::enumerate(Block->succs()))
      if (Next && !(Stops && Next == &Graph.getExit()))
        connect(*Block, *Next, /*Taken=*/Index == 0);
  }
  Result.condense();
}

const Flow *Flows::of(const FunctionDecl *Definition,
                      const PlaceResolver *Places) {
  // Deeper call chains are built from their own start, later.
  constexpr unsigned MaxDepth = 64;
  if (const auto Known = Built.find(Definition); Known != Built.end())
    return Known->second.get();
  if (Depth == MaxDepth)
    return nullptr;
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Built[Definition] = nullptr;

  CFG::BuildOptions Options;
  Options.AddInitializers = true;
  Options.setAllAlwaysAdd();
  const std::unique_ptr<CFG> Graph = CFG::buildCFG(
      Definition, Definition->getBody(), &Code.context(), Options);
  if (!Graph)
    return nullptr;
  std::optional<PlaceResolver> Own;
  auto Result = std::make_unique<Flow>();
  FlowBuilder(*this, Definition,
              Places ? *Places : Own.emplace(Code, Definition), *Result)
      .build(*Graph);
  return (Built[Definition] = std::move(Result)).get();
}

} // namespace clang::nntidy::facts
