#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class MeanOfMeansCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::MeanOfMeans &S : Facts.training().Advice.MeansOfMeans) {
      if (!isFirstAt(S.Division->getExprLoc()))
        continue;
      diag(S.Division->getExprLoc(),
           "%0 is a sum of batch means divided by the number of batches; a "
           "short last batch will count as much as a full one")
          << quoted(S.Total, "this");
      note(S.Sum, "the means are added here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(MeanOfMeansCheck)

} // namespace clang::nntidy::checks
