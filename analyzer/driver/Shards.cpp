// Divides the jobs of a run, so that one shard reports each finding.
#include "driver/Planner.h"

#include "driver/Paths.h"

namespace clang::nntidy::driver {

/// Jobs are dealt out in turn. A file belongs to the shard of the first job
/// that reaches it, and one that none reaches is dealt out too.
void Planner::keepShard(std::vector<Job> &Jobs) {
  llvm::StringMap<size_t> Owners;
  size_t Turn = 0;
  for (Job &Each : Jobs) {
    const auto Earlier = Owners.find(canonical(Each.File));
    Each.Turn = Earlier != Owners.end() && Each.Members.empty()
                    ? Earlier->second
                    : Turn++;
    for (const Job &Source : Each.sources())
      Owners.try_emplace(canonical(Source.File), Each.Turn);
    for (const std::string &Header : Each.Reaches.Headers)
      if (isHeaderFile(Header))
        Owners.try_emplace(Header, Each.Turn);
  }
  const auto IsForeign = [&](size_t Owner) {
    return Owner % Options.Shards != Options.Shard;
  };
  for (auto &[Path, Wanted] : Targets)
    if (!Wanted.Settled)
      Wanted.Settled =
          IsForeign(Owners.try_emplace(Path, Turn++).first->second);
  for (Job &Each : std::exchange(Jobs, {})) {
    Each.IsWitness = IsForeign(Each.Turn);
    (Each.IsWitness ? Foreign : Jobs).push_back(std::move(Each));
  }
}

std::vector<Job> Planner::witnessesFor(ArrayRef<Analysed> All, bool Fixing) {
  llvm::StringSet<> Disputed, Edited;
  for (const Analysed &Each : All)
    if (Each.Result)
      for (const auto &[Found, Uncalled] :
           llvm::zip(Each.Result->Findings, Each.Result->Uncalled)) {
        Disputed.insert(Found.Warning.File);
        for (const Function &Around : Uncalled)
          Disputed.insert(Around.File);
        for (const report::Edit &Change : Found.Cure.Edits) {
          Disputed.insert(Change.File);
          Edited.insert(Change.File);
        }
      }
  llvm::erase_if(Foreign, [&](const Job &Each) {
    return !Disputed.contains(Each.File) &&
           llvm::none_of(Each.Reaches.Headers, [&](StringRef Header) {
             return Disputed.contains(Header);
           });
  });
  if (Fixing)
    for (Job &Each : Linked.othersThatRead(Edited)) {
      Each.IsWitness = true;
      Each.Turn = SIZE_MAX;
      Foreign.push_back(std::move(Each));
    }
  return std::move(Foreign);
}

} // namespace clang::nntidy::driver
