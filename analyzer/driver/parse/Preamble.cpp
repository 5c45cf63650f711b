#include "driver/parse/Preamble.h"

#include "api/Library.h"
#include "driver/parse/Friends.h"
#include "driver/parse/Frontend.h"
#include "driver/parse/Operators.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/Support/Path.h"
#include <set>

namespace clang::nntidy::driver {

bool Preamble::mentions(StringRef Identifier) const {
  return llvm::binary_search(Identifiers,
                             static_cast<uint32_t>(hashOf(Identifier)));
}

bool Preamble::isIntact() const {
  const auto Buffer = llvm::MemoryBuffer::getFile(
      Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  return Buffer && hashOf((*Buffer)->getBuffer()) == Id;
}

namespace {

struct Observations {
  std::set<std::string> Searched;
  std::vector<uint32_t> Identifiers;
  bool ReachesUserCode = false;
  std::shared_ptr<PCHBuffer> Output = std::make_shared<PCHBuffer>();
};

class Observer : public PPCallbacks {
public:
  Observer(const SourceManager &Sources, Observations &Seen)
      : Sources(Sources), Library(Sources), Seen(Seen) {}

  void InclusionDirective(SourceLocation Hash, const Token &,
                          StringRef Spelling, bool Angled, CharSourceRange,
                          OptionalFileEntryRef, StringRef SearchPath, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    // A quoted header beside its includer is found before any folder is tried.
    if (Angled ||
        SearchPath != llvm::sys::path::parent_path(Sources.getFilename(Hash)))
      Seen.Searched.insert(Spelling.str());
  }

  void HasInclude(SourceLocation, StringRef Spelling, bool,
                  OptionalFileEntryRef, SrcMgr::CharacteristicKind) override {
    Seen.Searched.insert(Spelling.str());
  }

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    if (Reason == LexedFileChangeReason::EnterFile &&
        File != Sources.getMainFileID())
      Seen.ReachesUserCode |=
          !Library.contains(Sources.getLocForStartOfFile(File));
  }

private:
  const SourceManager &Sources;
  api::LibraryFiles Library;
  Observations &Seen;
};

/// Drops the work that Clang puts off until the end of a file, which it would
/// otherwise redo for the libraries in every file. It serves code generation.
class LeanGenerator : public PCHGenerator {
public:
  using PCHGenerator::PCHGenerator;

  void InitializeSema(Sema &S) override {
    PCHGenerator::InitializeSema(S);
    Semantics = &S;
  }

  void HandleTagDeclDefinition(TagDecl *Defined) override {
    if (const auto *Class = dyn_cast<CXXRecordDecl>(Defined);
        Class &&
        isTemplateInstantiation(Class->getTemplateSpecializationKind()))
      unlistFriendTemplates(*Class);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    Semantics->PendingInstantiations.clear();
    Semantics->VTableUses.clear();
    Semantics->UndefinedButUsed.clear();
    PCHGenerator::HandleTranslationUnit(Context);
  }

private:
  Sema *Semantics = nullptr;
};

class PrecompileAction : public ASTFrontendAction {
public:
  PrecompileAction(const Flags &Command, bool SkipsOperators,
                   Observations &Seen)
      : Command(Command), SkipsOperators(SkipsOperators), Seen(Seen) {}

  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    if (SkipsOperators)
      skipOperatorHeaders(Compiler.getPreprocessor().getHeaderSearchInfo(),
                          Command);
    Compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<Observer>(Compiler.getSourceManager(), Seen));
    return std::make_unique<LeanGenerator>(
        Compiler.getPreprocessor(), Compiler.getModuleCache(),
        /*OutputFile=*/"",
        /*isysroot=*/"", Seen.Output,
#if LLVM_VERSION_MAJOR >= 22
        Compiler.getCodeGenOpts(),
#endif
        ArrayRef<std::shared_ptr<ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/false,
        /*IncludeTimestamps=*/false);
  }

  void EndSourceFileAction() override {
    for (const auto &Entry :
         getCompilerInstance().getPreprocessor().getIdentifierTable())
      Seen.Identifiers.push_back(static_cast<uint32_t>(hashOf(Entry.getKey())));
  }

private:
  const Flags &Command;
  bool SkipsOperators;
  Observations &Seen;
};

} // namespace

static Preamble attempt(const Flags &Command, ArrayRef<std::string> Headers,
                        const Preamble *Base, StringRef CacheFolder,
                        bool SkipsOperators, SmallVectorImpl<char> &Bytes) {
  Preamble Result;
  Result.Headers = Headers;
  Result.Macros = Command.Macros;
  std::string Text;
  for (const std::string &Header : Headers)
    Text += "#include <" + Header + ">\n";
  if (SkipsOperators)
    Text += OperatorNamespaces;
  // The text exists only in memory, and the precompiled file keeps a copy.
  const std::string Main =
      (CacheFolder + "/llvmcache-" + Twine(hashOf(Text)) + ".h").str();

  const auto Files =
      llvm::makeIntrusiveRefCnt<RecordingFileSystem>(CacheFolder.str());
  IgnoringDiagConsumer Diagnostics;
  Observations Seen;
  // Growing would copy it several times. What stays unused costs no memory.
  Seen.Output->Data.reserve(size_t{128} << 20);
  if (const auto Compiler =
          createCompiler(Command, Main, Base, Files, Diagnostics)) {
    Compiler->getPreprocessorOpts().addRemappedFile(
        Main, llvm::MemoryBuffer::getMemBufferCopy(Text, Main).release());
    Compiler->getFrontendOpts().SkipFunctionBodies = true;
    Compiler->getLangOpts().CompilingPCH = true;

    PrecompileAction Action(Command, SkipsOperators, Seen);
    Compiler->ExecuteAction(Action);
    Result.Usable = Seen.Output->IsComplete && !Seen.ReachesUserCode &&
                    !Compiler->getDiagnostics().hasErrorOccurred();
  }
  if (Result.Usable)
    Bytes = std::move(Seen.Output->Data);
  Result.Inputs = Files->inputs();
  Result.Searched.assign(Seen.Searched.begin(), Seen.Searched.end());
  Result.Identifiers = std::move(Seen.Identifiers);
  llvm::sort(Result.Identifiers);
  return Result;
}

Preamble precompile(const Flags &Command, ArrayRef<std::string> Headers,
                    const Preamble *Base, StringRef CacheFolder,
                    SmallVectorImpl<char> &Bytes) {
  if (!Base)
    if (Preamble Lean = attempt(Command, Headers, Base, CacheFolder,
                                /*SkipsOperators=*/true, Bytes);
        Lean.Usable)
      return Lean;
  return attempt(Command, Headers, Base, CacheFolder, /*SkipsOperators=*/false,
                 Bytes);
}

} // namespace clang::nntidy::driver
