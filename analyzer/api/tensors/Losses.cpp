#include "api/tensors/Losses.h"

#include "api/NameSwitch.h"

namespace clang::nntidy::api {

Expectation expectationOf(StringRef Loss) {
  return NameSwitch<Expectation>(Loss)
      .StartsWith("nll_loss", Expectation::LogProbabilities)
      .Case("kl_div", Expectation::LogProbabilities)
      .Case("binary_cross_entropy", Expectation::Probabilities)
      .Default(Expectation::Nothing);
}

bool takesBinaryLogits(StringRef Loss) { return Loss.ends_with("with_logits"); }

bool isOverClasses(StringRef Loss) {
  return Loss.starts_with("nll_loss") || Loss == "NLLLoss" ||
         takesProbabilities(Loss);
}

bool takesProbabilities(StringRef Loss) {
  return Loss.starts_with("cross_entropy") || Loss == "CrossEntropyLoss";
}

bool isOrdering(StringRef Operation) {
  return llvm::is_contained({"lt", "le", "gt", "ge"}, Operation);
}

bool isScaling(StringRef Operation) {
  return Operation == "mul" || Operation == "div";
}

bool sumsExponentials(StringRef Operation) { return Operation == "logsumexp"; }

bool onlyPicks(Application &Loss) {
  return Loss.Name.starts_with("nll_loss") &&
         Loss.Results.front().Shape.rank() != 0U;
}

bool addsAxis(StringRef Operation) {
  return llvm::is_contained({"unsqueeze", "index", "view", "reshape"},
                            Operation);
}

} // namespace clang::nntidy::api
