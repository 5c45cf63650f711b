#include "checks/TorchCheck.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {
namespace {

class UnusedSubmoduleCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Member *M :
         facts::findUnusedMembers(Facts.program(), Facts.registration())) {
      diag(M->Field->getLocation(),
           "member %0 of %1 is registered and no method uses it; its "
           "parameters will get no gradient")
          << M->Field << quoted(M->Field->getParent());
      note(M->Registration, "it is registered here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(UnusedSubmoduleCheck)

} // namespace clang::nntidy::checks
