// What an exact run does in its own way. The other runs ask which objects a
// cell may hold, and lose nothing by a few too many. This one computes with
// them, so whatever it does not follow must leave an unknown object behind.
#include "api/Threads.h"
#include "api/Values.h"
#include "api/tensors/Wrappers.h"
#include "facts/Syntax.h"
#include "facts/engine/Interpreter.h"
#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

using api::Operation;
using api::TypeKind;

bool Interpreter::canEnter(const FunctionDecl *Definition,
                           const Ids &Receiver) const {
  if (canEnter(Definition))
    return true;
  if (!isExact() || !Definition || Definition->isDependentContext() ||
      !canEnter(nullptr) || Steps >= limits::Steps / 2)
    return false;
  // Recursion ends if it follows objects that were built, or decided tests.
  const bool Descends = api::isForward(Definition) && Receiver.size() == 1 &&
                        Memory.object(Receiver.front()).Origin == Birth::Built;
  return llvm::all_of(Frames, [&](const Frame *Caller) {
    return Caller->Function != Definition ||
           (Descends ? Caller->Self != Receiver
                     : Caller->Conditions == Conditions &&
                           Caller->Return.Arrivals.empty());
  });
}

Value Interpreter::partOf(const Value &Whole, TermId Index, QualType Type) {
  if (!isExact())
    return elementOf(Whole, Index);
  Value Part;
  tell(&Domain::indexed, Whole, Index, Type.getNonReferenceType(), Part);
  return Part;
}

void Interpreter::overwrite(const Value &Place, const Value &New,
                            const Expr *Site) {
  const Value Target{{}, Place.Cells, Place.IsElement};
  const TermId Term = New.Term;
  store(Target, Ids(New.Objects), Site,
        Place.IsElement ? Heap::Update::Element : Heap::Update::Replace);
  if (Term) {
    Known.write(Target, Term);
    tell(&Domain::assigned, Target);
  }
}

void Interpreter::explore(llvm::function_ref<void()> Body) {
  const Paths::Mark Start = paths().mark();
  const bool WasReachable = Reachable;
  Body();
  paths().rollBack(Start);
  Reachable = WasReachable;
}

bool Interpreter::spend() { return ++Steps < limits::Steps; }

void Interpreter::blur(const Ids &Cells) {
  for (const CellId Id : Cells) {
    const QualType Type = Memory.cell(Id).Declaration->getType();
    const Ids Held = Memory.load(Id);
    if (llvm::any_of(Held,
                     [&](ObjectId Each) {
                       return Memory.object(Each).Origin != Birth::Unknown ||
                              Memory.object(Each).Kind == Sort::Tensor;
                     }) ||
        Held.empty())
      store({Held, {Id}}, materialize(Type, Birth::Unknown, nullptr), nullptr,
            Heap::Update::Replace);
  }
}

void Interpreter::abandon(const Ids &Cells) {
  for (const CellId Id : Cells)
    if (const QualType Type = Memory.cell(Id).Declaration->getType();
        (api::isScalar(Type) && !api::canHoldState(Type)) ||
        api::isSnapshot(Type) || api::kindOf(Type) == TypeKind::Tensor)
      Abandoned.insert(Id);
}

void Interpreter::blurMembers(const Ids &Objects) {
  for (const ObjectId Id : Memory.reachedFrom(Objects))
    for (const CellId Member : Ids(Memory.object(Id).Members.begin(),
                                   Memory.object(Id).Members.end()))
      blur({Member});
}

void Interpreter::blurOperands(const Operands &Given, bool KeepsModules) {
  for (const auto &[Written, Argument] :
       llvm::zip(Given.Written, Given.Arguments)) {
    if (!isMutable(Written) && !Written->getType()->isPointerType())
      continue;
    const bool IsModule = !Memory.only(Sort::Module, Argument.Objects).empty();
    if (IsModule && KeepsModules)
      continue;
    if (!KeepsModules || !Memory.only(Sort::Struct, Argument.Objects).empty())
      blurMembers(Argument.Objects);
    if (!Written->getType()->isPointerType() ||
        !Written->getType()->getPointeeType().isConstQualified())
      blur(Argument.Cells);
  }
}

void Interpreter::blurAfterUnseenCall(const UnseenCode &Unseen) {
  for (const ObjectId Id :
       Memory.only(Sort::Closure, Memory.reachedFrom(Unseen.objects()))) {
    const auto *Lambda = dyn_cast_or_null<LambdaExpr>(Memory.object(Id).Site);
    if (!Lambda)
      continue;
    exposeChangesBy(Lambda);
    blurMembers(Memory.object(Id).Captured);
    for (const auto &[Name, Bound] : Captures[Id])
      if (Code.changes().by(Lambda->getBody()).Names.contains(Name))
        blur(Bound.Cells);
  }
  blurOperands(Unseen, /*KeepsModules=*/false);
  if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Unseen.Callee);
      !Method || !Method->isConst())
    blurMembers(Unseen.Receiver.Objects);
  if (!Unseen.Callee || Code.isUsers(Unseen.Callee))
    blur(GlobalCells);
}

/// A call that no domain knows. Only handles keep their meaning.
Value Interpreter::callLibraryExactly(const Invocation &Call) {
  const api::Call &C = Call.Syntax;
  const TypeKind Subject =
      api::kindOf(C.subject() ? C.subject()->getType() : QualType());
  if (Call.How == Operation::Same || Call.How == Operation::Move ||
      Call.How == Operation::Make || api::threadFunctionOf(C) ||
      (Subject == TypeKind::Handle &&
       (Call.How == Operation::Reset || Call.How == Operation::Emplace)))
    return callLibrary(Call);
  for (const ObjectId Id : Memory.only(Sort::Closure, Call.argumentObjects())) {
    const FunctionDecl *Definition =
        Code.definitionOf(Memory.object(Id).Function);
    if (!Definition || !canEnter(Definition)) {
      callUnseen({{{{Id}}}, C.Site, C.Callee});
      continue;
    }
    // It may run any number of times.
    for (int Pass = 0; Pass < 2; ++Pass) {
      branch({[&] { callClosures({Id}, unknownArguments(Definition), C.Site); },
              [] {}});
      forgetChangesBy(Definition->getBody());
    }
  }
  // Loading takes its device by a reference that it does not write through.
  if (Call.How == Operation::Load)
    blurOperands({{}, Call.Arguments, Call.Written.take_front(1)},
                 /*KeepsModules=*/true);
  else if (api::changesArguments(C))
    blurOperands(Call, /*KeepsModules=*/true);
  if (C.Receiver && api::changesReceiver(C) && Subject != TypeKind::Tensor)
    blur(Call.Receiver.Cells);
  return {materialize(api::resultTypeOf(C), Birth::Unknown, C.Site)};
}

static bool neverReturns(const Stmt *S) {
  while (const auto *Block = dyn_cast_or_null<CompoundStmt>(S))
    S = Block->size() > 0 ? Block->body_back() : nullptr;
  const auto *Last = dyn_cast_or_null<Expr>(S);
  if (!Last)
    return false;
  const auto *Call = dyn_cast<CallExpr>(api::unwrap(Last));
  return isa<CXXThrowExpr>(api::unwrap(Last)) ||
         (Call && Call->getDirectCallee() &&
          Call->getDirectCallee()->isNoReturn());
}

/// If one side of a test only throws or exits, the other guards nothing.
bool Interpreter::passAssertion(TermId Holds, const Stmt *Then,
                                const Stmt *Else) {
  if (isTried() || neverReturns(Then) == neverReturns(Else))
    return false;
  State.Tests.require(neverReturns(Then) ? Table.negation(Holds) : Holds);
  return true;
}

/// Whether every read of \p Global gives what its initializer does.
bool Interpreter::isFixedValue(const VarDecl *Global) const {
  const QualType Type = Global->getType();
  const Expr *Initializer = Global->getAnyInitializer();
  if (!Initializer || Initializer->containsErrors() ||
      Initializer->isInstantiationDependent() || !Global->hasGlobalStorage() ||
      Type.isVolatileQualified() || Type->isReferenceType() ||
      api::canHoldState(Type) || anyCall(Initializer, [&](const api::Call &C) {
        return !C.Callee ||
               (!Code.isKnownLibrary(C.Callee) && !C.Callee->isConstexpr());
      }))
    return false;
  if (Type.isConstant(Code.context()))
    return true;
  // One that is declared twice is in a header, for other files to change.
  return Global->getMostRecentDecl()->isFirstDecl() && !Global->isInline() &&
         !Global->isStaticLocal() && !Code.changes().ever(Global) &&
         (api::isScalar(Type) || api::kindOf(Type) == TypeKind::Placement);
}

} // namespace clang::nntidy::facts
