// Code that is not visible, recursive or past a limit.
#include "facts/engine/Interpreter.h"

#include "facts/engine/Limits.h"

namespace clang::nntidy::facts {

void Interpreter::noteLimit(const Twine &Reason) const {
  // It promises nothing about a tensor that it does not know.
  if (isExact())
    return;
  const NamedDecl *In = State.Class;
  if (!In)
    In = State.Root;
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(In))
    In = Constructor->getParent();
  Code.noteLimit(In, Reason);
}

/// Notes the limit that keeps \p Definition from being entered, unless that
/// does nothing which this run follows. Returns whether it does something.
bool Interpreter::missesActions(const FunctionDecl *Definition) const {
  if (!Code.may(Definition, Options.Follows))
    return false;
  // A walk over folders that calls back is of no interest to anyone.
  if (!State.Self &&
      !Code.may(Definition, Action::UsesLibTorch | Action::MovesState))
    return true;
  const std::string Call =
      "the call of '" + Definition->getNameAsString() + "'";
  if (Steps >= limits::Steps)
    noteLimit(Call + " comes after the limit of " + Twine(limits::Steps) +
              " steps");
  else if (canEnter(nullptr))
    noteLimit(Call + " is recursive");
  else
    noteLimit(Call + " is past the limit of nested calls");
  return true;
}

/// A function that moves no state leaves modules and structs as they are, and
/// one that does can get only at its arguments and the members that it names.
Value Interpreter::callPastLimit(UnseenCode Unseen) {
  const FunctionDecl *Definition = Unseen.Definition;
  forgetChangesBy(Definition->getBody());
  if (isExact())
    return callUnseen(std::move(Unseen));
  if (missesActions(Definition)) {
    if (Code.may(Definition, Options.Follows & ~Action::MovesState))
      return callUnseen(std::move(Unseen));
    for (const ObjectId Id : Unseen.objects()) {
      State.SelfReachesUnseenCode |= Id == State.Self;
      if (Id != State.Self && !llvm::is_contained(Unseen.Receiver.Objects, Id))
        escape({Id});
      for (const CellId Member : Memory.object(Id).Members)
        if (Code.actions().names(Definition, Memory.cell(Member).Declaration))
          escape(Memory.load(Member));
    }
  }
  for (Value &Operand :
       llvm::concat<Value>(MutableArrayRef(Unseen.Receiver), Unseen.Arguments))
    Operand.Objects = Memory.only(Sort::Tensor, Operand.Objects);
  const Value Made = callUnseen(std::move(Unseen));
  // It may be a part of what was left out above.
  for (const ObjectId Id : Made.Objects)
    Memory.object(Id).Origin = Birth::Unknown;
  return Made;
}

Value Interpreter::memberPastLimit(const Ids &Owners, const FieldDecl *Field) {
  noteLimit("its use of '" + Field->getName() + "' is past the limit of " +
            Twine(limits::Owners) + " objects at once");
  Known.forgetNamed(Field);
  escape(Owners);
  if (isExact())
    blurMembers(Owners);
  return {materialize(Field->getType(), Birth::Unknown, nullptr, Field)};
}

void Interpreter::escapeMembers(const Ids &Owners) {
  State.SelfReachesUnseenCode |=
      State.Self && llvm::is_contained(Owners, *State.Self);
  closure(Owners, [&](ObjectId Owner, Ids &Next) {
    for (const CellId Member : Memory.object(Owner).Members)
      for (const ObjectId Held : Memory.load(Member)) {
        Object &Reached = Memory.object(Held);
        Reached.Escaped |= Reached.Origin != Birth::Existing;
        Next.push_back(Held);
      }
  });
}

void Interpreter::escape(const Ids &Objects) {
  for (const ObjectId Id : Objects) {
    Memory.object(Id).Escaped = true;
    escapeMembers(Memory.object(Id).Self);
  }
  escapeMembers(Objects);
}

void Interpreter::giveUp() {
  if (!std::exchange(GaveUp, true))
    noteLimit("its code is nested past the limit of " + Twine(limits::Nesting) +
              " levels");
  State.SelfReachesUnseenCode = true;
  for (const ObjectId Id : Memory.objects())
    Memory.object(Id).Escaped = true;
}

Ids UnseenCode::changeable() const {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  return !Callee || (Method && Method->isInstance() && !Method->isConst())
             ? objects()
             : argumentObjects();
}

Value Interpreter::callUnseen(UnseenCode Unseen) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Unseen.Callee);
  const QualType Type = Unseen.Site->getType();
  if (api::isForward(Method)) {
    Unseen.Result = compute(Type, Unseen.Site);
    tell(&Domain::unseen, Unseen);
    return Unseen.Result;
  }
  const Ids Reached = Unseen.changeable();
  escapeMembers(Reached);
  forgetAfterUnseenCall(Unseen);
  bool MayAlias = !Unseen.Callee || (Method && Method->isInstance()) ||
                  Unseen.Site->isGLValue();
  for (const ObjectId Id : Reached) {
    MayAlias |= llvm::is_contained(
        {Sort::Module, Sort::Tensor, Sort::Closure, Sort::Opaque},
        Memory.object(Id).Kind);
    escapeMembers(Memory.object(Id).Self);
  }
  // An empty holder is passed to be filled.
  for (const ObjectId Id : Unseen.argumentObjects())
    Memory.object(Id).Escaped |= Memory.object(Id).Origin == Birth::Empty;
  Unseen.Result = {
      materialize(Type, MayAlias ? Birth::Unknown : Birth::Built, Unseen.Site)};
  // What a factory makes holds what it is given.
  if (Unseen.Call && !Unseen.Call->Receiver)
    for (const ObjectId Id : Memory.only(Sort::Opaque, Unseen.Result.Objects))
      Memory.object(Id).Captured = Unseen.argumentObjects();
  tell(&Domain::unseen, Unseen);
  if (isExact())
    blurAfterUnseenCall(Unseen);
  return Unseen.Result;
}

} // namespace clang::nntidy::facts
