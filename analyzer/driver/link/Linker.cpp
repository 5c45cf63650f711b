#include "driver/link/Linker.h"

#include "driver/Paths.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {

Linker::Linker(ArrayRef<Object> Objects, Reader SymbolsOf) {
  for (const auto [Id, Each] : llvm::enumerate(Objects)) {
    const Includes &Reaches = Each.Work->Reaches;
    const Symbols &Own = SymbolsOf(Each.Work->File);
    Nodes.push_back(
        {&Each, &Own, {Reaches.Headers.begin(), Reaches.Headers.end()}});
    if (Own.HasMain == Symbols::Main::Always)
      continue;
    for (const Symbol &Defined : Own.Defined)
      Definers[Defined.Key].emplace_back(Id, &Defined);
    for (const std::string &Header : Reaches.Missing)
      Lacking[Header].push_back(Id);
  }
  for (const size_t Id : llvm::seq(Nodes.size()))
    findNeeds(Id, SymbolsOf);
}

void Linker::findNeeds(size_t Id, Reader SymbolsOf) {
  Node &Each = Nodes[Id];
  const Includes &Reaches = Each.Of->Work->Reaches;
  std::vector<const Symbols *> Read{Each.Own};
  for (const std::string &Header : Reaches.Headers)
    Read.push_back(&SymbolsOf(Header));
  llvm::DenseMap<Hash, bool> Used;
  llvm::DenseSet<std::pair<Hash, Hash>> Done;
  for (const Symbols *File : Read)
    for (const Symbol &Defined : File->Defined)
      Done.insert({Defined.Key, Defined.Signature});
  const auto Add = [&](const Need &New) {
    const Symbol &Wanted = New.Wanted;
    if (!Definers.contains(Wanted.Key) ||
        !Done.insert({Wanted.Key, Wanted.Signature}).second)
      return;
    const auto [Known, IsNew] = Used.try_emplace(Wanted.Handle);
    if (IsNew)
      Known->second = llvm::any_of(Read, [&](const Symbols *File) {
        return File->mentions(Wanted.Handle);
      });
    if (Known->second)
      Each.Needs.push_back(New);
  };
  for (const auto &[Header, File] :
       llvm::zip(Reaches.Headers, llvm::drop_begin(Read)))
    for (const Symbol &Declared : File->Declared) {
      Add({Declared, Header});
      if (!Declared.IsMethod)
        Each.Declared.insert(Declared.Key);
    }
  for (const Symbol &Declared : Each.Own->Declared)
    Add({Declared, ""});
  // `score.cpp` is taken to define what a missing `score.h` declares.
  for (const std::string &Header : Reaches.Missing)
    for (const size_t Other : Lacking[Header])
      if (Other != Id && llvm::sys::path::stem(Nodes[Other].Of->Work->File) ==
                             llvm::sys::path::stem(Header))
        for (const Symbol &Defined : Nodes[Other].Own->Defined)
          Add({Defined, ""});
}

std::vector<Hash> Linker::claimsOf(size_t Id) const {
  std::vector<Hash> Claims{hashOf(Nodes[Id].Of->Work->File)};
  for (const Symbol &Defined : Nodes[Id].Own->Defined)
    if (Defined.IsUnique)
      Claims.push_back(Defined.Key ^ Defined.Signature);
  return Claims;
}

bool Linker::fits(size_t Id, const Group &Into) const {
  return Into.Members.contains(Id) ||
         llvm::none_of(claimsOf(Id),
                       [&](Hash Claim) { return Into.Claims.contains(Claim); });
}

void Linker::add(size_t Id, Group &Into) const {
  if (Into.Members.insert(Id))
    for (const Hash Claim : claimsOf(Id))
      Into.Claims.insert(Claim);
}

/// A source that reads the same declaration may spell the types as it likes.
/// One that reads another header for it belongs to another program.
bool Linker::provides(const Definer &Candidate, const Need &Wanted) const {
  const auto [Id, Defined] = Candidate;
  if (Nodes[Id].Headers.contains(Wanted.Header))
    return true;
  return !Wanted.Wanted.IsMethod &&
         Defined->Signature == Wanted.Wanted.Signature &&
         (Wanted.Header.empty() || !Nodes[Id].Declared.contains(Defined->Key));
}

/// Nothing if the group has it already, or if two sources are as likely.
std::optional<size_t> Linker::choose(const Need &Wanted, size_t For,
                                     const Group &Into) const {
  const Object &Root = *Nodes[Into.Members.front()].Of;
  const Object &User = *Nodes[For].Of;
  const auto Shares = [](const Object &A, const Object &B) {
    return llvm::any_of(A.Targets, [&](Hash Target) {
      return llvm::is_contained(B.Targets, Target);
    });
  };
  using Rank = std::tuple<bool, bool, bool, bool, bool, Nearness, Nearness>;
  std::optional<std::pair<Rank, size_t>> Best;
  bool IsTie = false;
  for (const Definer &Candidate : Definers.find(Wanted.Wanted.Key)->second) {
    const size_t Id = Candidate.first;
    if (!provides(Candidate, Wanted) || !fits(Id, Into))
      continue;
    const Object &Each = *Nodes[Id].Of;
    const StringRef File = Each.Work->File;
    const Rank Own{Candidate.second->Signature == Wanted.Wanted.Signature,
                   Into.Members.contains(Id),
                   Shares(Each, Root),
                   Shares(Each, User),
                   Each.Work->Command.Macros == User.Work->Command.Macros,
                   nearness(File, Root.Work->File),
                   nearness(File, User.Work->File)};
    if (!Best || Best->first < Own) {
      Best = {Own, Id};
      IsTie = false;
    } else if (Best->first == Own) {
      IsTie |= File != Nodes[Best->second].Of->Work->File;
    }
  }
  return Best && !IsTie ? std::optional(Best->second) : std::nullopt;
}

Linker::Group Linker::reachedFrom(size_t Root) const {
  Group Reached;
  add(Root, Reached);
  for (size_t Next = 0; Next < Reached.Members.size(); ++Next) {
    const size_t For = Reached.Members[Next];
    for (const Need &Wanted : Nodes[For].Needs)
      if (const std::optional<size_t> Chosen = choose(Wanted, For, Reached))
        add(*Chosen, Reached);
  }
  return Reached;
}

/// Two that share a source are one library, unless they define the same thing.
void Linker::addLibrary(Group New, std::vector<Group> &Libraries) const {
  llvm::erase_if(Libraries, [&](const Group &Other) {
    if (llvm::none_of(New.Members,
                      [&](size_t Id) { return Other.Members.contains(Id); }) ||
        !llvm::all_of(Other.Members, [&](size_t Id) { return fits(Id, New); }))
      return false;
    for (const size_t Id : Other.Members)
      add(Id, New);
    return true;
  });
  Libraries.push_back(std::move(New));
}

std::vector<std::vector<size_t>> Linker::link() const {
  std::vector<std::vector<size_t>> Lists;
  llvm::DenseSet<size_t> Placed;
  for (const auto [Id, Each] : llvm::enumerate(Nodes)) {
    if (Each.Own->HasMain == Symbols::Main::None)
      continue;
    const Group Program = reachedFrom(Id);
    Placed.insert(Program.Members.begin(), Program.Members.end());
    std::vector<size_t> &List =
        Lists.emplace_back(Program.Members.rbegin(), Program.Members.rend());
    std::sort(List.begin(), List.end() - 1);
  }
  std::vector<Group> Libraries;
  for (const size_t Id : llvm::seq(Nodes.size())) {
    if (Placed.contains(Id))
      continue;
    Group New = reachedFrom(Id);
    Placed.insert(New.Members.begin(), New.Members.end());
    addLibrary(std::move(New), Libraries);
  }
  for (const Group &Each : Libraries)
    llvm::sort(Lists.emplace_back(Each.Members.begin(), Each.Members.end()));
  return Lists;
}

std::vector<size_t>
Linker::withCallers(std::vector<size_t> List,
                    llvm::function_ref<bool(size_t)> Matters) const {
  llvm::DenseMap<size_t, SmallVector<size_t>> Callers;
  llvm::SetVector<size_t> Kept;
  for (const size_t Id : List) {
    if (Matters(Id)) {
      Kept.insert(Id);
      continue;
    }
    for (const Need &Wanted : Nodes[Id].Needs)
      for (const Definer &Each : Definers.find(Wanted.Wanted.Key)->second)
        if (provides(Each, Wanted))
          Callers[Each.first].push_back(Id);
  }
  for (size_t Next = 0; Next < Kept.size(); ++Next)
    for (const size_t Caller : Callers.lookup(Kept[Next]))
      Kept.insert(Caller);
  llvm::erase_if(List, [&](size_t Id) { return !Kept.contains(Id); });
  return List;
}

} // namespace clang::nntidy::driver
