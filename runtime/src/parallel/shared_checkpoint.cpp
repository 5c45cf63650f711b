// One checkpoint for several ranks.
#include "replicas.h"

#include <nntidy/checkpoint.h>

namespace nntidy {
namespace {

/// For each rank, the parts in which it differs from rank 0.
constexpr auto ranks_key = "nntidy.ranks";

} // namespace

void Checkpoint::save(const std::filesystem::path &path,
                      ProcessGroup &group) const {
  if (group.size() == 1)
    return save(path);
  Value::Dict own{{"random", random_states()}}, digests;
  for (const auto &part : parts_)
    if (!part->replicated)
      own.insert(part.key(), part->save(*this));
  // A part that is the same everywhere may be large, as an average is.
  for (const auto &part : own)
    digests.insert(part.key(),
                   std::hash<std::string>()(nntidy::to_bytes(part.value())));
  const Value first = group.on_rank_zero([&] { return digests; });
  for (const auto &digest : digests)
    if (const Value *same = first.find(digest.key());
        same && same->as_int() == digest->as_int())
      own.erase(digest.key());
  const std::vector<Value> ranks = group.all_gather(own);
  detail::on_first_rank(&group, [&] {
    Value::Dict all = contents().as_dict();
    all.insert(ranks_key, ranks);
    write_value(all, path);
  });
}

void Checkpoint::load(const std::filesystem::path &path, ProcessGroup &group) {
  Value saved = group.on_rank_zero([&] { return read_value(path); });
  const Value *ranks = saved.find(ranks_key);
  if (ranks && std::ssize(ranks->as_list()) == group.size()) {
    Value::Dict all = saved.as_dict();
    for (const auto &part : ranks->as_list()[group.rank()].as_dict())
      (all.contains(part.key()) ? all[part.key()]
                                : all.insert(part.key(), Value())) =
          part.value();
    saved = all;
  }
  restore(saved, "'" + path.string() + "'");
}

} // namespace nntidy
