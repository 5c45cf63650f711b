// Collects the faults of one run, and leaves out those that may not happen.
#pragma once

#include "facts/tensors/Tensors.h"

namespace clang::nntidy::facts {

class Faults final : public Domain {
public:
  Faults(Interpreter &Engine, const Numbers &Integers, Tensors &Types)
      : Domain(Engine), Integers(Integers), Types(Types) {}

  /// \p Call is null where the operands are not written out. The operands of
  /// \p Reason must be tensors.
  void add(const api::Failure &Reason, StringRef Operation, SourceLocation Site,
           const Invocation *Call, api::SymbolNames &Names);

  /// The operation at \p Site has succeeded.
  void pass(SourceLocation Site) { Passed.insert(Site); }

  TensorSide sideOf(const api::Operand &Tensor, api::Problem What,
                    const Invocation *Call, api::SymbolNames &Names);
  Moment here(SourceLocation Site) const { return {Site, Engine.via()}; }

  /// Drops what was found since \p Before was the `count()`.
  using Count = std::array<size_t, 3>;
  Count count() const {
    return {Found.Faults.size(), Found.Broadcasts.size(),
            Found.LossInputs.size()};
  }
  void dropSince(const Count &Before);

  TensorFacts Found;

private:
  /// How things stood when a function was entered.
  struct Entry {
    ObjectId FirstObject;
    unsigned Tests, Guesses;
  };

  void entered() override;
  void leaving() override { Entries.pop_back(); }
  bool isUnderTestSince(unsigned Point) const;
  bool mayBeMeantForEarlier(const TensorState &Given,
                            SourceLocation Site) const;
  bool mayBeMeantForOthers(const TensorState &Given, api::Problem What) const;

  const Numbers &Integers;
  Tensors &Types;
  std::vector<Entry> Entries;
  llvm::DenseSet<SourceLocation> Passed;
};

} // namespace clang::nntidy::facts
