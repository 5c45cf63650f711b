// Leaving a scope, at its end or by a jump.
#include "facts/engine/Interpreter.h"

namespace clang::nntidy::facts {

void Interpreter::leaveTo(Exit &Target) {
  unwind(Target.Scopes);
  if (Reachable)
    Target.Arrivals.push_back(paths().changesSince(Target.Start));
  Reachable = false;
}

void Interpreter::arriveAt(Exit &Target, TermId Test) {
  if (Reachable && Target.Arrivals.empty())
    return;
  leaveTo(Target);
  paths().rollBack(Target.Start);
  paths().join(Target.Arrivals, Test);
  Reachable = !Target.Arrivals.empty();
  Target.Arrivals.clear();
}

void Interpreter::inScope(const Stmt *Site, llvm::function_ref<void()> Body) {
  Scopes.push_back({Site});
  Body();
  unwind(Scopes.size() - 1);
  Scopes.pop_back();
}

SmallVector<CellId> Interpreter::variablesInScope() const {
  SmallVector<CellId> All;
  for (const Scope &Each : Scopes)
    All.append(Each.Variables);
  return All;
}

/// Ends the variables of the inner scopes on this path. Other paths are still
/// in those scopes.
void Interpreter::unwind(size_t Remaining) {
  for (size_t Depth = Scopes.size(); Depth > Remaining; --Depth)
    for (size_t Count = Scopes[Depth - 1].Variables.size();
         Count > 0 && Reachable; --Count) {
      const CellId Id = Scopes[Depth - 1].Variables[Count - 1];
      destroy(cast<VarDecl>(Memory.cell(Id).Declaration), Id);
    }
}

void Interpreter::destroy(const VarDecl *Variable, CellId Id) {
  const CXXRecordDecl *Class = Variable->getType()->getAsCXXRecordDecl();
  const CXXDestructorDecl *Destructor =
      isFollowed(Code, Class) && !Variable->isNRVOVariable()
          ? Class->getDestructor()
          : nullptr;
  const Ids Self =
      Destructor ? Memory.only(Sort::Struct, Memory.load(Id)) : Ids();
  if (!Self.empty() && Destructor->isUserProvided()) {
    const FunctionDecl *Definition = Code.definitionOf(Destructor);
    if (Definition && canEnter(Definition))
      enter(Definition, Self, {}, Variable->getInit());
    else if (Variable->getInit())
      tell(&Domain::unseen,
           UnseenCode{
               {{Self}}, Variable->getInit(), Destructor, nullptr, Definition});
  }
  tell(&Domain::destroyed, Variable, Id);
}

void Interpreter::executeGoto(const GotoStmt *Goto) {
  const SourceManager &Sources = Code.context().getSourceManager();
  const SourceLocation Label = Goto->getLabel()->getLocation();
  if (Sources.isBeforeInTranslationUnit(Label, Goto->getGotoLoc()))
    return tell(&Domain::jumpedBack, Goto->getLabel());
  size_t Remaining = Scopes.size();
  for (; Remaining > frame().Return.Scopes; --Remaining)
    if (const Stmt *Site = Scopes[Remaining - 1].Site;
        Site && Sources.isBeforeInTranslationUnit(Label, Site->getEndLoc()))
      break;
  Exit Target{frame().Return.Start, Remaining};
  leaveTo(Target);
  llvm::append_range(frame().Jumps[Goto->getLabel()], Target.Arrivals);
}

void Interpreter::arriveAtLabel(const LabelDecl *Label) {
  Exit Here = exitHere();
  for (Paths::Changes &Jump : std::exchange(frame().Jumps[Label], {}))
    Here.Arrivals.push_back(
        paths().rebase(std::move(Jump), frame().Return.Start));
  // A `goto` further down may lead here too.
  Reachable |= Here.Arrivals.empty();
  arriveAt(Here);
  if (function())
    forgetChangesBy(function()->getBody());
  tell(&Domain::labelled, Label);
}

} // namespace clang::nntidy::facts
