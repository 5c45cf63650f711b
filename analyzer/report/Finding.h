// What a run has to say.
#pragma once

#include <string>
#include <vector>

namespace clang::nntidy::report {

struct Message {
  /// Canonical. Empty for a message about no place.
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
  std::string Text;
  /// The line that it points into, without its line end.
  std::string Source;

  auto operator<=>(const Message &) const = default;
  template <typename Archive> void fields(Archive &A) {
    A(File, Line, Column, Text, Source);
  }
};

struct Finding {
  Message Warning;
  std::string Check;
  /// The configuration's `WarningsAsErrors` names the check.
  bool IsError = false;
  std::vector<Message> Notes;

  auto operator<=>(const Finding &) const = default;
  template <typename Archive> void fields(Archive &A) {
    A(Warning, Check, IsError, Notes);
  }
};

/// Why a file was not analysed, or only in part.
struct Problem {
  std::string File;
  std::string Summary;
  std::vector<Message> Errors;

  auto operator<=>(const Problem &) const = default;
};

struct Report {
  std::vector<Finding> Findings;
  std::vector<Problem> Problems;
  /// Files that were analysed, headers through their sources included.
  unsigned Checked = 0;
  unsigned WithoutLibTorch = 0;
  /// Files for which the configuration leaves no check on, or that it filters.
  unsigned SwitchedOff = 0;

  /// Orders everything by place, and keeps one of each fault.
  void normalize();

  /// 0 if clean, 1 with findings, 2 if something was not analysed.
  int exitCode() const;
};

} // namespace clang::nntidy::report
