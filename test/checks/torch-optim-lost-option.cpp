// RUN: exits 1 nntidy check %s -- | %warnings

#include <torch/torch.h>

namespace lost_option {
using namespace torch;
namespace F = nn::functional;

inline void on_copies(optim::Adam &optimizer) {
  auto options = static_cast<optim::AdamOptions &>(optimizer.param_groups()[0].options());
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-optim-lost-option]
  options.lr(0.1).eps(0.1);
  auto groups = optimizer.param_groups();
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-optim-lost-option]
  groups.front().options().set_lr(0.1);
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-optim-lost-option]
  static_cast<optim::AdamOptions &>(optimizer.defaults()).weight_decay(0.1);
}
inline optim::SGD replaced(nn::Linear model) {
  auto own = std::make_unique<optim::SGDOptions>(0.5);
  // CHECK: :[[@LINE+1]]:{{.*}} [torch-optim-lost-option]
  own->momentum(0);
  std::vector<optim::OptimizerParamGroup> groups;
  groups.emplace_back(model->parameters(), std::move(own));
  return optim::SGD(groups, optim::SGDOptions(0.1).momentum(0.9));
}

// The rest must stay silent.

inline void in_effect(optim::Adam &optimizer) {
  optimizer.defaults().set_lr(0.1);
  for (auto &group : optimizer.param_groups()) {
    auto options = static_cast<optim::AdamOptions &>(group.options());
    options.lr(0.1);
    group.set_options(std::make_unique<optim::AdamOptions>(options));
  }
  for (auto group : optimizer.param_groups())
    std::cout << group.options().get_lr();
}
inline optim::Adam agrees(nn::Linear model) {
  using Options = optim::AdamOptions;
  return optim::Adam({{model->parameters(), std::make_unique<Options>(Options(0.5).weight_decay(0))}}, Options(0.1));
}

} // namespace lost_option
