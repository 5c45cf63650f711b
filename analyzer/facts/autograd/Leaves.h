// The domain that knows which tensors are leaves that require gradients, and
// which are computed from those.
#pragma once

#include "facts/autograd/Graphs.h"

namespace clang::nntidy::facts {

class Leaves final : public Domain {
public:
  Leaves(Interpreter &Engine, const Registry &Modules, const Guards &Gradients,
         const Forwards &Runs, const Graphs &Tensors, AutogradFacts &Facts)
      : Domain(Engine), Modules(Modules), Gradients(Gradients), Runs(Runs),
        Tensors(Tensors), Facts(Facts),
        Made(Engine.paths(),
             [](const Expr *A, const Expr *B) { return B ? A : nullptr; }) {}

  /// Where \p Id comes to require gradients. Null unless it is such a leaf on
  /// every path.
  const Expr *originOf(ObjectId Id) const;

private:
  struct Inner {
    const CallExpr *Site;
    bool MayBeLeaf, IsMove;
  };

  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void constructed(Creation &New) override;
  void unseen(const UnseenCode &Unseen) override;
  void describe(ObjectId Id, raw_ostream &Out) override;
  const Expr *originOfParameter(const Object &Each) const;
  void require(const Ids &Objects, std::optional<bool> On, const Expr *Site);
  void write(const Invocation &Call);
  void compute(const Invocation &Call, ObjectId Result);
  void takeForLeaf(ObjectId Id, const Expr *Site, bool IsOptimized);

  const Registry &Modules;
  const Guards &Gradients;
  const Forwards &Runs;
  const Graphs &Tensors;
  AutogradFacts &Facts;

  PathMap<ObjectId, const Expr *> Made;
  /// What is computed from a leaf, and the leaf that a view is certain to be
  /// of.
  llvm::DenseMap<ObjectId, Inner> Computed;
  llvm::DenseMap<ObjectId, ObjectId> Views;
  /// Something has frozen a parameter, or may have.
  bool MayBeFrozen = false;
};

} // namespace clang::nntidy::facts
