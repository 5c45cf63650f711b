// Correct training and evaluation code, in the forms that real projects give it.
// RUN: exits 0 nntidy check %s -- | not grep -E ': (warning|error): '

#include <torch/torch.h>

namespace habits {
using namespace torch;
namespace F = nn::functional;
using Batches = std::vector<data::Example<>>;

struct NetImpl : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  nn::Dropout drop = register_module("drop", nn::Dropout());
  Tensor forward(const Tensor &x) { return drop(fc(x)); }
};
TORCH_MODULE(Net);

inline void update(optim::Optimizer &optimizer, const Tensor &loss) {
  optimizer.zero_grad();
  loss.backward();
  optimizer.step();
}

inline void both_phases(Net net, optim::SGD &sgd, const Batches &all) {
  for (const bool learns : {true, false}) {
    net->train(learns);
    for (const auto &batch : all) {
      if (learns)
        sgd.zero_grad();
      const Tensor loss = mse_loss(net(batch.data), batch.target);
      if (learns) {
        loss.backward();
        sgd.step();
      }
    }
  }
}

inline void resumed(const Batches &all, int done, Device device) {
  Net net;
  optim::Adam adam(net->parameters());
  optim::StepLR schedule(adam, 3);
  load(net, "net.pt");
  load(adam, "adam.pt");
  net->to(device);
  for (int epoch = 0; epoch < done; ++epoch)
    schedule.step();
  for (int epoch = done; epoch < 9; ++epoch) {
    for (const auto &batch : all)
      update(adam, net(batch.data).sum());
    schedule.step();
  }
  net = Net();
}

inline void new_rate_each_epoch(Net net, const Batches &all) {
  for (int epoch = 1; epoch < 9; ++epoch) {
    optim::Adam adam(net->parameters(), 0.1 / epoch);
    for (const auto &batch : all)
      update(adam, net(batch.data).sum());
  }
}

inline Tensor search_latent(Net net, const Tensor &wanted) {
  net->eval();
  Tensor latent = torch::randn({2}, requires_grad());
  optim::Adam adam({latent});
  for (int i = 0; i < 9; ++i)
    update(adam, mse_loss(net(latent), wanted));
  return latent;
}

inline Tensor forces(Net net, Tensor positions) {
  net->eval();
  positions.requires_grad_();
  return autograd::grad({net(positions).sum()}, {positions})[0];
}

inline double logged(Net net, optim::SGD &sgd, const Batches &all) {
  double on_host = 0;
  Tensor on_device = torch::zeros({});
  for (const auto &batch : all) {
    Tensor terms = torch::zeros({});
    for (int view = 0; view < 3; ++view)
      terms += mse_loss(net(batch.data), batch.target);
    update(sgd, terms);
    const auto loss = terms.item<float>();
    on_host += loss;
    on_device += terms.detach();
  }
  return on_host + on_device.item<double>();
}

inline float score(Net net, const data::Example<> &batch) {
  const InferenceMode inference;
  return mse_loss(net(batch.data), batch.target).item<float>();
}

inline float restores_mode(Net net, const data::Example<> &batch) {
  const bool was_training = net->is_training();
  net->train(false);
  const float value = score(net, batch);
  if (was_training)
    net->train();
  return value;
}

inline void turned_back_on(Net net, optim::SGD &sgd, const Tensor &x) {
  const NoGradGuard off;
  const AutoGradMode on(true);
  update(sgd, net(x).sum());
}

inline Tensor detached_at_once(Net net, const Tensor &x) {
  net->eval();
  return net(x).detach();
}

inline void fixed_encoder(const Batches &all) {
  Net encoder, head;
  optim::SGD sgd(head->parameters(), 0.1);
  {
    const NoGradGuard no_grad;
    head->fc->bias.zero_();
  }
  for (const auto &batch : all) {
    Tensor features;
    {
      const NoGradGuard no_grad;
      features = encoder(batch.data);
    }
    update(sgd, mse_loss(head(features), batch.target));
  }
}

inline Tensor keeps_the_noise(const Tensor &x) {
  Net net;
  load(net, "net.pt");
  net->train();
  const NoGradGuard no_grad;
  return net(x);
}

inline Tensor cross_entropy(const Tensor &chances, const Tensor &labels) {
  return -chances.gather(1, labels).log().mean();
}

inline Tensor losses(const Tensor &logits, const Tensor &labels) {
  const Tensor overlap = (logits.softmax(1) * one_hot(labels)).mean();
  return F::cross_entropy(logits, labels) - overlap +
         nll_loss(logits.log_softmax(1).log_softmax(1), labels) +
         cross_entropy(logits.softmax(1), labels);
}

} // namespace habits
