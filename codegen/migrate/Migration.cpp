#include "codegen/migrate/Migration.h"

#include "codegen/migrate/Keys.h"

namespace clang::nntidy::migrate {

static report::Message saying(report::Message At, std::string Text) {
  At.Text = std::move(Text);
  return At;
}

void Migration::add(Survey Found) {
  for (Move &New : Found.Moves) {
    const auto [Known, IsNew] = Moves.try_emplace(New.Class, New);
    Move &Own = Known->second;
    New.NeedsInline |= Own.NeedsInline;
    Own.NeedsInline = New.NeedsInline;
    if (Own.moves() && New.moves() && Own.Edits != New.Edits)
      Own.leave(saying(Own.At, "two sources, or two sets of flags, read it "
                               "differently"));
    // Parses end in any order, and the output must not depend on that.
    else if (std::tie(New.Outcome, Own.Reason) >
             std::tie(Own.Outcome, New.Reason))
      Own = std::move(New);
  }
  for (Use &Each : Found.Uses)
    Uses.emplace(std::pair(Each.How, Each.Subject), std::move(Each));
  for (Respelling &Each : Found.Respellings)
    Respellings.emplace(std::move(Each.Class), std::move(Each.Change));
  for (Keys &Each : Found.Registered)
    Before.try_emplace({Each.Class, Each.Constructor}, Each);
}

void Migration::decide(llvm::function_ref<bool(const Move &)> Wanted) {
  for (auto Next = Moves.begin(); Next != Moves.end();)
    if (const auto Own = Next++; !Wanted(Own->second))
      Others.insert(Moves.extract(Own));
  for (auto &[Class, Own] : Moves) {
    std::set<report::Message> Objections;
    for (const Assumption &Each : Own.Assumptions)
      for (const auto &[Key, Found] :
           llvm::make_range(Uses.equal_range({Each.Without, Each.Subject})))
        if (!llvm::is_contained(Own.Builders, Found.In))
          Objections.insert(saying(Found.At, Each.Reason));
    if (Own.moves() && !Objections.empty())
      Own.leave(*Objections.begin());
  }
  settle();
}

std::optional<report::Message>
Migration::obstacleInFamily(const Move &Own) const {
  if (!Own.Base.empty()) {
    const auto Base = Moves.find(Own.Base);
    if (Base == Moves.end())
      return saying(Own.At, "its base is not in the paths that were named");
    const Move &Above = Base->second;
    if (!Above.moves())
      return saying(Above.At, "its base '" + Above.At.Text + "' stays");
    if (llvm::any_of(Own.BaseConstructors, [&](const Id &Each) {
          return llvm::is_contained(Above.Placeholders, Each);
        }))
      return saying(Own.At, "it calls a constructor of '" + Above.At.Text +
                                "' that leaves the members of that class "
                                "unregistered");
  }
  for (const auto *All : {&Moves, &Others})
    for (const auto &[Class, Below] : *All)
      if (Below.Base == Own.Class && Below.IsCloneable &&
          (All == &Others || !Below.moves()))
        return saying(Below.At, "its subclass '" + Below.At.Text +
                                    "' stays, and could not be cloned");
  return std::nullopt;
}

void Migration::settle() {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (auto &[Class, Own] : Moves)
      if (auto Why = Own.moves() ? obstacleInFamily(Own) : std::nullopt) {
        Own.leave(std::move(*Why));
        Changed = true;
      }
}

void Migration::leave(const Id &Class, report::Message Reason) {
  if (const auto Own = Moves.find(Class);
      Own != Moves.end() && Own->second.moves()) {
    Own->second.leave(std::move(Reason));
    settle();
  }
}

void Migration::compare(ArrayRef<Keys> After) {
  std::vector<std::pair<const Move *, std::string>> Differing;
  for (const Keys &New : After) {
    const auto Old = Before.find({New.Class, New.Constructor});
    const auto Own = Moves.find(New.Class);
    if (Old == Before.end() || Own == Moves.end())
      continue;
    if (std::string How = differenceOf(Old->second, New); !How.empty())
      Differing.emplace_back(&Own->second, std::move(How));
  }
  for (auto &[Own, How] : Differing)
    leave(Own->Class, saying(Own->At, std::move(How)));
}

std::vector<const Move *> Migration::classes() const {
  std::vector<const Move *> All;
  All.reserve(Moves.size());
  for (const auto &[Class, Own] : Moves)
    All.push_back(&Own);
  llvm::sort(All, [](const Move *A, const Move *B) { return A->At < B->At; });
  return All;
}

std::vector<const Move *> Migration::moving() const {
  std::vector<const Move *> All = classes();
  std::erase_if(All, [](const Move *Each) { return !Each->moves(); });
  return All;
}

std::vector<report::Edit> Migration::edits() const {
  std::vector<report::Edit> All;
  for (const Move *Each : moving())
    llvm::append_range(All, Each->Edits);
  const size_t Own = All.size();
  for (const auto &[Class, Change] : Respellings)
    if (const auto Root = Moves.find(Class);
        Root != Moves.end() && Root->second.moves() &&
        llvm::none_of(ArrayRef(All).take_front(Own), [&](const auto &Other) {
          return Other.File == Change.File && Other.Offset <= Change.Offset &&
                 Change.Offset < Other.Offset + Other.Length;
        }))
      All.push_back(Change);
  return All;
}

} // namespace clang::nntidy::migrate
