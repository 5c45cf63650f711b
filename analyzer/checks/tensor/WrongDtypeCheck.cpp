#include "checks/tensor/Faults.h"

namespace clang::nntidy::checks {
namespace {

class WrongDtypeCheck : public TensorFaultCheck {
  using TensorFaultCheck::TensorFaultCheck;

  void checkUnit(facts::Unit &Facts) override {
    report(Facts, api::Aspect::Dtype);
  }

  /// Only `int32` classes are certain to mean the same as `int64`.
  Fix fixFor(ArrayRef<const facts::TensorFault *> Repeats) override {
    const facts::TensorFault &Fault = *Repeats.front();
    Fix Edit = fix("convert the classes");
    // Another caller of `cross_entropy` may give it probabilities.
    if (Fault.First && Fault.First->Written &&
        Fault.First->Element == api::Dtype::Int &&
        api::isOverClasses(Fault.Operation) &&
        (Fault.At.Via.isInvalid() || !api::takesProbabilities(Fault.Operation)))
      Edit.chain(Fault.First->Written, "to(torch::kLong)");
    return Edit;
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(WrongDtypeCheck)

} // namespace clang::nntidy::checks
