// The words for an operation that must throw, which three checks share.
#pragma once

#include "checks/TorchCheck.h"

namespace clang::nntidy::checks {

std::string messageOf(const facts::TensorFault &Fault);

class TensorFaultCheck : public TorchCheck {
public:
  using TorchCheck::TorchCheck;

protected:
  /// Reports each fault of this \p Kind once.
  void report(facts::Unit &Facts, api::Aspect Kind);

  /// One that changes nothing for a program that ran. It has no edits if there
  /// is none. \p Repeats are all the faults at one place.
  virtual Fix fixFor(ArrayRef<const facts::TensorFault *> Repeats) {
    return fix("");
  }
};

} // namespace clang::nntidy::checks
