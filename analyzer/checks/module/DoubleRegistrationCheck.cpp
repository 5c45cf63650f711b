#include "checks/TorchCheck.h"
#include "checks/module/Tying.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {
namespace {

class DoubleRegistrationCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::DoubleRegistration &D :
         facts::findDoubleRegistrations(Facts.program())) {
      if (!isFirstAt(D.ByHand))
        continue;
      diag(D.ByHand,
           "%0 of %1 is registered by hand and by register_members(); "
           "%select{the registry will hold it twice|the constructor will "
           "throw}2")
          << D.Field << quoted(D.Field->getParent()) << D.HasOneKey;
      note(D.Generated, "this call registers it too");
    }
    for (const facts::SharedLayer &S :
         facts::findSharedLayers(Facts.program())) {
      if (!isFirstAt(S.Site))
        continue;
      diag(S.Site, "this %select{layer|parameter}0 is registered under two "
                   "keys; parameters() will "
                   "list it twice, and an optimizer will step it twice")
          << S.IsParameter;
      static constexpr StringRef Routes[] = {
          "this call registers it too",
          "the module that is registered here holds it",
          "each iteration of this loop adds the same one"};
      note(S.Other, Routes[S.Through]);
      if (S.IsParameter)
        offer(tieAfter(Facts, pathTo(S.Site)));
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(DoubleRegistrationCheck)

} // namespace clang::nntidy::checks
