// The rows of a summary, from a model that has been built and run.
#pragma once

#include "facts/summary/Summary.h"
#include "facts/tensors/TensorRun.h"

namespace clang::nntidy::facts {

class Rows {
public:
  Rows(TensorRun &Exact, ArrayRef<Modules::Forward> Trace);

  SummaryRow of(ObjectId Model) { return visit(Model, "").Row; }
  /// Of the tensors in \p Held, which may be a tuple or a list.
  std::vector<ShapeText> shapesOf(const Value &Held);

private:
  struct Visited {
    SummaryRow Row;
    api::Size Parameters = 0;
    /// Of its first forward, or of that of a part. Parameters have 0.
    size_t Turn = SIZE_MAX;
  };

  Visited visit(ObjectId Module, const std::string &Key);
  Visited visit(const ListItem &Parameter, const std::string &Key);

  TensorRun &Exact;
  ArrayRef<Modules::Forward> Trace;
  llvm::DenseMap<ObjectId, SmallVector<size_t, 1>> Turns;
  /// The modules and tensors that have been counted, with their keys.
  llvm::DenseMap<ObjectId, std::string> Counted;
  api::SymbolNames Names;
};

} // namespace clang::nntidy::facts
