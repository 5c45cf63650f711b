// The generator's parse of one file.
#pragma once

#include "codegen/Plan.h"
#include "driver/Check.h"

namespace clang::nntidy {

struct Generation {
  /// What the worker sends back.
  struct Planned {
    std::vector<codegen::ClassPlan> Classes;
    std::vector<report::Message> Faults;
    /// The text that the plan's offsets are in.
    std::string Source;

    template <typename Archive> void fields(Archive &A) {
      A(Classes, Faults, Source);
    }
  };

  /// Nothing if the file was not analysed.
  std::optional<Planned> Plan;
  report::Report Run;
  /// The project's files that were read.
  std::vector<std::string> Inputs;
};

/// Plans the code of \p File, for the header with the name \p Header, or to
/// stand in the classes.
llvm::Expected<Generation> planFile(const std::string &File, StringRef Header,
                                    bool InClass, driver::CheckOptions Options);

/// Whether \p Text, a header's contents, may be replaced.
bool isGeneratedOrEmpty(StringRef Text);

/// Whether \p Text has generated code after a mark.
bool hasInlineCode(StringRef Text);

} // namespace clang::nntidy
