#include "report/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"
#include <set>

namespace clang::nntidy::report {

using llvm::raw_ostream;
using llvm::StringRef;
using llvm::Twine;

std::string pathFrom(StringRef Root, StringRef Path) {
  Path.consume_front((Root.rtrim('/') + "/").str());
  return Path.str();
}

std::string displayPath(StringRef Path) {
  static const std::string Here = [] {
    llvm::SmallString<256> Folder;
    return llvm::sys::fs::current_path(Folder) ? "" : std::string(Folder) + "/";
  }();
  Path.consume_front(Here);
  return Path.str();
}

std::string uriOf(StringRef Path) {
  std::string Uri = Path.starts_with("/") ? "file://" : "";
  for (const char C : Path)
    if (llvm::isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + llvm::toHex(StringRef(&C, 1));
  return Uri;
}

static void printSource(const Message &At, raw_ostream &Out) {
  // Generated code can have lines that would fill the screen.
  constexpr size_t MaxLength = 400;
  if (At.Source.empty() || At.Source.size() > MaxLength)
    return;
  std::string Shown = At.Source;
  for (char &C : Shown)
    if (static_cast<unsigned char>(C) < ' ')
      C = ' ';
  const StringRef Before = StringRef(Shown).take_front(At.Column - 1);
  const int Width = llvm::sys::unicode::columnWidthUTF8(Before);
  Out << llvm::format_decimal(At.Line, 5) << " | " << Shown << "\n      | ";
  Out.indent(Width < 0 ? Before.size() : Width);
  Out.changeColor(raw_ostream::GREEN, /*Bold=*/true) << '^';
  Out.resetColor() << '\n';
}

static void print(const Message &M, StringRef Level, raw_ostream::Colors Colour,
                  StringRef Check, raw_ostream &Out) {
  Out.changeColor(raw_ostream::SAVEDCOLOR, /*Bold=*/true);
  if (M.File.empty())
    Out << "nntidy: ";
  else
    Out << displayPath(M.File) << ':' << M.Line << ':' << M.Column << ": ";
  Out.changeColor(Colour, /*Bold=*/true) << Level << ": ";
  Out.resetColor() << M.Text;
  if (!Check.empty())
    Out << " [" << Check << ']';
  Out << '\n';
  printSource(M, Out);
}

void printWarning(const Message &Said, raw_ostream &Out) {
  print(Said, "warning", raw_ostream::MAGENTA, "", Out);
}

void printNote(const Message &Said, raw_ostream &Out) {
  print(Said, "note", raw_ostream::CYAN, "", Out);
}

void printFindings(const Report &Run, raw_ostream &Out) {
  for (const Finding &F : Run.Findings) {
    print(F.Warning, F.IsError ? "error" : "warning",
          F.IsError ? raw_ostream::RED : raw_ostream::MAGENTA, F.Check, Out);
    for (const Message &Note : F.Notes)
      printNote(Note, Out);
  }
}

static std::string count(size_t Number, StringRef Noun) {
  return std::to_string(Number) + " " + Noun.str() + (Number == 1 ? "" : "s");
}

static void printProblem(const Message &At, bool Fails, raw_ostream &Out) {
  print(At, Fails ? "error" : "note",
        Fails ? raw_ostream::RED : raw_ostream::CYAN, "", Out);
}

static Message about(const Problem &First, size_t Files, const Twine &Text) {
  const std::string Others =
      Files > 1 ? " and " + std::to_string(Files - 1) + " more" : "";
  return {"", 0, 0, (displayPath(First.File) + Others + ": " + Text).str(), ""};
}

static bool lacksHeaders(const Problem &Each) { return !Each.Missing.empty(); }

static void printMissingHeaders(const Report &Run, raw_ostream &Out) {
  const std::vector<MissingHeader> Headers = Run.missingHeaders();
  if (Headers.empty())
    return;
  for (const MissingHeader &Each : Headers)
    printProblem({Each.At.File, Each.At.Line, Each.At.Column, Each.At.Text, ""},
                 !Run.AllowsPartial, Out);
  printProblem(
      about(*llvm::find_if(Run.Problems, lacksHeaders),
            llvm::count_if(Run.Problems, lacksHeaders),
            "analysed only in part, for lack of " +
                count(Headers.size(), "header") + "; " + AdviceOnHeaders +
                (Run.AllowsPartial ? ""
                                   : ", or accept that with --allow-partial")),
      !Run.AllowsPartial, Out);
}

void printProblems(const Report &Run, raw_ostream &Out) {
  std::set<Message> Printed;
  for (auto P = Run.Problems.begin(); P != Run.Problems.end();) {
    // One bad configuration may cost a thousand files.
    const auto Next = std::find_if(
        std::next(P), Run.Problems.end(), [&](const Problem &Other) {
          return Other.Summary != P->Summary ||
                 !StringRef(P->Summary).starts_with("not analysed: ");
        });
    if (!lacksHeaders(*P)) {
      for (const Message &Error : P->Errors)
        if (Printed.insert(Error).second)
          printProblem(Error, Run.isFailure(*P), Out);
      printProblem(about(*P, Next - P, P->Summary), Run.isFailure(*P), Out);
    }
    P = Next;
  }
  printMissingHeaders(Run, Out);
}

void printDropped(const Report &Run, raw_ostream &Out) {
  for (const Message &Each : Run.Dropped)
    printNote(Each, Out);
}

void printOmissions(const Report &Run, raw_ostream &Out) {
  for (const Omission &Each : Run.Omissions) {
    Out << "nntidy: " << displayPath(Each.File);
    if (Each.Line)
      Out << ':' << Each.Line;
    Out << ": " << Each.Reason << '\n';
  }
}

void printSummary(const Report &Run, raw_ostream &Out) {
  Out << "nntidy: "
      << (Run.Findings.empty() ? "no findings"
                               : count(Run.Findings.size(), "finding"))
      << " in " << count(Run.Checked, "file");
  if (Run.Accepted)
    Out << "; " << Run.Accepted << " in the baseline";
  if (Run.Fixed)
    Out << "; " << Run.Fixed << " fixed";
  if (!Run.Dropped.empty())
    Out << "; " << Run.Dropped.size()
        << (Run.Dropped.size() == 1 ? " fix" : " fixes") << " dropped";
  for (const bool Safe : {true, false})
    if (const size_t Fixable =
            llvm::count_if(Run.Findings, [&](const Finding &F) {
              return !F.Cure.Edits.empty() && F.Cure.IsSafe == Safe;
            }))
      Out << "; " << Fixable << " fixable with --fix"
          << (Safe ? "" : " --unsafe-fixes");
  if (!Run.Problems.empty())
    Out << "; " << count(Run.Problems.size(), "file") << " not fully analysed";
  const auto Tell = [&](Omission::Cause Why, StringRef Noun, StringRef Rest) {
    if (const size_t Number =
            llvm::count_if(Run.Omissions, [&](const Omission &Each) {
              return Each.Why == Why;
            }))
      Out << "; " << count(Number, Noun) << ' ' << Rest;
  };
  using enum Omission::Cause;
  Tell(WithoutLibTorch, "file", "without LibTorch skipped");
  Tell(SwitchedOff, "file", "left out by .clang-tidy");
  Tell(Excluded, "file", "skipped as vendored, ignored or excluded");
  Tell(LeftOut, "path", "left out (see --verbose)");
  Tell(Preprocessed, "file", "with all LibTorch code switched off by #if");
  Tell(Unlinked, "file", "not fully linked (see --verbose)");
  Tell(Limit, "analysis limit", "reached (see --verbose)");
  Out << '\n';
}

} // namespace clang::nntidy::report
