#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {
namespace {

class SequentialTypesCheck : public TorchCheck {
  using TorchCheck::TorchCheck;

  static std::string describe(QualType Type) {
    if (api::kindOf(Type) == api::TypeKind::Tensor)
      return "a tensor";
    const StringRef Name = api::nameOf(api::classOf(Type));
    return Name.empty() ? "another type" : ("a '" + Name + "'").str();
  }

  void checkUnit(facts::Unit &Facts) override {
    for (const facts::SequenceFault &F : Facts.tensors().Sequences) {
      const SourceLocation At =
          F.Built.isValid() && F.What != facts::SequenceFault::Result
              ? F.Built
              : F.At.Site;
      if (!isFirstAt(At))
        continue;
      if (F.What == facts::SequenceFault::DefaultArgument)
        diag(At, "a Sequential does not see the default arguments of %0 "
                 "without FORWARD_HAS_DEFAULT_ARGS; this will throw")
            << quoted(F.Layer);
      else
        diag(At, "%0 returns %1, and %select{the next layer takes|forward() is "
                 "asked for}2 %3; this will throw")
            << quoted(F.Layer) << describe(F.Given)
            << (F.What == facts::SequenceFault::Result) << describe(F.Wanted);
      if (At == F.At.Site)
        note(F.Built, "it is the last layer");
      else
        note(F.At, "the Sequential runs here");
    }
  }
};

} // namespace

NNTIDY_DEFINE_CHECK(SequentialTypesCheck)

} // namespace clang::nntidy::checks
