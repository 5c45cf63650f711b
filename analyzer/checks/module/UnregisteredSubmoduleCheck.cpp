#include "checks/TorchCheck.h"
#include "checks/module/Registering.h"
#include "checks/module/Wording.h"

namespace clang::nntidy::checks {
namespace {

class UnregisteredSubmoduleCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Member &M : Facts.registration().Members) {
      if (M.Kind != facts::MemberKind::Submodule || !M.isForgotten())
        continue;
      diag(placeOf(M), "module member %0 of %1 is never registered; %2")
          << M.Field << quoted(M.Field->getParent())
          << consequence(M.Lost, "it");
      note(M.Filled, "it gets its value here");
      offer(registerMember(code(), M));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(UnregisteredSubmoduleCheck)

} // namespace clang::nntidy::checks
