// Forwards that run in the wrong mode.
#pragma once

#include "api/Autograd.h"
#include "facts/UserCode.h"
#include <set>

namespace clang::nntidy::facts {

struct WrongForward {
  const CallExpr *Site;
  /// The call that leads to it, in the function where the run began.
  SourceLocation Via;
  /// The call that set the mode; invalid for a module that starts in it.
  SourceLocation ModeSet;
};

struct MissingEval : WrongForward {
  /// The model is updated again later.
  bool TrainsOn;
};

struct MissingTrain : WrongForward {
  /// The loop whose previous iteration set the mode, if one did.
  SourceLocation Loop;
  /// A part of the model has an `eval()` of its own, which `train()` would
  /// undo.
  bool HasFixedPart;
};

/// It records a graph that nothing uses.
struct MissingGuard : WrongForward {
  /// Not all of the `forward` is visible.
  bool IsUnseen;
  /// A constant keeps its function from differentiating, on this call.
  bool IsSwitched;
};

/// What all the runs do to a model that a plain class keeps in a member.
struct MemberModel {
  /// The one mode that it is ever in, or `Unknown`.
  std::optional<api::Mode> Always;
  /// A call that sets that mode, if one does.
  const Expr *Site = nullptr;
  bool IsLoaded = false, IsTrained = false;
  /// Some method freezes it, or leaves gradients switched off.
  bool IsFrozen = false;
};

/// What all the code does with TorchScript.
struct ScriptUse {
  bool Loads = false;
  /// Anything differentiates, freezes a module or lists its parameters.
  bool MayTrain = false;
  /// There is a guard, or a call that turns gradients off.
  bool HasGuard = false, SetsGradMode = false;
};

struct ModeFacts {
  llvm::DenseMap<SourceKey, MemberModel> Members;
  /// The functions that run such a model before they set its mode, with its
  /// class. They are judged once `Members` is complete.
  llvm::SetVector<std::pair<const FunctionDecl *, const CXXRecordDecl *>>
      Waiting;
  bool HasAllMembers = false;
  /// Worked out on first use.
  std::optional<ScriptUse> Scripts;
  std::vector<MissingEval> MissingEvals;
  std::vector<MissingTrain> MissingTrains;
  std::vector<MissingGuard> MissingGuards;
  /// The functions whose runs showed a missing guard.
  std::set<const FunctionDecl *> Unguarded;
  /// The forwards that some run makes for another purpose.
  std::set<SourceLocation> NotOnlyEvaluated, NotOnlyTrained;
};

} // namespace clang::nntidy::facts
