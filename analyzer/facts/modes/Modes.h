// The domain that knows whether each module is in training or evaluation mode,
// and judges the forwards that run in those.
#pragma once

#include "facts/memory/Storage.h"
#include "facts/modes/ModeFacts.h"
#include "facts/optimizers/Optimizers.h"

namespace clang::nntidy::facts {

class Modes final : public Domain {
public:
  /// The domains that it reads.
  struct Sources {

    const Registry &Modules;
    const Weights &Frozen;
    const Guards &Gradients;
    const Forwards &Runs;
    const Graphs &Tensors;
    const Storage &Where;
    const Optimizers &Steps;
  };

  Modes(Interpreter &Engine, const Sources &Known, ModeFacts &Facts)
      : Domain(Engine), Known(Known), Facts(Facts),
        Latest(Engine.paths(), unionOf) {}

private:
  struct Change {
    api::Mode To;
    ObjectId Module;
    /// Null for the mode that a module starts in.
    const Expr *Site = nullptr;
    LoopId In = 0;
    size_t StepsBefore = 0;
    bool HasVariableFlag = false;
  };

  /// One execution of a forward, with all that held at the time.
  struct Visit {
    const CallExpr *Site;
    SourceLocation Via;
    const FunctionDecl *Function;
    LoopId In;
    ObjectId Module;
    Ids Results;
    /// The changes that may be the latest.
    SmallVector<Change, 1> Modes;
    ForwardSummary Does;
    api::GradMode Gradients = api::GradMode::Unknown;
    size_t StepsBefore = 0;
    api::State Holds = api::State::None;
    /// A part of the model may be in another mode.
    bool PartsDiffer = false;
    /// Of its inputs.
    bool OnConstants = false, OnTrainable = false;
    bool IsLoaded = false, IsFrozen = false;
    /// It is a TorchScript module that nothing trains, whatever its mode.
    bool OnlyServes = false;
    /// Code outside this run may train it.
    bool IsTrainedElsewhere = false;
    /// Its mode depends on runs that are still to come.
    bool IsWaiting = false;
  };

  /// The modes of a module's parts, to be put back later.
  struct Saved {
    ObjectId Module;
    llvm::MapVector<ObjectId, Ids> Parts;
  };

  // Modes.cpp
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void declared(const VarDecl *Variable, CellId Id) override;
  void destroyed(const VarDecl *Variable, CellId Id) override;
  void unseen(const UnseenCode &Unseen) override;
  void beginCallback(const Callback &Running) override;
  void endCallback(const Callback &Running) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  unsigned record(const Change &New);
  Ids latestOf(ObjectId Module);
  Ids modelsIn(ObjectId Module) const;
  void set(const Ids &Modules, api::Mode To, const Expr *Site);
  SmallVector<Saved, 1> save(const Ids &Modules);
  void restore(ArrayRef<Saved> Before);
  void visit(const Invocation &Call, ObjectId Module);

  // Members.cpp
  void skipped(const Stmt *Branch, const Expr *Test) override;
  const FieldDecl *privateMemberOf(ObjectId Module) const;
  const MemberModel *knownMember(ObjectId Module) const;
  Change firstModeOfMember(ObjectId Module);
  void describeMembers(const Ids &Survivors);
  void describeMember(ObjectId Module, MemberModel &Into);

  // Scripts.cpp
  const ScriptUse &scriptUse() const;
  bool onlyServes(ObjectId Module) const;
  bool readsSetting(const api::Call &C) const;

  // Verdicts.cpp
  void finish(const Ids &Survivors) override;
  bool lacksEval(const Visit &Each) const;
  bool lacksGuard(const Visit &Each) const;
  const Change *evalBeforeUpdate(const Visit &Each) const;
  void judgeTraining(ArrayRef<const Visit *> All);

  Sources Known;
  ModeFacts &Facts;
  std::vector<Change> Changes;
  /// For a module that has none, those of the module that it is a part of hold.
  PathMap<ObjectId, Ids> Latest;
  std::vector<Visit> Visits;
  /// What code that was not run, and that may set a mode, can reach.
  Ids Unsettled;
  /// The TorchScript modules whose parameters are listed.
  Ids Opened;
  /// The functions in which a constant has ruled out a `backward()`.
  llvm::SmallPtrSet<const FunctionDecl *, 2> Switched;
  /// The visits on threads that may still be running, and where those of the
  /// present threads begin.
  SmallVector<size_t> Concurrent, ThreadStarts;
  /// By the `EvalGuard` that will put them back, and for each evaluation that
  /// is running.
  llvm::DenseMap<ObjectId, SmallVector<Saved, 1>> Guarded;
  std::vector<SmallVector<Saved, 1>> Suspended;
};

} // namespace clang::nntidy::facts
