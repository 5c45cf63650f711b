#include "host_device.h"
#include "support.h"

#include <caffe2/serialize/inline_container.h>

#include <csignal>
#include <random>
#include <sys/resource.h>
#include <sys/wait.h>
#include <thread>

namespace files_test {
using namespace support;
using namespace std::string_literals;
using Files = Scratch;

/// A `.pt` file around a pickle, with four floats as its storage "0".
std::string pt_with(const std::string &pickle) {
  std::string bytes;
  caffe2::serialize::PyTorchStreamWriter zip(
      [&](const void *data, size_t size) {
        bytes.append(static_cast<const char *>(data), size);
        return size;
      });
  zip.writeRecord("data.pkl", pickle.data(), pickle.size());
  zip.writeRecord("data/0", std::string(16, '\0').data(), 16);
  zip.writeEndOfFile();
  return bytes;
}

std::string safetensors_with(const std::string &header, size_t data) {
  const uint64_t size = header.size();
  return std::string(reinterpret_cast<const char *>(&size), 8) + header +
         std::string(data, '\0');
}

TEST_F(Files, RandomViewsOfEveryDtypeSurviveBothFormats) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the cases are fixed.
  std::mt19937 random(1);
  const std::array dtypes{torch::kFloat,    torch::kDouble,      torch::kHalf,
                          torch::kBFloat16, torch::kLong,        torch::kInt,
                          torch::kShort,    torch::kChar,        torch::kByte,
                          torch::kBool,     torch::kComplexFloat};
  nntidy::StateDict state;
  for (int i = 0; i < 200; ++i) {
    std::vector<int64_t> shape(random() % 4);
    std::ranges::generate(shape, [&] { return random() % 5; });
    auto tensor =
        torch::randint(0, 100, shape).to(dtypes[random() % dtypes.size()]);
    if (tensor.dim() > 0)
      tensor =
          tensor.transpose(0, -1).slice(0, random() % 2, {}, 1 + random() % 2);
    state.insert(c10::str(random(), " \"é\\\n"), tensor);
  }
  for (const char *name : {"a.pt", "a.safetensors"}) {
    nntidy::write_state_dict(state, folder / name);
    EXPECT_TRUE(same(nntidy::read_state_dict(folder / name), state)) << name;
    EXPECT_TRUE(same(nntidy::map_state_dict(folder / name), state)) << name;
    EXPECT_TRUE(
        nntidy::diff(state, nntidy::read_schema(folder / name).tensors())
            .empty());
  }
}

TEST_F(Files, ALargeTensorIsReadAndCheckedInPieces) {
  const nntidy::StateDict state{
      {"big", torch::arange(10'000'000, torch::kInt)}};
  std::string bytes = nntidy::to_bytes(state);
  EXPECT_TRUE(same(nntidy::from_bytes(bytes).tensors(), state));
  bytes[35'000'000] ^= 1;
  EXPECT_REFUSED(nntidy::from_bytes(bytes), "checksum");
  EXPECT_REFUSED(nntidy::map_state_dict(file_with(bytes)), "checksum");
}

TEST_F(Files, MappedTensorsOutliveTheirFileAndNeverChangeIt) {
  const nntidy::StateDict state{{"a", torch::randn(5)}, {"b", torch::ones(3)}};
  const auto is_mapped = [&] {
    return contents("/proc/self/maps").find(folder.string()) !=
           std::string::npos;
  };
  for (const char *name : {"a.pt", "a.safetensors"}) {
    nntidy::write_state_dict(state, folder / name);
    const auto copied = nntidy::read_state_dict(folder / name);
    EXPECT_FALSE(is_mapped());
    nntidy::map_state_dict(folder / name)["a"].zero_();
    EXPECT_TRUE(same(nntidy::read_state_dict(folder / name), copied));

    Tensor kept = nntidy::map_state_dict(folder / name)["b"];
    nntidy::write_state_dict({{"other", torch::zeros(1)}}, folder / name);
    EXPECT_TRUE(is_mapped() && kept.equal(state["b"]));
    kept.reset();
    EXPECT_FALSE(is_mapped());
  }
}

TEST_F(Files, ATensorThatIsNotAlignedInItsFileIsCopied) {
  std::string header =
      R"({"a":{"dtype":"F64","shape":[2],"data_offsets":[0,16]}})";
  for (int shift = 0; shift < 8; ++shift) {
    const auto path = file_with(safetensors_with(header += ' ', 16));
    const Tensor read = nntidy::map_state_dict(path)["a"];
    EXPECT_EQ(reinterpret_cast<uintptr_t>(read.data_ptr()) % 8, 0U);
    EXPECT_TRUE(read.equal(torch::zeros(2, torch::kDouble)));
  }
}

TEST_F(Files, WritesTiedWeightsOnceAndOnlyWhatAViewShows) {
  const auto big = torch::randn(100'000),
             tied = torch::randn(1000).to(host_device());
  const auto bytes = nntidy::to_bytes(
      nntidy::StateDict{{"a", tied}, {"b", tied}, {"c", big.narrow(0, 5, 2)}});
  EXPECT_LT(bytes.size(), 7000U);
  const Value read = nntidy::from_bytes(bytes);
  EXPECT_TRUE(read["a"].as_tensor().is_alias_of(read["b"].as_tensor()));
  EXPECT_TRUE(read["a"].as_tensor().equal(tied.cpu()));
}

TEST_F(Files, ReadsLibTorchsOwnArchives) {
  const auto net = small_net();
  torch::save(net, (folder / "net.pt").string());
  EXPECT_TRUE(same(nntidy::read_state_dict(folder / "net.pt"),
                   nntidy::state_dict(net)));
  torch::save(net->parameters(), (folder / "list.pt").string());
  EXPECT_TRUE(nntidy::read_state_dict(folder / "list.pt")["1"].equal(
      net->parameters()[1]));

  c10::Dict<std::string, c10::List<Tensor>> dict;
  dict.insert("rows", c10::List<Tensor>({torch::ones(2)}));
  const auto pickled = torch::pickle_save(dict);
  EXPECT_THAT(
      nntidy::from_bytes({pickled.data(), pickled.size()}).tensors().keys(),
      ElementsAre("rows.0"));
}

TEST_F(Files, ReadsAPartOfANestedFile) {
  const auto state = nntidy::state_dict(small_net());
  nntidy::write_value(Value::Dict{{"model", state},
                                  {"epoch", 3},
                                  {"lrs", std::vector{0.5, 1e-9}}},
                      folder / "new/a.pt");
  const auto path = folder / "new/a.pt";
  EXPECT_TRUE(same(nntidy::read_state_dict(path, "model"), state));
  EXPECT_EQ(nntidy::read_state_dict(path).keys()[0], "model.0.weight");
  EXPECT_THAT(nntidy::read_state_dict(path, "model.3").keys(),
              ElementsAre("weight", "bias"));
  EXPECT_EQ(nntidy::read_value(path, "epoch").as_int(), 3);
  EXPECT_EQ(nntidy::read_value(path)["lrs"].as_list()[1].as_double(), 1e-9);
  EXPECT_REFUSED(nntidy::read_value(path, "net"),
                 "no part 'net'; it has 'model', 'epoch', 'lrs'");
  EXPECT_REFUSED(nntidy::read_value(path)["epoch"].as_string(),
                 "Expected text, but found 3");
  EXPECT_REFUSED(nntidy::load_state_dict(
                     small_net(), nntidy::read_schema(path, "model").tensors()),
                 "only a schema");
}

TEST_F(Files, EveryLeafCanBeNamedAsAPart) {
  const Value whole = Value::Dict{
      {"runs", Value::List{1, Value::from_items({{7, Value::List{2, 3}}})}},
      {"a", Value::Dict{{"b", 4}}},
      {"a.c", 5},
      {"a.b.d", 6}};
  const std::string bytes = nntidy::to_bytes(whole);
  std::vector<int64_t> found;
  whole.for_each_leaf([&](const std::string &key, const Value &) {
    found.push_back(nntidy::from_bytes(bytes, key).as_int());
  });
  EXPECT_THAT(found, ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(nntidy::from_bytes(bytes, "runs.1").items()[0].first.as_int(), 7);
  EXPECT_REFUSED(nntidy::from_bytes(bytes, "runs.2"),
                 "no part '2'; it has '0', '1'.");
  EXPECT_REFUSED(nntidy::from_bytes(bytes, "runs.0.x"),
                 "no part 'x'; it has 1.");
}

TEST_F(Files, ReadsAPartOfSafetensors) {
  const auto path = folder / "a.safetensors";
  nntidy::write_state_dict(nntidy::state_dict(small_net()), path);
  EXPECT_THAT(nntidy::read_state_dict(path, "3").keys(),
              ElementsAre("weight", "bias"));
  EXPECT_EQ(nntidy::read_value(path, "3.bias").as_tensor().numel(), 2);
  EXPECT_REFUSED(nntidy::read_value(path, "2"),
                 "no part '2'; it has '0.weight'");
}

TEST_F(Files, ReadsWhatLiesBesideTheValue) {
  const auto path =
      file_with(safetensors_with(R"({"__metadata__":{"step":"3"}})", 0));
  EXPECT_EQ(nntidy::read_extras(path)["__metadata__"]["step"].as_string(), "3");
  nntidy::write_value(1, path);
  EXPECT_TRUE(nntidy::read_extras(path).as_dict().is_empty());
  EXPECT_REFUSED(nntidy::read_extras(folder / "none.pt"), "No such file");
}

TEST_F(Files, EveryTruncationIsAnError) {
  for (const char *name : {"a.pt", "a.safetensors"}) {
    nntidy::write_state_dict(nntidy::state_dict(nn::Linear(2, 2)),
                             folder / name);
    const std::string whole = contents(folder / name);
    for (size_t size = 0; size < whole.size(); ++size)
      EXPECT_REFUSED(nntidy::from_bytes(whole.substr(0, size)), "truncated")
          << name << size;
  }
}

TEST_F(Files, NoFlippedBitOfAPtFileChangesWhatIsRead) {
  const auto state = nntidy::state_dict(nn::Linear(2, 2));
  const std::string whole = nntidy::to_bytes(state);
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string bytes = whole;
    bytes[at] ^= 1 << at % 8;
    error_of([&] {
      EXPECT_TRUE(same(nntidy::from_bytes(bytes).tensors(), state)) << at;
    });
  }
}

TEST_F(Files, NamesWhatAFileIsInstead) {
  EXPECT_REFUSED(nntidy::read_state_dict(folder / "none.pt"),
                 "none.pt': No such file");
  EXPECT_REFUSED(nntidy::read_state_dict(folder), "a folder");
  EXPECT_REFUSED(nntidy::read_state_dict(file_with("<!DOCTYPE html><html>")),
                 "web page");
  EXPECT_REFUSED(nntidy::read_state_dict(
                     file_with("version https://git-lfs.github.com/spec/v1\n")),
                 "git lfs pull");
}

TEST_F(Files, RefusesPicklesPastTheLimits) {
  const auto repeat = [](const std::string &text, int count) {
    std::string all;
    while (count-- > 0)
      all += text;
    return all;
  };
  EXPECT_REFUSED(nntidy::from_bytes(pt_with("N" + repeat("\x85", 65) + ".")),
                 "64 levels");
  EXPECT_REFUSED(nntidy::from_bytes(pt_with("]q\1h\1a.")), "64 levels");
  EXPECT_REFUSED(
      nntidy::from_bytes(pt_with("N" + repeat("q\1h\1\x86", 60) + ".")),
      "2000000 values");
  EXPECT_REFUSED(nntidy::from_bytes(pt_with(repeat("(", 10'000'001))),
                 "10000000 pickle instructions");
  EXPECT_REFUSED(nntidy::from_bytes(pt_with("X\xff\xff\xff\x7f.")),
                 "ends too soon");

  const auto tensor = [](char offset, char size) {
    return pt_with(
        "ctorch._utils\n_rebuild_tensor_v2\n((Nctorch\nFloatStorage\nU\0010NNtQK"s +
        offset + "K" + size + "\x85K\1\x85tR.");
  };
  EXPECT_EQ(nntidy::from_bytes(tensor(1, 3)).as_tensor().numel(), 3);
  EXPECT_REFUSED(nntidy::from_bytes(tensor(2, 3)), "outside its storage");
}

TEST_F(Files, RefusesSafetensorsThatDoNotAddUp) {
  const auto entry = [](const char *key, const char *shape, const char *range,
                        const char *dtype = "F32") {
    return c10::str('"', key, R"(":{"dtype":")", dtype, R"(","shape":)", shape,
                    R"(,"data_offsets":)", range, "}");
  };
  const auto read = [](const std::string &entries, size_t data) {
    return nntidy::from_bytes(safetensors_with("{" + entries + "}", data));
  };
  EXPECT_EQ(read(entry("a", "[2]", "[0,8]"), 8)["a"].as_tensor().numel(), 2);
  EXPECT_REFUSED(read(entry("a", "[1000000000000]", "[0,4000000000000]"), 8),
                 "truncated");
  EXPECT_REFUSED(read(entry("a", "[4294967296,4294967296]", "[0,0]"), 0),
                 "has the shape");
  EXPECT_REFUSED(read(entry("a", "[3]", "[0,8]"), 8), "do not fit its shape");
  EXPECT_REFUSED(read(entry("a", "[-2]", "[0,8]"), 8), "no valid shape");
  EXPECT_REFUSED(read(entry("a", "[2]", "[0,8]", "F4"), 8).tensors(),
                 "the dtype \"F4\"");
  EXPECT_REFUSED(read(entry("a", "[2]", "[8,0]", "F4"), 8),
                 "do not fit its shape");
  EXPECT_REFUSED(
      read(entry("a", "[2]", "[0,8]") + "," + entry("b", "[2]", "[4,12]"), 12),
      "overlap");
  EXPECT_REFUSED(
      read(entry("a", "[0]", "[0,0]") + "," + entry("a", "[0]", "[0,0]"), 0),
      "'a' twice");
  EXPECT_REFUSED(read("\"a\":" + std::string(100, '['), 0), "64 levels");
}

TEST_F(Files, WhatCannotBeReadBackDoesNotReplaceAFile) {
  const auto pt = folder / "a.pt", safe = folder / "a.safetensors";
  nntidy::write_value(1, pt);
  Value deep;
  for (int i = 0; i < 70; ++i)
    deep = Value::List(1, deep);
  EXPECT_REFUSED(nntidy::write_value(deep, pt), "64 levels");
  EXPECT_REFUSED(nntidy::write_value("caf\xe9", pt), "not UTF-8");
  EXPECT_REFUSED(
      nntidy::write_state_dict({{"s", torch::eye(2).to_sparse()}}, pt),
      "'s' is sparse");
  EXPECT_REFUSED(nntidy::write_value(Value::Dict{{"epoch", 1}}, safe),
                 "only a dictionary of tensors");
  EXPECT_REFUSED(nntidy::write_value(1, folder), "a folder");
  EXPECT_EQ(nntidy::read_value(pt).as_int(), 1);
  EXPECT_EQ(files(), 1);
}

TEST_F(Files, ThePreviousFileIsWholeAfterAWriteFindsNoRoom) {
  for (const char *name : {"a.pt", "a.safetensors"}) {
    const nntidy::StateDict before{{"w", torch::ones(4)}};
    nntidy::write_state_dict(before, folder / name);
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{100'000, usual.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    const auto error = error_of([&] {
      nntidy::write_state_dict({{"w", torch::ones(100'000)}}, folder / name);
    });
    setrlimit(RLIMIT_FSIZE, &usual);
    EXPECT_THAT(error, HasSubstr("File too large"));
    EXPECT_TRUE(same(nntidy::read_state_dict(folder / name), before));
  }
  EXPECT_EQ(files(), 2);
}

TEST_F(Files, AFileIsWholeAfterItsWritersAreKilled) {
  const std::array<Value, 2> versions{torch::zeros(500'000),
                                      torch::ones(700'000)};
  nntidy::write_value(versions[0], folder / "a.pt");
  for (int round = 0; round < 15; ++round) {
    std::vector<pid_t> writers;
    for (const Value &version : versions)
      if (writers.emplace_back(fork()) == 0)
        while (true)
          nntidy::write_value(version, folder / "a.pt");
    std::this_thread::sleep_for(std::chrono::milliseconds(3 * round));
    for (const pid_t writer : writers) {
      int status = 0;
      kill(writer, SIGKILL);
      waitpid(writer, &status, 0);
      EXPECT_EQ(WTERMSIG(status), SIGKILL);
    }
    const Tensor read = nntidy::read_value(folder / "a.pt").as_tensor();
    EXPECT_TRUE(read.equal(versions[0].as_tensor()) ||
                read.equal(versions[1].as_tensor()));
  }
  nntidy::write_value(versions[0], folder / "a.pt");
  EXPECT_EQ(files(), 1);
}

} // namespace files_test
