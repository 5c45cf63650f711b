#include "checks/TorchCheck.h"
#include "facts/syntax/Dropouts.h"

namespace clang::nntidy::checks {
namespace {

class FunctionalDropoutCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::BlindDropout &D : facts::findBlindDropouts(code())) {
      if (!isFirstAt(D.Site->getBeginLoc()))
        continue;
      diag(D.Site->getBeginLoc(), "this dropout cannot see the module's mode; "
                                  "it will go on dropping after eval()");
      const std::string Mode =
          D.InTemplate ? "this->is_training()" : "is_training()";
      Fix Edit = fix("pass is_training()");
      if (D.Flag)
        Edit.replace(D.Flag->getSourceRange(), Mode);
      else if (D.Function && D.Function->Rate)
        Edit.replace(D.Function->Rate->getSourceRange(),
                     Mode + " ? " + Edit.textOf(D.Function->Rate) + " : 0.0");
      else if (D.Function && D.Function->Options &&
               !Edit.textOf(D.Function->Options).starts_with("{"))
        Edit.append(D.Function->Options, ".training(" + Mode + ")");
      else if (D.Function && !D.Function->Options)
        Edit.insert(D.Site->getEndLoc(), ", " + D.Function->OptionsClass +
                                             "().training(" + Mode + ")");
      offer(Edit);
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(FunctionalDropoutCheck)

} // namespace clang::nntidy::checks
