#include "shards.h"
#include "explaining.h"
#include "formats.h"
#include "index.h"
#include "part.h"

namespace nntidy::detail {
namespace {

// A `StateDict` keeps nothing beside its items but its `key_description()`,
// which begins LibTorch's error for a missing key. A lone shard's is its advice
// and then this.
constexpr std::string_view after_shard_advice = " In this shard, the key";

bool bears_on_part(const std::string &key, const std::string &part) {
  return part.empty() || key == part || is_under(key, part) ||
         is_under(part, key);
}

} // namespace

Shards::Shards(const std::filesystem::path &path)
    : path_(explaining("read", path, [&] {
        return is_directory(path) ? weights_in(path) : path;
      })) {
  explaining("read", path_, [&] {
    const Input input(path_);
    if (!is_json(input))
      return;
    std::vector<std::string> missing;
    for (auto &[name, keys] : read_index(input)) {
      if (!exists(path_.parent_path() / name))
        missing.push_back(name);
      listed_.push_back({name, std::move(keys)});
    }
    if (!missing.empty())
      refuse("its folder lacks ", missing.size(), " of its ", listed_.size(),
             " shards: ", some_of(missing), ". Copy or download them again.");
  });
}

template <typename Action>
auto Shards::opening(size_t shard, const Action &action) const {
  if (!listed_.empty())
    return explaining(c10::str("Cannot read the shard '", listed_[shard].name,
                               "' of '", path_.string(), "'"),
                      [&] {
                        return action(
                            Input(path_.parent_path() / listed_[shard].name));
                      });
  return explaining("read", path_, [&] {
    try {
      return action(Input(path_));
    } catch (const FileError &error) {
      const std::string advice = lone_shard_advice(path_);
      refuse(error.what(), advice.empty() ? "" : " ", advice);
    }
  });
}

void Shards::check_keys(size_t shard, const Value &root) {
  if (root.kind() != Value::Kind::Dict)
    refuse("it holds ", root, ", and a shard is a dictionary of tensors.");
  constexpr auto cure =
      ". Fetch the index and its shards from one version of the model.";
  std::vector<std::string> lacking = listed_[shard].keys;
  std::erase_if(lacking, [&](const std::string &key) {
    return root.find(key) != nullptr;
  });
  if (!lacking.empty())
    refuse("the index puts ", some_of(lacking),
           " in it, and it has no such key", cure);
  for (const auto &item : root.as_dict())
    if (const size_t first =
            found_in_.try_emplace(item.key(), shard).first->second;
        first != shard)
      refuse("it has the key '", item.key(), "', and so has '",
             listed_[first].name, "'", cure);
  if (found_in_.size() > max_values)
    past_limit(max_values, " values");
}

Value::Dict Shards::read_entries(size_t shard, const std::string &part,
                                 Elements elements) {
  return opening(shard, [&](const Input &input) {
    Storages storages(input, elements);
    Value::Dict entries;
    {
      // It must be gone before the storages are filled, or all would be.
      const Value root = read_unfilled(input, storages, "");
      check_keys(shard, root);
      for (const auto &item : root.as_dict())
        entries.insert(item.key(), bears_on_part(item.key(), part)
                                       ? item.value()
                                       : Value());
    }
    storages.fill();
    return entries;
  });
}

Value Shards::read(const std::string &part, Elements elements) {
  if (listed_.empty())
    return read_one(0, part, elements);
  Value::Dict all;
  for (size_t shard = 0; shard < size(); ++shard)
    all.update(read_entries(shard, part, elements));
  return explaining("read", path_, [&] {
    return part_of(DictTree(), Value(std::move(all)), part);
  });
}

Value Shards::read_one(size_t shard, const std::string &part,
                       Elements elements) {
  if (listed_.empty())
    return opening(shard, [&](const Input &input) {
      return read_part(input, part, elements);
    });
  Value::Dict entries = read_entries(shard, part, elements);
  if (std::ranges::none_of(entries, [&](const auto &item) {
        return bears_on_part(item.key(), part);
      }))
    return Value::Dict();
  return explaining("read", path_, [&] {
    return part_of(DictTree(), Value(std::move(entries)), part);
  });
}

Value Shards::extras() const {
  if (listed_.empty())
    return opening(0, extras_of);
  std::optional<Value::Dict> notes;
  for (size_t shard = 0; shard < size(); ++shard) {
    const Value own = opening(shard, extras_of);
    const Value *metadata = own.find("__metadata__");
    if (!metadata)
      continue;
    if (!notes)
      notes.emplace();
    for (const auto &item : metadata->as_dict())
      if (const Value *known = notes->find(item.key()); !known)
        notes->insert(item.key(), item.value());
      else if (known->as_string() != item->as_string())
        notes->insert(listed_[shard].name + '/' + item.key(), item.value());
  }
  return notes ? Value::Dict{{"__metadata__", std::move(*notes)}}
               : Value::Dict();
}

StateDict Shards::tensors_in(const Value &value) const {
  StateDict tensors;
  try {
    tensors = value.tensors();
  } catch (const c10::Error &error) {
    C10_THROW_ERROR(
        Error, c10::str("Cannot read '", path_.string(), "': ", error.msg()));
  }
  // The name comes first, so that reading any other file lists no folder.
  if (!listed_.empty() || !named_as_shard(path_))
    return tensors;
  StateDict advised(c10::str(lone_shard_advice(path_), after_shard_advice));
  advised.update(std::move(tensors));
  return advised;
}

bool Shards::has_checksums(size_t shard) const {
  return opening(shard, format_of) == FileFormat::Pt;
}

std::string shard_advice_in(const StateDict &state) {
  const std::string &description = state.key_description();
  return description.ends_with(after_shard_advice)
             ? description.substr(0, description.size() -
                                         after_shard_advice.size())
             : "";
}

} // namespace nntidy::detail
