#include "report/Statistics.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include <map>

namespace clang::nntidy::report {

std::vector<Tally> statisticsOf(const Report &Run) {
  std::map<llvm::StringRef, Tally> ByCheck;
  for (const Finding &Each : Run.Findings) {
    Tally &Own = ByCheck[Each.Check];
    Own.Check = Each.Check;
    ++Own.Findings;
    if (!Each.Cure.Edits.empty())
      ++(Each.Cure.IsSafe ? Own.SafeFixes : Own.UnsafeFixes);
  }
  std::vector<Tally> All;
  llvm::append_range(All, llvm::make_second_range(ByCheck));
  llvm::stable_sort(All, [](const Tally &A, const Tally &B) {
    return A.Findings > B.Findings;
  });
  return All;
}

void printStatistics(const Report &Run, llvm::raw_ostream &Out) {
  const std::vector<Tally> All = statisticsOf(Run);
  size_t Longest = 0;
  for (const Tally &Each : All)
    Longest = std::max(Longest, Each.Check.size());
  for (const Tally &Each : All) {
    Out << llvm::format_decimal(Each.Findings,
                                std::to_string(All.front().Findings).size())
        << "  " << Each.Check;
    std::vector<std::string> Marks;
    for (const auto &[Fixes, Kind] :
         {std::pair(Each.SafeFixes, " safe fix"),
          std::pair(Each.UnsafeFixes, " unsafe fix")})
      if (Fixes)
        Marks.push_back(std::to_string(Fixes) + Kind +
                        (Fixes == 1 ? "" : "es"));
    if (!Marks.empty())
      Out.indent(Longest - Each.Check.size())
          << "  [" << llvm::join(Marks, ", ") << ']';
    Out << '\n';
  }
}

} // namespace clang::nntidy::report
