#include "index.h"
#include "../state/text.h"
#include "json.h"

#include <charconv>

namespace nntidy::detail {
namespace {

/// Only the name is judged, since a download cache fills its folders with
/// symbolic links to files elsewhere.
bool is_plain_file_name(const std::string &name) {
  return !name.empty() && name != "." && name != ".." &&
         name.find_first_of(std::string_view("/\\\0", 3)) == name.npos;
}

std::vector<std::string> index_names_in(const std::filesystem::path &folder) {
  std::vector<std::string> names;
  for (const auto &entry : std::filesystem::directory_iterator(folder))
    if (std::string name = entry.path().filename();
        name.ends_with(".index.json"))
      names.push_back(std::move(name));
  std::ranges::sort(names);
  return names;
}

/// An index beside `file` that lists it and other shards.
std::optional<std::filesystem::path>
index_listing(const std::filesystem::path &file) {
  const std::filesystem::path folder = file.parent_path();
  try {
    for (const std::string &name : index_names_in(folder / ".")) {
      const ShardKeys shards = read_index(Input(folder / name));
      if (shards.size() > 1 && shards.contains(file.filename()))
        return folder / name;
    }
  } catch (const std::runtime_error &) {
    // The user did not name these files, so their faults are not the error.
    return std::nullopt;
  }
  return std::nullopt;
}

} // namespace

ShardKeys read_index(const Input &input) {
  const std::string text = input.read(0, input.size());
  JsonSurvey survey("text");
  Json::sax_parse(text, &survey);
  const Json index = Json::parse(text);
  const auto map = index.find("weight_map");
  if (map == index.end() || !map->is_object() || map->empty())
    refuse("it is JSON without a weight_map of keys and files, so it is not an "
           "index of shards. Name the weights, their *.index.json or their "
           "folder.");
  ShardKeys shards;
  for (const auto &item : map->items()) {
    const auto *name = item.value().get_ptr<const std::string *>();
    if (!name || !is_plain_file_name(*name))
      refuse("it puts '", item.key(), "' in ", item.value().dump(),
             ", and an index may name only files in its own folder.");
    shards[*name].push_back(item.key());
  }
  return shards;
}

std::filesystem::path weights_in(const std::filesystem::path &folder) {
  // A link that leads nowhere counts, so that other weights are not taken in
  // its place.
  for (const char *name : {"model.safetensors", "model.safetensors.index.json",
                           "pytorch_model.bin", "pytorch_model.bin.index.json"})
    if (exists(symlink_status(folder / name)))
      return folder / name;
  const std::vector<std::string> indexes = index_names_in(folder);
  if (indexes.empty())
    refuse(
        "it is a folder without model.safetensors, pytorch_model.bin or a "
        "*.index.json. Name a file in it, or fetch the index of its shards.");
  if (indexes.size() > 1)
    refuse("it is a folder with several indexes: ", some_of(indexes),
           ". Name one of them.");
  return folder / indexes.front();
}

bool named_as_shard(const std::filesystem::path &file) {
  const std::string name = file.filename();
  constexpr std::string_view padded = "-of-0";
  const size_t of = name.rfind(padded);
  int count = 0;
  if (of != name.npos)
    std::from_chars(&name[of + padded.size()], name.data() + name.size(),
                    count);
  return count > 1;
}

std::string lone_shard_advice(const std::filesystem::path &file) {
  if (const auto index = index_listing(file))
    return c10::str("'", file.filename().string(),
                    "' is one shard of several. To have them all, name '",
                    index->string(), "'.");
  if (named_as_shard(file))
    return c10::str("'", file.filename().string(),
                    "' is named as a shard. To have them all, put their "
                    "*.index.json beside it, and name that.");
  return {};
}

} // namespace nntidy::detail
