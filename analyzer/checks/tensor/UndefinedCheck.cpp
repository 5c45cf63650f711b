#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class UndefinedCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::UndefinedUse &U : Facts.tensors().UndefinedUses) {
      if (!isFirstAt(U.From.isValid() ? U.From : U.At.Site))
        continue;
      diag(U.At.Site, "%0 is undefined here; this will throw") << quoted(
          facts::declarationIn(facts::withoutCopies(U.Tensor)), "this tensor");
      note(U.From, "it gets no value here");
      noteCall(U.At);
    }
    for (const facts::MissingGradient &G :
         Facts.training().Autograd.MissingGradients) {
      if (!isFirstAt(G.Site))
        continue;
      diag(G.Site, "this gradient is undefined, and an operation needs it; "
                   "this will throw");
      note(G.Since, G.IsCleared
                        ? "this drops the gradients, and no backward() follows"
                        : "there is no backward() between here and there");
      noteCall({G.Site, G.Via});
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(UndefinedCheck)

} // namespace clang::nntidy::checks
