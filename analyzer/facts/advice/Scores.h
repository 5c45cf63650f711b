// The domain that watches how a loop reads and averages its losses.
#pragma once

#include "facts/advice/AdviceFacts.h"
#include "facts/optimizers/Optimizers.h"

namespace clang::nntidy::facts {

class Scores final : public Domain {
public:
  Scores(Interpreter &Engine, const Graphs &Tensors, const Optimizers &Steps,
         AdviceFacts &Facts)
      : Domain(Engine), Tensors(Tensors), Steps(Steps), Facts(Facts) {}

private:
  void calling(Invocation &Call) override;
  void operated(const BinaryOperator *Site, const Value &Left,
                const Value &Right) override;
  void finish(const Ids &Survivors) override;
  void add(const Expr *Sum, const Expr *Total, const Ids &Added);

  const Graphs &Tensors;
  const Optimizers &Steps;
  AdviceFacts &Facts;
  std::vector<std::pair<const Expr *, LoopId>> Items;
  /// The right operand of the latest `+`.
  Ids Summand;
};

} // namespace clang::nntidy::facts
