// A correct program in stock LibTorch, with each thing that nntidy looks for:
// registration, the order of an update, a scheduler, modes and a guard.
#include <torch/torch.h>

#include <cstdio>

struct ClassifierImpl : torch::nn::Module {
  torch::nn::Linear hidden{nullptr}, output{nullptr};
  torch::nn::BatchNorm1d norm{32};
  torch::nn::Dropout dropout{0.1};
  torch::Tensor gain;

  ClassifierImpl() {
    hidden = register_module("hidden", torch::nn::Linear(2, 32));
    register_module("norm", norm);
    register_module("dropout", dropout);
    output = register_module("output", torch::nn::Linear(32, 2));
    gain = register_parameter("gain", torch::ones(2));
  }

  torch::Tensor forward(torch::Tensor x) {
    return gain * output(dropout(norm(hidden(x)).relu()));
  }
};
TORCH_MODULE(Classifier);

static torch::Tensor labels_of(const torch::Tensor &points) {
  return points.prod(1).gt(0).to(torch::kLong);
}

static double accuracy(Classifier &model, const torch::Tensor &points) {
  model->eval();
  torch::NoGradGuard no_grad;
  const auto right = model(points).argmax(1).eq(labels_of(points));
  return right.to(torch::kDouble).mean().item<double>();
}

int main() {
  torch::manual_seed(0);
  const auto points = torch::randn({512, 2}), held_out = torch::randn({128, 2});
  Classifier model;
  torch::optim::Adam optimizer(model->parameters(), 1e-2);
  torch::optim::StepLR scheduler(optimizer, 40, 0.5);
  for (int epoch = 1; epoch <= 10; ++epoch) {
    model->train();
    for (const auto &batch : points.split(64)) {
      optimizer.zero_grad();
      const auto loss =
          torch::cross_entropy_loss(model(batch), labels_of(batch));
      loss.backward();
      optimizer.step();
      scheduler.step();
    }
    std::printf("epoch %d accuracy %.3f\n", epoch, accuracy(model, held_out));
  }
}
