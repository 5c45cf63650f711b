#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class StaleCodeCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::StaleCode &S : Facts.generator().Stale) {
      diag(S.Mark, "the generated code of %0 %select{is missing; the program "
                   "will not link|omits %2, which will not be registered|does "
                   "not match its members}1; run 'nntidy gen'")
          << quoted(S.Class) << static_cast<int>(S.How) << quoted(S.Field);
      if (S.Field)
        note(S.Field->getLocation(), quoted(S.Field) + " is declared here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(StaleCodeCheck)

} // namespace clang::nntidy::checks
