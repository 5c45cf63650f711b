// RUN: exits 0 nntidy check %s --

// Correct code that changes a tensor or a size in a way that is easy to lose.
#include <torch/torch.h>

namespace tensor_changes {
using torch::Tensor;
namespace nn = torch::nn;

inline Tensor first_pass() {
  nn::Embedding embed(10, 8);
  nn::Linear again(8, 8);
  Tensor x = torch::zeros({2}, torch::kLong);
  for (int step = 0; step < 500; ++step)
    x = step == 0 ? embed(x) : again(x);
  return x;
}

inline Tensor through_a_map() {
  std::map<std::string, Tensor> batch{{"x", torch::ones({2}, torch::kLong)}};
  for (auto &[name, each] : batch)
    each = each.to(torch::kFloat);
  return batch["x"].mean();
}

inline Tensor through_pointers() {
  Tensor a = torch::ones({2}), b = torch::ones({2});
  for (Tensor *each : {&a, &b})
    *each = each->unsqueeze(0);
  return a.sum(1);
}

struct Transposer {
  Tensor &held;
  ~Transposer() { held = held.t(); }
};
inline Tensor through_a_member() {
  Tensor x = torch::ones({2, 4});
  {
    const Transposer guard{x};
  }
  return x.mm(torch::ones({2, 1}));
}

inline void to_float(Tensor &x) { x = x.to(torch::kFloat); }
inline Tensor through_references() {
  Tensor x = torch::ones({3}, torch::kLong), y = x;
  std::bind(to_float, std::ref(x))();
  auto tied = std::tie(y);
  std::get<0>(tied) = x;
  return x.mean() + y.mean();
}

struct Settings {
  int64_t width = 4, depth = 4;
};
inline Tensor through_a_table() {
  Settings settings;
  std::vector<std::pair<std::string, int64_t &>> table{
      {"width", settings.width}};
  table[0].second = 6;
  const Tensor wide = torch::ones({settings.width}) + torch::ones({6});
  auto member = &Settings::depth;
  settings.*member = 6;
  return wide + torch::ones({settings.depth});
}

inline Tensor applied() {
  nn::Sequential model(nn::Linear(3, 1));
  model->apply([](nn::Module &each) { each.to(torch::kDouble); });
  return model->forward(torch::ones({3}, torch::kDouble));
}

struct Base : nn::Module {
  virtual Tensor mix(Tensor x) { return x; }
  Tensor forward(Tensor x) { return head(mix(first(x))); }
  nn::Linear first = register_module("first", nn::Linear(4, 8));
  nn::Linear head = register_module("head", nn::Linear(16, 1));

protected:
  Base() {}
};

inline Tensor the_same_tensor() {
  Tensor x = torch::ones({3});
  x.contiguous().unsqueeze_(0);
  return x.sum(1);
}

inline float asserted() {
  const Tensor x = torch::ones({2}, torch::cuda::is_available() ? torch::kCUDA
                                                                : torch::kCPU);
  TORCH_CHECK(x.device().is_cpu());
  return x.accessor<float, 1>()[0];
}

inline Tensor cross_entropy_by_hand(Tensor x, Tensor y) {
  const Tensor logits = nn::Linear(4, 3)(x), values = nn::Linear(4, 3)(x);
  return torch::nll_loss(logits, y) + logits.logsumexp(1).mean() -
         torch::nll_loss(values, y, {}, at::Reduction::None);
}

inline Tensor all_pairs() {
  const Tensor scores = torch::rand({8, 1});
  return (scores - scores.squeeze(1)).sigmoid().mean();
}

struct Defaults {
  torch::TensorOptions options;
  Tensor scale;
  Defaults() : options(torch::kDouble), scale(torch::ones(2)) {}
};
struct CopiesBase : Defaults {
  explicit CopiesBase(const Defaults &given) : Defaults(given) {}
};
inline double copied_base() {
  const CopiesBase copy{Defaults()};
  const Tensor made = torch::zeros(2, copy.options);
  return made.accessor<double, 1>()[0] + copy.scale.sum().item<double>();
}

struct Walked {
  Tensor state, reward;
  Tensor *begin() { return &state; }
  Tensor *end() { return &state + 2; }
};
inline Tensor members_as_array() {
  Walked step;
  for (Tensor *each = step.begin(); each != step.end(); ++each)
    *each = torch::ones(2);
  return step.reward.sum();
}
} // namespace tensor_changes
