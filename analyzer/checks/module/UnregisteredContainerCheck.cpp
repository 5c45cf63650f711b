#include "checks/TorchCheck.h"
#include "checks/module/Registering.h"
#include "checks/module/Wording.h"

namespace clang::nntidy::checks {
namespace {

class UnregisteredContainerCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Member &M : Facts.registration().Members) {
      if (M.Kind != facts::MemberKind::Container || !M.isForgotten())
        continue;
      diag(placeOf(M),
           "member %0 of %1 holds %select{tensors|modules}2 that are never "
           "registered; %3")
          << M.Field << quoted(M.Field->getParent()) << M.HoldsModules
          << consequence(M.Lost, "them");
      note(M.Filled, "it is filled here");
      offer(registerMember(code(), M));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(UnregisteredContainerCheck)

} // namespace clang::nntidy::checks
