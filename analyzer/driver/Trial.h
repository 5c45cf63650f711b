// Makes fixes in memory, and keeps those that the files are the better for.
#pragma once

#include "driver/Analysed.h"
#include "driver/Runner.h"

namespace clang::nntidy::driver {

/// Has \p Work run the default checks as well as its own. They are the judges
/// of a fix, whichever findings the user asked for.
void addJudges(Job &Work);

/// Fixes the findings of \p All, whose jobs have judges. \p Planned is the
/// report without their outcomes.
llvm::Expected<Mended> tryFixes(Runner &Work, const report::Report &Planned,
                                std::vector<Analysed> All,
                                const FixOptions &Options);

} // namespace clang::nntidy::driver
