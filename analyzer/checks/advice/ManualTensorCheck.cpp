#include "checks/TorchCheck.h"
#include "checks/module/Registering.h"

namespace clang::nntidy::checks {
namespace {

class ManualTensorCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Member &M : Facts.registration().Members) {
      if (M.Registered != facts::Answer::No || !M.HandledByHand ||
          M.HoldsModules || M.IsRandom || M.IsScratch || M.IsStale)
        continue;
      diag(M.Field->getLocation(),
           "constant %0 of %1 is handled by hand; as a buffer, to() would move "
           "it once and checkpoints would hold it")
          << M.Field << quoted(M.Field->getParent());
      note(M.Filled, "it gets its value here");
      // A method that assigns the moved tensor would leave the buffer behind.
      if (!M.IsReassigned)
        offer(registerMember(code(), M));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(ManualTensorCheck)

} // namespace clang::nntidy::checks
