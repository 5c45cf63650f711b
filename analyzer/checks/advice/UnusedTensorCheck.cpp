#include "checks/TorchCheck.h"
#include "facts/syntax/Tensors.h"

namespace clang::nntidy::checks {
namespace {

class UnusedTensorCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const VarDecl *Variable : facts::findUnusedTensors(code()))
      if (isFirstAt(Variable->getLocation()))
        diag(Variable->getLocation(), "tensor %0 is computed and never read; "
                                      "another may be used in its place")
            << Variable;
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(UnusedTensorCheck)

} // namespace clang::nntidy::checks
