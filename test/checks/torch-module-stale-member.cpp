// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace stale_member {
namespace nn = torch::nn;

struct Assigned : nn::Module {
  // CHECK: :[[@LINE+4]]:14: warning: member 'head' of 'Assigned' gets another value after it is registered; training, to() and checkpoints will go on using the old one [torch-module-stale-member]
  // CHECK: :[[@LINE+5]]:29: note: this changes the member and not the registry
  // CHECK: :[[@LINE+3]]:23: note: it is registered here
  // CHECK: :[[@LINE+3]]:31: note: unsafe fix: put the new module into the registry with replace_module()
  nn::Linear head{nullptr};
  Assigned() { head = register_module("head", nn::Linear(8, 10)); }
  void resize(int n) { head = nn::Linear(8, n); }
};

struct Dropped : nn::Module {
  // CHECK: :[[@LINE+4]]:14: warning: member 'head' of 'Dropped' keeps running a layer that replace_module() took out of the registry; that layer will not be trained or saved [torch-module-stale-member]
  // CHECK: :[[@LINE+4]]:24: note: this changes the registry and not the layer that runs
  // CHECK: :[[@LINE+2]]:21: note: it is registered here
  // CHECK: :[[@LINE+2]]:24: note: unsafe fix: keep what replace_module() returns
  nn::Linear head = register_module("out", nn::Linear(8, 10));
  void resize(int n) { replace_module("out", nn::Linear(8, n)); }
};

struct Tied : nn::Module {
  nn::Embedding embed = register_module("embed", nn::Embedding(9, 8));
  // CHECK: :[[@LINE+2]]:14: warning: 'weight' of member 'head' of 'Tied' gets another value after it is registered; training, to() and checkpoints will go on using the old one [torch-module-stale-member]
  // CHECK: :[[@LINE+2]]:25: note: this changes the member and not the registry
  nn::Linear head = register_module("head", nn::Linear(8, 9));
  Tied() { head->weight = embed->weight; }
};

struct Codebook : nn::Module {
  torch::Tensor sums = register_buffer("sums", torch::ones({4}));
  // CHECK: :[[@LINE+3]]:17: warning: member 'codes' of 'Codebook' gets another value after it is registered; training, to() and checkpoints will go on using the old one [torch-module-stale-member]
  // CHECK: :[[@LINE+3]]:42: note: this changes the member and not the registry
  // CHECK: :[[@LINE+1]]:25: note: it is registered here
  torch::Tensor codes = register_buffer("codes", torch::ones({4}));
  torch::Tensor forward() { return codes = sums / 2; }
};

inline void descend(nn::Linear layer) {
  for (auto &parameter : layer->parameters())
    // CHECK: :[[@LINE+1]]:15: warning: assigning to a copy of a registered handle has no effect; the module will keep the old value [torch-module-stale-member]
    parameter = parameter - 0.1 * parameter.grad();
}

// The rest must stay silent.

struct InPlace : nn::Module {
  torch::Tensor w = register_parameter("w", torch::ones({4}));
  void change(torch::Tensor x) {
    w.copy_(x);
    w.set_data(x);
    w -= x;
    w.data() = x;
    w[0] = x[0];
    w.mutable_grad() = x;
  }
};

struct LearnedStart : nn::Module {
  torch::Tensor start = register_parameter("start", torch::zeros({4}));
  torch::Tensor state = start;
  torch::Tensor forward(torch::Tensor x) { return state = state + x; }
};

struct FineTuned : nn::Module {
  nn::Linear head = register_module("head", nn::Linear(8, 10));
};
inline void fine_tune(FineTuned &model) {
  model.head = nn::Linear(8, 2);
  model.replace_module("head", model.head);
}

struct Assignable : nn::Module {
  nn::Linear body = register_module("body", nn::Linear(2, 2));
  // CHECK: :[[@LINE+2]]:14: warning: operator= of 'Assignable' copies the registry and not member 'head'; after an assignment or a clone() the member will not be trained, moved or saved [torch-module-stale-member]
  // CHECK: :[[@LINE+4]]:13: note: the registry is copied here
  nn::Linear head = register_module("head", nn::Linear(2, 2));
  nn::ReLU relu = register_module("relu", nn::ReLU());
  Assignable &operator=(const Assignable &other) {
    Module::operator=(other);
    body = other.body;
    return *this;
  }
};

struct Synced : nn::Module {
  nn::Linear head = register_module("head", nn::Linear(2, 2));
  Synced &operator=(const Synced &other) {
    Module::operator=(other);
    head = other.head;
    return *this;
  }
};
inline void sync(Synced &target, const Synced &online) { target = online; }
} // namespace stale_member
