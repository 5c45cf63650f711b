#include "Generation.h"

#include "api/Marks.h"
#include "driver/cache/Archive.h"
#include "driver/parse/Diagnostics.h"
#include "facts/Unit.h"
#include "llvm/Support/Regex.h"

namespace clang::nntidy {

static std::string planFor(facts::Unit &Facts, bool InClass) {
  const SourceManager &Sources = Facts.code().context().getSourceManager();
  codegen::Plan Made = codegen::plan(Facts.code(), InClass);
  Generation::Planned Result{
      std::move(Made.Classes),
      {},
      Sources.getBufferData(Sources.getMainFileID()).str()};
  for (codegen::Fault &Each : Made.Faults)
    Result.Faults.push_back(
        driver::messageAt(Sources, Each.Site, std::move(Each.Text)));
  return driver::serialize(Result);
}

llvm::Expected<Generation> planFile(const std::string &File, StringRef Header,
                                    bool InClass,
                                    driver::CheckOptions Options) {
  Options.Paths = {File};
  const driver::Reader Reads{
      InClass ? "gen --inline" : "gen",
      [&](facts::Unit &Facts) { return planFor(Facts, InClass); },
      Header.str()};
  Generation Result;
  if (llvm::Error Failure =
          driver::read(Options, Reads,
                       [&](const driver::Job &, const driver::Outcome &Got) {
                         Result.Plan = driver::deserialize<Generation::Planned>(
                             Got.Payload);
                         Result.Inputs = Got.Headers;
                       })
              .moveInto(Result.Run))
    return Failure;
  return Result;
}

bool isGeneratedOrEmpty(StringRef Text) {
  return Text.trim().empty() ||
         llvm::Regex(("^(\xEF\xBB\xBF)?" + api::GeneratedBanner).str(),
                     llvm::Regex::Newline)
             .match(Text);
}

bool hasInlineCode(StringRef Text) {
  return llvm::Regex(R"(NNTIDY_MODULE *\([^;)]*\)[[:space:]]*\{)",
                     llvm::Regex::Newline)
      .match(Text);
}

} // namespace clang::nntidy
