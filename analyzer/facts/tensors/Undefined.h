// Finds the operations that are given a tensor with no value.
#pragma once

#include "facts/tensors/Faults.h"

namespace clang::nntidy::facts {

class Undefined final : public Domain {
public:
  Undefined(Interpreter &Engine, const Numbers &Integers, Faults &Reports)
      : Domain(Engine), Integers(Integers), Reports(Reports) {}

private:
  void constructed(Creation &New) override;
  void stored(const Store &Change) override;
  void calling(Invocation &Call) override;
  void entered() override { Entries.push_back(State.Tests.here()); }
  void leaving() override { Entries.pop_back(); }
  void check(const api::Call &C, const Expr *Written, const Value &Tensor);
  bool mayBeSetElsewhere(const FieldDecl *Field) const;

  struct Origin {
    SourceLocation Site;
    /// The tests that held, and the virtual calls that were guessed at.
    unsigned Tests, Guesses;
    const FieldDecl *Member = nullptr;
  };

  const Numbers &Integers;
  Faults &Reports;
  llvm::DenseMap<ObjectId, Origin> Origins;
  /// The tests that held when each running function was entered.
  SmallVector<unsigned> Entries;
};

} // namespace clang::nntidy::facts
