// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace async_copy {
using namespace torch;
namespace F = nn::functional;

inline void reused(nn::Linear model, std::vector<Tensor> batches) {
  auto staging = torch::empty(8, TensorOptions().pinned_memory(true));
  for (const auto &batch : batches) {
    // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-async-copy]
    staging.copy_(batch);
    model(staging.to(kCUDA, true));
  }
}
inline void raw_write() {
  auto host = torch::ones(8).pin_memory();
  auto there = host.to(kCUDA, true);
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-async-copy]
  host.data_ptr<float>()[0] = 2;
}
inline float read_early(Tensor there) {
  auto here = there.to(kCPU, true);
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-tensor-async-copy]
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
