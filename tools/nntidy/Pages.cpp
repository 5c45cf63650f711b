#include "Pages.h"

#include "checks/Catalogue.h"

namespace clang::nntidy {

std::vector<report::Rule> rules() {
  static constexpr std::pair<StringRef, StringRef> Pages[] = {
#include "Pages.inc"
  };
  std::vector<report::Rule> All;
  for (const StringRef Check : checks::checkNames())
    // A page is its title, an empty line, a summary of one line, and then its
    // "Why".
    for (const auto &[Title, Text] : Pages)
      if (Title == Check)
        All.push_back({Check, Text.split("\n\n").second.split('\n').first,
                       Text.split("## Why\n\n").second.split("\n\n").first,
                       Text});
  return All;
}

} // namespace clang::nntidy
