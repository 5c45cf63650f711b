#include "driver/parse/Operators.h"

#include "driver/Paths.h"
#include "llvm/Support/FileSystem.h"

namespace clang::nntidy::driver {

void skipOperatorHeaders(HeaderSearch &Search, const Flags &Command) {
  constexpr StringRef Included = "ATen/core/ATen_fwd.h";
  const auto Root = llvm::find_if(Command.Folders, [&](const auto &Folder) {
    return llvm::sys::fs::exists(Folder.Path + "/" + Included);
  });
  if (Root == Command.Folders.end())
    return;
  for (const std::string &Header : listFolder(Root->Path + "/ATen/ops"))
    if (Header.ends_with("_ops.h"))
      Search.AddIncludeAlias("<" + Header.substr(Root->Path.size() + 1) + ">",
                             Included);
}

void OperatorNames::read(const Token &Next) {
  const bool IsName =
      Next.is(tok::identifier) && Next.getIdentifierInfo()->isStr("_ops");
  const bool IsColons = Next.is(tok::coloncolon);
  Seen |= (IsName && AfterColons) || (IsColons && AfterName);
  AfterName = IsName;
  AfterColons = IsColons;
}

} // namespace clang::nntidy::driver
