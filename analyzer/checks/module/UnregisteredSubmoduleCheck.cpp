#include "checks/TorchCheck.h"
#include "checks/module/Registering.h"
#include "checks/module/Wording.h"
#include "facts/syntax/Scripts.h"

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
    for (const FieldDecl *Field : facts::findStrandedScripts(code()))
      if (isFirstAt(Field->getLocation()))
        diag(Field->getLocation(),
             "member %0 of %1 is a TorchScript module, which no registry "
             "holds; to() will not move it, and eval() and the optimizer will "
             "not reach it")
            << Field << quoted(Field->getParent());
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(UnregisteredSubmoduleCheck)

} // namespace clang::nntidy::checks
