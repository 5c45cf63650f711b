#include "driver/parse/Frontend.h"

#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/SmallVectorExtras.h"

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
  const auto Nothing =
      llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  DiagnosticOptions ForDriver;
  CreateInvocationOptions Options;
  Options.VFS = Nothing;
  Options.Diags =
      CompilerInstance::createDiagnostics(*Nothing, ForDriver, &Diagnostics,
                                          /*ShouldOwnClient=*/false);
  std::shared_ptr<CompilerInvocation> Invocation = createInvocation(
      llvm::map_to_vector(Words,
                          [](const std::string &Word) { return Word.c_str(); }),
      Options);
  if (!Invocation || Options.Diags->hasErrorOccurred())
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
  auto Compiler = std::make_unique<CompilerInstance>(std::move(Invocation));
  Compiler->setVirtualFileSystem(std::move(Files));
  Compiler->createDiagnostics(&Diagnostics, /*ShouldOwnClient=*/false);
  return Compiler;
}

} // namespace clang::nntidy::driver
