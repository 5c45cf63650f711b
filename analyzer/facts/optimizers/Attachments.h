// Finds steps that are out of time with an optimizer's scheduler or
// accumulator.
#pragma once

#include "facts/optimizers/Timeline.h"

namespace clang::nntidy::facts {

struct AttachmentContext {
  /// Nothing before the flow can have stepped an optimizer that it is given.
  bool StartsTraining;
  /// The flow steps no other optimizer.
  bool OnlyOptimizer;
  /// The optimizers of attachments held in members, by the member.
  const MemberOwners &Members;
};

std::vector<EarlyScheduler>
findEarlySchedulers(const Timeline &Line, const AttachmentContext &Context);

std::vector<EagerStep> findEagerSteps(const Timeline &Line,
                                      const AttachmentContext &Context);

} // namespace clang::nntidy::facts
