// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <torch/torch.h>

namespace lost_option {
using namespace torch;
namespace F = nn::functional;

inline void on_copies(optim::Adam &optimizer) {
  auto options = static_cast<optim::AdamOptions &>(optimizer.param_groups()[0].options());
  // CHECK: :[[@LINE+2]]:19: warning: 'eps' is set on a copy; the optimizer will not see it [torch-optim-lost-option]
  // CHECK: :[[@LINE-2]]:8: note: the copy is made here; make it a reference
  options.lr(0.1).eps(0.1);
  auto groups = optimizer.param_groups();
  // CHECK: :[[@LINE+2]]:28: warning: 'lr' is set on a copy; the optimizer will not see it [torch-optim-lost-option]
  // CHECK: :[[@LINE-2]]:8: note: the copy is made here; make it a reference
  groups.front().options().set_lr(0.1);
  // CHECK: :[[@LINE+1]]:59: warning: 'weight_decay' is set on defaults(), which no existing group reads; nothing will change [torch-optim-lost-option]
  static_cast<optim::AdamOptions &>(optimizer.defaults()).weight_decay(0.1);
}
inline optim::SGD replaced(nn::Linear model) {
  auto own = std::make_unique<optim::SGDOptions>(0.5);
  // CHECK: :[[@LINE+2]]:17: warning: 'momentum' of this group equals its class's default, which LibTorch takes for unset; the group will get the optimizer's value [torch-optim-lost-option]
  // CHECK: :[[@LINE+4]]:61: note: it gets this; set the option on param_groups() after construction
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
