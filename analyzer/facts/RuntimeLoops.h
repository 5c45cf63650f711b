// The domain that stands in for the runtime's calls. It plays `fit` and
// `evaluate` to the other domains as the operations that they are made of.
#pragma once

#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

class RuntimeLoops final : public Domain {
public:
  using Domain::Domain;

private:
  void calling(Invocation &Call) override;
  Value heldBy(const Invocation &Call) const;
  Ids optimizersIn(const Ids &Trainers) const;
  bool differentiates(const Ids &Trainers) const;
  SmallVector<ObjectId, 2> inWrittenOrder(const Invocation &Call, size_t Index);
  Value runStep(const Invocation &Call, const Ids &Step);
  void train(const Invocation &Call, const Ids &Step, const Ids &Trainers);
  void fit(const Invocation &Call, size_t StepsAt);
  void evaluate(const Invocation &Call, size_t StepsAt);
};

} // namespace clang::nntidy::facts
