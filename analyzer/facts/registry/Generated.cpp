// What `register_members()` does, going by the marks and not by the generated
// code, which may be missing or out of date.
#include "facts/registry/Registry.h"

#include "facts/marks/MarkedClass.h"

namespace clang::nntidy::facts {

using api::Operation;

void Registry::registerMarked(const CXXRecordDecl *Class, const Value &Self,
                              Generation &Call) {
  const std::optional<MarkedClass> Marked = readMarks(Class);
  if (!Marked)
    return;
  for (const MarkedMember &Member : Marked->Members) {
    if (!Member.isRegistered())
      continue;
    const auto *Field = cast<FieldDecl>(Member.Field);
    Call.Fields.push_back(Field);
    if (Member.isTiedTensor())
      Engine.store(Engine.member(Self, Field),
                   Engine.compute(Field->getType(), Call.Site).Objects,
                   Call.Site, Heap::Update::Replace);
    const Ids All = Engine.member(Self, Field).Objects;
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
    Log.Registrations.push_back({How, Call.Site, Self.Objects,
                                 StringRef(Member.Key).copy(Code.context()),
                                 Held, Self.Cells});
    Log.Registrations.back().IsGenerated = true;
    if (How == Operation::RegisterParameter)
      for (const ObjectId Id : Held)
        record(Id).Traits |= Trait::FromParameter;
  }
  Generated.set(keyOf(Class), {Call.Site, /*OnEveryPath=*/true});
}

void Registry::registerMembers(const api::Call &C, const Value &Self) {
  const CXXRecordDecl *Class = C.calleeClass();
  Generation Call{Class, C.Site, Generated[keyOf(Class)].hasRun(),
                  Generated[keyOf(Class)].Site};
  api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    if (Each == Class ||
        (api::generatedFunctionOf(Each) && !Generated[keyOf(Each)].Site))
      registerMarked(Each, Self, Call);
    return false;
  });
  Call.FirstLaterWrite = Memory.writeCount();
  if (State.Self && Self.Objects == Ids{*State.Self})
    Log.Generations.push_back(std::move(Call));
}

} // namespace clang::nntidy::facts
