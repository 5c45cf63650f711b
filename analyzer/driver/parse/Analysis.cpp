#include "driver/parse/Analysis.h"

#include "api/Library.h"
#include "api/Marks.h"
#include "driver/parse/Cuda.h"
#include "driver/parse/Diagnostics.h"
#include "driver/parse/Frontend.h"
#include "driver/parse/GccVersion.h"
#include "driver/parse/Generated.h"
#include "driver/parse/HiddenCode.h"
#include "driver/parse/Instantiate.h"
#include "driver/parse/PreambleGuard.h"
#include "driver/parse/Tidy.h"
#include "driver/project/CMake.h"
#include "facts/Unit.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/SemaConsumer.h"

namespace clang::nntidy::driver {
namespace {

/// Runs the same consumer as clang-tidy does, on the user's declarations alone.
class CheckConsumer : public SemaConsumer {
public:
  CheckConsumer(CompilerInstance &Compiler, const Job &Work,
                Diagnostics &Collected)
      : Compiler(Compiler), Work(Work), Collected(Collected),
        Library(Compiler.getSourceManager()) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    return Library.contains(D->getLocation()) ||
           (Work.regenerates() && D->getAsFunction() &&
            api::isGeneratedFunction(D));
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    const std::vector<Decl *> Scope = userDeclarations(Context);
    instantiateForwardedConstructors(Compiler.getSema(), Scope);
    Context.setTraversalScope(Scope);
    // After a fatal error Clang reports no more, so nothing can be trusted.
    if (!Compiler.getDiagnostics().hasFatalErrorOccurred()) {
      facts::Unit::of(Context).setErrors(Collected.errorLocations());
      if (Work.Reads)
        Collected.setPayload(Work.Reads->Read(facts::Unit::of(Context)));
      else
        Collected.addFindings(runChecks(Compiler, Work.File, Work.Options),
                              Compiler.getSourceManager());
      Collected.addLimits(facts::Unit::of(Context));
    }
  }

private:
  CompilerInstance &Compiler;
  const Job &Work;
  Diagnostics &Collected;
  api::LibraryFiles Library;
};

class CheckAction : public ASTFrontendAction {
public:
  CheckAction(const Job &Work, const Preamble *Loaded, Diagnostics &Collected)
      : Work(Work), Loaded(Loaded), Collected(Collected) {}

  const Fidelity &fidelity() const { return Verdict; }

  void ExecuteAction() override {
    // Asking reports a file that cannot be read, such as one in UTF-16. The
    // preprocessor would crash on it.
    const SourceManager &Sources = getCompilerInstance().getSourceManager();
    if (Sources.getBufferOrNone(Sources.getMainFileID()))
      ASTFrontendAction::ExecuteAction();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Preprocessor &Directives = Compiler.getPreprocessor();
    Directives.addPPCallbacks(Collected.watchIncludes(
        Compiler.getSourceManager(),
        Work.Reads ? StringRef(Work.Reads->Regenerates) : ""));
    Directives.addPPCallbacks(
        watchHiddenCode(Directives, Collected.omissions()));
    if (!Work.Command.Gcc.empty())
      Directives.addPPCallbacks(showGccVersion(Directives, Work.Command.Gcc));
    for (const auto &[Written, Found] : Work.Command.Respelled)
      Directives.getHeaderSearchInfo().AddIncludeAlias(Written, Found);
    if (Loaded)
      Directives.addPPCallbacks(std::make_unique<PreambleGuard>(
          Compiler.getSourceManager(), *Loaded, Verdict));
    return std::make_unique<CheckConsumer>(Compiler, Work, Collected);
  }

private:
  const Job &Work;
  const Preamble *Loaded;
  Diagnostics &Collected;
  Fidelity Verdict;
};

} // namespace

Analysis analyse(const Job &Work, bool FullParse, const Preamble *Loaded,
                 StringRef CacheFolder) {
  Analysis Done;
  Done.Loaded = Loaded;
  const auto Files = llvm::makeIntrusiveRefCnt<RecordingFileSystem>(
      CacheFolder.str(), Work.Unsaved);
  Diagnostics Collected(Done.Result);
  CheckAction Action(Work, Loaded, Collected);
  auto Seen = withConfiguredHeaders(withoutDeviceCode(Files));
  if (Work.regenerates())
    Seen = withoutGeneratedCode(Seen, Work.Reads->Regenerates);
  if (const auto Compiler =
          createCompiler(Work.Command, Work.File, Loaded, Seen, Collected)) {
    Compiler->getFrontendOpts().SkipFunctionBodies = !FullParse;
    Compiler->ExecuteAction(Action);
  }
  if (Loaded && !Action.fidelity().Faithful)
    return analyse(Work, FullParse, Loaded->Base, CacheFolder);
  // A missing header explains early errors, and would do so again.
  if (Loaded && Done.Result.ErrorCount > 0 &&
      Done.Result.MissingHeaders.empty() &&
      (Action.fidelity().EarlyErrors || !Loaded->isIntact() ||
       (Loaded->Base && !Loaded->Base->isIntact())))
    return analyse(Work, FullParse, nullptr, CacheFolder);
  Done.Inputs = Files->inputs();
  return Done;
}

} // namespace clang::nntidy::driver
