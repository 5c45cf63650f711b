// How the code reads each member, which tells a forgotten tensor from one that
// its class looks after by hand.
#pragma once

#include "facts/UserCode.h"

namespace clang::nntidy::facts {

struct Uses {
  /// Reads that move the tensor first, or that take only scalars from it.
  unsigned ByHand = 0;
  /// Any other read outside a constructor.
  unsigned Plain = 0;
  /// A method moves it and keeps the result, or `to()` deals with it.
  bool MovedInPlace = false;
  /// A method returns it.
  bool Returned = false;
  /// Code other than `forward` puts it in a list, as for an optimizer.
  bool Listed = false;
};

/// For the members whose keys are in \p Wanted. The functions in \p
/// Construction are not read.
llvm::DenseMap<SourceKey, Uses>
findUses(const UserCode &Code, const llvm::DenseSet<SourceKey> &Wanted,
         const llvm::DenseSet<SourceKey> &Construction);

} // namespace clang::nntidy::facts
