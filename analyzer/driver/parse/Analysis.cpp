#include "driver/parse/Analysis.h"

#include "api/Library.h"
#include "api/Marks.h"
#include "driver/parse/Callers.h"
#include "driver/parse/Cuda.h"
#include "driver/parse/Diagnostics.h"
#include "driver/parse/Frontend.h"
#include "driver/parse/GccVersion.h"
#include "driver/parse/Generated.h"
#include "driver/parse/HiddenCode.h"
#include "driver/parse/Instantiate.h"
#include "driver/parse/Joint.h"
#include "driver/parse/LazyReader.h"
#include "driver/parse/Operators.h"
#include "driver/parse/PreambleGuard.h"
#include "driver/parse/Tidy.h"
#include "driver/project/CMake.h"
#include "driver/repair/LoopLabels.h"
#include "driver/repair/Repair.h"
#include "facts/Unit.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/SemaConsumer.h"

namespace clang::nntidy::driver {
namespace {

/// What a parse gathers as it goes.
struct Record {
  explicit Record(const Job &Work) : Log(Work) {}

  Outcome Result;
  FileLog Log;
  Diagnostics Collected{Result, Log};
  Fidelity Verdict;
  std::vector<std::string> MissedOperators;
  std::vector<std::string> Misfits;
};

/// Runs the same consumer as clang-tidy does, on the user's declarations alone.
class CheckConsumer : public SemaConsumer {
public:
  CheckConsumer(CompilerInstance &Compiler, const Job &Work, Record &Into)
      : Compiler(Compiler), Work(Work), Into(Into),
        Library(Compiler.getSourceManager()) {
    if (!Work.Members.empty())
      Joint.emplace(Work, Compiler.getPreprocessor());
  }

  void InitializeSema(Sema &Semantics) override {
    if (Joint)
      Joint->start(Semantics);
    Compiler.getPreprocessor().setTokenWatcher(
        [this, &Semantics](const Token &Next) {
          Unknown.look(Semantics.CurContext);
          Loops.read(Next);
          if (Joint)
            Joint->read(Next, Semantics.CurContext);
        });
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    return Library.contains(D->getLocation()) ||
           (Work.regenerates() && D->getAsFunction() &&
            api::isGeneratedFunction(D));
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    if (Joint && Group.isSingleDecl())
      Joint->parsed(Group.getSingleDecl());
    return true;
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    const std::vector<Decl *> Scope = userDeclarations(Context);
    instantiateForwardedConstructors(Compiler.getSema(), Scope);
    if (Context.getExternalSource())
      Into.MissedOperators = missedOperatorHeaders(Compiler, Work.Command);
    if (Joint)
      Into.Misfits = Joint->finish();
    Context.setTraversalScope(Scope);
    // After a fatal error Clang reports no more, so nothing can be trusted.
    if (Compiler.getDiagnostics().hasFatalErrorOccurred())
      return;
    if (!Into.MissedOperators.empty())
      return;
    facts::Unit &Facts = facts::Unit::of(Context);
    if (Into.Collected.getNumErrors() > 0 || Into.Log.lacksHeaders())
      Facts.setDamage(
          repair(Scope, {Context, Into.Collected.errorLocations(), Into.Log},
                 Unknown));
    if (Work.Reads) {
      Into.Result.Payload = Work.Reads->Read(Facts);
    } else {
      Into.Collected.addFindings(runChecks(Compiler, Work.File, Work.Options),
                                 Compiler.getSourceManager());
      describeCallers(Facts, Into.Result);
    }
    Into.Collected.addLimits(Facts);
    Into.Result.WasAnalysed = true;
  }

private:
  CompilerInstance &Compiler;
  const Job &Work;
  Record &Into;
  api::LibraryFiles Library;
  std::optional<JointParse> Joint;
  UnknownTypes Unknown;
  LoopLabels Loops{Compiler.getPreprocessor()};
};

class CheckAction : public ASTFrontendAction {
public:
  CheckAction(const Job &Work, const Preamble *Loaded, Record &Into)
      : Work(Work), Loaded(Loaded), Into(Into) {}

  void ExecuteAction() override {
    readLazily(getCompilerInstance());
    // Asking reports a file that cannot be read, such as one in UTF-16. The
    // preprocessor would crash on it.
    const SourceManager &Sources = getCompilerInstance().getSourceManager();
    if (Sources.getBufferOrNone(Sources.getMainFileID()))
      ASTFrontendAction::ExecuteAction();
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Preprocessor &Directives = Compiler.getPreprocessor();
    Directives.addPPCallbacks(Into.Log.watch(Compiler.getSourceManager()));
    Directives.addPPCallbacks(
        watchHiddenCode(Directives, Into.Result.Omissions));
    if (!Work.Command.Gcc.empty())
      Directives.addPPCallbacks(showGccVersion(Directives, Work.Command.Gcc));
    for (const auto &[Written, Found] : Work.Command.Respelled)
      Directives.getHeaderSearchInfo().AddIncludeAlias(Written, Found);
    if (Loaded)
      Directives.addPPCallbacks(std::make_unique<PreambleGuard>(
          Compiler.getSourceManager(), *Loaded, Into.Verdict));
    return std::make_unique<CheckConsumer>(Compiler, Work, Into);
  }

private:
  const Job &Work;
  const Preamble *Loaded;
  Record &Into;
};

} // namespace

/// \p Operators are headers that the preamble leaves out and the file needs.
static Analysis analyseWith(std::vector<std::string> Operators, const Job &Work,
                            bool FullParse, const Preamble *Loaded,
                            StringRef CacheFolder) {
  const auto Files = llvm::makeIntrusiveRefCnt<RecordingFileSystem>(
      CacheFolder.str(), Work.Unsaved);
  Record Parsed(Work);
  CheckAction Action(Work, Loaded, Parsed);
  auto Seen = withConfiguredHeaders(withoutDeviceCode(Files));
  if (Work.regenerates())
    Seen = withoutGeneratedCode(Seen, Work.Reads->Regenerates);
  const std::string Main = Work.File + (Work.Members.empty() ? "" : ".program");
  Flags Command = Work.Command;
  Command.Forced.insert(Command.Forced.begin(), Operators.begin(),
                        Operators.end());
  if (const auto Compiler = createCompiler(std::move(Command), Main, Loaded,
                                           Seen, Parsed.Collected)) {
    if (!Work.Members.empty())
      Compiler->getPreprocessorOpts().addRemappedFile(
          Main, llvm::MemoryBuffer::getMemBufferCopy(jointText(Work), Main)
                    .release());
    Compiler->getFrontendOpts().SkipFunctionBodies = !FullParse;
    Compiler->ExecuteAction(Action);
  }
  if (Loaded && !Parsed.Verdict.Faithful)
    return analyse(Work, FullParse, Loaded->Base, CacheFolder);
  if (!Parsed.MissedOperators.empty()) {
    // Including them has not helped if one is missed again.
    if (llvm::is_contained(Operators, Parsed.MissedOperators.front()))
      return analyse(Work, FullParse, nullptr, CacheFolder);
    llvm::append_range(Operators, Parsed.MissedOperators);
    return analyseWith(std::move(Operators), Work, FullParse, Loaded,
                       CacheFolder);
  }
  // A missing header explains early errors, and would do so again. A source of
  // a program that has errors is parsed alone as well.
  if (Loaded && Parsed.Collected.getNumErrors() > 0 &&
      !Parsed.Log.lacksHeaders() &&
      ((Parsed.Verdict.EarlyErrors && Work.Members.empty()) ||
       !Loaded->isIntact() || (Loaded->Base && !Loaded->Base->isIntact())))
    return analyse(Work, FullParse, nullptr, CacheFolder);
  Parsed.Log.finish(Parsed.Result);
  for (const auto &[Source, Misfit] :
       llvm::zip(Parsed.Result.Readings, Parsed.Misfits))
    Source.Misfit = Misfit;
  return {std::move(Parsed.Result), Files->inputs(), Loaded};
}

Analysis analyse(const Job &Work, bool FullParse, const Preamble *Loaded,
                 StringRef CacheFolder) {
  return analyseWith({}, Work, FullParse, Loaded, CacheFolder);
}

} // namespace clang::nntidy::driver
