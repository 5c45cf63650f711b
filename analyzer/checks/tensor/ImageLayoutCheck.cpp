#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class ImageLayoutCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::ImageFault &F : Facts.tensors().Images) {
      if (!isFirstAt(F.At.Site))
        continue;
      if (F.What == facts::ImageFault::AxisMoved) {
        diag(
            F.At.Site,
            "this shape has the axes in another order, and nothing moves the "
            "values, as permute() would; channels and positions will be mixed");
        note(F.From, "the tensor gets its shape here");
        noteCall(F.At);
        continue;
      }
      diag(F.At.Site,
           "%select{an image has its channels last, and this takes them to be "
           "first|this gives (H, W, 3) the shape (3, H, W) and moves nothing, "
           "as permute() would|an image has its rows first, and this takes its "
           "columns to be}0; the picture will be scrambled")
          << static_cast<int>(F.What);
      note(F.From, F.What == facts::ImageFault::ViewedAsPlanes
                       ? "the channels are last here"
                       : "the image gets its channels here");
      noteCall(F.At);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(ImageLayoutCheck)

} // namespace clang::nntidy::checks
