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
  Value runStep(const Invocation &Call, size_t Step);
};

} // namespace clang::nntidy::facts
