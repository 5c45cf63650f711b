// The domain that knows which losses a `nntidy::GradScaler` has scaled, and
// which scalers are disabled.
#pragma once

#include "facts/autograd/Graphs.h"
#include "facts/optimizers/Flow.h"

namespace clang::nntidy::facts {

class Scalers final : public Domain {
public:
  Scalers(Interpreter &Engine, const Graphs &Tensors)
      : Domain(Engine), Tensors(Tensors),
        Disabled(Engine.paths(), std::logical_and()) {}

  /// Whether each of the \p Losses is computed from one that was scaled.
  bool areScaled(const Ids &Losses) const;

  /// For a call that acts on an optimizer. A scaler is active unless it is
  /// certain to be disabled.
  Scaling partIn(const Invocation &Call) const;

private:
  void constructed(Creation &New) override;
  void operated(const BinaryOperator *Site, const Value &Left,
                const Value &Right) override;
  void called(Invocation &Call) override;
  bool areDisabled(const Ids &Objects) const;

  const Graphs &Tensors;
  /// Scalers, and their options.
  PathMap<ObjectId, bool> Disabled;
  Ids Scaled;
};

} // namespace clang::nntidy::facts
