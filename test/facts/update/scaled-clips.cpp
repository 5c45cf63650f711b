// Gradients that are clipped while they carry the factor of a GradScaler.
// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <nntidy/nntidy.h>

namespace scaled_clips {
using namespace torch;
using Loader = nntidy::DataLoader<nntidy::TensorDataset<2>>;
using Scaler = nntidy::GradScaler;

void never_unscales(nn::Linear model, Loader &loader, bool use_amp,
                    double limit) {
  optim::SGD optimizer(model->parameters(), 0.1);
  Scaler scaler({.enabled = use_amp});
  for (auto [x, y] : loader) {
    optimizer.zero_grad();
    (scaler.scale(mse_loss(model(x), y)) / 2).backward();
    // CHECK: :[[@LINE+4]]:5: warning: gradients are clipped before they are unscaled; the update will be smaller by the scaler's factor [torch-loop-clip-order]
    // CHECK: :[[@LINE-2]]:47: note: they get the factor from this scaled loss
    // CHECK: :[[@LINE+3]]:12: note: they are unscaled only in this call
    // CHECK: :[[@LINE+1]]:5: note: unsafe fix: unscale the gradients before clipping them
    nntidy::clip_grad_norm_(model->parameters(), limit);
    scaler.step(optimizer);
    scaler.update();
    std::cout << scaler.get_scale();
  }
}

// Its callers are not known, but one that had unscaled would make this throw.
void unscales_late(nn::Linear model, optim::SGD &optimizer, Scaler &scaler) {
  // CHECK: :[[@LINE+2]]:3: warning: gradients are clipped before they are unscaled
  // CHECK: :[[@LINE+2]]:10: note: they are unscaled only in this call
  nn::utils::clip_grad_value_(model->parameters(), 1);
  scaler.unscale_(optimizer);
  scaler.step(optimizer);
}

void unscales_another(Tensor x) {
  nn::Linear encoder(2, 2), decoder(2, 2);
  optim::SGD first(encoder->parameters(), 0.1),
      second(decoder->parameters(), 0.1);
  Scaler scaler;
  scaler.scale(decoder(encoder(x)).sum()).backward();
  scaler.unscale_(first);
  nn::utils::clip_grad_norm_(encoder->parameters(), 1);
  // CHECK: :[[@LINE+3]]:3: warning: gradients are clipped before they are unscaled
  // CHECK: :[[@LINE-4]]:43: note: they get the factor from this scaled loss
  // CHECK: :[[@LINE+3]]:10: note: they are unscaled only in this call
  nn::utils::clip_grad_norm_(decoder->parameters(), 1);
  scaler.step(first);
  scaler.step(second);
}

struct PairImpl : nn::Module {
  nn::Linear encoder = register_module("encoder", nn::Linear(2, 2)),
             decoder = register_module("decoder", nn::Linear(2, 2));
};
TORCH_MODULE(Pair);

void unscales_half(Tensor x) {
  Pair model;
  optim::SGD first(model->encoder->parameters(), 0.1),
      second(model->decoder->parameters(), 0.1);
  Scaler scaler;
  scaler.scale(model->decoder(model->encoder(x)).sum()).backward();
  scaler.unscale_(first);
  // CHECK: :[[@LINE+3]]:3: warning: gradients are clipped before they are unscaled
  // CHECK: :[[@LINE-3]]:57: note: they get the factor from this scaled loss
  // CHECK: :[[@LINE+3]]:10: note: they are unscaled only in this call
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.step(first);
  scaler.step(second);
}

struct Trainer {
  // CHECK: :[[@LINE+6]]:17: warning: gradients are clipped before they are unscaled
  // CHECK: :[[@LINE+13]]:5: note: reached through this call
  // CHECK: :[[@LINE+11]]:34: note: they get the factor from this scaled loss
  // CHECK: :[[@LINE+5]]:12: note: they are unscaled only in this call
  // CHECK: :[[@LINE+11]]:5: note: reached through this call
  // There is no fix, since another caller of the helper may have unscaled.
  void clip() { nntidy::clip_grad_norm_(model->parameters(), limit); }
  void apply() {
    scaler.step(*optimizer);
    scaler.update();
    optimizer->zero_grad();
  }
  void train(Tensor x) {
    scaler.scale(model(x).sum()).backward();
    clip();
    apply();
  }

  nn::Linear model{2, 2};
  std::unique_ptr<optim::Optimizer> optimizer;
  Scaler scaler;
  double limit = 1;
};

void in_both_modes(nn::Linear model, optim::SGD &optimizer, Scaler &scaler,
                   Tensor loss, bool use_amp) {
  if (use_amp)
    scaler.scale(loss).backward();
  else
    loss.backward();
  // CHECK: :[[@LINE+3]]:3: warning: gradients are clipped before they are unscaled
  // CHECK: :[[@LINE-4]]:24: note: they get the factor from this scaled loss
  // CHECK: :[[@LINE+3]]:12: note: they are unscaled only in this call
  nntidy::clip_grad_norm_(model->parameters(), 1);
  if (use_amp)
    scaler.step(optimizer);
  else
    optimizer.step();
}

void accumulates(nn::Linear model, Loader &loader) {
  optim::SGD optimizer(model->parameters(), 0.1);
  nntidy::Accumulator accumulator(optimizer, 4, loader);
  Scaler scaler;
  for (auto [x, y] : loader)
    if (accumulator.backward(
            scaler.scale(nntidy::cross_entropy(model(x), y)))) {
      // CHECK: :[[@LINE+4]]:7: warning: gradients are clipped before they are unscaled
      // CHECK: :[[@LINE-3]]:21: note: they get the factor from this scaled loss
      // CHECK: :[[@LINE+3]]:14: note: they are unscaled only in this call
      // CHECK: :[[@LINE+1]]:7: note: unsafe fix: unscale the gradients before clipping them
      nntidy::clip_grad_norm_(model->parameters(), 1);
      scaler.step(optimizer);
      scaler.update();
      optimizer.zero_grad();
    }
}

// In these two an added call would unscale twice before one step.

void clips_each_batch(nn::Linear model, optim::SGD &optimizer, Scaler &scaler,
                      Tensor x) {
  for (int i = 1; i < 9; ++i) {
    scaler.scale(model(x).sum()).backward();
    // CHECK: :[[@LINE+3]]:5: warning: gradients are clipped before they are unscaled
    // CHECK: :[[@LINE-2]]:34: note: they get the factor from this scaled loss
    // CHECK: :[[@LINE+3]]:14: note: they are unscaled only in this call
    nntidy::clip_grad_norm_(model->parameters(), 1);
    if (i % 4 == 0) {
      scaler.step(optimizer);
      optimizer.zero_grad();
    }
  }
}

void clips_twice(nn::Linear model, optim::SGD &optimizer, Scaler &scaler,
                 Tensor loss) {
  scaler.scale(loss).backward();
  // CHECK: :[[@LINE+3]]:3: warning: gradients are clipped before they are unscaled
  // CHECK: :[[@LINE-2]]:22: note: they get the factor from this scaled loss
  // CHECK: :[[@LINE+6]]:10: note: they are unscaled only in this call
  nntidy::clip_grad_value_(model->parameters(), 1);
  // CHECK: :[[@LINE+3]]:3: warning: gradients are clipped before they are unscaled
  // CHECK: :[[@LINE-6]]:22: note: they get the factor from this scaled loss
  // CHECK: :[[@LINE+2]]:10: note: they are unscaled only in this call
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.step(optimizer);
}

// The rest must stay silent.

void caller_may_unscale(nn::Linear model, optim::SGD &optimizer,
                        Scaler &scaler) {
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.step(optimizer);
}

void prepare(optim::SGD &optimizer, Scaler &scaler);
void unseen_code_may_unscale(nn::Linear model, optim::SGD &optimizer,
                             Scaler &scaler, Tensor loss) {
  scaler.scale(loss).backward();
  prepare(optimizer, scaler);
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.step(optimizer);
}

void unscales_if_needed(nn::Linear model, optim::SGD &optimizer, Scaler &scaler,
                        Tensor loss) {
  scaler.scale(loss).backward();
  if (scaler.is_enabled())
    scaler.unscale_(optimizer);
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.step(optimizer);
}

void may_be_the_others(nn::Linear model, optim::SGD &first, optim::SGD &second,
                       Scaler &scaler, Tensor loss) {
  scaler.scale(loss).backward();
  scaler.unscale_(first);
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.step(second);
  scaler.step(first);
}

void only_reads_the_norm(nn::Linear model, optim::SGD &optimizer,
                         Scaler &scaler, Tensor loss) {
  scaler.scale(loss).backward();
  std::cout << nn::utils::clip_grad_norm_(
      model->parameters(), std::numeric_limits<double>::infinity());
  scaler.step(optimizer);
}

void is_disabled(nn::Linear model, optim::SGD &optimizer, Tensor loss) {
  Scaler scaler({.enabled = false});
  scaler.scale(loss).backward();
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.step(optimizer);
}

void is_given_a_disabled_one(nn::Linear model, optim::SGD &optimizer,
                             Scaler &scaler, Tensor loss) {
  scaler.scale(loss).backward();
  nntidy::clip_grad_norm_(model->parameters(), 1);
  scaler.step(optimizer);
}
void disables_by_assignment(nn::Linear model, optim::SGD &optimizer,
                            Tensor loss) {
  nntidy::GradScalerOptions options;
  options.enabled = false;
  const auto scaler = std::make_unique<Scaler>(options);
  is_given_a_disabled_one(model, optimizer, *scaler, loss);
}

struct FullPrecision {
  void train(nn::Linear model, optim::SGD &optimizer, Tensor loss) {
    scaler.scale(loss).backward();
    nntidy::clip_grad_norm_(model->parameters(), 1);
    scaler.step(optimizer);
  }

  Scaler scaler{{.enabled = false}};
};

} // namespace scaled_clips
