// Collects what goes wrong in a parse, and what the checks say.
#pragma once

#include "clang-tidy/ClangTidyDiagnosticConsumer.h"
#include "driver/parse/FileLog.h"

namespace clang::nntidy::driver {

class Diagnostics : public DiagnosticConsumer {
public:
  Diagnostics(Outcome &Result, FileLog &Log) : Result(Result), Log(Log) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override;

  /// The places in the user's code that an error is at or comes from.
  const std::vector<SourceLocation> &errorLocations() const {
    return Locations;
  }

  void addFindings(ArrayRef<tidy::ClangTidyError> Findings,
                   SourceManager &Sources);

  /// Records where the analyses of \p Facts stopped at a limit.
  void addLimits(facts::Unit &Facts);

private:
  Outcome &Result;
  FileLog &Log;
  std::vector<SourceLocation> Locations;
  bool LastErrorInLibrary = false;
};

} // namespace clang::nntidy::driver
