#include "driver/project/Invocation.h"

#include "clang/Frontend/Utils.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/VirtualFileSystem.h"
#if LLVM_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#endif

namespace clang::nntidy::driver {

std::unique_ptr<CompilerInvocation>
invocationFor(ArrayRef<std::string> Words,
              const IntrusiveRefCntPtr<llvm::vfs::FileSystem> &Files,
              DiagnosticConsumer &Diagnostics) {
#if LLVM_VERSION_MAJOR >= 21
  DiagnosticOptions Style;
#else
  auto *Style = new DiagnosticOptions;
#endif
  CreateInvocationOptions Options;
  Options.VFS = Files;
  Options.Diags = new DiagnosticsEngine(new DiagnosticIDs, Style, &Diagnostics,
                                        /*ShouldOwnClient=*/false);
  return createInvocation(
      llvm::map_to_vector(Words,
                          [](const std::string &Word) { return Word.c_str(); }),
      Options);
}

} // namespace clang::nntidy::driver
