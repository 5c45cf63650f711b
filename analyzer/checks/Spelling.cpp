#include "checks/Spelling.h"

#include "clang/Basic/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"

namespace clang::nntidy::checks {

static unsigned slipsBetween(StringRef Typed, StringRef Known) {
  const unsigned Edits = Known.edit_distance_insensitive(Typed);
  // Two letters that change places are one slip.
  return Edits == 2 && std::ranges::is_permutation(Typed, Known) ? 1 : Edits;
}

StringRef nearMiss(StringRef Typed, ArrayRef<StringRef> Known) {
  if (Typed.size() < 3 || Known.empty())
    return "";
  const StringRef Nearest =
      *llvm::min_element(Known, [&](StringRef A, StringRef B) {
        return std::pair(slipsBetween(Typed, A), A) <
               std::pair(slipsBetween(Typed, B), B);
      });
  if (slipsBetween(Typed, Nearest) <= (Typed.size() < 7 ? 1U : 2U))
    return Nearest;
  const auto IsLongForm = [&](StringRef Name) {
    return Name.starts_with(Typed) || Name.ends_with(("-" + Typed).str());
  };
  return llvm::count_if(Known, IsLongForm) == 1
             ? *llvm::find_if(Known, IsLongForm)
             : "";
}

} // namespace clang::nntidy::checks
