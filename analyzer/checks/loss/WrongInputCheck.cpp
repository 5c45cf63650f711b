#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

using facts::WrongLossInput;

class WrongInputCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const WrongLossInput &W : Facts.tensors().LossInputs) {
      if (!isFirstAt(W.At.Site))
        continue;
      if (W.What == WrongLossInput::RawOutput)
        diag(W.At.Site,
             "this loss is given a layer's raw output, and expects "
             "%select{log-probabilities; it will fall without bound, or learn "
             "the wrong thing|probabilities; it will throw for a value outside "
             "0 to 1}0")
            << (api::expectationOf(W.Loss) == api::Expectation::Probabilities);
      else if (W.What == WrongLossInput::LogitsAtHalf)
        diag(W.At.Site, "logits are compared with 0.5; that is a probability "
                        "of 0.62, and one of 0.5 is a logit of 0");
      else
        diag(W.At.Site,
             "this loss is given scores that are normalized over the "
             "batch, and not over the classes; it will learn the wrong thing");
      note(W.From, W.What == WrongLossInput::OverBatch
                       ? "the softmax is over the first axis here"
                       : "they are the output of this layer");
      note(W.Trained, "this loss takes them for logits");
      noteCall(W.At);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(WrongInputCheck)

} // namespace clang::nntidy::checks
