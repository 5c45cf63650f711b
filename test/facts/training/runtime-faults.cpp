// Each check sees its fault in a loop that is written with the runtime's parts.
// RUN: exits 1 nntidy check %s --checks=torch-advice-eval-drop-last -- | %warnings

#include <nntidy/nntidy.h>

namespace runtime_faults {
using namespace torch;
using Data = nntidy::TensorDataset<2>;
using Loader = nntidy::DataLoader<Data>;

struct NetImpl : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  nn::Dropout drop = register_module("drop", nn::Dropout());
  Tensor forward(Tensor x) { return drop(fc(x)); }
};
TORCH_MODULE(Net);

void never_clears(Net model, Loader &loader) {
  nntidy::FusedAdamW optimizer(nntidy::unique_parameters(model));
  nntidy::Accumulator accumulator(optimizer, 4, loader);
  for (auto [x, y] : loader)
    if (accumulator.backward(nntidy::cross_entropy(model(x), y)))
      // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-zero-grad]
      optimizer.step();
}

void steps_inside_a_group(Net model, Loader &loader) {
  nntidy::FusedAdamW optimizer(model->parameters());
  nntidy::Accumulator accumulator(optimizer, 4, loader);
  for (int epoch = 0; epoch < 3; ++epoch)
    for (auto [x, y] : loader) {
      const bool ends =
          accumulator.backward(nntidy::cross_entropy(model(x), y));
      // CHECK: :[[@LINE+1]]:{{.*}}'optimizer' steps after every batch{{.*}}[torch-loop-missing-zero-grad]
      optimizer.step();
      if (ends)
        optimizer.zero_grad();
    }
}

struct Trainer {
  explicit Trainer(Data data)
      : loader(data), optimizer(model->parameters(), 0.1),
        accumulator(
            std::make_unique<nntidy::Accumulator>(optimizer, 4, loader)) {}
  bool add(Tensor x, Tensor y) {
    return accumulator->backward(nntidy::cross_entropy(model(x), y));
  }
  void epoch() {
    for (auto [x, y] : loader) {
      if (add(x, y))
        optimizer.zero_grad();
      // CHECK: :[[@LINE+1]]:{{.*}}steps after every batch{{.*}}[torch-loop-missing-zero-grad]
      optimizer.step();
    }
  }

  Net model;
  Loader loader;
  optim::SGD optimizer;
  std::unique_ptr<nntidy::Accumulator> accumulator;
};

void clears_too_soon(Net model, Loader &loader) {
  nntidy::FusedAdamW optimizer(model->parameters());
  for (auto [x, y] : loader) {
    nntidy::cross_entropy(model(x), y).backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-cleared-gradients]
    optimizer.zero_grad();
    optimizer.step();
  }
}

void misorders(Net model, Loader &loader) {
  nntidy::FusedAdamW optimizer(model->parameters());
  nntidy::OneCycleLR scheduler(optimizer, 0.1, 9);
  for (auto [x, y] : nntidy::Prefetcher(loader, kCPU)) {
    optimizer.zero_grad();
    nntidy::cross_entropy(model(x), y).value.backward();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-scheduler-order]
    scheduler.step();
    optimizer.step();
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-clip-order]
    nntidy::clip_grad_norm_(model->parameters(), 1);
  }
}

void only_reads_its_scheduler(Net model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-unstepped-scheduler]
  nntidy::CosineAnnealingLR scheduler(optimizer, 9);
  nntidy::Checkpoint checkpoint(model, optimizer);
  checkpoint.add("scheduler", scheduler);
  for (auto [x, y] : loader) {
    optimizer.zero_grad();
    mse_loss(model(x), y).backward();
    optimizer.step();
    std::cout << scheduler.get_last_lr()[0];
  }
}

void never_steps(Net model, Loader &loader) {
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-missing-step]
  optim::SGD optimizer(nntidy::unique_parameters(model), 0.1);
  nntidy::Accumulator accumulator(optimizer, 4, loader);
  for (auto [x, y] : loader)
    if (accumulator.backward(nntidy::cross_entropy(model(x), y)))
      optimizer.zero_grad();
}

void misuses_fit(Data data, Tensor x, Tensor y) {
  Net model;
  optim::SGD optimizer(model->parameters(), 0.1);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-unstepped-scheduler]
  nntidy::StepLR scheduler(optimizer, 2);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-advice-eval-drop-last]
  Loader train(data), valid(data, {.batch_size = 8, .drop_last = true});
  nntidy::fit(model, optimizer, train, valid, [&](Tensor a, Tensor b) {
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-loss-double-activation]
    return nntidy::classification(model(a).softmax(1), b);
  });
  nntidy::Metrics metrics;
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
  metrics.add("accuracy", nntidy::accuracy(model(x), y));
}

void guard_ends_first(Loader &loader) {
  Net model;
  nntidy::load_state_dict(model, nntidy::read_state_dict("model.pt"));
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-dead-guard]
  nntidy::EvalGuard{model};
}

void guard_is_out_of_scope(Tensor x, Tensor y) {
  Net model;
  nntidy::load_state_dict(model, nntidy::read_state_dict("model.pt"));
  {
    nntidy::EvalGuard guard(model);
    std::cout << model(x);
  }
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-eval]
  std::cout << model(x).argmax(1).eq(y).sum();
}

void trains_under_a_guard(Net model, Tensor x, Tensor y) {
  nntidy::EvalGuard guard(model);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-backward-without-graph]
  nntidy::cross_entropy(model(x), y).value.backward();
}

void records_a_graph(Net model, Loader &loader) {
  model->eval();
  nntidy::Metrics metrics;
  for (auto [x, y] : loader)
    // CHECK: :[[@LINE+1]]:{{.*}}[torch-mode-missing-no-grad]
    metrics.add(nntidy::classification(model(x), y));
}

void replaces_a_layer(Net model, Loader &loader) {
  optim::SGD optimizer(nntidy::unique_parameters(model), 0.1);
  // CHECK: :[[@LINE+1]]:{{.*}}[torch-loop-stale-optimizer]
  model->fc = model->replace_module("fc", nn::Linear(2, 2));
  nntidy::fit(model, optimizer, loader,
              [&](Tensor x, Tensor y) { return mse_loss(model(x), y); });
}

} // namespace runtime_faults
