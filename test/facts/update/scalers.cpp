// A loop with a GradScaler has the faults of any other, and the same fixes.
// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <nntidy/nntidy.h>

namespace scalers {
using namespace torch;
using Loader = nntidy::DataLoader<nntidy::TensorDataset<2>>;

void never_clears(nn::Linear model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::GradScaler scaler;
  for (auto [x, y] : loader) {
    scaler.scale(mse_loss(model(x), y)).backward();
    scaler.unscale_(optimizer);
    // CHECK: :[[@LINE+4]]:12: warning: the gradients of 'optimizer' are not cleared between steps; {{.*}} [torch-loop-missing-zero-grad]
    // CHECK: :[[@LINE-3]]:41: note: backward() adds to the gradients that are already there
    // CHECK: :[[@LINE-5]]:3: note: the next pass of this loop starts with no zero_grad() since the last step
    // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: unsafe fix: clear the gradients after the step
    scaler.step(optimizer);
    scaler.update();
  }
}

void never_steps(nn::Linear model, Loader &loader) {
  // CHECK: :[[@LINE+1]]:14: warning: 'optimizer' is cleared in a loop and never stepped; the model will not learn [torch-loop-missing-step]
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::GradScaler scaler;
  for (auto [x, y] : loader) {
    optimizer.zero_grad();
    // CHECK: :[[@LINE+1]]:41: note: nothing applies these gradients
    scaler.scale(mse_loss(model(x), y)).backward();
    scaler.unscale_(optimizer);
    scaler.update();
  }
}

void steps_first(nn::Linear model, optim::SGD &optimizer,
                 nntidy::GradScaler &scaler, Loader &loader) {
  for (auto [x, y] : loader) {
    optimizer.zero_grad();
    // CHECK: :[[@LINE+2]]:12: warning: 'optimizer' steps with no backward() since its gradients were cleared; {{.*}} [torch-loop-step-before-backward]
    // CHECK: :[[@LINE-2]]:15: note: they are cleared here
    scaler.step(optimizer);
    scaler.scale(mse_loss(model(x), y)).backward();
    scaler.update();
  }
}

void clears_too_soon(nn::Linear model, optim::SGD &optimizer,
                     nntidy::GradScaler &scaler, Loader &loader) {
  for (auto [x, y] : loader) {
    scaler.scale(nntidy::cross_entropy(model(x), y)).backward();
    // CHECK: :[[@LINE+4]]:15: warning: the gradients of 'optimizer' are cleared between backward() and step(); {{.*}} [torch-loop-cleared-gradients]
    // CHECK: :[[@LINE-2]]:54: note: they are computed here
    // CHECK: :[[@LINE+3]]:12: note: this step finds none
    // CHECK: note: unsafe fix: clear the gradients before backward()
    optimizer.zero_grad();
    scaler.step(optimizer);
    scaler.update();
  }
}

void schedules_first(nn::Linear model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::OneCycleLR scheduler(optimizer, 0.1, 9);
  nntidy::GradScaler scaler;
  for (auto [x, y] : loader) {
    optimizer.zero_grad();
    scaler.scale(mse_loss(model(x), y)).backward();
    // CHECK: :[[@LINE+3]]:15: warning: 'scheduler' steps before the first step of 'optimizer'; {{.*}} [torch-loop-scheduler-order]
    // CHECK: :[[@LINE+3]]:12: note: the optimizer first steps here
    // CHECK: note: unsafe fix: step the scheduler after the optimizer
    scheduler.step();
    scaler.step(optimizer);
    scaler.update();
  }
}

void steps_inside_a_group(nn::Linear model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Accumulator accumulator(optimizer, 4);
  nntidy::GradScaler scaler;
  for (auto [x, y] : loader) {
    const bool ends =
        accumulator.backward(scaler.scale(nntidy::cross_entropy(model(x), y)));
    // CHECK: :[[@LINE+2]]:12: warning: 'optimizer' steps after every batch of a group {{.*}} [torch-loop-missing-zero-grad]
    // CHECK: :[[@LINE-2]]:21: note: step only when this returns true
    scaler.step(optimizer);
    scaler.update();
    if (ends)
      optimizer.zero_grad();
  }
}

void scales_a_cut_loss(nn::Linear model, nntidy::GradScaler &scaler, Tensor x) {
  // CHECK: :[[@LINE+2]]:{{[0-9]+}}: warning: {{.*}} [torch-loop-backward-without-graph]
  // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note:
  scaler.scale(model(x).sum().detach()).backward();
}

void clips_late(nn::Linear model, optim::SGD &optimizer,
                nntidy::GradScaler &scaler, Tensor loss) {
  scaler.scale(loss).backward();
  scaler.unscale_(optimizer);
  scaler.step(optimizer);
  // CHECK: :[[@LINE+3]]:3: warning: gradients are clipped after step(); the update will use them unclipped [torch-loop-clip-order]
  // CHECK: :[[@LINE-2]]:10: note: this step has already used them
  // CHECK: :[[@LINE-3]]:3: note: unsafe fix: clip just before the step
  nntidy::clip_grad_norm_(model->parameters(), 1);
}

// In these three the gradients are still scaled before the step, so the
// clipping stays where it is.

void clips_late_and_scaled(nn::Linear model, optim::SGD &optimizer,
                           nntidy::GradScaler &scaler, Tensor loss) {
  scaler.scale(loss).backward();
  scaler.step(optimizer);
  // CHECK: :[[@LINE+2]]:3: warning: gradients are clipped after step(); {{.*}} [torch-loop-clip-order]
  // CHECK: :[[@LINE-2]]:10: note: this step has already used them
  nntidy::clip_grad_norm_(model->parameters(), 1);
}

void clips_early(nn::Linear model, optim::SGD &optimizer,
                 nntidy::GradScaler &scaler, Tensor loss) {
  optimizer.zero_grad();
  // CHECK: :[[@LINE+2]]:3: warning: gradients are clipped before backward(); {{.*}} [torch-loop-clip-order]
  // CHECK: :[[@LINE-2]]:13: note: there are none since this clearing
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.scale(loss).backward();
  scaler.step(optimizer);
}

void apply(optim::SGD &optimizer, nntidy::GradScaler &scaler) {
  scaler.unscale_(optimizer);
  scaler.step(optimizer);
}
void clips_after_a_helper(nn::Linear model, optim::SGD &optimizer,
                          nntidy::GradScaler &scaler, Tensor loss) {
  scaler.scale(loss).backward();
  apply(optimizer, scaler);
  // CHECK: :[[@LINE+3]]:3: warning: gradients are clipped after step(); {{.*}} [torch-loop-clip-order]
  // CHECK: :[[@LINE-7]]:10: note: this step has already used them
  // CHECK: :[[@LINE-3]]:3: note: reached through this call
  nntidy::clip_grad_norm_(model->parameters(), 1);
}

// The rest must stay silent.

void trains(nn::Linear model, Loader &loader) {
  auto optimizer = std::make_unique<optim::Adam>(model->parameters());
  nntidy::OneCycleLR scheduler(*optimizer, 0.1, 9);
  nntidy::GradScaler scaler;
  for (auto [x, y] : loader) {
    const auto loss = [&] {
      nntidy::Autocast autocast(kCUDA, kFloat16);
      return nntidy::cross_entropy(model(x), y);
    }();
    scaler.scale(loss).backward();
    scaler.unscale_(*optimizer);
    nntidy::clip_grad_norm_(model->parameters(), 1);
    if (scaler.step(*optimizer))
      scheduler.step();
    scaler.update();
    optimizer->zero_grad();
  }
}

void accumulates(nn::Linear model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Accumulator accumulator(optimizer, 4);
  nntidy::GradScaler scaler;
  const auto update = [&] {
    scaler.unscale_(optimizer);
    nntidy::clip_grad_norm_(model->parameters(), 1);
    scaler.step(optimizer);
    scaler.update();
    optimizer.zero_grad();
  };
  for (int epoch = 0; epoch < 3; ++epoch) {
    for (auto [x, y] : loader)
      if (accumulator.backward(
              scaler.scale(nntidy::cross_entropy(model(x), y))))
        update();
    if (accumulator.finish())
      update();
  }
}

struct Clearing : optim::RMSprop {
  using RMSprop::RMSprop;
  Tensor step(LossClosure closure = nullptr) override {
    const Tensor loss = RMSprop::step(closure);
    zero_grad();
    return loss;
  }
};
void clears_in_its_step(nn::Linear model, nntidy::GradScaler &scaler,
                        Loader &loader) {
  Clearing optimizer(model->parameters(), 0.1);
  for (auto [x, y] : loader) {
    scaler.scale(mse_loss(model(x), y)).backward();
    scaler.step(optimizer);
    scaler.update();
  }
}

template <typename Model, typename Optimizer>
void in_a_template(Model model, Optimizer &optimizer,
                   nntidy::GradScaler &scaler, Tensor x) {
  for (int i = 0; i < 9; ++i) {
    optimizer.zero_grad();
    scaler.scale(model(x)).backward();
    scaler.unscale_(optimizer);
    nntidy::clip_grad_norm_(model->parameters(), 1);
    scaler.step(optimizer);
  }
}

} // namespace scalers
