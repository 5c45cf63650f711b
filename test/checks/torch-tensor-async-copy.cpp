// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace async_copy {
using namespace torch;
namespace F = nn::functional;

inline void reused(nn::Linear model, std::vector<Tensor> batches) {
  auto staging = torch::empty(8, TensorOptions().pinned_memory(true));
  for (const auto &batch : batches) {
    // CHECK: :[[@LINE+2]]:13: warning: this writes to the source of a non-blocking copy that may still be running; the device will get a mixture of old and new values [torch-tensor-async-copy]
    // CHECK: :[[@LINE+2]]:19: note: the copy starts here, and nothing waits for it
    staging.copy_(batch);
    model(staging.to(kCUDA, true));
  }
}
inline void raw_write() {
  auto host = torch::ones(8).pin_memory();
  auto there = host.to(kCUDA, true);
  // CHECK: :[[@LINE+2]]:29: warning: this writes to the source of a non-blocking copy that may still be running; the device will get a mixture of old and new values [torch-tensor-async-copy]
  // CHECK: :[[@LINE-2]]:21: note: the copy starts here, and nothing waits for it
  host.data_ptr<float>()[0] = 2;
}
inline float read_early(Tensor there) {
  auto here = there.to(kCPU, true);
  // CHECK: :[[@LINE+2]]:18: warning: this reads the destination of a non-blocking copy that may still be running; it will see old values [torch-tensor-async-copy]
  // CHECK: :[[@LINE-2]]:21: note: the copy starts here, and nothing waits for it
  return here[0].item<float>();
}

// The rest must stay silent.

inline void waits(nn::Linear model, std::vector<Tensor> batches, Tensor pageable) {
  auto staging = torch::empty(8).pin_memory();
  for (const auto &batch : batches) {
    staging.copy_(batch);
    std::cout << model(staging.to(kCUDA, true)).sum().item<float>();
  }
  auto there = pageable.to(kCUDA, true);
  pageable.zero_();
  auto here = there.to(kCPU, true);
  std::cout << here.size(0);
  torch::cuda::synchronize();
  std::cout << here;
}

} // namespace async_copy
