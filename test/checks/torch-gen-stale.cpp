// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <nntidy/module.h>

namespace gen_stale {
using torch::nn::Linear;

struct Missing : nntidy::Module {
  // CHECK: :[[@LINE+1]]:3: warning: the generated code of 'Missing' is missing; the program will not link; run 'nntidy gen' [torch-gen-stale]
  NNTIDY_MODULE(Missing);
  Linear layer{2, 2};
  Missing() { register_members(); }
};

template <typename T>
struct Omits : nntidy::Module {
  // CHECK: :[[@LINE+2]]:3: warning: the generated code of 'Omits' omits 'added', which will not be registered; run 'nntidy gen' [torch-gen-stale]
  // CHECK: :[[@LINE+2]]:23: note: 'added' is declared here
  NNTIDY_MODULE(Omits) { registry.module("layer", layer); }
  Linear layer{2, 2}, added{2, 2};
  Omits() { register_members(); }
};
inline Omits<int> one;
inline Omits<float> two;

struct UnmarkedTensor : nntidy::Module {
  // CHECK: :[[@LINE+2]]:3: warning: the generated code of 'UnmarkedTensor' omits 'mask', which will not be registered; run 'nntidy gen' [torch-gen-stale]
  // CHECK: :[[@LINE+2]]:17: note: 'mask' is declared here
  NNTIDY_MODULE(UnmarkedTensor) {}
  torch::Tensor mask = torch::ones(2);
  UnmarkedTensor() { register_members(); }
};

struct OtherRole : nntidy::Module {
  // CHECK: :[[@LINE+2]]:3: warning: the generated code of 'OtherRole' does not match its members; run 'nntidy gen' [torch-gen-stale]
  // CHECK: :[[@LINE+2]]:34: note: 'gain' is declared here
  NNTIDY_MODULE(OtherRole) { registry.buffer("gain", gain); }
  NNTIDY_PARAMETER torch::Tensor gain = torch::ones(2);
  OtherRole() { register_members(); }
};

// The rest must stay silent.

struct Reformatted : nntidy::Module {
  NNTIDY_MODULE(Reformatted);
  Linear layer{2, 2};
  int width = 2;
  Reformatted() { register_members(); }
};
inline void Reformatted::register_members(nntidy::Registry &registry) {
  registry.module( // A comment.
      "layer", layer);
}

struct BuiltElsewhere : nntidy::Module {
  NNTIDY_MODULE(BuiltElsewhere);
  Linear layer{nullptr};
  BuiltElsewhere();
};

struct HandWritten : torch::nn::Module {
  NNTIDY_IGNORE Linear teacher{2, 2};
  NNTIDY_IGNORE torch::Tensor noise = torch::randn(2);
  NNTIDY_IGNORE std::vector<Linear> spares{Linear(2, 2)};
  NNTIDY_IGNORE torch::Tensor mean = register_buffer("mean", torch::ones(2));
  void update() { mean = mean * 2; }
};

} // namespace gen_stale
