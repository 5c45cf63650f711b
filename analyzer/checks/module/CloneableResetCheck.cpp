#include "api/Marks.h"
#include "checks/TorchCheck.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {
namespace {

class CloneableResetCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::BadReset &R : facts::findBadResets(Facts.program())) {
      const SourceLocation At = R.Field ? R.Field->getLocation() : R.Site;
      if (!isFirstAt(At) || api::isIgnored(R.Field))
        continue;
      diag(At, "%select{%1 registers %2 outside reset(); clone() will "
               "throw|the constructor of %1 never calls reset(); the module "
               "will have no parameters|reset() of %1 registers %2 and does "
               "not build it anew; a clone will share it with the "
               "original|reset() of %1 adds to %2 and does not empty it first; "
               "a clone will run the original's layers too|reset() of %1 adds "
               "to %2 and does not empty it first; a clone will have each "
               "value twice|%1 is Cloneable, and the class of %2 is not; a "
               "clone will get new weights there}0")
          << static_cast<int>(R.How) << quoted(R.Class)
          << quoted(R.Field, "state");
      if (R.Field)
        note(R.Site, R.How == facts::BadReset::Cause::NotCleared ||
                             R.How == facts::BadReset::Cause::KeepsGrowing
                         ? "it grows here"
                         : "it is registered here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(CloneableResetCheck)

} // namespace clang::nntidy::checks
