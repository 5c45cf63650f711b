// A WeightAverage and a ProcessGroup raise no alarm, and hide no fault.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <nntidy/nntidy.h>

namespace runtime_ranks {
using namespace torch;
using Data = nntidy::TensorDataset<2>;
using Loader = nntidy::DataLoader<Data>;

struct NetImpl : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  nn::Dropout drop = register_module("drop", nn::Dropout());
  Tensor forward(Tensor x) { return drop(fc(x)); }
};
TORCH_MODULE(Net);

void only_averages(Loader &loader) {
  Net model;
  // CHECK: :[[@LINE+1]]:{{.*}}'optimizer' is cleared in a loop and never stepped{{.*}}[torch-loop-missing-step]
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::WeightAverage average(model);
  for (auto [x, y] : loader) {
    optimizer.zero_grad();
    mse_loss(model(x), y).backward();
    average.update();
  }
}

void never_clears(Loader &loader, nntidy::ProcessGroup &group) {
  Net model;
  group.broadcast(model);
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::WeightAverage average(model);
  nntidy::Checkpoint checkpoint;
  checkpoint.add("model", model, nntidy::trained_only)
      .add("optimizer", optimizer)
      .add("average", average);
  checkpoint.load("run.pt", group);
  for (auto [x, y] : loader) {
    mse_loss(model(x), y).backward();
    for (const Tensor &parameter : model->parameters())
      group.all_reduce(parameter.grad());
    // CHECK: :[[@LINE+1]]:{{.*}}are not cleared between steps{{.*}}[torch-loop-missing-zero-grad]
    optimizer.step();
    average.update();
    checkpoint.save("run.pt", group);
  }
}

void scores_with_dropout(Tensor x, Tensor y, const nntidy::Value &saved) {
  Net model;
  nntidy::WeightAverage average(model);
  average.load_state_dict(saved);
  average.copy_to_model();
  // CHECK: :[[@LINE+1]]:{{.*}}is evaluated in training mode{{.*}}[torch-mode-missing-eval]
  std::cout << model(x).argmax(1).eq(y).sum();
}

void records_a_graph(Net model, Loader &loader, nntidy::ProcessGroup &group) {
  model->eval();
  nntidy::Metrics metrics;
  for (auto [x, y] : loader) {
    // CHECK: :[[@LINE+1]]:{{.*}}is evaluated with gradients on{{.*}}[torch-mode-missing-no-grad]
    const Tensor loss = mse_loss(model(x), y);
    group.all_reduce(loss);
    metrics.add("loss", {loss, 1});
  }
  metrics.all_reduce(group);
}

void stays_on_the_host(nntidy::ProcessGroup &group) {
  Net model;
  group.broadcast(model);
  nntidy::WeightAverage average(model);
  average.update();
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-tensor-wrong-device]
  model->fc(torch::randn({3, 2}, kCUDA));
}

void keeps_its_shape(nntidy::ProcessGroup &group) {
  nn::Linear model(2, 2);
  model->to(group.device());
  const Tensor x = torch::randn({3, 5}, group.device());
  group.all_reduce(x);
  // CHECK: :[[@LINE+1]]:{{.*}}'Linear' takes 2 features, and is given 5{{.*}}[torch-tensor-wrong-shape]
  model(x);
}

// The rest must stay silent.

void device_is_unknown(nntidy::ProcessGroup &group) {
  nn::Linear model(2, 2);
  model->to(group.device());
  model(torch::randn({3, 2}, kCUDA));
}

double trains(Data data) {
  nntidy::ProcessGroup group;
  Net model;
  model->to(group.device());
  optim::SGD optimizer(model->parameters(), 0.1);
  Loader train(
      data,
      {.batch_size = 8, .drop_last = true, .workers = 2, .group = &group}),
      valid(data, {.batch_size = 8,
                   .workers = 2,
                   .prefetch_factor = 4,
                   .group = &group});
  nntidy::Accumulator accumulator(optimizer, 4, train, model);
  nntidy::WeightAverage average(model, {.decay = 0.99});
  for (auto [x, y] : nntidy::Prefetcher(train, group.device()))
    if (accumulator.backward(nntidy::cross_entropy(model(x), y))) {
      optimizer.step();
      average.update();
      optimizer.zero_grad();
    }
  const auto averaged = average.apply();
  return nntidy::evaluate(average.model(), valid, [&](Tensor x, Tensor y) {
    return nntidy::classification(model(x), y);
  })["loss"];
}

void sets_the_mode_through_its_average(Tensor x, Tensor y) {
  Net model;
  nntidy::WeightAverage average(model);
  average.copy_to_model();
  average.model()->eval();
  NoGradGuard guard;
  std::cout << model(x).argmax(1).eq(y).sum();
}

} // namespace runtime_ranks
