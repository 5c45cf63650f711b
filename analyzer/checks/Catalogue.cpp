#include "checks/Catalogue.h"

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
  constexpr unsigned MaxTypos = 6;
  const auto Distance = [&](StringRef Known) {
    return Known.ends_with(Name) ? 0 : Known.edit_distance(Name);
  };
  const StringRef Nearest =
      *llvm::min_element(checkNames(), [&](StringRef A, StringRef B) {
        return Distance(A) < Distance(B);
      });
  return llvm::createStringError(
      "unknown check '" + Name + "'; " +
      (Distance(Nearest) <= MaxTypos ? ("did you mean '" + Nearest + "'?").str()
                                     : "'nntidy explain' lists them"));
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
