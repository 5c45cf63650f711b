#include "report/Finding.h"

#include "llvm/ADT/STLExtras.h"
#include <map>

namespace clang::nntidy::report {

void Report::normalize() {
  // Two files that include one header may word its fault differently, or add
  // other notes. Members that one macro declares share a place and differ only
  // in the first name that the message quotes.
  const auto Fault = [](const Finding &F) {
    llvm::StringRef Subject;
    if (F.Check.starts_with("torch-module-"))
      Subject =
          llvm::StringRef(F.Warning.Text).split('\'').second.split('\'').first;
    return std::tuple(llvm::StringRef(F.Warning.File), F.Warning.Line,
                      F.Warning.Column, llvm::StringRef(F.Check), Subject);
  };
  llvm::sort(Findings, [&](const Finding &A, const Finding &B) {
    if (Fault(A) != Fault(B))
      return Fault(A) < Fault(B);
    return A.Cure.Edits.empty() == B.Cure.Edits.empty() ? A < B
                                                        : B.Cure.Edits.empty();
  });
  Findings.erase(llvm::unique(Findings,
                              [&](const Finding &A, const Finding &B) {
                                return Fault(A) == Fault(B);
                              }),
                 Findings.end());
  llvm::sort(Problems);
  Problems.erase(
      llvm::unique(Problems, [](const Problem &A,
                                const Problem &B) { return A.File == B.File; }),
      Problems.end());
  llvm::sort(Omissions);
  Omissions.erase(llvm::unique(Omissions), Omissions.end());
}

void Finding::dropFix() {
  std::erase_if(Notes, [&](const Message &Note) {
    return Note.Text.ends_with(": " + Cure.Title);
  });
  Cure = {};
}

std::vector<MissingHeader> Report::missingHeaders() const {
  std::map<std::string, MissingHeader> ByName;
  for (const Problem &Each : Problems)
    for (const Message &Include : Each.Missing)
      ++ByName.try_emplace(Include.Text, Include.Text, Include)
            .first->second.Files;
  std::vector<MissingHeader> All;
  for (auto &[Name, Header] : ByName) {
    Header.At.Text = "'" + Name + "' file not found, which affects " +
                     std::to_string(Header.Files) +
                     (Header.Files == 1 ? " file" : " files");
    All.push_back(std::move(Header));
  }
  return All;
}

bool Report::hasFailed() const {
  return llvm::any_of(Problems,
                      [&](const Problem &Each) { return isFailure(Each); });
}

int Report::exitCode() const {
  if (hasFailed())
    return 2;
  return Findings.empty() ? 0 : 1;
}

} // namespace clang::nntidy::report
