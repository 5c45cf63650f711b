// The domain that follows iterators into vectors of tensors. It does not know
// where one stands, so that any element may be the one.
#pragma once

#include "facts/tensors/Lists.h"

namespace clang::nntidy::facts {

class Iterators final : public Domain {
public:
  Iterators(Interpreter &Engine, Lists &Collections)
      : Domain(Engine), Collections(Collections) {}

private:
  void calling(Invocation &Call) override;
  void constructed(Creation &New) override;
  void stored(const Store &Change) override;

  Ids sequencesOf(const Ids &Objects) const;
  Value follow(const Ids &Cells, QualType Type);
  void mix(const Ids &Cells, const Ids &Added, bool Grows);
  void giveUp(const Ids &Objects);

  Lists &Collections;
  /// The cells of the sequence that each iterator is in, and the same for each
  /// cell that stands for an element.
  llvm::DenseMap<ObjectId, Ids> Sequences;
  llvm::DenseMap<CellId, Ids> Elements;
};

} // namespace clang::nntidy::facts
