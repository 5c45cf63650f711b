#include "checks/Catalogue.h"

#include "checks/Spelling.h"
#include "clang-tidy/ClangTidyModule.h"
#if LLVM_VERSION_MAJOR < 22
#include "clang-tidy/ClangTidyModuleRegistry.h"
#endif

namespace clang::nntidy::checks {

ArrayRef<StringRef> checkNames() {
  static constexpr StringRef Names[] = {
#define NNTIDY_CHECK(NAME, CLASS) NAME,
#include "checks/Catalogue.def"
  };
  return Names;
}

llvm::Error unknownCheck(StringRef Name) {
  const StringRef Meant = nearMiss(Name, checkNames());
  return llvm::createStringError(
      "unknown check '" + Name + "'; " +
      (Meant.empty() ? "'nntidy explain' lists them"
                     : ("did you mean '" + Meant + "'?").str()));
}

namespace {

class TorchModule : public tidy::ClangTidyModule {
public:
  void addCheckFactories(tidy::ClangTidyCheckFactories &Factories) override {
#define NNTIDY_CHECK(NAME, CLASS)                                              \
  Factories.registerCheckFactory(NAME, make##CLASS);
#include "checks/Catalogue.def"
  }
};

} // namespace

static const tidy::ClangTidyModuleRegistry::Add<TorchModule>
    Registered("torch-module", "Finds silent faults in LibTorch programs.");

} // namespace clang::nntidy::checks
