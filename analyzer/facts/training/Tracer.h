// Follows a function as the identity interpreter does, and also notes which
// tensor comes from which, under what guard and in what mode. A loop runs
// twice, so that its second pass meets what the first left. A `forward` is not
// entered; its summary stands in for it.
#pragma once

#include "facts/engine/Interpreter.h"
#include "facts/training/Analysis.h"

namespace clang::nntidy::facts {

class Tracer final : public Interpreter {
public:
  Tracer(Analysis &Whole, Run &Result)
      : Interpreter(Whole.program().code(), Result), Whole(Whole),
        Facts(Whole.facts()), Gradients(Whole.initialGradMode()) {}

  /// Adds its faults to the analysis.
  ForwardSummary trace(const FunctionDecl *Definition);

private:
  enum class Graph {
    Unknown,
    Constant, ///< Made from nothing that requires gradients.
    Cut,      ///< Detached, or computed under a guard.
    Attached,
  };

  /// What is known of a tensor, or of a number that was read from one.
  struct Node {
    Graph State = Graph::Unknown;
    SourceLocation CutAt = {};
    api::Activation Activated = api::Activation::None;
    SourceLocation ActivatedAt = {};
    /// What gradients flow back to, and what else it was computed from.
    Ids Sources = {}, Data = {};
    /// The local variable whose memory it borrows, and the call that does so.
    const VarDecl *Storage = nullptr;
    const Expr *Blob = nullptr;

    bool IsLoss = false, IsBatchMean = false, IsMetric = false;
    bool IsPinned = false, IsOnHost = false, IsReordered = false;
    bool Dangles = false;
    /// It is read as the scores of classes.
    bool IsRanked = false;
    /// `backward()` or `detach()` is called on it, or something else is done.
    bool Differentiated = false, Detached = false, Used = false;
  };

  /// Sets of objects, each closed over what its members are computed from.
  struct Fates {
    llvm::DenseSet<ObjectId> Differentiated, FeedUpdate, KeptAttached, ActedOn,
        Scored, Ranked;
  };

  struct Loop {
    const Stmt *Site;
    std::optional<size_t> Parent;
    /// It may run `backward()` or step, at any depth; it steps at its own.
    bool Updates = false, Steps = false, RunsModule = false;
    SourceLocation Backward = {};
  };

  struct ModeChange {
    api::Mode To;
    ObjectId Module;
    const Expr *Site;
    std::optional<size_t> In;
    size_t StepsBefore;
  };

  struct Pass {
    WrongPass Where;
    const FunctionDecl *Function;
    ObjectId Module;
    Ids Results;
    /// The changes that may be the latest. Empty for a mode that is not known.
    SmallVector<ModeChange, 1> Modes;
    api::GradMode Gradients;
    std::optional<size_t> In;
    size_t StepsBefore;
    bool PartsDiffer, OnConstants, OnTrainable, Differentiates, Loaded,
        IsFrozen;
    bool DetachedAtOnce = false, MayDifferentiate = false;
  };

  /// An optimizer or a scheduler that the run builds.
  struct Driver {
    const Expr *Site;
    bool IsScheduler;
    const ValueDecl *Name = nullptr;
    /// For a scheduler, its optimizer and what that holds.
    Ids Arguments = {};
    /// It has state, and is built in every pass of this loop.
    std::optional<size_t> RebuiltIn = std::nullopt;
    SmallVector<std::pair<const Expr *, std::optional<size_t>>, 1> Steps = {};
    SmallVector<size_t, 1> ClearedIn = {};
    bool Escaped = false, GradientsRead = false;
  };

  struct Step {
    /// The modules whose parameters it updates.
    Ids Owners;
    bool OwnersKnown;
  };

  struct Accumulation {
    Slip Where;
    ObjectId Total;
    Ids Added;
  };

  struct Copy {
    const Expr *Site;
    std::optional<ObjectId> PinnedSource, HostDestination;
  };

  // Tracer.cpp
  void executeControl(const Stmt *S) override;
  void declare(const VarDecl *Variable) override;
  unsigned beginLoop(const Stmt *Site, const Value &Elements) override;
  void endLoop() override;
  Value evaluateNode(const Expr *E) override;
  Value call(const api::Call &C) override;
  Value callLibrary(const api::Call &C, Operands &Given) override;
  Value callUnseen(const api::Call &C, const Operands &Given) override;
  Action followedActions() const override { return ~Action::UsesLibTorch; }
  Operands operandsOf(const api::Call &C);
  Ids reachedFrom(const Ids &Objects) const;
  Ids survivors() const;
  void mayUpdate();
  void noteLoad(const Ids &Objects);
  void noteDropLast(const Ids &Options, const Expr *Site);
  std::optional<Value> droppingLoader(const Ids &Arguments);
  ObjectId token(const Expr *Site = nullptr);
  void addToPath(std::optional<CellId> &Set, ObjectId Token);

  // Graphs.cpp
  Node &node(ObjectId Id);
  Ids valuesIn(const Ids &Objects);
  void derive(ObjectId Made, const Ids &Inputs, const Expr *Site);
  Value followTensors(const api::Call &C, const Operands &Given, Value Made);
  void followInPlace(const Expr *Site, const Ids &Targets, const Ids &Inputs);
  void followLoss(const api::Loss &Kind, const Expr *Site, const Expr *Options,
                  ArrayRef<Value> Arguments, const Ids &Made);
  void backward(const api::Call &C, const Ids &Objects);
  Fates fates(const Ids &Survivors);

  // Sums.cpp
  bool outlivesPass(const Value &Target) const;
  Value assignTensor(const api::Call &C);
  std::optional<Value> insertLoss(const api::Call &C, Operands &Given);
  void noteSum(const api::Call &C, const Operands &Given);
  void noteMeans(const Expr *Sum, const Expr *Total, const Ids &Added);
  void judgeSums(const Fates &Fate, bool LacksGuard);

  // Passes.cpp
  bool isWithin(ObjectId Part, ObjectId Module) const;
  SmallVector<ModeChange, 1> modesOf(ObjectId Module);
  void setMode(const Ids &Modules, api::Mode To, const Expr *Site);
  api::State stateOf(ObjectId Module, unsigned Depth = 0);
  ForwardSummary summaryOf(const api::Call &C, ObjectId Module);
  void addLayers(const Heap &In, ObjectId Container, ForwardSummary &Into);
  Value runModule(const api::Call &C);

  // PassVerdicts.cpp
  void noteFreezing(ObjectId Tensor, bool Freezes);
  bool isFrozen(ObjectId Module) const;
  bool lacksEval(const Pass &Visit, const Fates &Fate);
  bool lacksGuard(const Pass &Visit, const Fates &Fate);
  const ModeChange *evalBeforeUpdate(const Pass &Visit, const Fates &Fate);
  bool judgePasses(const Fates &Fate);

  // Drivers.cpp
  Value construct(QualType Type, const CXXConstructorDecl *Constructor,
                  ArrayRef<const Expr *> Arguments, const Expr *Site) override;
  void stepOptimizer(const Expr *Site, const Ids &Held);
  bool followDrivers(const api::Call &C, api::Operation How);
  Ids ownersIn(const Ids &Objects) const;
  void noteChange(const Expr *Site, const Ids &Owners, const Ids &Added);
  void findStale(const Ids &Optimizer);
  void escapeDrivers(const Ids &Objects);
  void judgeDrivers();

  // RuntimeParts.cpp
  void beginEvaluation(const Ids &Modules, const Expr *Site);
  bool declareEvalGuard(const VarDecl *Variable);
  Value constructPart(QualType Type, ArrayRef<const Expr *> Arguments,
                      const Expr *Site, Value Made);
  Ids runStep(const api::Call &C, const Operands &Given, size_t Loader,
              size_t Step, bool Trains);
  void followFit(const api::Call &C, const Operands &Given);
  bool followRuntime(const api::Call &C);

  // Lifetimes.cpp
  void followMemory(const api::Call &C, const Operands &Given, const Ids &Made);
  void followCopies(const api::Call &C, const Operands &Given, const Ids &Made);
  void releaseBlobs(const VarDecl *Storage);
  void noteLateUse(const Ids &Objects, SourceLocation Site);
  void noteWrite(const Expr *Site, const Ids &Targets);
  void noteRawWrite(const Expr *Site, const Expr *Target);
  const VarDecl *storageOf(const Expr *Pointer, unsigned Depth = 0);

  Analysis &Whole;
  TrainingFacts &Facts;
  const FunctionDecl *Root = nullptr;
  ForwardSummary Summary;
  api::GradMode Gradients;
  bool SetsGradMode = false;
  SourceLocation Via;
  std::map<ObjectId, Node> Nodes;
  Ids BackwardRoots, Lent, Acting, LoadedModules, Frozen;

  std::vector<Loop> Loops;
  std::optional<size_t> CurrentLoop;
  std::vector<std::pair<const LambdaExpr *, Ids>> Captures;

  std::vector<Pass> Passes;
  std::map<ObjectId, CellId> ModeCells;
  std::map<ObjectId, ModeChange> ModeChanges;
  /// The `EvalGuard`s in scope, which hide the modes in those cells.
  SmallVector<ModeChange, 1> Evaluations;
  /// The parts of every checkpoint.
  Ids Enlisted;

  llvm::MapVector<ObjectId, Driver> Drivers;
  std::vector<Step> Updates;
  /// Changes to a registry, with the module that each was made to.
  std::map<ObjectId, ObjectId> Changes;
  std::optional<CellId> ChangesOnPath;
  bool ReadsGradients = false;

  std::vector<Accumulation> Accumulations;
  std::vector<std::pair<const Expr *, size_t>> Items;
  /// Loaders that drop a batch, with the loops that read each.
  llvm::MapVector<ObjectId, SmallVector<size_t, 1>> Loaders;
  const Expr *LatestDropLast = nullptr;

  llvm::DenseMap<const VarDecl *, Ids> Borrowers;
  /// The copies since the last synchronization on any path.
  std::map<ObjectId, Copy> Copies;
  std::optional<CellId> CopiesOnPath;
};

} // namespace clang::nntidy::facts
