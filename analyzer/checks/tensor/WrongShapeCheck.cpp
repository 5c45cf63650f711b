#include "checks/tensor/Faults.h"

namespace clang::nntidy::checks {
namespace {

class WrongShapeCheck : public TensorFaultCheck {
  using TensorFaultCheck::TensorFaultCheck;

  void checkUnit(facts::Unit &Facts) override {
    report(Facts, api::Aspect::Shape);
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(WrongShapeCheck)

} // namespace clang::nntidy::checks
