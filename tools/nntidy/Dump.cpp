#include "Dump.h"

#include "ParseOptions.h"
#include "facts/Unit.h"
#include "report/Text.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy {

llvm::Expected<int> dumpState(driver::CheckOptions Options, StringRef Place) {
  const size_t Colon = Place.rfind(':');
  const StringRef File = Colon == StringRef::npos
                             ? StringRef(Options.Paths.front())
                             : Place.take_front(Colon);
  unsigned Line = 0;
  if (Place.drop_front(Colon + 1).getAsInteger(10, Line) || Line == 0)
    return llvm::createStringError("--dump-state must be LINE or FILE:LINE");
  const std::string Ending = ("/" + llvm::sys::path::filename(File)).str();
  const driver::Reader Reads{
      "dump " + Ending + ":" + std::to_string(Line), [&](facts::Unit &Facts) {
        std::string Text;
        llvm::raw_string_ostream Out(Text);
        const facts::UserCode::Watch At{Ending, Line, &Out};
        Facts.code().setWatch(&At);
        Facts.training();
        std::ignore = Facts.optimizers();
        Facts.tensors();
        Facts.code().setWatch(nullptr);
        return Text;
      }};
  std::string All;
  Options.Checks = "torch-*";
  llvm::Expected<report::Report> Run = driver::read(
      Options, Reads, [&](const driver::Job &, const driver::Outcome &Got) {
        All += Got.Payload;
      });
  prepareOutput();
  if (!Run)
    return Run.takeError();
  (llvm::outs() << All).flush();
  report::printProblems(*Run, llvm::errs());
  if (All.empty())
    remark("no run reaches a statement that begins on line " + Twine(Line) +
           " of " + File);
  return Run->exitCode();
}

} // namespace clang::nntidy
