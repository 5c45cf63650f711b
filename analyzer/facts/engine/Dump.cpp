// What `nntidy check --dump-state` prints when a run reaches its line.
#include "facts/engine/Interpreter.h"

#include "api/Values.h"

namespace clang::nntidy::facts {

void printObjects(const Ids &Objects, raw_ostream &Out) {
  llvm::interleaveComma(Objects, Out, [&](ObjectId Id) { Out << '#' << Id; });
}

static std::string nameOf(const NamedDecl *D) {
  return D ? D->getNameAsString() : "an implicit constructor";
}

void Interpreter::dumpCell(const ValueDecl *Name, const Value &Place,
                           raw_ostream &Out) {
  Ids Held = Place.Cells.empty() ? Place.Objects : Ids();
  for (const CellId Id : Place.Cells)
    unite(Held, Memory.load(Id));
  const TermId Own = Place.Term || Place.Cells.size() != 1
                         ? Place.Term
                         : Known.peek(Place.Cells.front());
  Out << Name->getName() << " = ";
  if (!Held.empty())
    printObjects(Held, Out);
  else if (Own && api::isScalar(Name->getType()))
    Table.print(State.Tests.valueOf(Own), Out);
  else
    Out << '?';
  Out << '\n';
}

void Interpreter::dumpObject(ObjectId Id, raw_ostream &Out) {
  static constexpr StringRef Sorts[] = {"tensor",  "module",   "struct",
                                        "closure", "options",  "object",
                                        "number",  "snapshot", "address"};
  static constexpr StringRef Births[] = {"built", "empty", "argument",
                                         "existing", "unknown"};
  const Object &Each = Memory.object(Id);
  Out << "  #" << Id << ": " << Births[static_cast<int>(Each.Origin)] << ' '
      << Sorts[static_cast<int>(Each.Kind)];
  if (Each.Class && Each.Kind != Sort::Tensor && Each.Class->getIdentifier())
    Out << ' ' << Each.Class->getName();
  if (Each.Site)
    Out << " from line "
        << Code.context().getSourceManager().getExpansionLineNumber(
               Each.Site->getExprLoc());
  if (Each.Escaped)
    Out << ", escaped";
  tell(&Domain::describe, Id, Out);
  Out << '\n';
  for (const CellId Member : Each.Members)
    dumpCell(Memory.cell(Member).Declaration, {{}, {Member}}, Out << "    .");
}

/// Returns whether \p S is on the watched line.
bool Interpreter::dumpIfWatched(const Stmt *S) {
  const SourceManager &Sources = Code.context().getSourceManager();
  const SourceLocation At = Sources.getExpansionLoc(S->getBeginLoc());
  const UserCode::Watch &Watched = *Code.watch();
  if (isa<CompoundStmt>(S) ||
      Sources.getExpansionLineNumber(At) != Watched.Line ||
      !Sources.getFilename(At).ends_with(Watched.File))
    return false;
  raw_ostream &Out = *Watched.Out;
  Out << Options.Purpose << " run of ";
  llvm::interleave(
      Frames, Out, [&](const Frame *Each) { Out << nameOf(Each->Function); },
      " > ");
  for (const Iteration &Each : Iterations)
    Out << (Each.IsFirst ? ", first" : ", second") << " iteration of line "
        << Sources.getExpansionLineNumber(Each.Site->getBeginLoc());
  Out << '\n';
  for (const TermId Test : State.Tests.holdingAt(State.Tests.here())) {
    Table.print(Test, Out << "  assuming ");
    Out << '\n';
  }
  std::map<SourceLocation, const ValueDecl *> Locals;
  for (const ValueDecl *Name : llvm::make_first_range(Variables))
    if (Name->getDeclContext() == function() && Name->getIdentifier() &&
        Sources.isBeforeInTranslationUnit(Name->getLocation(),
                                          S->getBeginLoc()))
      Locals[Name->getLocation()] = Name;
  Ids Shown = frame().Self;
  if (!Shown.empty()) {
    printObjects(Shown, Out << "  this = ");
    Out << '\n';
  }
  for (const ValueDecl *Name : llvm::make_second_range(Locals)) {
    dumpCell(Name, Variables[Name], Out << "  ");
    unite(Shown,
          read(Variables[Name], QualType(Code.context().VoidTy)).Objects);
  }
  for (const ObjectId Id : Memory.reachedFrom(Shown))
    dumpObject(Id, Out);
  tell(&Domain::dump, Out);
  return true;
}

} // namespace clang::nntidy::facts
