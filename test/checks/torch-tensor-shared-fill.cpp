// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace shared_fill {
using torch::Tensor;
namespace nn = torch::nn;

inline Tensor history(Tensor states) {
  // CHECK: :[[@LINE+2]]:32: warning: each element of 'slots' is this one tensor; a write to any will change them all [torch-tensor-shared-fill]
  // CHECK: :[[@LINE+3]]:17: note: an element is written in place here
  std::vector<Tensor> slots(4, torch::zeros({3}));
  for (int t = 0; t < 4; ++t)
    slots[t][0] = states[t];
  return torch::stack(slots);
}
class Moments {
public:
  // CHECK: :[[@LINE+2]]:53: warning: each element of 'means' is this one tensor; a write to any will change them all [torch-tensor-shared-fill]
  // CHECK: :[[@LINE+4]]:12: note: an element is written in place here
  explicit Moments(int count) { means.assign(count, torch::zeros({2})); }
  void decay() {
    for (auto mean : means)
      mean.mul_(0.9);
  }

private:
  std::vector<Tensor> means;
};
struct TowerImpl : nn::Module {
  std::vector<nn::Linear> floors;
  // CHECK: :[[@LINE+2]]:27: warning: each element of 'floors' is this one layer; they will all have the same weights [torch-tensor-shared-fill]
  // CHECK: :[[@LINE+3]]:7: note: an element is taken for a layer of its own here
  TowerImpl() : floors(3, nn::Linear(2, 2)) {
    for (int i = 0; i < 3; ++i)
      register_module("floor" + std::to_string(i), floors[i]);
  }
};

// The rest must stay silent.

void separate(std::vector<Tensor> &all);
inline Tensor fine(Tensor x) {
  std::vector<Tensor> read(4, x), replaced(4, x), cloned(4, x), lent(4, x), one(1, x), zeroed(4, x);
  replaced[0] = x + 1;
  replaced[0].relu_();
  for (auto &each : cloned)
    each = each.clone();
  cloned[1] += 1;
  separate(lent);
  lent[0] += 1;
  one[0] += 1;
  zeroed[0].zero_();
  return torch::stack(read).div_(2) + read[0].clone().add_(1);
}
} // namespace shared_fill
