// What becomes of the tensors, modes and optimizers in each function.
#pragma once

#include "facts/advice/AdviceFacts.h"
#include "facts/autograd/AutogradFacts.h"
#include "facts/memory/MemoryFacts.h"
#include "facts/modes/ModeFacts.h"
#include "facts/optimizers/OptimizerFacts.h"

namespace clang::nntidy::facts {

class Program;

struct TrainingFacts {
  AutogradFacts Autograd;
  std::vector<AsyncAccess> AsyncAccesses;
  OptimizerFacts Optimizers;
  ModeFacts Modes;
  AdviceFacts Advice;
};

TrainingFacts analyseTraining(const Program &All);

} // namespace clang::nntidy::facts
