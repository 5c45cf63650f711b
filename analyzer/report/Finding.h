// What a run has to say.
#pragma once

#include <cstdint>
#include <set>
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

struct Edit {
  std::string File;
  /// A hash of the file as it was analysed.
  uint64_t Version = 0;
  unsigned Offset = 0, Length = 0;
  std::string Text;

  auto operator<=>(const Edit &) const = default;
  template <typename Archive> void fields(Archive &A) {
    A(File, Version, Offset, Length, Text);
  }
};

struct Fix {
  /// Empty if there is no fix.
  std::vector<Edit> Edits;
  std::string Title;
  /// The program computes and saves the same as before.
  bool IsSafe = false;

  auto operator<=>(const Fix &) const = default;
  template <typename Archive> void fields(Archive &A) {
    A(Edits, Title, IsSafe);
  }
};

struct Finding {
  Message Warning;
  std::string Check;
  /// The configuration's `WarningsAsErrors` names the check.
  bool IsError = false;
  std::vector<Message> Notes;
  Fix Cure = {};

  /// With the note that offers it.
  void dropFix();

  auto operator<=>(const Finding &) const = default;
  template <typename Archive> void fields(Archive &A) {
    A(Warning, Check, IsError, Notes, Cure);
  }
};

/// Why a file was not analysed, or only in part.
struct Problem {
  std::string File;
  std::string Summary;
  std::vector<Message> Errors;
  /// What parsed was analysed.
  bool IsPartial = false;
  /// The headers whose lack is the cause, each as the text of its `#include`.
  std::vector<Message> Missing = {};

  auto operator<=>(const Problem &) const = default;
};

struct MissingHeader {
  std::string Name;
  /// Its first `#include`, and what to say there.
  Message At;
  unsigned Files = 0;
};

/// Code that was not analysed, though nothing is wrong with it.
struct Omission {
  enum class Cause : uint8_t {
    /// The file does not include LibTorch.
    WithoutLibTorch,
    /// The configuration leaves no check on for the file, or filters it.
    SwitchedOff,
    /// A file or folder that is not read, for its name, type or place.
    LeftOut,
    /// The preprocessor removes all LibTorch code from the file.
    Preprocessed,
    /// The analysis of a class or function stopped at a limit.
    Limit,
    /// The file is vendored, ignored by git, or matches `--exclude`.
    Excluded,
    /// A source is missing from the analysis of its program, or a part of it.
    Unlinked,
  };

  std::string File;
  /// 0 for a whole file or folder.
  unsigned Line = 0;
  Cause Why = Cause::LeftOut;
  /// Follows the place in a message.
  std::string Reason;

  auto operator<=>(const Omission &) const = default;
  template <typename Archive> void fields(Archive &A) {
    A(File, Line, Why, Reason);
  }
};

struct Report {
  std::vector<Finding> Findings;
  std::vector<Problem> Problems;
  std::vector<Omission> Omissions;
  /// Files that were analysed, headers through their sources included.
  unsigned Checked = 0;

  unsigned Fixed = 0;
  /// Why each fix that failed its trial was not made.
  std::vector<Message> Dropped;
  /// Findings that the baseline holds.
  unsigned Accepted = 0;
  /// The project's files that were checked, and all that decided the result.
  std::set<std::string> Files, Inputs;
  /// A file that is analysed in part does not fail the run.
  bool AllowsPartial = false;

  bool isFailure(const Problem &Each) const {
    return !(AllowsPartial && Each.IsPartial);
  }
  bool hasFailed() const;

  /// Each one once, by name.
  std::vector<MissingHeader> missingHeaders() const;

  /// Orders everything by place, and keeps one of each fault.
  void normalize();

  /// 0 if clean, 1 with findings, 2 if something was not analysed.
  int exitCode() const;
};

} // namespace clang::nntidy::report
