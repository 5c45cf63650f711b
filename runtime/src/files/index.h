// The `*.index.json` that lists the shards of a checkpoint, and the folder that
// it lies in.
#pragma once

#include "input.h"

#include <map>
#include <vector>

namespace nntidy::detail {

/// The keys that an index gives to each shard, by the shard's file name.
using ShardKeys = std::map<std::string, std::vector<std::string>>;

/// Refuses a name that could lead out of the index's folder.
ShardKeys read_index(const Input &input);

/// The index, or the one file, that has the weights of a model's folder.
std::filesystem::path weights_in(const std::filesystem::path &folder);

/// Whether its name counts it among others, as `model-00001-of-00003` does.
/// `fold-1-of-5` does not.
bool named_as_shard(const std::filesystem::path &file);

/// Says which index to read instead of `file`. Empty unless it is one of
/// several shards.
std::string lone_shard_advice(const std::filesystem::path &file);

} // namespace nntidy::detail
