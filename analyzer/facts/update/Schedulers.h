// Finds schedulers that step before their optimizer has.
#pragma once

#include "facts/update/Timeline.h"

namespace clang::nntidy::facts {

struct SchedulerContext {
  /// Nothing before the flow can have stepped an optimizer that it is given.
  bool StartsTraining;
  /// The flow steps no other optimizer.
  bool OnlyOptimizer;
  /// The optimizers of schedulers held in members, by the member.
  const MemberOwners &Members;
};

std::vector<EarlyScheduler>
findEarlySchedulers(const Timeline &Line, const SchedulerContext &Context);

} // namespace clang::nntidy::facts
