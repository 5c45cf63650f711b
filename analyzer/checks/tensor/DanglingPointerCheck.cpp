#include "api/Storage.h"
#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class DanglingPointerCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  static std::string conditionOf(const CallExpr *Conversion) {
    const std::optional<api::Call> C = api::asCall(Conversion);
    if (!C)
      return "";
    if (C->Name == "contiguous")
      return " whenever contiguous() has to copy";
    return C->Name == "cpu"
               ? " whenever the tensor comes from another device"
               : (" whenever " + C->Name + "() changes the dtype or the device")
                     .str();
  }

  /// A variable that is declared as an `IntArrayRef` would refer to the copy.
  void offerCopy(const CallExpr *Sizes) {
    if (const VarDecl *Variable = code().references().variableFrom(Sizes);
        Variable && Variable->getType()->getContainedAutoType())
      offer(fix("copy them").chain(Sizes, "vec()"));
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::DanglingPointer &P : Facts.memory().DanglingPointers) {
      const SourceLocation At = P.Site->getExprLoc();
      const std::optional<api::Call> Taken = api::asCall(P.Site);
      if (!Taken || !isFirstAt(At))
        continue;
      diag(At, "the result of %0() is used after %1 is gone; it will read "
               "freed memory%2")
          << Taken->Name << quoted(P.Tensor, "its tensor")
          << conditionOf(P.MayCopy);
      note(P.End, P.Tensor
                      ? "the tensor is replaced here, or ends with its scope"
                      : "the tensor is a temporary, which ends here");
      note(P.Use, "it is used here, after that");
      if (api::givesSizes(*Taken))
        offerCopy(P.Site);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(DanglingPointerCheck)

} // namespace clang::nntidy::checks
