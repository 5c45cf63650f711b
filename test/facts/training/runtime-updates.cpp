// The overloads of fit that take updates, and the loaders that are streams.
// RUN: exits 1 nntidy check %s --checks=torch-advice-eval-drop-last -- | %warnings

#include <nntidy/nntidy.h>

namespace runtime_updates {
using namespace torch;
using Loader = nntidy::DataLoader<nntidy::TensorDataset<2>>;

struct NetImpl : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  nn::Dropout drop = register_module("drop", nn::Dropout());
  Tensor forward(Tensor x) { return drop(fc(x)); }
};
TORCH_MODULE(Net);

struct GanImpl : nn::Module {
  Net critic = register_module("critic", Net()),
      generator = register_module("generator", Net());
};
TORCH_MODULE(Gan);

void one_update(Net model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Update update(optimizer);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-stale-optimizer]
  model->fc = model->replace_module("fc", nn::Linear(2, 2));
  nntidy::fit(model, update, loader, [&](Tensor x, Tensor y) {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loss-double-activation]
    return nntidy::classification(model(x).softmax(1), y);
  });
}

void several_updates(Loader &loader) {
  Gan gan;
  optim::Adam first(gan->critic->parameters()),
      second(gan->generator->parameters());
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-unstepped-scheduler]
  nntidy::StepLR forgotten(second, 2);
  nntidy::Update generator(second), critic(first, {.name = "critic"});
  const auto generator_step = [&](Tensor x, Tensor) {
    gan->generator->eval();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-train]
    return gan->critic(gan->generator(x)).mean();
  };
  const auto critic_step = [&](Tensor x, Tensor) {
    return gan->critic(x).mean().detach();
  };
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-backward-without-graph]
  nntidy::fit(gan, {critic, generator}, loader,
              std::make_tuple(critic_step, generator_step));
}

void shapes_in_a_tuple() {
  nntidy::DataLoader loader(
      nntidy::TensorDataset(torch::randn({90, 6}), torch::randn({90, 2})),
      {.batch_size = 8});
  nn::Linear model(5, 2);
  optim::SGD first({model->weight}, 0.1), second({model->bias}, 0.1);
  nntidy::Update weight(first), bias(second, {.name = "bias"});
  const auto decay = [&](Tensor, Tensor) {
    return model->weight.square().sum();
  };
  // CHECK: :[[@LINE+1]]:{{.*}}'Linear' takes 5 features, and is given 6{{.*}}[torch-tensor-wrong-shape]
  const auto step = [&](Tensor x, Tensor y) { return mse_loss(model(x), y); };
  nntidy::fit(model, {weight, bias}, loader, std::tie(decay, step));
}

void libtorchs_loaders() {
  const auto digits =
      data::datasets::MNIST("data").map(data::transforms::Stack<>());
  auto train = data::make_data_loader(digits, 64);
  // CHECK: :[[@LINE+2]]:{{.*}}[torch-advice-eval-drop-last]
  nntidy::StreamLoader valid(data::make_data_loader(
      digits, data::DataLoaderOptions(64).drop_last(true)));
  nn::Linear model(780, 10);
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::fit(model, optimizer, train, valid, [&](Tensor x, Tensor y) {
    // CHECK: :[[@LINE+1]]:{{.*}}'Linear' takes 780 features, and is given 784{{.*}}[torch-tensor-wrong-shape]
    return nntidy::classification(model(x.flatten(1)), y);
  });
}

void streams_by_hand() {
  nntidy::StreamLoader train(data::make_data_loader(
      data::datasets::MNIST("data").map(data::transforms::Stack<>()), 64));
  nn::Linear model(780, 10);
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Accumulator accumulator(optimizer, 4, train);
  for (auto &batch : train)
    // CHECK: :[[@LINE+2]]:{{.*}}'Linear' takes 780 features, and is given 784{{.*}}[torch-tensor-wrong-shape]
    if (accumulator.backward(
            nntidy::cross_entropy(model(batch.data.flatten(1)), batch.target)))
      // CHECK: :[[@LINE+1]]:{{.*}}are not cleared between steps{{.*}}[torch-loop-missing-zero-grad]
      optimizer.step();
  if (accumulator.finish()) {
    optimizer.step();
    optimizer.zero_grad();
  }
}

// The rest must stay silent.

void finishes(Net model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Accumulator accumulator(optimizer, 4);
  for (int epoch = 0; epoch < 3; ++epoch) {
    for (auto [x, y] : loader)
      if (accumulator.backward(nntidy::cross_entropy(model(x), y))) {
        optimizer.step();
        optimizer.zero_grad();
      }
    if (accumulator.finish()) {
      nntidy::clip_grad_norm_(model->parameters(), 1);
      optimizer.step();
      optimizer.zero_grad();
    }
  }
}

void gan(Loader &train, Loader &valid, Tensor x) {
  Gan gan;
  optim::Adam first(gan->critic->parameters()),
      second(gan->generator->parameters());
  nntidy::StepLR slower(second, 2);
  nntidy::Update generator(second, {.scheduler = &slower, .every = 5}),
      critic(first, {.name = "critic"});
  const auto critic_step = [&](Tensor z, Tensor real) {
    return (gan->critic(gan->generator(z).detach()) - gan->critic(real)).mean();
  };
  const auto generator_step = [&](Tensor z, Tensor) {
    gan->critic->eval();
    return -gan->critic(gan->generator(z)).mean();
  };
  nntidy::fit(gan, {critic, generator}, train, valid,
              std::tuple(critic_step, generator_step));
  const nntidy::Updates updates{critic, generator};
  const auto steps = std::make_tuple(critic_step, generator_step);
  nntidy::fit(gan, updates, train, steps);
}

struct Sharpness : nntidy::Update {
  using Update::Update;
  void run(const Forward &forward) override {
    if (!backward(forward()))
      return;
    climb(1);
    optimizer().zero_grad();
    const bool is_ready = backward(forward());
    climb(-1);
    if (is_ready)
      step();
  }
  void climb(double sign) {
    NoGradGuard guard;
    for (Tensor &parameter : optimizer().param_groups()[0].params())
      parameter.add_(parameter.grad(), 0.05 * sign);
  }
};

class TwoOptimizers : public nntidy::Update {
public:
  TwoOptimizers(optim::Optimizer &main, optim::Optimizer &side)
      : Update(main), main_(main), side_(side) {}

private:
  void run(const Forward &forward) override {
    side_.zero_grad();
    if (backward(forward())) {
      main_.step();
      side_.step();
    }
  }

  optim::Optimizer &main_, &side_;
};

struct Clipped : nntidy::Update {
  Clipped(optim::Optimizer &optimizer, Net model)
      : Update(optimizer), model(model) {}
  void step() override {
    nntidy::clip_grad_value_(model->parameters(), 1);
    Update::step();
  }
  Net model;
};

struct Twice : nntidy::Update {
  using Update::Update;
  void run(const Forward &forward) override {
    for (int i = 0; i < 2; ++i) {
      optimizer().zero_grad();
      if (backward(forward()))
        optimizer().step();
    }
  }
};

struct Search : nntidy::Update {
  using Update::Update;
  void run(const Forward &forward) override {
    best = std::min(best, forward().value.item<double>());
  }
  double best = 1e9;
};

void subclasses(Loader &loader, Tensor x) {
  Net model, other;
  optim::SGD optimizer(model->parameters(), 0.1),
      side(other->parameters(), 0.1);
  const auto step = [&](Tensor a, Tensor b) {
    return mse_loss(other(model(a)), b);
  };
  TwoOptimizers both(optimizer, side);
  for (int round = 0; round < 2; ++round) {
    side.zero_grad();
    other(x).sum().backward();
    nntidy::fit(model, both, loader, step);
  }
  Sharpness sharp(optimizer);
  nntidy::fit(model, sharp, loader, step);
  const auto clipped = std::make_unique<Clipped>(optimizer, model);
  nntidy::fit(model, *clipped, loader, step);
  Search search(optimizer);
  nntidy::fit(model, search, loader, [&](Tensor a, Tensor b) {
    NoGradGuard guard;
    return mse_loss(model(a), b);
  });
}

void train_elsewhere(nntidy::Update &update);
void hands_its_update_on(Net model, Tensor x) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::StepLR scheduler(optimizer, 2);
  nntidy::Update update(optimizer, {.scheduler = &scheduler});
  for (int i = 0; i < 9; ++i) {
    model(x).sum().backward();
    optimizer.step();
    train_elsewhere(update);
  }
}

} // namespace runtime_updates
