// TorchScript modules are loaded in whatever mode they were saved in, so a
// missing `eval()` says nothing. What shows that one only serves is that
// nothing trains it.
#include "facts/modes/Modes.h"

#include "api/Scripts.h"
#include "facts/Walk.h"

namespace clang::nntidy::facts {

using api::ScriptCall;

const ScriptUse &Modes::scriptUse() const {
  if (Facts.Scripts)
    return *Facts.Scripts;
  ScriptUse &Found = Facts.Scripts.emplace();
  for (const FunctionDecl *Function : Code.functions()) {
    Found.MayTrain |= Code.may(Function, Action::Differentiates);
    forEachStatement(Function, [&](const Stmt *S) {
      if (const auto *Made = dyn_cast<CXXConstructExpr>(S))
        Found.HasGuard |= api::holdsGuard(Made->getType());
      if (const Hole *Does = Code.holeAt(S))
        Found.HasGuard |= Does->MaySetGradMode;
      if (const std::optional<api::Call> C = api::asCall(S)) {
        Found.Loads |= api::scriptCallOf(*C) == ScriptCall::Load;
        Found.MayTrain |= api::scriptCallOf(*C) == ScriptCall::Freeze;
        Found.SetsGradMode |= api::setsGradMode(*C);
      }
    });
  }
  return Found;
}

/// Whether \p Member is private to a class that neither trains nor freezes.
static bool isOnlyRun(const UserCode &Code, const FieldDecl *Member) {
  return Member && Member->getAccess() == AS_private &&
         !Code.isNamedInHole(Member) &&
         llvm::all_of(
             cast<CXXRecordDecl>(Member->getParent())->methods(),
             [&](const CXXMethodDecl *Method) {
               const FunctionDecl *Definition = Code.definitionOf(Method);
               if (!Definition)
                 return !Method->isUserProvided();
               bool Freezes = false;
               forEachStatement(Definition, [&](const Stmt *S) {
                 const std::optional<api::Call> C = api::asCall(S);
                 Freezes |= C && api::scriptCallOf(*C) == ScriptCall::Freeze;
               });
               return !Freezes && !Code.may(Definition, Action::Differentiates);
             });
}

bool Modes::onlyServes(ObjectId Module) const {
  const Object &Each = Memory.object(Module);
  if (!api::isScriptModule(Each.Class))
    return false;
  const ScriptUse &Program = scriptUse();
  // A caller that the run has not come from may hold a guard.
  if (Program.SetsGradMode ||
      (Program.HasGuard &&
       (Code.hasCaller(State.Root) || api::isForward(State.Root))))
    return false;
  if (const std::optional<api::Call> Maker = api::asCall(Each.Site);
      Maker && api::scriptCallOf(*Maker) == ScriptCall::Load && !Each.Home)
    return !Each.Escaped;
  return Program.Loads &&
         (!Program.MayTrain ||
          isOnlyRun(Code, dyn_cast_or_null<FieldDecl>(
                              Each.Home ? Memory.cell(*Each.Home).Declaration
                                        : Each.Source)));
}

/// `get_method("width")({}).toInt()` computes nothing.
bool Modes::readsSetting(const api::Call &C) const {
  if (api::scriptCallOf(C) != ScriptCall::RunMethod)
    return false;
  const std::optional<api::Call> Next = Code.references().callOn(C.Site);
  return Next ? api::scriptCallOf(*Next) == ScriptCall::ReadPlain
              : !isa_and_nonnull<Expr, DeclStmt, ReturnStmt>(
                    Code.references().userOf(C.Site));
}

} // namespace clang::nntidy::facts
