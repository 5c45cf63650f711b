// The C++ side of recordings.test and ties.test.
#include "../runtime/support.h"

#include <torch/csrc/jit/serialization/import.h>

namespace {
using namespace support;

/// The model of recorded.py, written with other operations where there are any.
/// `change` names a way in which to depart from it.
struct Recorded : nn::Module {
  Recorded() { nntidy::tie(*this, head->weight, embed->weight); }

  std::shared_ptr<Open> open(Module &parent, const std::string &key) {
    return parent.register_module(key, std::make_shared<Open>());
  }

  nn::Embedding embed = register_module("embed", nn::Embedding(11, 8));
  Tensor table = open(*this, "positions")
                     ->register_parameter("table", torch::ones({9, 8}));
  Tensor offset =
      open(*this, "shift")->register_buffer("offset", torch::ones(8));
  std::shared_ptr<Open> block = open(*this, "block");
  Tensor gain =
      open(*block, "norm")->register_parameter("weight", torch::ones(8));
  nn::Linear up = block->register_module("up", nn::Linear(8, 8));
  nn::Linear down = block->register_module("down", nn::Linear(8, 8));
  nn::Conv1d conv = register_module(
      "conv", nn::Conv1d(nn::Conv1dOptions(8, 8, 3).padding(1).padding_mode(
                  torch::kReflect)));
  nn::BatchNorm1d stats = register_module("stats", nn::BatchNorm1d(8));
  nn::LSTM lstm = register_module(
      "lstm", nn::LSTM(nn::LSTMOptions(8, 8).batch_first(true)));
  nn::MultiheadAttention attention =
      register_module("attention", nn::MultiheadAttention(8, 2));
  nn::Linear head = register_module("head", nn::Linear(8, 11));
  std::string change;

  Tensor run_block(const Tensor &x, int call) {
    const double epsilon = change == "epsilon" && call == 2 ? 0.1 : 0.01;
    Tensor y = x / ((x * x).mean(-1, true) + epsilon).sqrt();
    y.mul_(gain);
    y = y.flatten(0, 1).matmul(change == "weight" ? up->weight
                                                  : up->weight.t());
    y = y.add_(up->bias).view_as(x);
    // These write through views, so no operation returns all of `y`.
    for (int64_t row = 0; row < y.size(0) && change != "activation"; ++row)
      y[row].relu_();
    if (change == "throw")
      y = y.transpose(1, 2);
    y = down(change == "nan" ? y.clone().index_fill_(2, torch::tensor(0), NAN)
                             : y);
    return change == "residual" ? y : x + y;
  }

  std::tuple<Tensor, Tensor> forward(const Tensor &tokens) {
    Tensor x = embed(change == "tokens" ? tokens.flip(1) : tokens) +
               table.narrow(0, 0, tokens.size(1));
    x = change == "buffer" ? x + offset : x - offset;
    x = run_block(run_block(x, 1), 2);
    x = change == "layout" ? x.reshape({2, 8, -1}) : x.transpose(1, 2);
    stats->options.eps(change == "options" ? 0.01 : 1e-5);
    x = stats(conv(x)).transpose(1, 2);
    x = std::get<0>(lstm(change == "extra" ? x.flip(1) : x));
    const Tensor mixed = std::get<0>(attention->forward(
        x, x, x, /*key_padding_mask=*/{}, /*need_weights=*/false));
    const Tensor logits =
        change == "head" ? mixed.matmul(head->weight.t()) : head(mixed);
    return {change == "output" ? logits.softmax(-1) : logits, x};
  }
};

TEST(Recordings, AreWritten) {
  Recorded model;
  nntidy::load_state_dict(model, nntidy::read_state_dict("weights.pt"));
  model.eval();
  const Tensor tokens = nntidy::read_value("given.pt").as_tensor();
  const auto record = [&](const std::string &name) {
    model.change = name;
    nntidy::record(model, name + ".pt", [&] { return model.forward(tokens); });
  };
  for (const char *name :
       {"same", "tokens", "buffer", "epsilon", "weight", "activation", "nan",
        "residual", "layout", "options", "extra", "head", "output"})
    record(name);
  EXPECT_REFUSED(record("throw"), "cannot be multiplied");
  {
    const c10::InferenceMode inference;
    record("inference");
  }
  const torch::NoGradGuard no_grad;
  record("no-grad");
  model.to(torch::kBFloat16);
  record("bfloat16");
  model.to(torch::kFloat);
  nntidy::load_state_dict(model, nntidy::read_state_dict("nan-weights.pt"));
  record("both-nan");
}

TEST(Recordings, OfTorchScript) {
  auto script = torch::jit::load("traced.pt");
  const Tensor tokens = nntidy::read_value("given.pt").as_tensor();
  nntidy::record(script, "script.pt", [&] { return script.forward({tokens}); });
}

/// The model of ties.test.
struct Tied : nn::Cloneable<Tied> {
  Tied() { Tied::reset(); }
  void reset() override {
    embed = register_module("embed", nn::Embedding(7, 4));
    body = register_module("body", nn::Linear(4, 4));
    head = register_module("head", nn::Linear(4, 7));
    nntidy::tie(*this, head->weight, embed->weight);
  }

  nn::Embedding embed{nullptr};
  nn::Linear body{nullptr}, head{nullptr};
};

TEST(Ties, TrainAsInPython) {
  const Tied first;
  nntidy::load_state_dict(first, nntidy::read_state_dict("start.safetensors"));
  const auto model = std::dynamic_pointer_cast<Tied>(first.clone());
  model->to(torch::kDouble);
  optim::SGD sgd(model->parameters(), optim::SGDOptions(0.1).momentum(0.9));
  optim::AdamW adam(model->parameters(), 0.01);
  const Tensor tokens = torch::arange(7);
  for (int step = 0; step < 6; ++step) {
    model->zero_grad();
    const Tensor logits = model->head(model->body(model->embed(tokens)));
    torch::cross_entropy_loss(logits, tokens.roll(1)).backward();
    nn::utils::clip_grad_norm_(model->parameters(), 0.5);
    step < 3 ? sgd.step() : adam.step();
  }
  EXPECT_TRUE(model->head->weight.is_same(model->embed->weight));
  nntidy::write_value(Value::Dict{{"state", nntidy::state_dict(model)},
                                  {"parameters", model->named_parameters()}},
                      "cpp.pt");
}

} // namespace
