#include "checks/TorchCheck.h"
#include "checks/module/Rebinding.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {
namespace {

class StaleMemberCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  using Cause = facts::Rebinding::Cause;

  static std::string subject(const facts::Rebinding &R) {
    if (!R.Field)
      return R.Part ? "the layer's " + quoted(R.Part) : "the module";
    return (R.Part ? quoted(R.Part) + " of " : "") + "member " +
           quoted(R.Field) + " of " + quoted(R.Field->getParent());
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Rebinding &R : Facts.registration().Rebindings) {
      if (R.IsDoubtful)
        continue;
      const SourceLocation At = R.Field ? R.Field->getLocation() : R.Site;
      StringRef There;
      switch (R.How) {
      case Cause::Assigned:
        diag(At, "%0 gets another value after it is registered; training, to() "
                 "and checkpoints will go on using the old one")
            << subject(R);
        There = "this changes the member and not the registry";
        break;
      case Cause::ReplacedOutside:
        diag(At, "%0 keeps running a layer that replace_module() took out of "
                 "the registry; that layer will not be trained or saved")
            << subject(R);
        There = "this changes the registry and not the layer that runs";
        break;
      case Cause::AssignedToCopy:
        diag(At, "assigning to a copy of a registered handle has no effect; %0 "
                 "will keep the old value")
            << subject(R);
        There = "the copy is assigned here";
        break;
      }
      if (R.Field)
        note(R.Site, There);
      note(R.Registration, "it is registered here");
      offer(mendRebinding(Facts, R));
    }
    for (const facts::ForgottenMember &M :
         facts::findForgottenMembers(Facts.program())) {
      if (!isFirstAt(M.Field->getLocation()))
        continue;
      diag(M.Field->getLocation(),
           "operator= of %0 copies the registry and not member %1; after an "
           "assignment or a clone() the member will not be trained, moved or "
           "saved")
          << quoted(M.Field->getParent()) << M.Field;
      note(M.Copy, "the registry is copied here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(StaleMemberCheck)

} // namespace clang::nntidy::checks
