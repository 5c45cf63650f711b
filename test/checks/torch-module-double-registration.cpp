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
} // namespace double_registration
