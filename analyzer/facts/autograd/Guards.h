// The domain that knows whether operations record a graph.
#pragma once

#include "api/Autograd.h"
#include "facts/engine/Interpreter.h"
#include "clang/AST/TypeOrdering.h"

namespace clang::nntidy::facts {

class Guards final : public Domain {
public:
  explicit Guards(Interpreter &Engine,
                  api::GradMode Initial = api::GradMode::On);

  api::GradMode mode() const;
  /// Whether the function that is running asks if there is a graph, and so
  /// knows what it does.
  bool isAsked() const;

private:
  struct Call {
    api::GradMode Before;
    /// A hole in it may declare one, which ends with the call at the latest.
    bool MayHaveGuard = false;
  };

  void entered() override;
  void leaving() override;
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void unseen(const UnseenCode &Unseen) override;
  void beginCallback(const Callback &Running) override;
  void endCallback(const Callback &Running) override;
  void declared(const VarDecl *Variable, CellId Id) override;
  void stored(const Store &Change) override;
  void destroyed(const VarDecl *Variable, CellId Id) override;
  void dump(raw_ostream &Out) override;
  bool holdsGuard(QualType Type);
  bool runsClosure(const Invocation &Call) const;
  void suspend(api::GradMode Inside);
  void resume();
  api::GradMode modeUnder(CellId Holder) const;

  PathValue<api::GradMode> Current;
  SmallVector<Call> Calls;
  /// Whether each type holds a guard, which every call and variable asks.
  llvm::DenseMap<QualType, bool> Holders;
  /// What each guard turns gradients to.
  llvm::DenseMap<ObjectId, api::GradMode> Effects;
  /// The mode before each variable that can hold a guard.
  llvm::DenseMap<CellId, api::GradMode> Outer;
  /// The same before each evaluation, closure and thread that is running, with
  /// `IsSetByHand`.
  SmallVector<std::pair<api::GradMode, bool>, 1> Suspended;
  /// `set_enabled` has been called, which outlasts any scope.
  bool IsSetByHand = false;
};

} // namespace clang::nntidy::facts
