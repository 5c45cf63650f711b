// `clang++ -fplugin=nntidy-clang.so`: the checks as warnings of a normal build.
#include "driver/Paths.h"
#include "driver/parse/Tidy.h"
#include "driver/project/Configuration.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Frontend/FrontendPluginRegistry.h"

namespace clang::nntidy {
namespace {

class Consumer : public ASTConsumer {
public:
  Consumer(CompilerInstance &Compiler, StringRef File)
      : Compiler(Compiler), File(File) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    if (Compiler.getDiagnostics().hasUncompilableErrorOccurred())
      return;
    llvm::Expected<driver::Configuration> Config =
        driver::Configuration::create("");
    llvm::Expected<const driver::Settings *> Chosen =
        Config ? Config->settingsFor(driver::canonical(File))
               : Config.takeError();
    if (!Chosen) {
      say({}, DiagnosticsEngine::Error,
          "nntidy: " + llvm::toString(Chosen.takeError()));
      return;
    }
    const std::vector<Decl *> Whole = Context.getTraversalScope();
    Context.setTraversalScope(driver::userDeclarations(Context));
    for (const tidy::ClangTidyError &Found :
         driver::runChecks(Compiler, File, (*Chosen)->Options))
      report(Found);
    Context.setTraversalScope(Whole);
  }

private:
  void say(SourceLocation At, DiagnosticsEngine::Level Level, StringRef Text) {
    DiagnosticsEngine &Engine = Compiler.getDiagnostics();
    Engine.Report(At, Engine.getCustomDiagID(Level, "%0")) << Text;
  }

  void report(const tidy::ClangTidyError &Found) {
    SourceManager &Sources = Compiler.getSourceManager();
    say(driver::locationOf(Found.Message, Sources),
        Found.IsWarningAsError ? DiagnosticsEngine::Error
                               : DiagnosticsEngine::Warning,
        Found.Message.Message + " [" + Found.DiagnosticName + "]");
    for (const tooling::DiagnosticMessage &Note : Found.Notes)
      say(driver::locationOf(Note, Sources), DiagnosticsEngine::Note,
          Note.Message);
  }

  CompilerInstance &Compiler;
  std::string File;
};

class Action : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    return std::make_unique<Consumer>(Compiler, File);
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  // The main action may free the tree before it generates code.
  ActionType getActionType() override { return AddBeforeMainAction; }
};

} // namespace

static const FrontendPluginRegistry::Add<Action>
    Registered("nntidy", "Finds silent faults in LibTorch programs.");

} // namespace clang::nntidy
