#include "driver/parse/GccVersion.h"

#include "api/Library.h"

namespace clang::nntidy::driver {
namespace {

class VersionSwitch : public PPCallbacks {
public:
  VersionSwitch(Preprocessor &Directives, llvm::VersionTuple Version)
      : Directives(Directives), Library(Directives.getSourceManager()),
        Version(Version) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind, FileID,
                        SourceLocation) override {
    const SourceManager &Sources = Directives.getSourceManager();
    // Clang's own definitions are read, from no file, after the main file is
    // first entered.
    HasDefinitions |= !Sources.getFileEntryRefForID(File);
    const bool IsUsers =
        HasDefinitions && !Library.contains(Sources.getLocForStartOfFile(File));
    if (IsUsers == std::exchange(ShowsGcc, IsUsers))
      return;
    const llvm::VersionTuple Shown =
        IsUsers ? Version : llvm::VersionTuple(4, 2, 1);
    define("__GNUC__", Shown.getMajor());
    define("__GNUG__", Shown.getMajor());
    define("__GNUC_MINOR__", Shown.getMinor().value_or(1));
    define("__GNUC_PATCHLEVEL__", Shown.getSubminor().value_or(0));
  }

private:
  void define(StringRef Name, unsigned Value) {
    Token Number;
    Number.startToken();
    Number.setKind(tok::numeric_constant);
    Directives.CreateString(std::to_string(Value), Number);
    MacroInfo *Macro = Directives.AllocateMacroInfo(Number.getLocation());
    Macro->setDefinitionEndLoc(Number.getLocation());
    Macro->setTokens({Number}, Directives.getPreprocessorAllocator());
    Directives.appendDefMacroDirective(Directives.getIdentifierInfo(Name),
                                       Macro);
  }

  Preprocessor &Directives;
  api::LibraryFiles Library;
  llvm::VersionTuple Version;
  bool HasDefinitions = false, ShowsGcc = false;
};

} // namespace

std::unique_ptr<PPCallbacks> showGccVersion(Preprocessor &Directives,
                                            llvm::VersionTuple Version) {
  return std::make_unique<VersionSwitch>(Directives, Version);
}

} // namespace clang::nntidy::driver
