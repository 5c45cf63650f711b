#include "checks/TorchCheck.h"
#include "facts/syntax/Tensors.h"

namespace clang::nntidy::checks {
namespace {

class DanglingBlobCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::Slip &S : Facts.training().DanglingBlobs) {
      if (!isFirstAt(S.Site->getBeginLoc()))
        continue;
      diag(S.Site->getBeginLoc(), "this tensor borrows the memory of %0 and "
                                  "outlives it; it will read freed memory")
          << S.Name;
      note(S.Name->getLocation(),
           "the memory is freed at the end of this variable's scope");
      note(S.Cause, "the tensor is used here, after that");
      offer(fix("copy the values").chain(S.Site, "clone()"));
    }
    for (const facts::UntypedBlob &B : facts::findUntypedBlobs(code())) {
      if (!isFirstAt(B.Site->getBeginLoc()))
        continue;
      diag(B.Site->getBeginLoc(), "from_blob() is given %0 data and no dtype; "
                                  "it will read the bytes as float")
          << B.Element;
      Fix Edit = fix("pass " + B.Dtype);
      if (const Expr *Options = B.Arguments.Options)
        Edit.insert(Options->getBeginLoc(), "torch::TensorOptions(")
            .append(Options, ").dtype(" + B.Dtype + ")");
      else
        Edit.insert(B.Site->getRParenLoc(), ", " + B.Dtype);
      offer(Edit);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(DanglingBlobCheck)

} // namespace clang::nntidy::checks
