// Which functions are run, and with which domains.
#include "facts/Training.h"

#include "facts/RuntimeLoops.h"
#include "facts/Walk.h"
#include "facts/advice/Loaders.h"
#include "facts/advice/Scores.h"
#include "facts/autograd/Rollouts.h"
#include "facts/autograd/Trainers.h"
#include "facts/autograd/Vacancies.h"
#include "facts/engine/Limits.h"
#include "facts/memory/Copies.h"
#include "facts/modes/Modes.h"
#include "clang/AST/ASTLambda.h"
#include "llvm/Support/SaveAndRestore.h"

namespace clang::nntidy::facts {
namespace {

/// The functions in which a caller's constant rules code out, each with whether
/// gradients were always on there, and nothing was frozen.
using PartlyRun = llvm::MapVector<const FunctionDecl *, bool>;

/// The domain that lists them.
class Skips final : public Domain {
public:
  Skips(Interpreter &Engine, const Weights &Frozen, const Guards &Gradients,
        PartlyRun &Found)
      : Domain(Engine), Frozen(Frozen), Gradients(Gradients), Found(Found) {}

private:
  void skipped(const Stmt *, const Expr *) override {
    if (const FunctionDecl *In = Engine.function();
        In && !isLambdaCallOperator(In))
      Found.try_emplace(In, true).first->second &=
          Gradients.mode() == api::GradMode::On && !Frozen.isAnyFrozen();
  }

  const Weights &Frozen;
  const Guards &Gradients;
  PartlyRun &Found;
};

class Analysis {
public:
  explicit Analysis(const Program &All) : Code(All.code()), Holds(All) {}

  TrainingFacts runAll();

private:
  void run(const FunctionDecl *Function, const CXXRecordDecl *Built = nullptr);
  void runWaiting();
  void runPartial();
  void runEntries();
  bool runOnce(const FunctionDecl *Function);
  bool isOutermost(const FunctionDecl *Function) const;

  const UserCode &Code;
  States Holds;
  TrainingFacts Facts;
  llvm::DenseSet<const FunctionDecl *> Started;
  llvm::DenseSet<SourceKey> Entered;
  PartlyRun Partial;
  size_t NextPartial = 0;
  unsigned Depth = 0;
};

} // namespace

bool Analysis::isOutermost(const FunctionDecl *Function) const {
  const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Function);
  return Function && !Code.hasCaller(Function) && !api::isForward(Function) &&
         !Entered.contains(keyOf(Function)) &&
         !(Constructor && Code.isBuiltInHole(Constructor->getParent()));
}

/// With a class, \p Function is its constructor.
void Analysis::run(const FunctionDecl *Function, const CXXRecordDecl *Built) {
  const auto Summarize = [&](const FunctionDecl *Forward) {
    return runOnce(Forward);
  };
  Run State(Code);
  Interpreter Engine(Code, State,
                     {"training", RunOptions::Twice,
                      ~(Action::UsesLibTorch | Action::Borrows),
                      /*BuildsModules=*/true});
  Registry Modules(Engine);
  Weights Frozen(Engine, Modules);
  const auto *Before = Partial.find(Function);
  Guards Gradients(Engine, Before == Partial.end() || Before->second
                               ? api::GradMode::On
                               : api::GradMode::Unknown);
  Skips Omissions(Engine, Frozen, Gradients, Partial);
  Forwards Runs(Engine, Modules, Holds, Summarize);
  Graphs Tensors(Engine, Modules, Frozen, Gradients, Runs, Facts.Autograd);
  // What a caller's guard would make right is judged only with the callers.
  AutogradFacts Unsure;
  AutogradFacts &Sure =
      (isOutermost(Function) || alwaysTrains(Code, Function)) && !Built
          ? Facts.Autograd
          : Unsure;
  Leaves Sources(Engine, Modules, Gradients, Runs, Tensors, Sure);
  Vacancies Missing(Engine, Modules, Tensors, Sources, Facts.Autograd);
  Rollouts Collected(Engine, Tensors, Sure);
  Storage Where(Engine);
  Copies Transfers(Engine, Where, Facts.AsyncAccesses);
  OptimizerOptions Options(Engine, Facts.Optimizers);
  Optimizers Steps(Engine, Modules, Frozen, Runs, Tensors, Options,
                   Facts.Optimizers);
  Modes Switches(Engine,
                 {Modules, Frozen, Gradients, Runs, Tensors, Where, Steps},
                 Facts.Modes);
  Scores Means(Engine, Tensors, Steps, Facts.Advice);
  Loaders Batches(Engine, Runs, Steps, Facts.Advice);
  RuntimeLoops Fits(Engine);
  if (Built)
    Engine.runConstruction(Built, cast_or_null<CXXConstructorDecl>(Function));
  else
    Engine.runFunction(Function);
  Engine.finish();
  Entered.insert(State.Entered.begin(), State.Entered.end());
}

/// False past the limit. Deeper models get their runs later, from the top.
bool Analysis::runOnce(const FunctionDecl *Function) {
  if (Depth == limits::ModelDepth) {
    Code.noteLimit(Function, "its callers nest models past the limit of " +
                                 Twine(limits::ModelDepth) + " levels");
    return false;
  }
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (Started.insert(Function).second)
    run(Function);
  return true;
}

/// The methods that run a model in a member, now that all its modes are known.
void Analysis::runWaiting() {
  llvm::DenseSet<const CXXRecordDecl *> Classes;
  for (size_t Next = 0; Next < Facts.Modes.Waiting.size(); ++Next)
    if (const CXXRecordDecl *Class = Facts.Modes.Waiting[Next].second;
        Classes.insert(Class).second)
      for (const CXXConstructorDecl *Constructor : constructorsOf(Class))
        run(Constructor, Class);
  Facts.Modes.HasAllMembers = true;
  for (const FunctionDecl *Function :
       llvm::make_first_range(Facts.Modes.Waiting))
    if (Function)
      run(Function);
}

static bool touchesLibTorch(const FunctionDecl *Function) {
  bool Found = false;
  forEachStatement(Function, [&](const Stmt *S) {
    if (const auto *E = dyn_cast<Expr>(S); E && !Found)
      Found = llvm::is_contained({api::TypeKind::Tensor, api::TypeKind::Module,
                                  api::TypeKind::Optimizer},
                                 api::kindOf(api::pointee(E->getType()))) ||
              api::isGuard(E->getType());
  });
  return Found;
}

/// What such a constructor leaves in its members is used by a `forward`, which
/// no run of its callers enters.
static bool buildsModule(const FunctionDecl *Function) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Function);
  return Constructor && api::isModule(Constructor->getParent());
}

/// Another caller, or the next edit, may switch the rest of a function on.
void Analysis::runPartial() {
  while (NextPartial < Partial.size())
    if (const FunctionDecl *Function = Partial.begin()[NextPartial++].first;
        touchesLibTorch(Function) || Code.may(Function, Action::RunsModule))
      runOnce(Function);
}

/// What a source shows alone stays found in its program, though the callers may
/// lose track of a result. Only they know whether gradients are on.
void Analysis::runEntries() {
  for (const FunctionDecl *Function : Code.functions())
    if (Code.isEntry(Function) && !Started.contains(Function) &&
        touchesLibTorch(Function)) {
      Partial[Function] = false;
      runPartial();
    }
}

TrainingFacts Analysis::runAll() {
  // A function is judged as a part of its callers, which may hold the guard.
  // Those tend to come later in a file.
  for (const bool Called : {false, true})
    for (const FunctionDecl *Function : llvm::reverse(Code.functions())) {
      if (Called)
        runPartial();
      if ((Code.hasCaller(Function) ||
           isa<CXXConstructorDecl, CXXDestructorDecl>(Function)) == Called &&
          (!Entered.contains(keyOf(Function)) || buildsModule(Function)) &&
          (!Called || touchesLibTorch(Function)))
        runOnce(Function);
    }
  runPartial();
  runEntries();
  runWaiting();
  // A guard at a forward that any caller differentiates would break that
  // caller, unless a flag tells the two apart.
  llvm::erase_if(Facts.Modes.MissingGuards, [&](const MissingGuard &Each) {
    return !Each.IsSwitched &&
           Facts.Autograd.Differentiated.contains(
               Code.context().getSourceManager().getExpansionLoc(
                   Each.Site->getExprLoc()));
  });
  llvm::erase_if(Facts.Autograd.RetainedGraphs, [&](const RetainedGraph &Each) {
    return Facts.Autograd.NeededSums.contains(Each.Loss->getExprLoc()) ||
           Facts.Modes.Unguarded.contains(Each.EvaluatedIn);
  });
  return std::move(Facts);
}

TrainingFacts analyseTraining(const Program &All) {
  return Analysis(All).runAll();
}

} // namespace clang::nntidy::facts
