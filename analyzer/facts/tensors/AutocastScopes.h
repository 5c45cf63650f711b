// The domain that follows where the runtime turns autocast on, and off again.
#pragma once

#include "facts/tensors/Operations.h"

namespace clang::nntidy::facts {

class AutocastScopes final : public Domain {
public:
  AutocastScopes(Interpreter &Engine, Operations &Applies)
      : Domain(Engine), Applies(Applies) {}

private:
  void constructed(Creation &New) override;
  void declared(const VarDecl *Variable, CellId Id) override;
  void destroyed(const VarDecl *Variable, CellId Id) override;
  void calling(Invocation &Call) override;
  void called(Invocation &Call) override;
  void begin(const Expr *Site);
  void end(const Expr *Site);

  Operations &Applies;
  /// The guards and the calls of `fit` that are running, each with whether
  /// autocast may have been on before it.
  llvm::DenseMap<const Expr *, bool> Before;
};

} // namespace clang::nntidy::facts
