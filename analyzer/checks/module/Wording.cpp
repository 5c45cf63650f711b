#include "checks/module/Wording.h"

#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::checks {

std::string consequence(api::State Lost, StringRef Pronoun) {
  using api::State;
  SmallVector<std::string, 4> Clauses;
  const auto AddIf = [&](State Kind, StringRef Clause) {
    if (api::has(Lost, Kind))
      Clauses.push_back((Clause + " " + Pronoun).str());
  };
  AddIf(State::Parameters, "the optimizer will not train");
  AddIf(State::Mode, "eval() will not reach");
  AddIf(State::Parameters | State::Buffers, "to() will not move");
  AddIf(State::Parameters | State::Buffers, "checkpoints will not hold");
  const std::string Last = Clauses.pop_back_val();
  return Clauses.empty() ? Last : llvm::join(Clauses, ", ") + " and " + Last;
}

} // namespace clang::nntidy::checks
