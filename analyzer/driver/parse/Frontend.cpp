#include "driver/parse/Frontend.h"

#include "driver/project/Invocation.h"
#include "clang/Lex/PreprocessorOptions.h"

namespace clang::nntidy::driver {

std::unique_ptr<CompilerInstance>
createCompiler(Flags Command, StringRef File, const Preamble *Loaded,
               IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
               DiagnosticConsumer &Diagnostics) {
  // Defining these again would undo what the headers did with them.
  if (Loaded)
    llvm::erase_if(Command.Macros, [&](const std::string &Option) {
      return llvm::is_contained(Loaded->Macros, Option);
    });
  std::vector<std::string> Words = Command.arguments();
  Words.push_back(File.str());

  // The flags name every folder, so the driver has nothing to look for.
  const unsigned ErrorsBefore = Diagnostics.getNumErrors();
  std::shared_ptr<CompilerInvocation> Invocation = invocationFor(
      Words, llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>(),
      Diagnostics);
  if (!Invocation || Diagnostics.getNumErrors() > ErrorsBefore)
    return nullptr;
  Invocation->getFrontendOpts().DisableFree = true;
  // Also keeps Clang from printing a count of errors.
  Invocation->getDiagnosticOpts().ShowCarets = false;
  if (Loaded) {
    // Clang's own validation is both too strict and too lax. Preambles does it.
    PreprocessorOptions &Preprocessing = Invocation->getPreprocessorOpts();
    Preprocessing.ImplicitPCHInclude = Loaded->Path;
    Preprocessing.DisablePCHOrModuleValidation =
        DisableValidationForModuleKind::PCH;
  }
#if LLVM_VERSION_MAJOR >= 21
  auto Compiler = std::make_unique<CompilerInstance>(std::move(Invocation));
#else
  auto Compiler = std::make_unique<CompilerInstance>();
  Compiler->setInvocation(std::move(Invocation));
#endif
#if LLVM_VERSION_MAJOR >= 22
  Compiler->setVirtualFileSystem(std::move(Files));
#else
  Compiler->createFileManager(Files);
#endif
#if LLVM_VERSION_MAJOR == 20 || LLVM_VERSION_MAJOR == 21
  Compiler->createDiagnostics(*Files, &Diagnostics, /*ShouldOwnClient=*/false);
#else
  Compiler->createDiagnostics(&Diagnostics, /*ShouldOwnClient=*/false);
#endif
  return Compiler;
}

} // namespace clang::nntidy::driver
