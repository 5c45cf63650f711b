// A key of freeze or unfreeze stands for the parts that it names.
// RUN: exits 1 nntidy check %s -- | %warnings

#include <nntidy/nntidy.h>

namespace runtime_globs {
using namespace torch;

struct BlockImpl : nn::Module {
  nn::Linear fc = register_module("fc", nn::Linear(2, 2));
  nn::BatchNorm1d norm = register_module("norm", nn::BatchNorm1d(2));
  Tensor forward(Tensor x) { return norm(fc(x)); }
};
TORCH_MODULE(Block);

struct NetImpl : nn::Module {
  Block block0 = register_module("block0", Block()),
        block1 = register_module("block1", Block());
  nn::Linear head = register_module("head", nn::Linear(2, 2));
  Tensor forward(Tensor x) { return head(block1(block0(x))); }
};
TORCH_MODULE(Net);

void freezes_biases(Tensor x) {
  Net model;
  nntidy::freeze(model, "*.bias");
  model->eval();
  // CHECK: :[[@LINE+1]]:{{.*}}is evaluated with gradients on{{.*}}[torch-mode-missing-no-grad]
  std::cout << model(x);
}

void freezes_norms(Tensor x) {
  Net model;
  nntidy::freeze(model, "block*.norm");
  model->eval();
  // CHECK: :[[@LINE+1]]:{{.*}}is evaluated with gradients on{{.*}}[torch-mode-missing-no-grad]
  std::cout << model->block0(x);
}

void thaws_one_block(Tensor x) {
  Net model;
  nntidy::freeze(model);
  nntidy::unfreeze(model, "block[1-3]");
  model->eval();
  std::cout << model->block0(x);
  // CHECK: :[[@LINE+1]]:{{.*}}is evaluated with gradients on{{.*}}[torch-mode-missing-no-grad]
  std::cout << model->block1(x);
}

void thaws_all(Tensor x) {
  Net model;
  nntidy::freeze(model, "block?");
  nntidy::unfreeze(model);
  model->eval();
  // CHECK: :[[@LINE+1]]:{{.*}}is evaluated with gradients on{{.*}}[torch-mode-missing-no-grad]
  std::cout << model->block0(x);
}

// The rest must stay silent.

void runs_a_frozen_part(Tensor x) {
  Net model;
  nntidy::freeze(model, "block?");
  model->eval();
  std::cout << model->block1(x);
}

void freezes_all_in_turn(Tensor x) {
  Net model;
  nntidy::freeze(model, "block*");
  nntidy::freeze(model, "head.*");
  model->eval();
  std::cout << model(x);
}

void key_is_unknown(Tensor x, const std::string &key) {
  Net model;
  nntidy::freeze(model, key);
  model->eval();
  std::cout << model(x);
}

void key_is_no_pattern(Tensor x) {
  Net model;
  nntidy::freeze(model, "block[");
  nntidy::unfreeze(model, "head[");
  model->eval();
  std::cout << model->block0(x);
}

void thaws_another_part(Net model, Tensor x) {
  nntidy::freeze(model);
  nntidy::unfreeze(model, "head.*");
  model->eval();
  std::cout << model->block0(x);
}

void keeps_frozen_statistics(Tensor x) {
  Net model;
  nntidy::freeze(model, "block*");
  optim::SGD optimizer(model->parameters(), 0.1);
  model->eval();
  model(x).sum().backward();
  optimizer.step();
}

template <typename Model> void in_a_template(Model model) {
  nntidy::freeze(model);
  nntidy::unfreeze(model);
}

} // namespace runtime_globs
