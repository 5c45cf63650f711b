// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <nntidy/module.h>

namespace registration_call {
using torch::nn::Linear;

struct Never : nntidy::Module {
  NNTIDY_MODULE(Never) { registry.module("layer", layer); }
  Linear layer{2, 2};
  // CHECK: :[[@LINE+2]]:3: warning: 'Never' is constructed without register_members(); its members will not be trained, moved or saved [torch-gen-registration-call]
  // CHECK: :[[@LINE+1]]:12: note: unsafe fix: call register_members() once, when the members have their values
  Never() {}
};

struct EarlyReturn : nntidy::Module {
  NNTIDY_MODULE(EarlyReturn) { registry.module("layer", layer); }
  Linear layer{2, 2};
  // CHECK: :[[@LINE+2]]:12: warning: 'EarlyReturn' can be constructed without register_members(); its members will not be trained, moved or saved [torch-gen-registration-call]
  // CHECK: :[[@LINE+4]]:5: note: only some paths reach this call
  explicit EarlyReturn(bool small) {
    if (small)
      return;
    register_members();
  }
};

struct ResetNotCalled : nntidy::Cloneable<ResetNotCalled> {
  NNTIDY_MODULE(ResetNotCalled) {}
  // CHECK: :[[@LINE+1]]:3: warning: 'ResetNotCalled' is constructed without register_members(); its members will not be trained, moved or saved [torch-gen-registration-call]
  ResetNotCalled() {}
  void reset() override { register_members(); }
};

struct Twice : nntidy::Module {
  NNTIDY_MODULE(Twice) { registry.module("layer", layer); }
  Linear layer{2, 2};
  Twice() { register_members(); }
  // CHECK: :[[@LINE+2]]:35: warning: register_members() runs a second time for 'Twice'; the constructor will throw [torch-gen-registration-call]
  // CHECK: :[[@LINE-2]]:13: note: it has already run here
  explicit Twice(int) : Twice() { register_members(); }
};

struct TooEarly : nntidy::Module {
  NNTIDY_MODULE(TooEarly) { registry.module("layers", layers); }
  std::vector<Linear> layers;
  // CHECK: :[[@LINE+4]]:5: warning: register_members() runs before 'layers' of 'TooEarly' has its value; that value will not be registered [torch-gen-registration-call]
  // CHECK: :[[@LINE+4]]:12: note: it gets its value here
  // CHECK: :[[@LINE+1]]:15: note: unsafe fix: call register_members() once, when the members have their values
  TooEarly() {
    register_members();
    layers.emplace_back(2, 2);
  }
};

struct NeverFilled : nntidy::Module {
  NNTIDY_MODULE(NeverFilled) { registry.buffer("mean", mean); }
  NNTIDY_BUFFER torch::Tensor mean;
  // CHECK: :[[@LINE+1]]:19: warning: register_members() runs before 'mean' of 'NeverFilled' has its value; the constructor will throw [torch-gen-registration-call]
  NeverFilled() { register_members(); }
};

struct Base : nntidy::Module {
  NNTIDY_MODULE(Base) { registry.module("layer", layer); }
  Linear layer{nullptr};
};

struct Unmarked : Base {
  Unmarked() {
    layer = Linear(2, 2);
    // CHECK: :[[@LINE+2]]:5: warning: 'Unmarked' has no NNTIDY_MODULE, so this is its base's register_members(); its own members will not be registered [torch-gen-registration-call]
    // CHECK: :[[@LINE-4]]:8: note: mark the class, and then run 'nntidy gen'
    register_members();
  }
};

// A marked class is checked like any other once it is built.
struct Swapped : nntidy::Module {
  NNTIDY_MODULE(Swapped) { registry.module("head", head); }
  // CHECK: :[[@LINE+4]]:10: warning: member 'head' of 'Swapped' gets another value after it is registered; training, to() and checkpoints will go on using the old one [torch-module-stale-member]
  // CHECK: :[[@LINE+5]]:23: note: this changes the member and not the registry
  // CHECK: :[[@LINE+3]]:15: note: it is registered here
  // CHECK: :[[@LINE+3]]:25: note: unsafe fix: put the new module into the registry with replace_module()
  Linear head{2, 2};
  Swapped() { register_members(); }
  void widen() { head = Linear(2, 4); }
};

// The rest must stay silent.

struct CallsForItsBase : Base {
  NNTIDY_MODULE(CallsForItsBase) { registry.base<Base>(*this); }
  CallsForItsBase() {
    layer = Linear(2, 2);
    register_members();
  }
};

struct Branches : nntidy::Module {
  NNTIDY_MODULE(Branches) {
    registry.module("layer", layer);
    registry.module("extra", extra, {.optional = true});
    registry.module("stack", stack);
  }
  Linear layer{nullptr};
  NNTIDY_OPTIONAL Linear extra{nullptr};
  torch::nn::Sequential stack;
  explicit Branches(int kind) {
    if (kind == 0) {
      layer = Linear(2, 2);
      register_members();
    } else if (kind == 1) {
      layer = Linear(2, 4);
      register_members();
    } else {
      TORCH_CHECK(false, "no such kind");
    }
    stack->push_back(Linear(2, 2));
  }
};

struct UnseenSetUp : nntidy::Module {
  NNTIDY_MODULE(UnseenSetUp) { registry.module("layer", layer); }
  Linear layer{nullptr};
  UnseenSetUp() { build(); }
  explicit UnseenSetUp(int) {
    build();
    register_members();
  }
  void build();
};

struct TwoPhases : nntidy::Module {
  NNTIDY_MODULE(TwoPhases) { registry.module("layer", layer); }
  Linear layer{nullptr};
  void build(int width) {
    layer = Linear(width, width);
    register_members();
  }
};

struct StandsIn : nntidy::Module {
  NNTIDY_MODULE(StandsIn) { registry.module("layer", layer); }
  Linear layer{nullptr};
  StandsIn() {}
  explicit StandsIn(int width) : layer(width, width) { register_members(); }
};

struct Complete : nntidy::Module {
  NNTIDY_MODULE(Complete) { registry.module("layer", layer); }
  Linear layer{2, 2};
  // CHECK: :[[@LINE+2]]:3: warning: 'Complete' is constructed without register_members()
  // CHECK: :[[@LINE+1]]:15: note: unsafe fix: call register_members()
  Complete() {}
  explicit Complete(int width) : layer(width, width) { register_members(); }
};

struct StandsAlone : nntidy::Module {
  NNTIDY_MODULE(StandsAlone) { registry.module("layer", layer); }
  Linear layer{2, 2};
  StandsAlone() { register_members(); }
};
struct AddsNothing : StandsAlone {
  NNTIDY_MODULE(AddsNothing) { registry.base<StandsAlone>(*this); }
};

struct HoldsNothing : nntidy::Module {
  NNTIDY_MODULE(HoldsNothing) {}
};

} // namespace registration_call
