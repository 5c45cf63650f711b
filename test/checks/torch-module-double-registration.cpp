// RUN: exits 1 nntidy check %s -- | %diagnostics

#include <nntidy/module.h>

namespace double_registration {
using torch::nn::Linear;

struct SameName : nntidy::Module {
  NNTIDY_MODULE(SameName) { registry.module("layer", layer); }
  Linear layer{nullptr};
  SameName() {
    // CHECK: :[[@LINE+2]]:13: warning: 'layer' of 'SameName' is registered by hand and by register_members(); the constructor will throw [torch-module-double-registration]
    // CHECK: :[[@LINE+2]]:5: note: this call registers it too
    layer = register_module("layer", Linear(2, 2));
    register_members();
  }
};

struct OtherName : nntidy::Module {
  NNTIDY_MODULE(OtherName) { registry.module("layer", layer); }
  Linear layer{2, 2};
  OtherName() {
    register_members();
    // CHECK: :[[@LINE+2]]:5: warning: 'layer' of 'OtherName' is registered by hand and by register_members(); the registry will hold it twice [torch-module-double-registration]
    // CHECK: :[[@LINE-2]]:5: note: this call registers it too
    register_module("fc", layer);
  }
};

struct Silent : nntidy::Module {
  NNTIDY_MODULE(Silent) {
    registry.module("layer", layer);
    registry.ignore("own", own);
  }
  Linear layer{2, 2};
  NNTIDY_IGNORE Linear own{2, 2};
  Silent() {
    register_module("own", own);
    register_members();
    layer = replace_module("layer", Linear(2, 2));
  }
};

struct TwoKeys : torch::nn::Module {
  Linear layer = register_module("encode", Linear(2, 2));
  TwoKeys() {
    // CHECK: :[[@LINE+2]]:5: warning: this layer is registered under two keys; parameters() will list it twice, and an optimizer will step it twice [torch-module-double-registration]
    // CHECK: :[[@LINE-3]]:18: note: this call registers it too
    register_module("decode", layer);
  }
};

struct AlsoInContainer : torch::nn::Module {
  AlsoInContainer() {
    // CHECK: :[[@LINE+2]]:18: warning: this layer is registered under two keys; parameters() will list it twice, and an optimizer will step it twice [torch-module-double-registration]
    // CHECK: :[[@LINE+2]]:5: note: the module that is registered here holds it
    auto layer = register_module("layer", Linear(2, 2));
    register_module("stem", torch::nn::Sequential(layer, torch::nn::ReLU()));
  }
};

struct BlockImpl : torch::nn::Module {
  Linear inner = register_module("inner", Linear(2, 2));
  torch::nn::ReLU act = register_module("act", torch::nn::ReLU());
};
TORCH_MODULE(Block);

struct AlsoInSubmodule : torch::nn::Module {
  explicit AlsoInSubmodule(int count) {
    for (int i = 0; i < count; ++i) {
      const Block block;
      register_module("block" + std::to_string(i), block);
      // CHECK: :[[@LINE+2]]:7: warning: this layer is registered under two keys; parameters() will list it twice, and an optimizer will step it twice [torch-module-double-registration]
      // CHECK: :[[@LINE-2]]:7: note: the module that is registered here holds it
      register_module("inner" + std::to_string(i), block->inner);
      register_module("act" + std::to_string(i), block->act);
    }
  }
};

struct OneKeyOnEachPath : torch::nn::Module {
  OneKeyOnEachPath(bool first, int which) {
    const Linear a(2, 2), b(2, 2);
    if (first)
      register_module("first", a);
    else
      register_module("second", a);
    switch (which) {
    case 0:
      std::cout << "old keys";
      register_module("old", b);
      break;
    default:
      std::cout << "new keys";
      register_module("new", b);
    }
  }
};

struct Elements : torch::nn::Module {
  std::vector<Block> blocks;
  explicit Elements(int count) {
    for (int i = 0; i < count; ++i)
      blocks.emplace_back();
    register_module("first", blocks[0]);
    register_module("second", blocks[1]);
    register_module("third", blocks[2]->inner);
  }
};

struct Renamed : torch::nn::Module {
  Linear layer = register_module("old", Linear(2, 2));
  Renamed() {
    unregister_module("old");
    register_module("new", layer);
  }
};

struct TiedByHand : torch::nn::Module {
  Linear words = register_module("words", Linear(2, 2));
  // CHECK: :[[@LINE+2]]:23: warning: this parameter is registered under two keys; parameters() will list it twice, and an optimizer will step it twice [torch-module-double-registration]
  // CHECK: :[[@LINE-2]]:18: note: the module that is registered here holds it
  torch::Tensor out = register_parameter("out", words->weight);
  torch::Tensor copy = register_parameter("copy", words->weight.detach().clone());
};
struct Repeated : torch::nn::Module {
  torch::nn::Sequential body = register_module("body", torch::nn::Sequential());
  Repeated() {
    Linear once(2, 2);
    torch::nn::ReLU relu;
    for (int i = 0; i < 3; ++i) {
      // CHECK: :[[@LINE+2]]:13: warning: this layer is registered under two keys; parameters() will list it twice, and an optimizer will step it twice [torch-module-double-registration]
      // CHECK: :[[@LINE-2]]:5: note: each iteration of this loop adds the same one
      body->push_back(once);
      body->push_back(relu);
      body->push_back(Linear(2, 2));
    }
  }
};
struct Staged : torch::nn::Module {
  explicit Staged(bool narrows) {
    torch::nn::Sequential stage;
    Linear either(2, 2);
    if (narrows) {
      // CHECK: :[[@LINE+2]]:24: warning: this layer is registered under two keys; parameters() will list it twice, and an optimizer will step it twice [torch-module-double-registration]
      // CHECK: :[[@LINE+6]]:5: note: the module that is registered here holds it
      stage->push_back(register_module("narrow", Linear(2, 2)));
      stage->push_back(either);
    } else {
      register_module("either", either);
    }
    register_module("stage", stage);
  }
};
} // namespace double_registration
