#include "codegen/migrate/Keys.h"

#include "codegen/migrate/Places.h"
#include "facts/Unit.h"
#include "facts/marks/MarkedClass.h"
#include "facts/registry/Outline.h"
#include "facts/registry/Program.h"
#include "llvm/Support/Regex.h"

namespace clang::nntidy::migrate {

using api::Operation;

static llvm::StringSet<> optionalKeysOf(const CXXRecordDecl *Class) {
  llvm::StringSet<> Found;
  api::anyInHierarchy(Class, [&](const CXXRecordDecl *Each) {
    if (const std::optional<facts::MarkedClass> Marked = facts::readMarks(Each))
      for (const facts::MarkedMember &Member : Marked->Members)
        if (Member.Optional)
          Found.insert(Member.Key);
    return false;
  });
  return Found;
}

static Keys::Entry entryOf(const facts::Registration &Call,
                           const llvm::StringSet<> &Optional) {
  Keys::Entry Entry{api::Role::Module,
                    Call.Key ? Call.Key->str()
                             : api::patternOf(Call.Site->getArg(0)),
                    !Call.IsConditional};
  if (Call.How != Operation::RegisterModule)
    Entry.Role = Call.How == Operation::RegisterParameter ? api::Role::Parameter
                                                          : api::Role::Buffer;
  if (Call.IsGenerated && Optional.contains(Entry.Key))
    Entry.IsCertain = false;
  if (Call.IsGenerated)
    Entry.Key = llvm::Regex(R"(\{(\+1)?\})").sub("*", Entry.Key);
  Entry.IsCertain &= !StringRef(Entry.Key).contains('*');
  return Entry;
}

std::vector<Keys> readKeys(facts::Unit &Facts) {
  Places Where(Facts.code());
  std::vector<Keys> All;
  for (const CXXRecordDecl *Class : Facts.code().modules()) {
    if (Facts.program().hasUnseenConstructor(Class))
      continue;
    const llvm::StringSet<> Optional = optionalKeysOf(Class);
    for (const auto [Index, In] :
         llvm::enumerate(Facts.program().constructionsOf(Class))) {
      Keys Own{Where.idOf(Class),
               facts::displayName(Facts.code(), Class) + "#" +
                   std::to_string(Index),
               {},
               {}};
      for (const facts::Registration &Call : In->Registrations)
        if (In->Self && llvm::is_contained(Call.Owners, *In->Self) &&
            !Call.IsAfterConstruction && Call.How != Operation::ReplaceModule &&
            llvm::any_of(Call.Objects, [&](facts::ObjectId Held) {
              return (*In)[Held].Origin != facts::Birth::Empty;
            }))
          Own.Entries.push_back(entryOf(Call, Optional));
      for (const facts::Generation &Call : In->Generations)
        if (Call.Empty)
          Own.Empty = Call.Empty->getName();
      All.push_back(std::move(Own));
    }
  }
  return All;
}

static bool covers(StringRef Pattern, StringRef Key) {
  const StringRef Front = Pattern.split('*').first;
  const StringRef Back = Pattern.rsplit('*').second;
  return Pattern == Key || (Pattern.contains('*') && Key.consume_front(Front) &&
                            Key.ends_with(Back));
}

static bool mayBeOne(const Keys::Entry &A, const Keys::Entry &B) {
  return A.Role == B.Role && (covers(A.Key, B.Key) || covers(B.Key, A.Key));
}

std::string differenceOf(const Keys &Before, const Keys &After) {
  if (!After.Empty.empty())
    return "register_members() would throw for '" + After.Empty + "'";
  for (const Keys::Entry &New : After.Entries)
    if (New.IsCertain && llvm::none_of(Before.Entries, [&](const auto &Old) {
          return mayBeOne(Old, New);
        }))
      return "it would gain the key '" + New.Key + "'";
  // Of two keys in different branches, either may come first.
  std::map<api::Role, size_t> AfterCertain, AfterAny;
  for (const Keys::Entry &Old : Before.Entries) {
    const auto Find = [&](size_t From) {
      return std::find_if(
                 After.Entries.begin() + static_cast<ptrdiff_t>(From),
                 After.Entries.end(),
                 [&](const Keys::Entry &New) { return mayBeOne(Old, New); }) -
             After.Entries.begin();
    };
    if (Find(0) == std::ssize(After.Entries))
      return "it would lose the key '" + Old.Key + "'";
    const size_t At = Find((Old.IsCertain ? AfterAny : AfterCertain)[Old.Role]);
    if (At == After.Entries.size())
      return "the key '" + Old.Key + "' would change its place";
    AfterAny[Old.Role] = std::max(AfterAny[Old.Role], At);
    if (Old.IsCertain)
      AfterCertain[Old.Role] = At;
  }
  return "";
}

} // namespace clang::nntidy::migrate
