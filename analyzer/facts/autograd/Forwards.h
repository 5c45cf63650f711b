// The domain that stands in for running a module. Each `forward` gets one run
// of its own, from which the other domains keep a summary.
#pragma once

#include "facts/registry/States.h"

namespace clang::nntidy::facts {

/// One call that runs a module.
struct Forward {
  /// The modules that the receiver may be.
  Ids Modules;
  /// The class and the `forward` of the only one, if they are known.
  const CXXRecordDecl *Class = nullptr;
  const FunctionDecl *Definition = nullptr;
  /// The `forward` of each of the user's layers in a container.
  SmallVector<const FunctionDecl *, 2> Layers = {};
  /// The code of one of the user's modules is not visible.
  bool IsUnseen = false;
  /// It is a layer with no state, and so a plain function of its input.
  bool IsFunction = false;
};

class Forwards final : public Domain {
public:
  /// \p Summarize runs a `forward`, and returns whether it could.
  Forwards(Interpreter &Engine, const Registry &Modules, States &Holds,
           llvm::function_ref<bool(const FunctionDecl *)> Summarize)
      : Domain(Engine), Modules(Modules), Holds(Holds), Summarize(Summarize) {}

  /// The `Operation::RunModule` that the domains are being told of.
  const Forward &current() const { return Current; }

  bool isModel(ObjectId Id) const;

  /// The state that an object is certain to have.
  api::State stateOf(ObjectId Id) const;

  /// What the constructors leave in the member where \p Id was found.
  SmallVector<std::pair<const Trace *, ObjectId>, 1> twinsOf(ObjectId Id) const;

private:
  void calling(Invocation &Call) override;
  const FunctionDecl *definitionOf(const api::Call &C, ObjectId Module) const;
  void addLayers(ObjectId Container, Forward &Into);
  void addLayer(const CXXRecordDecl *Class, Forward &Into);

  const Registry &Modules;
  States &Holds;
  llvm::function_ref<bool(const FunctionDecl *)> Summarize;
  Forward Current;
};

} // namespace clang::nntidy::facts
