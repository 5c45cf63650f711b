// The engine's part where code that is not followed may change a constant.
#include "api/Values.h"
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

void Interpreter::assignTerm(const Value &Place, TermId New, QualType Type) {
  // Through a pointer or a reference that leads nowhere known, any variable
  // whose address was taken may change.
  if (api::isScalar(Type) && !Place.IsElement && !Known.read(Place, Type)) {
    Known.forgetAliased();
    New = 0;
  }
  Known.write(Place, api::isScalar(Type) ? New : 0);
  if (isExact())
    tell(&Domain::assigned, Place);
}

/// For a callee that is not followed.
void Interpreter::forgetOperands(const Operands &Given, bool KeepsModules) {
  for (const auto &[Written, Argument] :
       llvm::zip(Given.Written, Given.Arguments)) {
    if (!isMutable(Written))
      continue;
    if (Written->isGLValue() && !Written->getType().isConstQualified())
      Known.expose(Argument.Cells);
    Known.forgetMembers(KeepsModules
                            ? Memory.only(Sort::Struct, Argument.Objects)
                            : Argument.Objects);
  }
}

void Interpreter::forgetAfterUnseenCall(const UnseenCode &Unseen) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Unseen.Callee);
  forgetOperands(Unseen, /*KeepsModules=*/false);
  if (!Method || !Method->isConst())
    Known.forgetMembers(Unseen.Receiver.Objects);
  Known.forgetGlobals();
  Known.forgetExposedCounters();
  // A callback may hold the object that calls it.
  if (!Memory.only(Sort::Closure, Unseen.Receiver.Objects).empty())
    Known.forgetMembers(frame().Self);
}

void Interpreter::forgetAfterLibraryCall(const Invocation &Call) {
  if (Call.Syntax.Receiver && api::changesReceiver(Call.Syntax))
    Known.forget(Call.Receiver.Cells);
  if (Call.How == api::Operation::Move &&
      !Call.Written.front()->getType()->isScalarType())
    Known.forget(Call.subject().Cells);
  else if (api::changesArguments(Call.Syntax))
    forgetOperands(Call, /*KeepsModules=*/true);
  if (Call.How == api::Operation::None)
    shareCopies(Call);
}

/// A library class holds the user's struct itself, in place of its copy.
void Interpreter::shareCopies(const Operands &Given) {
  for (const auto &[Written, Argument] :
       llvm::zip(Given.Written, Given.Arguments))
    if (Written->isLValue() &&
        isFollowed(Code, api::classOf(Written->getType())))
      Known.share(Argument.Objects);
}

void Interpreter::forgetChangesBy(const Stmt *Root) {
  const Changed &All = Code.changes().by(Root);
  for (const ValueDecl *Name : isExact() ? All.Reassigned : All.Names) {
    Known.forgetNamed(Name);
    if (const auto Bound = Variables.find(Name); Bound != Variables.end())
      Known.forget(Bound->second.Cells);
  }
  if (All.CallsUnseen)
    Known.forgetGlobals();
}

/// A lambda may run at any later time, and on any thread.
void Interpreter::exposeChangesBy(const LambdaExpr *Lambda) {
  for (const ValueDecl *Name : Code.changes().by(Lambda->getBody()).Names)
    if (const auto *Variable = dyn_cast<VarDecl>(Name);
        !Variable || Variable->hasGlobalStorage())
      Known.exposeNamed(Name);
    else if (const auto Bound = Variables.find(Name); Bound != Variables.end())
      Known.expose(Bound->second.Cells);
}

} // namespace clang::nntidy::facts
