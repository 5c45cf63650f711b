#include "facts/Conditionals.h"

#include "clang/Lex/Lexer.h"

namespace clang::nntidy::facts {

const Conditionals::File &Conditionals::read(FileID Id) {
  const auto [Entry, IsNew] = Files.try_emplace(Id);
  File &Found = Entry->second;
  if (!IsNew)
    return Found;
  const SourceManager &Sources = Context.getSourceManager();
  Lexer Tokens(Id, Sources.getBufferOrFake(Id), Sources, Context.getLangOpts());
  SmallVector<unsigned> Open;
  bool IsDirective = false;
  for (Token Next; Tokens.LexFromRawLexer(Next), Next.isNot(tok::eof);
       IsDirective = Next.is(tok::hash) && Next.isAtStartOfLine()) {
    if (Next.isNot(tok::raw_identifier))
      continue;
    const StringRef Word = Next.getRawIdentifier();
    if (!IsDirective) {
      if (Open.empty())
        continue;
      SmallVector<unsigned, 1> &Holders = Found.Words[Word];
      if (Holders.empty() || Holders.back() != Open.back())
        Holders.push_back(Open.back());
      continue;
    }
    const unsigned Offset = Sources.getFileOffset(Next.getLocation());
    if ((Word == "endif" || Word.starts_with("el")) && !Open.empty())
      Found.Branches[Open.pop_back_val()].End = Offset;
    if (Word.starts_with("if") || Word.starts_with("el")) {
      Open.push_back(Found.Branches.size());
      Found.Branches.push_back({Offset, Offset});
    }
  }
  return Found;
}

bool Conditionals::within(SourceRange Range) {
  const SourceManager &Sources = Context.getSourceManager();
  const auto [Id, Begin] = Sources.getDecomposedExpansionLoc(Range.getBegin());
  const std::vector<Branch> &All = read(Id).Branches;
  const auto Next = llvm::partition_point(
      All, [&](const Branch &Each) { return Each.Begin < Begin; });
  return Next != All.end() &&
         Next->Begin < Sources.getDecomposedExpansionLoc(Range.getEnd()).second;
}

bool Conditionals::mention(StringRef Name, SourceLocation Site) {
  const auto [Id, Offset] =
      Context.getSourceManager().getDecomposedExpansionLoc(Site);
  const File &Text = read(Id);
  return llvm::any_of(Text.Words.lookup(Name), [&](unsigned Index) {
    return Offset < Text.Branches[Index].Begin ||
           Text.Branches[Index].End < Offset;
  });
}

} // namespace clang::nntidy::facts
