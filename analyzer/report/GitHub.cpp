#include "report/Formats.h"

#include "report/Text.h"
#include "llvm/ADT/StringExtras.h"

namespace clang::nntidy::report {

using llvm::StringRef;

static std::string escaped(StringRef Text, StringRef Special) {
  std::string Result;
  for (const char C : Text)
    if (Special.contains(C))
      Result += "%" + llvm::toHex(StringRef(&C, 1));
    else
      Result += C;
  return Result;
}

static void annotate(StringRef Level, const Message &At, StringRef Title,
                     llvm::ArrayRef<Message> Details, StringRef Root,
                     llvm::raw_ostream &Out) {
  constexpr StringRef InText = "%\r\n", InProperty = "%\r\n:,";
  Out << "::" << Level
      << " file=" << escaped(pathFrom(Root, At.File), InProperty);
  if (At.Line)
    Out << ",line=" << At.Line << ",col=" << At.Column;
  std::string Text = At.Text;
  for (const Message &Each : Details)
    Text += "\n" + pathFrom(Root, Each.File) + ":" + std::to_string(Each.Line) +
            ": " + Each.Text;
  Out << ",title=" << Title << "::" << escaped(Text, InText) << '\n';
}

void printGitHub(const Report &Run, StringRef Root, llvm::raw_ostream &Out) {
  for (const Finding &Each : Run.Findings)
    annotate(Each.IsError ? "error" : "warning", Each.Warning, Each.Check,
             Each.Notes, Root, Out);
  for (const Problem &Each : Run.Problems)
    if (Each.Missing.empty())
      annotate(Run.isFailure(Each) ? "error" : "notice",
               {Each.File, 0, 0, Each.Summary, ""}, "nntidy", Each.Errors, Root,
               Out);
  for (const MissingHeader &Each : Run.missingHeaders())
    annotate(Run.AllowsPartial ? "notice" : "error", Each.At, "nntidy", {},
             Root, Out);
}

} // namespace clang::nntidy::report
