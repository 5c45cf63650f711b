#include "checks/TorchCheck.h"
#include "checks/mode/Switching.h"

namespace clang::nntidy::checks {
namespace {

class MissingNoGradCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::MissingGuard &P : Facts.training().Modes.MissingGuards) {
      const SourceLocation At = P.Site->getExprLoc();
      const auto Explains = [&](const facts::DeadGuard &Guard) {
        return Guard.For == facts::DeadGuard::Purpose::Gradients &&
               llvm::any_of(std::array{At, P.Via, P.ModeSet},
                            [&](SourceLocation Site) {
                              return pathTo(Site).function() == Guard.In;
                            });
      };
      if (!isFirstAt(At) || llvm::any_of(Facts.deadGuards(), Explains))
        continue;
      diag(At, "the model is evaluated with gradients on; each pass will "
               "record a graph that nothing uses, which costs time and memory");
      noteCall({{}, P.Via});
      note(P.ModeSet, "it is put in evaluation mode here");
      offer(addGuard(code(), Facts.training(), P));
    }
    for (const facts::WastedGraph &W : Facts.training().Autograd.WastedGraphs) {
      if (!isFirstAt(W.Computed))
        continue;
      diag(W.Computed, "the model runs with gradients on, and its result is "
                       "only read detached; %0 will keep a graph for each step")
          << W.Keeper;
      note(W.Stored, "it is stored with its graph here");
      note(W.Detached, "it is detached here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(MissingNoGradCheck)

} // namespace clang::nntidy::checks
