#include "checks/tensor/Faults.h"
#include "facts/syntax/Archives.h"

namespace clang::nntidy::checks {
namespace {

class WrongDtypeCheck : public TensorFaultCheck {
  using TensorFaultCheck::TensorFaultCheck;

  void checkUnit(facts::Unit &Facts) override {
    report(Facts, api::Aspect::Dtype);
    for (const facts::ReusedTarget &R : facts::findReusedTargets(code())) {
      if (!isFirstAt(R.Site))
        continue;
      diag(R.Site, "%0 keeps the dtype of an earlier entry, and this one has "
                   "another; reading will throw or give other values")
          << R.Tensor;
      note(R.EarlierRead, "it gets its dtype here");
      note(R.Write, "the entry is written here");
    }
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
