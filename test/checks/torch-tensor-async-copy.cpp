// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace async_copy {
using namespace torch;
namespace F = nn::functional;

inline void reused(nn::Linear model, std::vector<Tensor> batches) {
  auto staging = torch::empty(8, TensorOptions().pinned_memory(true));
  for (const auto &batch : batches) {
    staging.copy_(batch); // CHECK: :[[@LINE]]:{{.*}} [torch-tensor-async-copy]
    model(staging.to(kCUDA, true));
  }
}
inline float read_early(Tensor there) {
  auto here = there.to(kCPU, true);
  return here[0]
      .item<float>(); // CHECK: :[[@LINE]]:{{.*}} [torch-tensor-async-copy]
}

// The rest must stay silent.

inline void waits(nn::Linear model, std::vector<Tensor> batches,
                  Tensor pageable) {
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
