#include "driver/parse/Operators.h"

#include "driver/Paths.h"

namespace clang::nntidy::driver {

void skipOperatorHeaders(HeaderSearch &Search, const Flags &Command) {
  constexpr StringRef Declarations = "ATen/core/ATen_fwd.h";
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

static bool isWord(const Token &Read, std::initializer_list<StringRef> Any) {
  return Read.is(tok::identifier) &&
         llvm::is_contained(Any, Read.getIdentifierInfo()->getName());
}

void OperatorNames::read(const Token &Next, const api::LibraryFiles &Library) {
  const std::initializer_list<StringRef> Names = {"_ops", "native"};
  if (Next.is(tok::coloncolon)
          ? isWord(Last, Names)
          : isWord(Next, Names) &&
                (Last.isOneOf(tok::kw_namespace, tok::equal) ||
                 (Last.is(tok::coloncolon) &&
                  isWord(BeforeLast, {"at", "torch"}))))
    (Library.contains(Next.getLocation()) ? InLibrary : InUserCode) = true;
  BeforeLast = std::exchange(Last, Next);
}

} // namespace clang::nntidy::driver
