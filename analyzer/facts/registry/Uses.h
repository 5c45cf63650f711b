// The domain that notes how the code reads each member, which tells a forgotten
// tensor from one that its class looks after by hand.
#pragma once

#include "facts/engine/Interpreter.h"
#include "llvm/ADT/BitmaskEnum.h"

namespace clang::nntidy::facts {
LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

enum class Use : unsigned {
  None = 0,
  /// It is moved to a device first, or only scalars are taken from it.
  ByHand = 1 << 0,
  /// It meets other tensors as it is.
  Plain = 1 << 1,
  /// It is moved, and the result is kept in its place.
  MovedInPlace = 1 << 2,
  Returned = 1 << 3,
  /// Code other than `forward` puts it in a list, as for an optimizer.
  Listed = 1 << 4,
  LLVM_MARK_AS_BITMASK_ENUM(Listed)
};

/// By the key of the member.
using UseMap = llvm::DenseMap<SourceKey, Use>;

class Uses final : public Domain {
public:
  Uses(Interpreter &Engine, UseMap &Found) : Domain(Engine), Found(Found) {}

private:
  void called(Invocation &Call) override;
  void unseen(const UnseenCode &Unseen) override;
  void constructed(Creation &New) override;
  void stored(const Store &Change) override;
  void leaving() override;
  Ids membersBehind(const Ids &Objects, bool OnlyWhole = false) const;
  void add(const Ids &Members, Use How);
  void list(const Ids &Objects);
  void read(const api::Call &C, const Operands &Given, const Ids &Results);

  UseMap &Found;
  /// The members that a tensor is computed from with no other tensor, and those
  /// that it is a moved copy of.
  llvm::DenseMap<ObjectId, Ids> Derived, Moved;
};

} // namespace clang::nntidy::facts
