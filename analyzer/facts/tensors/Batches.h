// What data loaders hand out, going by their datasets.
#pragma once

#include "facts/tensors/Tensors.h"

namespace clang::nntidy::facts {

class Batches final : public Domain {
public:
  Batches(Interpreter &Engine, Numbers &Integers, Lists &Collections,
          Tensors &Types)
      : Domain(Engine), Integers(Integers), Collections(Collections),
        Types(Types) {}

private:
  /// A dataset with its transforms, or a loader of one.
  struct Source {
    /// A dataset of the user's, or else the example of one of LibTorch's.
    Value Examples;
    bool IsStacked = false;
    bool IsLoader = false;
    bool HasSingleRows = false;
    bool IsNormalized = false;
  };

  void constructed(Creation &New) override;
  void calling(Invocation &Call) override;
  void iterating(const CXXForRangeStmt *Site, Value &Elements) override;

  std::optional<Source> sourceOf(const Value &Dataset) const;
  Value valueOf(const Source &New);
  Value exampleOf(const Source &From, const Expr *Site);
  SmallVector<ListItem, 4> batchOf(const Source &From, const Expr *Site,
                                   bool IsMoved);
  void runStep(const Invocation &Call, const Ids &Step);
  void runSteps(Invocation &Call);

  Numbers &Integers;
  Lists &Collections;
  Tensors &Types;
  llvm::DenseMap<ObjectId, Source> Sources;
};

} // namespace clang::nntidy::facts
