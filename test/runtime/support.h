// What the runtime's tests share.
#pragma once

#include <gmock/gmock.h>
#include <nntidy/nntidy.h>

namespace support {

namespace nn = torch::nn;
namespace optim = torch::optim;
using nntidy::Value;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using torch::Tensor;

/// The message of the error that `action` throws; empty if there is none.
inline std::string error_of(const std::function<void()> &action) {
  try {
    action();
  } catch (const c10::Error &error) {
    return error.msg();
  }
  return {};
}

#define EXPECT_REFUSED(expression, words)                                      \
  EXPECT_THAT(support::error_of([&] { static_cast<void>(expression); }),       \
              testing::HasSubstr(words))

inline testing::AssertionResult same(const nntidy::StateDict &a,
                                     const nntidy::StateDict &b) {
  if (a.keys() != b.keys())
    return testing::AssertionFailure() << nntidy::diff(a, b);
  for (const auto &item : a)
    if (item->dtype() != b[item.key()].dtype() ||
        !item->cpu().equal(b[item.key()].cpu()))
      return testing::AssertionFailure() << item.key() << " differs";
  return testing::AssertionSuccess();
}

inline bool close(const Tensor &a, const Tensor &b) {
  return a.sizes() == b.sizes() && a.cpu().allclose(b.cpu(), 1e-5, 1e-6);
}

/// A module that a test fills from outside.
struct Open : nn::Module {
  using nn::Module::register_buffer;
  using nn::Module::register_parameter;
};

inline nn::Sequential small_net(int64_t hidden = 5) {
  return nn::Sequential{nn::Linear(3, hidden), nn::BatchNorm1d(hidden),
                        nn::Dropout(0.2), nn::Linear(hidden, 2)};
}

inline void one_update(nn::Sequential &net, optim::Optimizer &optimizer) {
  const auto x = torch::randn({8, 3}).to(net->parameters()[0].options());
  optimizer.step([&] {
    optimizer.zero_grad();
    const auto loss = (net->forward(x) - 1).square().mean();
    loss.backward();
    return loss;
  });
}

/// Collects LibTorch's warnings while it lives.
struct Warnings : c10::WarningHandler {
  void process(const c10::Warning &warning) override {
    all.push_back(warning.msg());
  }
  std::vector<std::string> all;
  c10::WarningUtils::WarningHandlerGuard guard{this};
};

/// Seeds the generator, and gives the test an empty folder with an awkward name.
class Scratch : public testing::Test {
protected:
  void SetUp() override {
    torch::manual_seed(0);
    std::string pattern = testing::TempDir() + "nntidy é XXXXXX";
    folder = mkdtemp(pattern.data());
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  static std::string contents(const std::filesystem::path &path) {
    return c10::str(std::ifstream(path, std::ios::binary).rdbuf());
  }
  std::filesystem::path file_with(const std::string &bytes) const {
    std::ofstream(folder / "given", std::ios::binary) << bytes;
    return folder / "given";
  }
  long files() const {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }

  std::filesystem::path folder;
};

} // namespace support
