// Tries a migration on copies in memory.
#pragma once

#include "codegen/migrate/Migration.h"
#include "driver/Check.h"

namespace clang::nntidy {

class Rehearsal {
public:
  explicit Rehearsal(driver::CheckOptions Options);

  /// Parses the paths as they are, and adds what it finds to \p Into.
  llvm::Expected<report::Report> survey(migrate::Migration &Into);

  struct Result {
    report::Patch Changes;
    /// The files that get a generated header.
    std::vector<std::string> Marked;
  };

  /// Leaves classes alone until the edited code generates, compiles as well as
  /// before, and has the same keys.
  llvm::Expected<Result> run(migrate::Migration &Moves);

private:
  /// The classes that move in one file.
  struct Home {
    migrate::Span Classes;
    /// No header of its own can hold their code.
    bool InClass = false;
  };
  /// A source or a header that was parsed, with its program.
  struct Parse {
    std::vector<std::string> Sources, Headers;
  };

  llvm::Expected<report::Report>
  read(const driver::CheckOptions &Asked,
       llvm::function_ref<void(const driver::Job &, const driver::Outcome &,
                               migrate::Survey)>
           Receive) const;
  static std::map<std::string, Home> homesOf(const migrate::Migration &Moves);
  llvm::Expected<Result> edit(migrate::Migration &Moves);
  llvm::Error verify(migrate::Migration &Moves, const report::Patch &Changes);

  driver::CheckOptions Options;
  std::vector<Parse> Parses;
  /// By file and text, and how many each source had.
  std::set<std::pair<std::string, std::string>> KnownErrors;
  std::map<std::string, unsigned> ErrorCounts;
  /// The texts that the last verification saw.
  std::map<std::string, std::string> Verified;
};

} // namespace clang::nntidy
