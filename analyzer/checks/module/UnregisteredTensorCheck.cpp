#include "checks/TorchCheck.h"
#include "checks/module/Registering.h"
#include "checks/module/Wording.h"

namespace clang::nntidy::checks {
namespace {

class UnregisteredTensorCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Member &M : Facts.registration().Members) {
      if (M.Kind != facts::MemberKind::Tensor || !M.isForgotten())
        continue;
      diag(placeOf(M), "tensor member %0 of %1 is never registered; %2")
          << M.Field << quoted(M.Field->getParent())
          << consequence(M.Lost, "it");
      note(M.Filled, "it gets its value here");
      note(
          M.RegisteredCopy,
          "what this registers is not the tensor that the member ends up with");
      offer(registerMember(code(), M));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(UnregisteredTensorCheck)

} // namespace clang::nntidy::checks
