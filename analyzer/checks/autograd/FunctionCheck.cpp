#include "checks/TorchCheck.h"
#include "facts/syntax/Functions.h"

namespace clang::nntidy::checks {
namespace {

class FunctionCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::FunctionFault &F : facts::findFunctionFaults(code())) {
      if (!isFirstAt(F.Site))
        continue;
      switch (F.What) {
      case facts::FunctionFault::FewGradients:
        diag(F.Site, "backward() returns %0 gradient%s0, and forward() has %1 "
                     "argument%s1; this will throw")
            << F.Has << F.Needs;
        note(F.Cause, "each argument needs one, if only an undefined tensor");
        break;
      case facts::FunctionFault::FewSaved:
        diag(F.Site, "backward() needs %1 saved tensor%s1, and forward() saves "
                     "%0; this will read past the end")
            << F.Has << F.Needs;
        note(F.Cause, F.Has ? "they are saved here"
                            : "this never calls save_for_backward()");
        break;
      case facts::FunctionFault::SharedTensor:
        diag(F.Site,
             "backward() reads %0, which each forward overwrites; after two "
             "forwards the gradients of the first will be wrong")
            << F.Tensor;
        note(F.Cause, "it is overwritten here; save it in the context");
        break;
      case facts::FunctionFault::SavedOutput:
        diag(F.Site, "the output %0 is kept in saved_data; it and its graph "
                     "will never be freed")
            << F.Tensor;
        note(F.Cause, "it is returned here; use save_for_backward()");
        break;
      }
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(FunctionCheck)

} // namespace clang::nntidy::checks
