#include "driver/parse/Tidy.h"

#include "api/Library.h"
#include "clang-tidy/ClangTidy.h"
#include "clang-tidy/ClangTidyModule.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"

namespace clang::nntidy::driver {

std::vector<Decl *> userDeclarations(ASTContext &Context) {
  const api::LibraryFiles Library(Context.getSourceManager());
  std::vector<Decl *> Found;
  for (Decl *Top : Context.getTranslationUnitDecl()->noload_decls())
    if (!Top->isFromASTFile() && !Library.contains(Top->getLocation()))
      Found.push_back(Top);
  return Found;
}

std::vector<tidy::ClangTidyError>
runChecks(CompilerInstance &Compiler, StringRef File,
          const tidy::ClangTidyOptions &Options) {
  ASTContext &Context = Compiler.getASTContext();
  tidy::ClangTidyContext Tidy(std::make_unique<tidy::DefaultOptionsProvider>(
      tidy::ClangTidyGlobalOptions(), Options));
  tidy::ClangTidyDiagnosticConsumer Findings(
      Tidy, nullptr, /*RemoveIncompatibleErrors=*/false);
#if LLVM_VERSION_MAJOR >= 21
  auto Style = std::make_unique<DiagnosticOptions>();
  DiagnosticsEngine Engine(new DiagnosticIDs, *Style, &Findings,
                           /*ShouldOwnClient=*/false);
  Tidy.setDiagnosticsEngine(std::move(Style), &Engine);
#else
  DiagnosticsEngine Engine(new DiagnosticIDs, new DiagnosticOptions, &Findings,
                           /*ShouldOwnClient=*/false);
  Tidy.setDiagnosticsEngine(&Engine);
#endif
  tidy::ClangTidyASTConsumerFactory Factory(Tidy);
  Findings.BeginSourceFile(Context.getLangOpts());
  Factory.createASTConsumer(Compiler, File)->HandleTranslationUnit(Context);
  Findings.EndSourceFile();
  return Findings.take();
}

SourceLocation locationOf(const tooling::DiagnosticMessage &Said,
                          SourceManager &Sources) {
  const OptionalFileEntryRef File =
      Sources.getFileManager().getOptionalFileRef(Said.FilePath);
  return File ? Sources.getComposedLoc(
                    Sources.getOrCreateFileID(*File, SrcMgr::C_User),
                    Said.FileOffset)
              : SourceLocation();
}

} // namespace clang::nntidy::driver
