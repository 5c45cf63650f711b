#include "driver/parse/Operators.h"

#include "driver/Paths.h"

namespace clang::nntidy::driver {

void skipOperatorHeaders(HeaderSearch &Search, const Flags &Command) {
  constexpr StringRef Included = "ATen/core/ATen_fwd.h";
  const StringRef Root = Command.folderWith(Included);
  if (Root.empty())
    return;
  for (const std::string &Header : listFolder(Root + "/ATen/ops"))
    if (Header.ends_with("_ops.h"))
      Search.AddIncludeAlias("<" + Header.substr(Root.size() + 1) + ">",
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
