#include "checks/TorchCheck.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {
namespace {

class EmptyHolderCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::EmptyHolder &E :
         facts::findEmptyHolders(Facts.program())) {
      if (!isFirstAt(E.Holder->getLocation()))
        continue;
      diag(E.Holder->getLocation(),
           "holder %0 is %select{used|registered}1 while it is empty; the "
           "program will %select{crash or throw|throw}1")
          << E.Holder << E.IsRegistered;
      note(E.Use, "nothing has given it a module by here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(EmptyHolderCheck)

} // namespace clang::nntidy::checks
