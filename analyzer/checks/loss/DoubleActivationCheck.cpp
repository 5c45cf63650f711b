#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class DoubleActivationCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::DoubleActivation &D :
         Facts.training().Autograd.DoubleActivations) {
      if (!isFirstAt(D.Site->getExprLoc()))
        continue;
      const bool IsSigmoid = D.Kind == api::Activation::Sigmoid;
      diag(D.Site->getExprLoc(),
           "this loss is given probabilities, and expects %select{logits or "
           "log-probabilities|logits}0; its value and gradients will be wrong")
          << IsSigmoid;
      note(D.Applied,
           IsSigmoid ? "sigmoid is applied here" : "softmax is applied here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(DoubleActivationCheck)

} // namespace clang::nntidy::checks
