#include "host_device.h"
#include "support.h"

#include <c10/util/ThreadLocalDebugInfo.h>

namespace shards_test {
using namespace support;
using nntidy::StateDict;
namespace fs = std::filesystem;

class Shards : public Scratch, public testing::WithParamInterface<std::string> {
protected:
  fs::path shard(size_t number) const {
    return folder / c10::str("model-0000", number, "-of-00009", GetParam());
  }
  fs::path index() const { return folder / "weights.index.json"; }

  void write_index(const std::string &entries) const {
    std::ofstream(index(), std::ios::binary)
        << R"({"metadata": {"total_size": 1}, "weight_map": {)" << entries
        << "}}";
  }

  /// The shards count from 1.
  void write(const std::vector<StateDict> &shards) const {
    std::vector<std::string> entries;
    for (size_t i = 0; i < shards.size(); ++i) {
      nntidy::write_state_dict(shards[i], shard(i + 1));
      for (const std::string &key : shards[i].keys())
        entries.push_back(c10::str('"', key, "\": ", shard(i + 1).filename()));
    }
    write_index(c10::Join(",", entries));
  }

  /// In three shards, two of which share the batch norm.
  static std::vector<StateDict> split(const StateDict &state) {
    std::vector<StateDict> shards(3);
    for (size_t i = 0; i < state.size(); ++i)
      shards[i / 3].insert(state[i].key(), state[i].value());
    return shards;
  }

  void expect_refused(const std::string &words) {
    const StateDict before = nntidy::snapshot(net);
    EXPECT_REFUSED(nntidy::load_state_dict(net, folder), words);
    EXPECT_TRUE(same(nntidy::state_dict(net), before));
  }

  nn::Sequential net = small_net();
  StateDict saved = nntidy::state_dict(small_net());
};

INSTANTIATE_TEST_SUITE_P(Formats, Shards,
                         testing::Values(".safetensors", ".bin"));

TEST_P(Shards, AreOneDictionaryToEveryReader) {
  write(split(saved));
  for (const fs::path &path : {index(), folder, folder / ""}) {
    EXPECT_TRUE(same(nntidy::read_state_dict(path), saved));
    EXPECT_TRUE(same(nntidy::map_state_dict(path), saved));
    EXPECT_TRUE(same(nntidy::read_value(path).tensors(), saved));
    EXPECT_TRUE(
        nntidy::diff(nntidy::read_schema(path).tensors(), saved).empty());
    EXPECT_EQ(nntidy::read_extras(path).find("__metadata__") != nullptr,
              GetParam() == ".safetensors");
  }
  EXPECT_TRUE(same(nntidy::read_state_dict(folder, "1"),
                   nntidy::state_dict(nn::BatchNorm1d(5))));
  EXPECT_TRUE(
      nntidy::read_value(folder, "3.bias").as_tensor().equal(saved["3.bias"]));
  EXPECT_REFUSED(nntidy::read_value(folder, "2"),
                 "weights.index.json': it has no part '2'; it has '0.weight'");
  EXPECT_REFUSED(nntidy::from_bytes(contents(index())), "an index of shards");
}

TEST_P(Shards, LoadByAnyKindOfPathOntoTheModelsDeviceAndDtype) {
  write(split(saved));
  const auto loads = [&](const auto &path) {
    const auto fresh = small_net();
    nntidy::load_state_dict(fresh, path);
    return same(nntidy::state_dict(fresh), saved);
  };
  EXPECT_TRUE(loads(folder));
  EXPECT_TRUE(loads(index().string()));
  EXPECT_TRUE(loads(index().c_str()));
  nntidy::write_state_dict(saved, folder / "whole");
  EXPECT_TRUE(loads(folder / "whole"));

  net[0]->to(host_device(), torch::kDouble);
  nntidy::load_state_dict(net, folder);
  EXPECT_TRUE(nntidy::state_dict(net)["0.bias"].cpu().equal(
      saved["0.bias"].to(torch::kDouble)));
}

TEST_P(Shards, LoadAPartOrRenamedKeys) {
  auto shards = split(nntidy::rename_prefix(saved, "", "model."));
  shards.push_back({{"head", torch::ones(2)}});
  write(shards);
  expect_refused("model.* -> * (9 keys");
  const auto left =
      nntidy::load_state_dict(net, folder, nntidy::lenient,
                              {.rename = nntidy::replace_prefix("model.", "")});
  EXPECT_THAT(left.unexpected_keys, ElementsAre("head"));
  EXPECT_TRUE(same(nntidy::state_dict(net), saved));

  net = small_net();
  nntidy::load_state_dict(net, folder, {.part = "model"});
  EXPECT_TRUE(same(nntidy::state_dict(net), saved));
  EXPECT_REFUSED(
      nntidy::load_state_dict(net, folder, nntidy::lenient, {.part = "net"}),
      "no part 'net'");
  EXPECT_REFUSED(
      nntidy::load_state_dict(
          net, folder, {.rename = [](const std::string &) { return "a"; }}),
      "both become 'a'");
}

/// The most bytes of tensors that were alive at once.
struct PeakMemory : c10::MemoryReportingInfoBase {
  void reportMemoryUsage(void *, int64_t bytes, size_t, size_t,
                         c10::Device) override {
    peak = std::max(peak, now += bytes);
  }
  bool memoryProfilingEnabled() const override { return true; }
  int64_t now = 0, peak = 0;
};

TEST_P(Shards, AreInMemoryOneAtATime) {
  constexpr int64_t elements = 100'000, bytes = 4 * elements;
  Open model;
  std::vector<StateDict> shards;
  for (int i = 0; i < 6; ++i) {
    // The model's order is not the shards'.
    model.register_parameter(c10::str("w", 5 - i), torch::zeros(elements));
    shards.push_back({{c10::str("w", i), torch::randn(elements)}});
  }
  write(shards);
  const auto memory = std::make_shared<PeakMemory>();
  {
    const c10::DebugInfoGuard watch(c10::DebugInfoKind::PROFILER_STATE, memory);
    nntidy::load_state_dict(model, folder);
  }
  EXPECT_GE(memory->peak, bytes);
  EXPECT_LT(memory->peak, bytes * 1.1);
  for (const StateDict &each : shards)
    EXPECT_TRUE(
        nntidy::state_dict(model)[each[0].key()].equal(each[0].value()));
}

TEST_P(Shards, AFaultInTheLastChangesNothing) {
  auto shards = split(saved);
  shards[2]["3.bias"] = torch::zeros(7);
  write(shards);
  expect_refused("3.bias: expected float32 [2], found float32 [7]");
  shards[2]["3.bias"] = torch::full(2, 1e300, torch::kDouble);
  write(shards);
  expect_refused("3.bias: expected float32 [2], found float64 [2]");
  EXPECT_EQ(
      nntidy::load_state_dict(net, folder, nntidy::lenient).wrong_dtypes.size(),
      1U);
  EXPECT_TRUE(nntidy::state_dict(net)["3.weight"].equal(saved["3.weight"]));

  net = small_net();
  write(split(saved));
  std::string bytes = contents(shard(3));
  fs::resize_file(shard(3), bytes.size() - 1);
  expect_refused(c10::str("the shard '", shard(3).filename().string(), "' of '",
                          index().string(), "': it is truncated"));
  if (GetParam() != ".bin")
    return;
  bytes[bytes.find(std::string(
      static_cast<const char *>(saved["3.bias"].data_ptr()), 8))] ^= 1;
  std::ofstream(shard(3), std::ios::binary) << bytes;
  expect_refused("checksum");
}

TEST_P(Shards, OneKeyIsEnoughForTiedWeights) {
  Open model;
  const auto tied = model.register_parameter("embedding", torch::zeros(3));
  model.register_parameter("other", torch::zeros(1));
  model.register_buffer("head", tied);
  const StateDict other{{"other", torch::ones(1)}};
  for (const char *key : {"embedding", "head"}) {
    const auto value = torch::randn(3);
    write({other, {{key, value}}});
    nntidy::load_state_dict(model, folder);
    EXPECT_TRUE(tied.equal(value));
  }
  write({{{"head", torch::ones(3)}}, other, {{"embedding", torch::ones(3)}}});
  nntidy::load_state_dict(model, folder);
  nntidy::write_state_dict({{"head", torch::zeros(3)}}, shard(1));
  EXPECT_REFUSED(nntidy::load_state_dict(model, folder),
                 "different values (1):\n  embedding and head");
  EXPECT_TRUE(tied.equal(torch::ones(3)));
}

TEST_P(Shards, MustAgreeWithTheirIndex) {
  auto shards = split(saved);
  write(shards);
  shards[1].insert("unlisted", torch::ones(1));
  nntidy::write_state_dict(shards[1], shard(2));
  EXPECT_TRUE(nntidy::read_state_dict(folder).contains("unlisted"));
  shards[1].insert("0.bias", torch::ones(5));
  nntidy::write_state_dict(shards[1], shard(2));
  expect_refused("it has the key '0.bias', and so has 'model-00001-of-00009");
  shards[1].erase("1.bias");
  nntidy::write_state_dict(shards[1], shard(2));
  expect_refused("the index puts '1.bias' in it, and it has no such key");
  fs::copy_file(index(), shard(2), fs::copy_options::overwrite_existing);
  expect_refused("it is JSON");
  fs::remove(shard(2));
  expect_refused("lacks 1 of its 3 shards: 'model-00002-of-00009");
}

TEST_P(Shards, AnIndexNamesOnlyFilesInItsFolder) {
  nntidy::write_state_dict(saved, folder / "inner/file");
  for (const std::string &name : std::vector<std::string>{
           c10::str(folder / "inner/file"),
           c10::str(".." / folder.filename() / "inner/file"), R"("inner/file")",
           R"("inner\\file")", R"("..")", R"("")", R"("inner\u0000")", "7"}) {
    write_index(R"("0.bias": )" + name);
    expect_refused("may name only files in its own folder");
  }
}

TEST_P(Shards, MayBeLinksIntoACache) {
  write(split(saved));
  const fs::path snapshot = folder / "snapshots/main";
  fs::create_directories(snapshot);
  fs::create_directory(folder / "blobs");
  int count = 0;
  for (const fs::path &file : {index(), shard(1), shard(2), shard(3)}) {
    const std::string blob = c10::str("blobs/", ++count);
    fs::rename(file, folder / blob);
    fs::create_symlink("../../" + blob, snapshot / file.filename());
  }
  nntidy::load_state_dict(net, snapshot);
  EXPECT_TRUE(same(nntidy::state_dict(net), saved));
  fs::remove(folder / "blobs/4");
  EXPECT_REFUSED(nntidy::read_schema(snapshot), "lacks 1 of its 3 shards");
}

TEST_P(Shards, AnIndexIsJsonAsEditorsSaveIt) {
  write(split(saved));
  const std::string text = contents(index());
  const auto with = [&](const std::string &other) {
    std::ofstream(index(), std::ios::binary) << other;
  };
  with("\xEF\xBB\xBF\r\n" + text + "\r\n");
  EXPECT_TRUE(same(nntidy::read_state_dict(folder), saved));
  with(text.substr(0, 60));
  expect_refused("its text is not JSON, at byte");
  with(R"({"model_type": "gpt2"})");
  expect_refused("without a weight_map");
  with(R"({"weight_map": )" + std::string(100, '['));
  expect_refused("64 levels");
}

TEST_P(Shards, AFolderGivesOneSetOfWeights) {
  expect_refused("a folder without model.safetensors");
  write(split(saved));
  fs::copy_file(index(), folder / "ema.index.json");
  expect_refused("several indexes: 'ema.index.json', 'weights.index.json'");
  // Each of these comes before those that are already there.
  for (const std::string name :
       {"pytorch_model.bin.index.json", "pytorch_model.bin",
        "model.safetensors.index.json", "model.safetensors"}) {
    const bool indexed = name.ends_with(".json");
    nntidy::write_state_dict({{name, torch::ones(1)}},
                             folder / (indexed ? "of " + name : name));
    if (indexed)
      std::ofstream(folder / name)
          << R"({"weight_map": {")" << name << R"(": "of )" << name << "\"}}";
    EXPECT_THAT(nntidy::read_state_dict(folder).keys(), ElementsAre(name));
  }
}

TEST_P(Shards, TheErrorOfALoneOneNamesTheIndex) {
  write(split(saved));
  const std::string advice = "one shard of several. To have them all, name '" +
                             index().string() + "'.";
  const StateDict lone = nntidy::read_state_dict(shard(1));
  EXPECT_TRUE(same(lone, split(saved)[0]));
  EXPECT_REFUSED(nntidy::load_state_dict(net, shard(1)), advice);
  EXPECT_REFUSED(nntidy::load_state_dict(net, lone), advice);
  EXPECT_REFUSED(
      nntidy::load_state_dict(net, nntidy::rename_prefix(lone, "0.", "a.")),
      advice);
  EXPECT_REFUSED(lone["3.bias"], advice);
  EXPECT_REFUSED(nntidy::read_value(shard(1), "3"), advice);
  fs::remove(index());
  EXPECT_REFUSED(nntidy::load_state_dict(net, shard(1)),
                 "put their *.index.json beside it");
  for (const char *name : {"fold-1-of-5.pt", "model-00001-of-00001.bin"}) {
    fs::copy_file(shard(1), folder / name);
    EXPECT_REFUSED(nntidy::load_state_dict(net, folder / name),
                   "To load only what fits");
  }
}

} // namespace shards_test
