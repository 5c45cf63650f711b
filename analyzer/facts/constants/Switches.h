// The domain that excuses a registration which a constant has switched off.
#pragma once

#include "facts/Syntax.h"
#include "facts/Walk.h"
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

/// A layer whose registration is under `if (use_head)` is most likely used
/// under the same switch. A flag that is only passed along is no such switch.
class Switches final : public Domain {
public:
  using Domain::Domain;

private:
  void skipped(const Stmt *Branch, const Expr *Test) override {
    bool IsSwitch = false;
    forEachStatement(Test, [&](const Stmt *S) {
      const ValueDecl *Name = declarationIn(dyn_cast<Expr>(S));
      IsSwitch |=
          isa_and_nonnull<FieldDecl, VarDecl>(Name) && !isa<ParmVarDecl>(Name);
    });
    if ((!IsSwitch && !isa<SubstNonTypeTemplateParmExpr>(api::unwrap(Test))) ||
        !Code.may(Branch, Action::MovesState | Action::HandsOver))
      return;
    for (const ObjectId Id : Engine.namedIn(Branch))
      if (Id == State.Self)
        Engine.escapeMembers({Id});
      else
        Engine.escape({Id});
  }
};

} // namespace clang::nntidy::facts
