#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class LostOptionCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::LostOption &L : Facts.training().Optimizers.LostOptions) {
      if (!isFirstAt(L.Site))
        continue;
      diag(L.Site,
           "'%0' %select{is set on a copy; the optimizer will not see it|is "
           "set on defaults(), which no existing group reads; nothing will "
           "change|of this group equals its class's default, which LibTorch "
           "takes for unset; the group will get the optimizer's value}1")
          << L.Option << static_cast<int>(L.How);
      note(L.Other, L.How == facts::LostOption::Cause::OnCopy
                        ? "the copy is made here; make it a reference"
                        : "it gets this; set the option on param_groups() "
                          "after construction");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(LostOptionCheck)

} // namespace clang::nntidy::checks
