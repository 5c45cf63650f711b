// What a reader's path names: one file, or the shards that an index lists.
#pragma once

#include "storages.h"

#include <nntidy/value.h>

namespace nntidy::detail {

/// A file without an index is its own only shard. Errors are `c10::Error`s that
/// name the file at fault.
class Shards {
public:
  /// Takes a file, an index or a folder. Refuses if a shard is missing.
  explicit Shards(const std::filesystem::path &path);

  /// What lies under `part` in all the shards together.
  Value read(const std::string &part, Elements elements);

  /// As `read_extras`.
  Value extras() const;

  /// `value.tensors()`, with the path in its errors. Those of a lone shard keep
  /// the advice for `shard_advice_in`.
  StateDict tensors_in(const Value &value) const;

  size_t size() const { return std::max<size_t>(listed_.size(), 1); }

  /// What one shard has of `part`, which may be an empty dictionary.
  Value read_one(size_t shard, const std::string &part, Elements elements);

  /// Whether reading a shard's elements can show it to be damaged.
  bool has_checksums(size_t shard) const;

  /// The file or the index, also where a folder was named.
  const std::filesystem::path &path() const { return path_; }

private:
  struct Listed {
    std::string name;
    std::vector<std::string> keys;
  };

  template <typename Action>
  auto opening(size_t shard, const Action &action) const;

  /// The keys that have nothing to do with `part` are there with `None`.
  Value::Dict read_entries(size_t shard, const std::string &part,
                           Elements elements);
  void check_keys(size_t shard, const Value &root);

  std::filesystem::path path_;
  /// Empty without an index.
  std::vector<Listed> listed_;
  /// The shard that each key was found in.
  std::unordered_map<std::string, size_t> found_in_;
};

/// The `lone_shard_advice` for the file that `state` was read from.
std::string shard_advice_in(const StateDict &state);

} // namespace nntidy::detail
