// Builds each function's flow from Clang's CFG and the flows of its callees.
#pragma once

#include "facts/optimizers/Flow.h"
#include "facts/optimizers/PlaceResolver.h"
#include "llvm/ADT/MapVector.h"
#include <memory>

namespace clang::nntidy::facts {

class Flows {
public:
  explicit Flows(const UserCode &Code) : Code(Code) {}

  const UserCode &code() const { return Code; }

  /// Null while \p Definition is being built, as in recursion, and when Clang
  /// has no CFG for it. A lambda is read with the \p Places of the function
  /// around it.
  const Flow *of(const FunctionDecl *Definition,
                 const PlaceResolver *Places = nullptr);

  /// Every flow so far, lambdas included, in the order of their building.
  auto all() const {
    return llvm::make_filter_range(
        Built, [](const auto &Entry) { return Entry.second != nullptr; });
  }

  /// Notes that another flow holds that of \p Definition.
  void markSpliced(const FunctionDecl *Definition) {
    Spliced.insert(Definition);
  }
  bool isSpliced(const FunctionDecl *Definition) const {
    return Spliced.contains(Definition);
  }

private:
  const UserCode &Code;
  llvm::MapVector<const FunctionDecl *, std::unique_ptr<Flow>> Built;
  llvm::DenseSet<const FunctionDecl *> Spliced;
  unsigned Depth = 0;
};

} // namespace clang::nntidy::facts
