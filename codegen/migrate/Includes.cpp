#include "codegen/migrate/Includes.h"

#include "api/Library.h"
#include "driver/cache/Archive.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::migrate {
namespace {

/// A directive outside all braces.
struct Directive {
  /// From the start of its line, to after its line end.
  size_t Begin, End;
  StringRef Name;
  /// What an `#include` names.
  StringRef Header;
  /// The index of the innermost branch of `#if` that holds the next line.
  size_t Branch;
};

struct Branch {
  size_t Begin, End;
  /// It ends outside all braces.
  bool IsOutside = true;
};

struct Outline {
  std::vector<Directive> Directives;
  /// The first is the whole file.
  std::vector<Branch> Branches;
  /// The line of the first token.
  size_t Start = 0;
};

} // namespace

static Outline outlineOf(const std::string &Text) {
  LangOptions Language;
  Language.LineComment = Language.CPlusPlus = Language.CPlusPlus11 =
      Language.CPlusPlus14 = Language.RawStringLiterals = true;
  Lexer Tokens({}, Language, Text.data(), Text.data(),
               Text.data() + Text.size());
  Token Next;
  const auto Advance = [&] { Tokens.LexFromRawLexer(Next); };
  const auto End = [&]() -> size_t {
    return Tokens.getBufferLocation() - Text.data();
  };
  const auto LineStart = [&] {
    return StringRef(Text)
        .take_front(End() - Next.getLength())
        .rtrim(" \t")
        .size();
  };
  Outline Found{{}, {{0, Text.size()}}};
  SmallVector<size_t> Open{0};
  Advance();
  Found.Start = LineStart();
  for (int Depth = 0; Next.isNot(tok::eof);) {
    if (Next.isNot(tok::hash) || !Next.isAtStartOfLine()) {
      Depth += Next.is(tok::l_brace) - Next.is(tok::r_brace);
      Advance();
      continue;
    }
    const size_t Begin = LineStart();
    Tokens.setParsingPreprocessorDirective(true);
    Advance();
    const StringRef Name =
        Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
    const StringRef Rest = StringRef(Text).drop_front(End()).ltrim(" \t\"<");
    while (!Next.isOneOf(tok::eod, tok::eof))
      Advance();
    const size_t After =
        std::min(Text.find('\n', End() - Next.getLength()), Text.size() - 1) +
        1;
    if ((Name == "endif" || Name.starts_with("el")) && Open.size() > 1) {
      Branch &Closed = Found.Branches[Open.pop_back_val()];
      Closed.End = Begin;
      Closed.IsOutside = Depth == 0;
    }
    if (Name.starts_with("if") || Name.starts_with("el")) {
      Open.push_back(Found.Branches.size());
      Found.Branches.push_back({After, Text.size()});
    }
    if (Depth == 0)
      Found.Directives.push_back(
          {Begin, After, Name,
           Name == "include" ? Rest.take_front(Rest.find_first_of("\">")) : "",
           Open.back()});
    Advance();
  }
  return Found;
}

std::vector<report::Edit> includesAround(const Span &Classes, StringRef Text,
                                         StringRef Generated) {
  const std::string Terminated = Text.str();
  const Outline Parts = outlineOf(Terminated);
  const auto HoldsClasses = [&](const Branch &Each) {
    return Each.Begin <= Classes.Begin && Classes.End <= Each.End;
  };
  const StringRef LineEnd = Text.detectEOL();
  std::vector<report::Edit> Edits;
  const auto Replace = [&](size_t Begin, size_t End, const Twine &New) {
    Edits.push_back({Classes.File, driver::hashOf(Text),
                     static_cast<unsigned>(Begin),
                     static_cast<unsigned>(End - Begin), New.str()});
  };

  // After LibTorch's header; or else any, or the guard.
  std::pair<int, size_t> Best{0, Parts.Start};
  bool HasRuntime = false, HasGenerated = false;
  std::string Spelling = Generated.str();
  for (const Directive &Each : Parts.Directives) {
    if (!Generated.empty() && (Each.Header == Generated ||
                               Each.Header.ends_with("/" + Generated.str()))) {
      HasGenerated |= Each.Begin >= Classes.End;
      Spelling = Each.Header;
      if (Each.Begin < Classes.End)
        Replace(Each.Begin, Each.End, "");
      continue;
    }
    if (Each.End > Classes.Begin || !HoldsClasses(Parts.Branches[Each.Branch]))
      continue;
    HasRuntime |=
        Each.Header == "nntidy/module.h" || Each.Header == "nntidy/nntidy.h";
    Best = std::max(Best, {Each.Header.empty()                     ? 0
                           : api::namesLibTorchHeader(Each.Header) ? 2
                                                                   : 1,
                           Each.End});
  }
  if (!HasRuntime)
    Replace(Best.second, Best.second, "#include <nntidy/module.h>" + LineEnd);
  if (Generated.empty() || HasGenerated)
    return Edits;

  const size_t At =
      llvm::find_if(llvm::reverse(Parts.Branches), [&](const Branch &Each) {
        return Each.IsOutside && HoldsClasses(Each);
      })->End;
  const StringRef Before = Text.take_front(At);
  const size_t LineEnds = Before.drop_front(Before.rtrim().size()).count('\n');
  std::string New;
  for (size_t Count = LineEnds; Count < 2; ++Count)
    New += LineEnd;
  Replace(At, At,
          New + "#include \"" + Spelling + "\"" + LineEnd +
              (LineEnds > 1 && At < Text.size() ? LineEnd : ""));
  return Edits;
}

} // namespace clang::nntidy::migrate
