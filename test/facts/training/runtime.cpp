// Correct code that is written with the runtime's parts.
// RUN: exits 0 nntidy check %s --checks='torch-*' -- | not grep -E ': (warning|error): '

#include <nntidy/nntidy.h>

namespace runtime {
using namespace torch;
using Data = nntidy::TensorDataset<2>;
using Loader = nntidy::DataLoader<Data>;

struct NetImpl : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  nn::Dropout drop = register_module("drop", nn::Dropout());
  Tensor forward(Tensor x) { return drop(fc(x)); }
  Tensor predict(Tensor x) {
    nntidy::EvalGuard guard(this);
    return forward(x).argmax(1);
  }
};
TORCH_MODULE(Net);

void by_hand(Data data) {
  Net model;
  optim::AdamW optimizer(nntidy::unique_parameters(model));
  nntidy::exempt_from_decay(optimizer);
  Loader train(data, {.batch_size = 4, .drop_last = true}), valid(data);
  nntidy::LinearLR warm_up(optimizer);
  nntidy::CosineAnnealingLR decay(optimizer, 9);
  nntidy::SequentialLR scheduler(optimizer, {warm_up, decay}, {5});
  nntidy::Checkpoint checkpoint(model, optimizer);
  checkpoint.add("scheduler", scheduler);
  for (int epoch = 0; epoch < 3; ++epoch) {
    nntidy::Metrics metrics;
    for (auto [x, y] : nntidy::Prefetcher(train, kCPU)) {
      optimizer.zero_grad();
      const auto scores = nntidy::classification(model(x), y);
      scores["loss"].value.backward();
      nntidy::clip_grad_norm_(model->parameters(), 1);
      optimizer.step();
      scheduler.step();
      metrics.add(scores);
    }
    {
      nntidy::EvalGuard guard(model);
      for (auto [x, y] : valid)
        metrics.add("accuracy", nntidy::accuracy(model(x), y));
    }
    checkpoint.save("run.pt");
  }
}

void accumulates(Net model, Loader &loader) {
  nntidy::FusedAdamW optimizer(model->parameters());
  nntidy::Accumulator accumulator(optimizer, 4, loader);
  for (auto [x, y] : loader) {
    if (!accumulator.backward({mse_loss(model(x), y), 4}))
      continue;
    nntidy::clip_grad_norm_(model->parameters(), 1);
    optimizer.step();
    optimizer.zero_grad();
  }
}

void accumulates_for_one_of_two(Net model, Net critic, Loader &loader,
                                bool clears) {
  optim::SGD slow(model->parameters(), 0.1), fast(critic->parameters(), 0.1);
  nntidy::Accumulator accumulator(slow, 4, loader);
  for (auto [x, y] : loader) {
    if (accumulator.backward(nntidy::cross_entropy(model(x), y))) {
      slow.step();
      slow.zero_grad();
    }
    if (clears)
      fast.zero_grad();
    mse_loss(critic(x), y).backward();
    fast.step();
  }
}

void accumulates_in_a_loop_of_its_own(Net model, Loader &loader, Tensor x,
                                      Tensor y) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Accumulator accumulator(optimizer, 4, loader);
  for (int update = 0; update < 9; ++update) {
    while (!accumulator.backward(nntidy::cross_entropy(model(x), y))) {
    }
    optimizer.step();
    optimizer.zero_grad();
  }
}

void accumulates_groups_of_one(Net model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Accumulator accumulator(optimizer, 1, loader);
  for (auto [x, y] : loader) {
    optimizer.zero_grad();
    std::ignore = accumulator.backward(nntidy::cross_entropy(model(x), y));
    optimizer.step();
  }
}

double fits(Data data, Tensor x, Tensor y) {
  Net model;
  nntidy::FusedAdamW optimizer(model->parameters());
  nntidy::OneCycleLR scheduler(optimizer, 0.1, 9);
  nntidy::StepLR slower(optimizer, 2);
  const auto loss = [&] { return cross_entropy_loss(model(x), y); };
  nntidy::audit(model, optimizer, loss);
  if (!nntidy::overfit_one_batch(model, optimizer, loss).passed)
    return 0;
  const auto step = [&](auto a, auto b) {
    return nntidy::classification(model(a), b);
  };
  nntidy::FitOptions options{.scheduler = &scheduler};
  options.epoch_scheduler = &slower;
  Loader train(data, {.drop_last = true});
  nntidy::fit(model, optimizer, train, Loader(data), step, options);
  nntidy::fit(model, optimizer, train,
              [&](auto &batch) { return mse_loss(model(batch[0]), batch[1]); });
  return nntidy::evaluate(model, Loader(data), step)["accuracy"] +
         model->predict(x).sum().item<double>();
}

void guards_held_elsewhere(Tensor x, Tensor y) {
  Net model;
  nntidy::load_state_dict(model, nntidy::read_state_dict("model.pt"));
  const auto guard = std::make_unique<nntidy::EvalGuard>(model);
  std::cout << model(x).argmax(1).eq(y).sum();
}

void noise_on_purpose(Tensor x) {
  Net model;
  nntidy::load_state_dict(model, nntidy::read_state_dict("model.pt"));
  nntidy::EvalGuard guard(model);
  model->drop->train();
  std::cout << model(x).mean();
}

void resumes_each_round(Net model, Tensor x) {
  for (int round = 0; round < 3; ++round) {
    optim::Adam optimizer(model->parameters());
    nntidy::StepLR scheduler(optimizer, 2);
    nntidy::Checkpoint checkpoint(model, optimizer);
    checkpoint.load("run.pt");
    scheduler.step();
    optimizer.zero_grad();
    model(x).sum().backward();
    optimizer.step();
    checkpoint.save("run.pt");
  }
}

void grows(Net model, Tensor x) {
  optim::Adam optimizer(model->parameters());
  model->fc = model->replace_module("fc", nn::Linear(2, 2));
  nntidy::add_group(optimizer, model->fc->parameters(),
                    optim::AdamOptions(1e-3).weight_decay(0));
  optimizer.zero_grad();
  model(x).sum().backward();
  optimizer.step();
}

void has_a_teacher(Net teacher, Net student, Loader &loader) {
  nntidy::freeze(teacher);
  teacher->eval();
  optim::SGD optimizer(student->parameters(), 0.1);
  nntidy::fit(student, optimizer, loader, [&](Tensor x, Tensor) {
    return mse_loss(student(x), teacher(x));
  });
}

void clear(nntidy::ModuleRef model) { model->zero_grad(); }
bool differentiate(nntidy::Accumulator &accumulator, const nntidy::Mean &loss);

void through_helpers(Net model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Accumulator accumulator(optimizer, 4, loader);
  for (auto [x, y] : loader)
    if (differentiate(accumulator, nntidy::cross_entropy(model(x), y))) {
      optimizer.step();
      clear(model);
    }
  for (auto [x, y] : loader) {
    clear(model);
    const auto [loss, count] = nntidy::cross_entropy(model(x), y);
    loss.backward();
    optimizer.step();
  }
}

template <typename Model> double in_a_template(Model model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::StepLR scheduler(optimizer, 2);
  const auto step = [&](Tensor x, Tensor y) {
    return nntidy::classification(model(x), y);
  };
  nntidy::fit(model, optimizer, loader, step, {.scheduler = &scheduler});
  nntidy::EvalGuard guard(model);
  return nntidy::evaluate(model, loader, step)["loss"];
}

} // namespace runtime
