// The domain that knows where each tensor's memory is.
#pragma once

#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

struct Location {
  /// It comes from `from_blob()`.
  bool IsBorrowed = false;
  /// Of options too, which hand it on to the tensor that is made with them.
  bool IsPinned = false;
  bool IsOnHost = false;
  /// A view that is not contiguous.
  bool IsReordered = false;
};

class Storage final : public Domain {
public:
  using Domain::Domain;

  Location operator[](ObjectId Id) const {
    return Locations.lookup(Memory.original(Id));
  }

private:
  void called(Invocation &Call) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  void locate(const Invocation &Call, ObjectId Made);

  llvm::DenseMap<ObjectId, Location> Locations;
};

} // namespace clang::nntidy::facts
