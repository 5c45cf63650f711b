// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace wrong_device {
using namespace torch;

inline Device best() { return torch::cuda::is_available() ? kCUDA : kCPU; }

inline Tensor input_stays() {
  nn::Linear model(3, 1);
  Device device = best();
  torch::load(model, "model.pt", device);
  auto x = torch::ones({2, 3});
  // CHECK: :[[@LINE+3]]:10: warning: 'Linear' is on the chosen device, and is given a tensor on the CPU; this will throw unless that is the CPU [torch-tensor-wrong-device]
  // CHECK: :[[@LINE-2]]:12: note: the tensor is put on the CPU here
  // CHECK: :[[@LINE-4]]:3: note: the layer is put on the chosen device here
  return model(x);
}
inline Tensor moved_alone() {
  nn::Linear model(3, 1);
  model->to(best());
  // CHECK: :[[@LINE+3]]:10: warning: 'Linear' is on the chosen device, and is given a tensor on the CPU; this will throw unless that is the CPU [torch-tensor-wrong-device]
  // CHECK: :[[@LINE+2]]:16: note: the tensor is put on the CPU here
  // CHECK: :[[@LINE-3]]:10: note: the layer is put on the chosen device here
  return model(torch::ones({2, 3}));
}
inline Tensor model_stays() {
  nn::Linear model(3, 1);
  auto x = torch::ones({2, 3}, kCUDA);
  // CHECK: :[[@LINE+3]]:10: warning: 'Linear' is on the CPU, and is given a tensor on another device; this will throw [torch-tensor-wrong-device]
  // CHECK: :[[@LINE-2]]:12: note: the tensor is put on another device here
  // CHECK: :[[@LINE-4]]:14: note: the layer is put on the CPU here
  return model(x);
}
struct Noisy : nn::Module {
  Tensor forward(Tensor x) {
    auto noise = torch::randn({x.size(0), 3});
    // CHECK: :[[@LINE+4]]:14: warning: 'add' is given a tensor on another device and one on the CPU; this will throw [torch-tensor-wrong-device]
    // CHECK: :[[@LINE+6]]:53: note: the tensor is put on another device here
    // CHECK: :[[@LINE-3]]:18: note: the tensor is put on the CPU here
    // CHECK: :[[@LINE+4]]:45: note: reached through this call
    return x + noise;
  }
};
inline Tensor in_forward() { return Noisy().forward(torch::ones({2, 3}, kCUDA)); }
inline Tensor class_weights(Tensor labels) {
  nn::CrossEntropyLoss loss(nn::CrossEntropyLossOptions().weight(torch::ones({3})));
  // CHECK: :[[@LINE+3]]:10: warning: 'CrossEntropyLoss' is on the CPU, and is given a tensor on another device; this will throw [torch-tensor-wrong-device]
  // CHECK: :[[@LINE+2]]:15: note: the tensor is put on another device here
  // CHECK: :[[@LINE-3]]:24: note: the layer is put on the CPU here
  return loss(torch::ones({2, 3}, kCUDA), labels);
}
inline float read() {
  auto x = torch::ones({2}, kCUDA);
  // CHECK: :[[@LINE+2]]:12: warning: the CPU reads the memory of a tensor on another device; this will crash [torch-tensor-wrong-device]
  // CHECK: :[[@LINE-2]]:12: note: the tensor is put on another device here
  return x.data_ptr<float>()[0];
}
inline Tensor host_memory(std::vector<float> &values) {
  // CHECK: :[[@LINE+1]]:10: warning: 'from_blob' takes the CPU's memory for that of another device; this will throw [torch-tensor-wrong-device]
  return torch::from_blob(values.data(), {2}, kCUDA).clone();
}
inline Tensor device_memory() {
  auto x = torch::ones({2}, kCUDA);
  // CHECK: :[[@LINE+2]]:10: warning: 'from_blob' takes the memory of another device for the CPU's; this will crash [torch-tensor-wrong-device]
  // CHECK: :[[@LINE-2]]:12: note: the tensor is put on another device here
  return torch::from_blob(x.data_ptr(), {2}).clone();
}

// The rest must stay silent.

void launch(float *values);
inline Tensor accepted() {
  auto x = torch::ones({2, 3}, kCUDA);
  x.copy_(torch::ones({2, 3}));
  launch(x.data_ptr<float>());
  return (x * torch::tensor(2.0)).index({torch::arange(2)});
}
inline Tensor moved_weights(Tensor labels) {
  nn::CrossEntropyLoss loss(nn::CrossEntropyLossOptions().weight(torch::ones({3})));
  loss->to(kCUDA);
  return loss(torch::ones({2, 3}, kCUDA), labels);
}
inline Tensor never_another(Device device) {
  nn::Linear model(3, 1);
  model->to(device);
  return model(torch::ones({2, 3}));
}
inline Tensor moved_together(bool gpu) {
  nn::Linear model(3, 1);
  auto x = torch::ones({2, 3});
  if (gpu) {
    model->to(kCUDA);
    x = x.cuda();
  }
  return model(x);
}
inline float only_on_the_host() {
  auto x = torch::ones({2}, best());
  return x.is_cpu() ? x.data_ptr<float>()[0] : x.cpu().data_ptr<float>()[0];
}
} // namespace wrong_device
