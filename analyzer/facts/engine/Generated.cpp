// What `register_members()` does, going by the marks and not by the generated
// code, which may be missing or out of date.
#include "facts/engine/Interpreter.h"

#include "facts/marks/MarkedClass.h"

namespace clang::nntidy::facts {

using api::Operation;

/// A cell that holds, for each path, `NotCalled` or an object for the call.
CellId Interpreter::callsOf(const CXXRecordDecl *Class) {
  const auto [Entry, IsNew] = GenerationCells.try_emplace(keyOf(Class));
  if (IsNew)
    Entry->second = Memory.addCell(nullptr, std::nullopt,
                                   {Memory.add({Sort::Options, Birth::Empty})});
  return Entry->second;
}

Answer Interpreter::hasGenerated(const CXXRecordDecl *Class) {
  const Ids Paths = Memory.load(callsOf(Class));
  const size_t Calls = llvm::count_if(
      Paths, [&](ObjectId Id) { return Memory.object(Id).Site != nullptr; });
  if (Calls == 0)
    return Answer::No;
  return Calls == Paths.size() ? Answer::Yes : Answer::Unknown;
}

void Interpreter::registerMarked(const CXXRecordDecl *Class, const Value &Self,
                                 Generation &Call) {
  const std::optional<MarkedClass> Marked = readMarks(Class);
  if (!Marked)
    return;
  for (const MarkedMember &Member : Marked->Members) {
    if (!Member.isRegistered())
      continue;
    const auto *Field = cast<FieldDecl>(Member.Field);
    Call.Fields.push_back(Field);
    const Ids All = member(Self, Field).Objects;
    Ids Held = All;
    llvm::erase_if(Held, [&](ObjectId Id) {
      const Object &Each = Memory.object(Id);
      return Each.Origin == Birth::Empty && !Each.Escaped;
    });
    if (Held.empty() && !All.empty() && !Member.Optional &&
        !Member.Form.Optional && !Call.Empty)
      Call.Empty = Field;
    if (Held.empty())
      continue;
    Operation How = Operation::RegisterModule;
    if (Member.Form.Holds == api::Shape::Leaf::Tensor)
      How = Member.Role == api::Role::Parameter ? Operation::RegisterParameter
                                                : Operation::RegisterBuffer;
    addChildren(Self.Objects, Held);
    Result.Registrations.push_back({How, Call.Site, Self.Objects,
                                    StringRef(Member.Key).copy(Code.context()),
                                    Held, Self.Cells});
    Result.Registrations.back().IsGenerated = true;
    if (How == Operation::RegisterParameter)
      for (const ObjectId Id : Held)
        Memory.object(Id).Traits |= Trait::FromParameter;
  }
  Memory.store(
      callsOf(Class),
      {Call.Site,
       {Memory.add({Sort::Options, Birth::Built, nullptr, Call.Site})}},
      Heap::Update::Replace);
}

void Interpreter::registerMembers(const api::Call &C, const Value &Self) {
  const CXXRecordDecl *Class = C.calleeClass();
  Generation Call{Class, C.Site, hasGenerated(Class)};
  Call.Earlier = Memory.object(Memory.load(callsOf(Class)).back()).Site;
  api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    if (Each == Class ||
        (api::generatedFunctionOf(Each) && hasGenerated(Each) == Answer::No))
      registerMarked(Each, Self, Call);
    return false;
  });
  Call.FirstLaterWrite = Memory.writeCount();
  if (Result.Self && Self.Objects == Ids{*Result.Self})
    Result.Generations.push_back(std::move(Call));
}

} // namespace clang::nntidy::facts
