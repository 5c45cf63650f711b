#include "driver/parse/Operators.h"

#include "driver/Paths.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclContextInternals.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::driver {

/// What each header of `at::_ops` builds on.
constexpr StringRef Declarations = "ATen/core/ATen_fwd.h";

void skipOperatorHeaders(HeaderSearch &Search, const Flags &Command) {
  const StringRef Root = Command.folderWith(Declarations);
  if (Root.empty())
    return;
  const std::vector<std::string> Headers = listFolder(Root + "/ATen/ops");
  const auto Skip = [&](StringRef Header, StringRef Instead) {
    Search.AddIncludeAlias(("<" + Header.substr(Root.size() + 1) + ">").str(),
                           Instead);
  };
  for (const StringRef Header : Headers) {
    if (Header.ends_with("_ops.h"))
      Skip(Header, Declarations);
    if (StringRef Name = Header; Name.consume_back("_native.h")) {
      const std::string Meta = Name.str() + "_meta.h";
      Skip(Header, llvm::binary_search(Headers, Meta)
                       ? Meta.substr(Root.size() + 1)
                       : "ATen/core/Tensor.h");
    }
  }
}

/// Null if there is none.
static const DeclContext *namespaceIn(const DeclContext *Outer,
                                      StringRef Name) {
  return Outer ? Outer->lookup(&Outer->getParentASTContext().Idents.get(Name))
                     .find_first<NamespaceDecl>()
               : nullptr;
}

/// The names that were looked up or declared in `at::Name`, if it was left out.
static llvm::StringSet<> namesAskedOf(ASTContext &Context, StringRef Name) {
  llvm::StringSet<> Names;
  const DeclContext *Scope =
      namespaceIn(namespaceIn(Context.getTranslationUnitDecl(), "at"), Name);
  if (const StoredDeclsMap *Asked =
          Scope ? Scope->getPrimaryContext()->getLookupPtr() : nullptr)
    for (const auto &Each : *Asked)
      Names.insert(Each.first.getAsString());
  if (!Names.empty() && Scope->lookup(&Context.Idents.get("_LeftOut")).empty())
    Names.clear();
  return Names;
}

/// These headers are generated, with a line for each `struct TORCH_API NAME`
/// and `TORCH_API Tensor NAME(`.
static bool declaresAny(StringRef Text, const llvm::StringSet<> &Names) {
  for (StringRef Line : llvm::split(Text, '\n'))
    if (Line.consume_front("struct TORCH_API ")
            ? Names.contains(Line.split(' ').first)
            : Line.starts_with("TORCH_API ") &&
                  Names.contains(Line.split('(').first.rsplit(' ').second))
      return true;
  return false;
}

std::vector<std::string> missedOperatorHeaders(CompilerInstance &Compiler,
                                               const Flags &Command) {
  std::vector<std::string> Missed;
  for (const auto &[Space, Ending] :
       {std::pair("_ops", "_ops.h"), std::pair("native", "_native.h")}) {
    const llvm::StringSet<> Names =
        namesAskedOf(Compiler.getASTContext(), Space);
    if (Names.empty())
      continue;
    FileManager &Files = Compiler.getFileManager();
    for (std::string &Header :
         listFolder(Command.folderWith(Declarations) + "/ATen/ops")) {
      const OptionalFileEntryRef Entry = Header.ends_with(Ending)
                                             ? Files.getOptionalFileRef(Header)
                                             : std::nullopt;
      // That is known only of a header that has been included.
      if (!Entry || Compiler.getPreprocessor()
                        .getHeaderSearchInfo()
                        .isFileMultipleIncludeGuarded(*Entry))
        continue;
      if (const auto Text = Files.getBufferForFile(*Entry);
          Text && declaresAny((*Text)->getBuffer(), Names))
        Missed.push_back(std::move(Header));
    }
  }
  return Missed;
}

} // namespace clang::nntidy::driver
