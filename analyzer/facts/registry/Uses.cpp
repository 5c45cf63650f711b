#include "facts/registry/Uses.h"

namespace clang::nntidy::facts {

using api::Operation;

Ids Uses::membersBehind(const Ids &Objects, bool OnlyWhole) const {
  Ids Members, Excused;
  for (const ObjectId Id : Objects) {
    unite(Excused, Moved.lookup(Id));
    if (!OnlyWhole)
      unite(Members, Derived.lookup(Id));
    // A member of a struct speaks for the member that holds the struct.
    for (const ObjectId Holder : closure({Id}, [&](ObjectId Part, Ids &Next) {
           Next.append(Memory.only(Sort::Struct, Memory.object(Part).PartOf));
         })) {
      const Object &Each = Memory.object(Holder);
      if (const ValueDecl *Field =
              Each.Home ? Memory.cell(*Each.Home).Declaration : Each.Source;
          isa_and_nonnull<FieldDecl>(Field))
        unite(Members, keyOf(Field));
    }
  }
  // After `if (cuda) t = t.to(device)`, `t` is where it should be.
  llvm::erase_if(Members, [&](SourceKey Key) {
    return llvm::binary_search(Excused, Key);
  });
  return Members;
}

void Uses::add(const Ids &Members, Use How) {
  // Code outside any module may only be looking at it.
  if (How == Use::Plain &&
      llvm::none_of(Engine.frames(), [&](const auto *Each) {
        return !Memory.only(Sort::Module, Each->Self).empty();
      }))
    return;
  for (const SourceKey Key : Members)
    Found[Key] |= How;
}

void Uses::list(const Ids &Objects) {
  add(membersBehind(Objects), Use::Plain);
  if (!api::isForward(Engine.function()))
    add(membersBehind(Objects, /*OnlyWhole=*/true), Use::Listed);
}

void Uses::read(const api::Call &C, const Operands &Given, const Ids &Results) {
  const Operation How = api::operationOf(C);
  if (How == Operation::Insert || How == Operation::Emplace)
    return list(Given.argumentObjects());
  if (C.Operator == OO_LessLess ||
      llvm::is_contained({Operation::Describe, Operation::Resize,
                          Operation::Same, Operation::Move, Operation::Element},
                         How))
    return;
  const auto Tensors = llvm::count_if(C.Arguments, [](const Expr *Argument) {
    return api::kindOf(Argument->getType()) == api::TypeKind::Tensor;
  });
  const Ids OfReceiver =
      membersBehind(Memory.only(Sort::Tensor, Given.Receiver.Objects));
  Ids OfArguments;
  for (const Value &Argument : Given.Arguments)
    unite(OfArguments,
          membersBehind(Memory.only(Sort::Tensor, Argument.Objects)));
  if (C.Receiver)
    add(OfArguments, Use::Plain);
  const Ids &Subject = C.Receiver ? OfReceiver : OfArguments;
  if (Subject.empty())
    return;
  const bool Moves = How == Operation::Transfer && api::movesToDevice(C);
  if (Moves || How == Operation::ReadScalars) {
    add(Subject, Use::ByHand);
    for (const ObjectId Id : Results)
      Moved[Id] = Subject;
    // Work on the tensor alone can happen before the move.
  } else if (C.Callee && C.Operator != OO_Call && !Results.empty() &&
             How != Operation::InPlace &&
             (How == Operation::View || Tensors <= (C.Receiver ? 0 : 1))) {
    for (const ObjectId Id : Results)
      Derived[Id] = Subject;
  } else {
    add(Subject, Use::Plain);
  }
}

void Uses::called(Invocation &Call) {
  if (Call.Through != Invocation::Users)
    read(Call.Syntax, Call, Call.Result.Objects);
  else if (!Call.Syntax.Callee)
    add(membersBehind(Memory.only(Sort::Tensor, Call.argumentObjects())),
        Use::Plain);
}

void Uses::unseen(const UnseenCode &Unseen) {
  if (Unseen.Call)
    read(*Unseen.Call, Unseen, Unseen.Result.Objects);
}

void Uses::constructed(Creation &New) {
  if (New.IsCopy)
    return;
  if (api::kindOf(New.Type) == api::TypeKind::Collection)
    list(New.objects());
  else if (api::kindOf(New.Type) == api::TypeKind::Other)
    add(membersBehind(Memory.only(Sort::Tensor, New.objects())), Use::Plain);
}

void Uses::stored(const Store &Change) {
  for (const CellId Id : Change.Target.Cells) {
    if (!Memory.cell(Id).Owner)
      continue;
    for (const ObjectId New : Change.Objects) {
      add(Derived.lookup(New), Use::Plain);
      if (llvm::binary_search(Moved.lookup(New),
                              keyOf(Memory.cell(Id).Declaration)))
        add(Moved.lookup(New), Use::MovedInPlace);
    }
  }
}

void Uses::leaving() {
  const Ids Returned =
      Engine.frames().back()->Returned.value_or(Value()).Objects;
  add(membersBehind(Returned, /*OnlyWhole=*/true), Use::Returned);
  if (Engine.frames().size() == 1)
    for (const ObjectId Id : Returned)
      add(Derived.lookup(Id), Use::Plain);
}

} // namespace clang::nntidy::facts
