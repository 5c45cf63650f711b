#include "checks/TorchCheck.h"
#include "facts/registry/Faults.h"

namespace clang::nntidy::checks {
namespace {

class InvalidNameCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  using Cause = facts::BadName::Cause;

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::BadName &N : facts::findBadNames(Facts.program())) {
      if (!isFirstAt(N.Name->getBeginLoc()))
        continue;
      diag(N.Name->getBeginLoc(),
           "the name '%0' %select{is empty|has a dot|is a keyword of "
           "TorchScript|is already registered|is the same in every pass of a "
           "loop}1; %select{registering will throw|torch::load will not read "
           "the checkpoint|registering or loading will throw}2")
          << N.Key << static_cast<int>(N.How)
          << (N.How == Cause::Keyword ? 1 : 2 * (N.How == Cause::Repeated));
      note(N.Other, N.How == Cause::Repeated
                        ? "it is taken here"
                        : "the second pass of this loop finds it taken");
    }
    for (const facts::CopiedName &N : facts::findCopiedNames(Facts.program())) {
      if (!isFirstAt(N.Copy))
        continue;
      diag(N.Copy, "this constructor copies the registry, and then registers "
                   "'%0' again; a copy or a clone() will throw")
          << N.Key;
      note(N.Registration, "it is registered here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(InvalidNameCheck)

} // namespace clang::nntidy::checks
