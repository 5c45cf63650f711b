#include "checks/TorchCheck.h"
#include "facts/syntax/Arguments.h"

namespace clang::nntidy::checks {
namespace {

class MisreadArgumentCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  using Misread = facts::MisreadArgument;

  void offerLowest(const Expr *Number) {
    if (const auto *Call = dyn_cast<CallExpr>(Number))
      if (const auto *Name =
              dyn_cast<DeclRefExpr>(api::unwrap(Call->getCallee())))
        offer(fix("use lowest()").replace(Name->getLocation(), "lowest"));
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const Misread &M : facts::findMisreadArguments(code())) {
      const SourceLocation At = M.In.Site->getExprLoc();
      if (!isFirstAt(At))
        continue;
      switch (M.What) {
      case Misread::NormOrder:
        diag(At, "the only argument of norm() is the order, and no dimension; "
                 "the result will be one number for the whole tensor");
        offer(fix("pass the order 2 first")
                  .insert(M.Argument->getBeginLoc(), "2, "));
        break;
      case Misread::IgnoredArithmetic:
        diag(At, "%0 ignores the values of its argument; the arithmetic inside "
                 "it will have no effect")
            << M.In.Callee;
        break;
      case Misread::PositiveBound:
      case Misread::PositiveFill:
        diag(At, "the min() of a floating type is just above zero; "
                 "%select{each log-probability will become that|what is masked "
                 "will still have weight}0")
            << (M.What == Misread::PositiveFill);
        offerLowest(M.Argument);
        break;
      case Misread::SameOrder:
        diag(At, "this permute() lists the axes in their present order; it "
                 "will change nothing");
        break;
      }
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(MisreadArgumentCheck)

} // namespace clang::nntidy::checks
