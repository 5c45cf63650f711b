// Each function that updates is run on its own as well as within its callers,
// so that a fault is reported from the smallest piece of code that shows it.
#include "facts/optimizers/UpdateFacts.h"

#include "facts/Walk.h"
#include "facts/engine/Limits.h"
#include "facts/optimizers/ByHand.h"
#include "facts/optimizers/Timeline.h"
#include "facts/syntax/Scaling.h"

namespace clang::nntidy::facts {
namespace {

struct OrderedRun {
  OrderedRun(States &Holds, const llvm::DenseSet<SourceKey> &TooLarge,
             const MemberOwners &Members, bool HasBuffers)
      : State(Holds.program().code()),
        Engine(Holds.program().code(), State,
               {"order", RunOptions::Once, Training, /*BuildsModules=*/true}),
        Modules(Engine), Frozen(Engine, Modules), Recording(Engine),
        Runs(Engine, Modules, Holds, isVisible),
        Tensors(Engine, Modules, Frozen, Recording, Runs, Unused),
        Factors(Engine, Tensors),
        Events(Engine, Runs, Factors, TooLarge, HasBuffers),
        Owned(Engine, State, Modules, Events, Members) {}

  /// No summary of a `forward` is needed here.
  static bool isVisible(const FunctionDecl *) { return true; }

  Run State;
  Interpreter Engine;
  Registry Modules;
  Weights Frozen;
  Guards Recording;
  Forwards Runs;
  AutogradFacts Unused;
  Graphs Tensors;
  Scalers Factors;
  Order Events;
  Ownership Owned;
};

} // namespace

/// The functions and lambdas that update, or that store an optimizer. None if
/// nothing steps one.
static std::vector<const FunctionDecl *> findRoots(const UserCode &Code) {
  std::vector<const FunctionDecl *> All;
  llvm::DenseSet<const FunctionDecl *> Mention;
  bool Steps = false;
  for (const FunctionDecl *Function : Code.functions()) {
    All.push_back(Function);
    forEachStatement(Function, [&](const Stmt *S) {
      if (const auto *Lambda = dyn_cast<LambdaExpr>(S))
        if (const FunctionDecl *Body =
                Code.definitionOf(Lambda->getCallOperator()))
          All.push_back(Body);
      if (const auto *Access = dyn_cast<MemberExpr>(S);
          Access && api::isOpaque(api::pointee(Access->getType())))
        Mention.insert(Function);
      const std::optional<api::Call> C = Steps ? std::nullopt : api::asCall(S);
      Steps |= C && api::operationOf(*C) == api::Operation::StepOptimizer;
    });
  }
  llvm::erase_if(All, [&](const FunctionDecl *Function) {
    return !Steps || (!Mention.contains(Function) &&
                      !Code.may(Function, Action::Updates));
  });
  return All;
}

static SmallVector<Target, 2> steppedIn(const Flow &Events) {
  SmallVector<Target, 2> Optimizers;
  for (const Event &Node : Events.Nodes)
    if (Node.Kind == EventKind::Step && !Node.On.Objects.empty() &&
        !llvm::is_contained(Optimizers, Node.On))
      Optimizers.push_back(Node.On);
  return Optimizers;
}

/// A helper that clears and then steps lacks gradients when it is read alone.
/// If a caller computed some for it, the clearing is the whole fault.
static void dropExplained(std::vector<UpdateFacts> &Facts,
                          llvm::DenseSet<SourceLocation> Explained) {
  for (const UpdateFacts &Optimizer : Facts)
    for (const StepFacts &Each : Optimizer.Steps)
      if (Each.Has == Gradients::Cleared)
        Explained.insert(Each.Step.Site);
  for (UpdateFacts &Optimizer : Facts)
    llvm::erase_if(Optimizer.Steps, [&](const StepFacts &Each) {
      return Each.Has == Gradients::NotComputed &&
             Explained.contains(Each.Step.Site);
    });
}

/// A function that is read alone does not know that its caller's scaler is
/// disabled.
static void dropDisabled(std::vector<UpdateFacts> &Facts) {
  llvm::DenseSet<SourceLocation> Disabled;
  for (const UpdateFacts &Optimizer : Facts)
    for (const EarlyClip &Each : Optimizer.EarlyClips)
      if (Each.IsDisabled)
        Disabled.insert(Each.Clip.Site);
  for (UpdateFacts &Optimizer : Facts)
    llvm::erase_if(Optimizer.EarlyClips, [&](const EarlyClip &Each) {
      return Each.IsDisabled ||
             (Each.Clip.Via.isInvalid() && Disabled.contains(Each.Clip.Site));
    });
}

/// \p StartsTraining says whether nothing can have stepped an optimizer of that
/// name before the run.
static void judge(const OrderedRun &In, const Flow &Events,
                  llvm::function_ref<bool(const ValueDecl *)> StartsTraining,
                  std::vector<UpdateFacts> &Facts) {
  const SmallVector<Target, 2> Optimizers = steppedIn(Events);
  // A clipping is idle only if it is so for every optimizer that it may serve.
  llvm::MapVector<NodeId, std::optional<IdleClip>> Clips;
  for (const Target &Optimizer : Optimizers) {
    const Timeline Line(In.State, In.Events, Events, In.Owned, In.Tensors,
                        Optimizer);
    UpdateFacts &Each = Facts.emplace_back();
    Each.Name = In.Events.nameOf(Optimizer.Objects.front());
    for (const auto [Id, Node] : llvm::enumerate(Events.Nodes)) {
      if (Line.at(Id).Steps)
        Each.Steps.push_back(Line.judge(Id));
      if (Node.Kind != EventKind::Clip || !Line.mayOwn(Node))
        continue;
      if (auto [Known, IsNew] = Clips.try_emplace(Id); IsNew || Known->second)
        Known->second = Line.judgeClip(Id);
      std::optional<EarlyClip> Early = Line.judgeScaledClip(Id);
      if (!Early)
        continue;
      // The code may divide the norm by the factor, or multiply the bound.
      const bool MayCompensate = keepsScale(In.Events.code());
      Early->IsOnlyWay &= !MayCompensate && Optimizers.size() == 1;
      if (Node.Bound || !MayCompensate)
        Each.EarlyClips.push_back(*Early);
    }
    const Timeline::Context Known{StartsTraining(Each.Name),
                                  Optimizers.size() == 1};
    Each.EarlySchedulers = Line.findEarlySchedulers(Known);
    Each.EagerSteps = Line.findEagerSteps(Known);
  }
  for (const auto &[Id, Idle] : Clips)
    if (Idle)
      Facts.back().IdleClips.push_back(*Idle);
}

std::vector<UpdateFacts> analyseUpdates(const Program &All) {
  const UserCode &Code = All.code();
  States Holds(All);
  llvm::DenseSet<SourceKey> TooLarge, Called;
  MemberOwners Members;
  std::deque<OrderedRun> Runs;
  const std::vector<const FunctionDecl *> Roots = findRoots(Code);
  const bool HasBuffers = !Roots.empty() && lendsGradientBuffers(Code);
  for (const FunctionDecl *Function : Roots) {
    OrderedRun &New = Runs.emplace_back(Holds, TooLarge, Members, HasBuffers);
    New.Engine.runFunction(Function);
    New.Engine.finish();
    New.Owned.describeMembers(Members);
    if (New.Events.eventCount() > limits::CalleeEvents)
      TooLarge.insert(keyOf(Function));
    for (const SourceKey Callee : New.State.Entered)
      if (Callee != keyOf(Function))
        Called.insert(Callee);
  }

  const auto IsCalled = [&](const OrderedRun &Each) {
    return Called.contains(keyOf(Each.State.Root)) ||
           Code.hasCaller(Each.State.Root);
  };
  // How many functions that nothing here calls step each member or global.
  llvm::DenseMap<const ValueDecl *, unsigned> Trainers;
  for (const OrderedRun &Each : Runs)
    if (const Flow *Events = Each.Events.flow(); Events && !IsCalled(Each))
      for (const Target &Optimizer : steppedIn(*Events))
        ++Trainers[Each.Events.nameOf(Optimizer.Objects.front())];

  std::vector<UpdateFacts> Facts;
  // The steps for which a hole may have computed gradients.
  llvm::DenseSet<SourceLocation> Explained;
  for (const OrderedRun &Each : Runs) {
    const size_t Earlier = Facts.size();
    // A method sees its class's optimizer as any other method left it.
    if (const Flow *Events = Each.Events.flow())
      judge(
          Each, *Events,
          [&](const ValueDecl *Name) {
            return Trainers.lookup(Name) <= 1 && !IsCalled(Each);
          },
          Facts);
    for (UpdateFacts &Optimizer : llvm::drop_begin(Facts, Earlier)) {
      // A hole may restore a schedule, or show that a step only primes it.
      if (Code.hasHoles(Each.State.Root))
        Optimizer.EarlySchedulers.clear();
      if (Code.isCalledFromHole(Each.State.Root) ||
          Each.Events.flow()->HidesUpdate)
        for (const StepFacts &Step : Optimizer.Steps)
          Explained.insert(Step.Step.Site);
    }
  }
  dropExplained(Facts, std::move(Explained));
  dropDisabled(Facts);
  return Facts;
}

} // namespace clang::nntidy::facts
