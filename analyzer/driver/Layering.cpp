#include "driver/Layering.h"

#include <map>

namespace clang::nntidy::driver {

/// A layer costs about as much as parsing its headers twice.
constexpr size_t MinSharers = 3;

static Layers everythingIn(const Job &Work) {
  const std::vector<std::string> &Included = Work.Reaches.LibTorch;
  if (Included.empty())
    return {};
  std::string Bottom = Included.front();
  for (const char *Umbrella :
       {"ATen/ATen.h", "torch/types.h", "torch/script.h", "torch/nn.h",
        "torch/extension.h", "torch/all.h", "torch/torch.h"})
    if (llvm::is_contained(Included, Umbrella))
      Bottom = Umbrella;
  std::vector<std::string> Rest = Work.Reaches.Heavy;
  llvm::erase(Rest, Bottom);
  if (Rest.empty())
    return {{Bottom}};
  return {{Bottom}, Rest};
}

std::vector<Layers> chooseLayers(ArrayRef<const Job *> Jobs,
                                 Preambles &Cached) {
  // Jobs with the same headers in another order take the order of the first.
  struct Group {
    Layers Wanted;
    size_t Size = 0;
  };
  std::map<Layers, Group> Groups;
  std::vector<Layers> Keys;
  for (const Job *Work : Jobs) {
    const Layers Wanted = everythingIn(*Work);
    Layers &Key = Keys.emplace_back(Wanted);
    if (!Key.empty())
      llvm::sort(Key.back());
    ++Groups.try_emplace(Key, Group{Wanted}).first->second.Size;
  }

  std::vector<Layers> Chosen;
  for (const auto &[Work, Key] : llvm::zip(Jobs, Keys)) {
    const Group &Own = Groups[Key];
    Layers &Best = Chosen.emplace_back(Own.Wanted);
    // Looking also validates them once, here, for all the workers.
    if (Key.empty() || Cached.find(Work->Command, Best) || Key.size() == 1 ||
        Jobs.size() < MinSharers || Own.Size >= MinSharers)
      continue;
    Best.pop_back();
    for (const auto &[OtherKey, Other] : Groups)
      if (Other.Size >= MinSharers && OtherKey.size() == 2 &&
          OtherKey[0] == Key[0] && std::ranges::includes(Key[1], OtherKey[1]) &&
          (Best.size() == 1 || Best[1].size() < OtherKey[1].size()))
        Best = Other.Wanted;
  }
  return Chosen;
}

} // namespace clang::nntidy::driver
