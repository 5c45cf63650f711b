// Collects what goes wrong in a parse, and what the checks say.
#pragma once

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "driver/Job.h"
#include "clang/Lex/PPCallbacks.h"

namespace clang::nntidy::driver {

report::Message messageAt(const SourceManager &Sources, SourceLocation Location,
                          std::string Text);

class Diagnostics : public DiagnosticConsumer {
public:
  explicit Diagnostics(Outcome &Result) : Result(Result) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override;

  /// Lets the parse go on past a missing header, which Clang takes to be fatal,
  /// and notes each header that is missed or read. One named \p Regenerated
  /// need not exist.
  std::unique_ptr<PPCallbacks> watchIncludes(const SourceManager &Sources,
                                             StringRef Regenerated);

  std::vector<report::Omission> &omissions() { return Result.Omissions; }

  void setPayload(std::string Bytes) { Result.Payload = std::move(Bytes); }

  /// The places in the user's code that an error is at or comes from.
  const std::vector<SourceLocation> &errorLocations() const {
    return Locations;
  }

  void addFindings(ArrayRef<tidy::ClangTidyError> Findings,
                   SourceManager &Sources);

  /// Records where the analyses of \p Facts stopped at a limit.
  void addLimits(facts::Unit &Facts);

private:
  void addError(report::Message Error);

  Outcome &Result;
  std::vector<SourceLocation> Locations;
  bool LastErrorInLibrary = false;
};

} // namespace clang::nntidy::driver
