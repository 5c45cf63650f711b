// Prints a patch as a unified diff.
#include "report/Formats.h"

#include "report/Patch.h"
#include "report/Text.h"

namespace clang::nntidy::report {

using llvm::ArrayRef;
using llvm::StringRef;

namespace {

/// Whole lines that give way to others.
struct Change {
  /// The old lines, counting from 0.
  size_t Begin, End;
  std::vector<std::string> New;
};

} // namespace

/// With their line ends.
static std::vector<StringRef> linesOf(StringRef Text) {
  std::vector<StringRef> All;
  while (!Text.empty()) {
    All.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size() - 1) + 1));
    Text = Text.drop_front(All.back().size());
  }
  return All;
}

static std::vector<Change> changesOf(const Patch::File &File,
                                     ArrayRef<StringRef> Old) {
  const auto LineOf = [&](size_t Offset) -> size_t {
    return llvm::upper_bound(Old, File.Before.data() + Offset,
                             [](const char *At, StringRef Line) {
                               return At < Line.data();
                             }) -
           Old.begin() - 1;
  };
  std::vector<Change> All;
  for (ArrayRef<Edit> Rest = File.Edits; !Rest.empty();) {
    size_t Begin = LineOf(Rest.front().Offset), End = Begin + 1, Count = 0;
    for (; Count < Rest.size() && LineOf(Rest[Count].Offset) < End; ++Count)
      End = LineOf(Rest[Count].Offset + Rest[Count].Length) + 1;
    const std::string Text =
        edited(File.Before, Old[Begin].begin() - File.Before.data(),
               Old[End - 1].end() - File.Before.data(), Rest.take_front(Count));
    Rest = Rest.drop_front(Count);
    const std::vector<StringRef> Lines = linesOf(Text);
    ArrayRef<StringRef> New = Lines;
    for (; Begin < End && !New.empty() && Old[Begin] == New.front(); ++Begin)
      New = New.drop_front();
    for (; Begin < End && !New.empty() && Old[End - 1] == New.back(); --End)
      New = New.drop_back();
    if (All.empty() || All.back().End != Begin)
      All.push_back({Begin, End, {}});
    All.back().End = End;
    for (const StringRef Line : New)
      All.back().New.push_back(Line.str());
  }
  return All;
}

static void printLine(char Mark, StringRef Line, llvm::raw_ostream &Out) {
  Out << Mark << Line;
  if (!Line.ends_with("\n"))
    Out << "\n\\ No newline at end of file\n";
}

static void printHunks(const Patch::File &File, llvm::raw_ostream &Out) {
  constexpr size_t Context = 3;
  const std::vector<StringRef> Old = linesOf(File.Before);
  if (Old.empty()) {
    const std::vector<StringRef> New = linesOf(File.After);
    Out << "@@ -0,0 +1," << New.size() << " @@\n";
    for (const StringRef Line : New)
      printLine('+', Line, Out);
    return;
  }
  const std::vector<Change> All = changesOf(File, Old);
  size_t Added = 0, Removed = 0;
  for (ArrayRef<Change> Rest = All; !Rest.empty();) {
    size_t Count = 1;
    while (Count < Rest.size() &&
           Rest[Count].Begin <= Rest[Count - 1].End + (2 * Context))
      ++Count;
    const ArrayRef<Change> Hunk = Rest.take_front(Count);
    Rest = Rest.drop_front(Count);
    size_t Line = std::max(Hunk.front().Begin, Context) - Context;
    const size_t End = std::min(Hunk.back().End + Context, Old.size());
    const size_t NewBegin = Line + Added - Removed;
    for (const Change &Each : Hunk) {
      Added += Each.New.size();
      Removed += Each.End - Each.Begin;
    }
    Out << "@@ -" << Line + 1 << ',' << End - Line << " +" << NewBegin + 1
        << ',' << End + Added - Removed - NewBegin << " @@\n";
    for (const Change &Each : Hunk) {
      for (; Line < Each.End; ++Line)
        printLine(Line < Each.Begin ? ' ' : '-', Old[Line], Out);
      for (const std::string &New : Each.New)
        printLine('+', New, Out);
    }
    for (; Line < End; ++Line)
      printLine(' ', Old[Line], Out);
  }
}

void printDiff(const Patch &Changes, llvm::raw_ostream &Out) {
  for (const auto &[Path, File] : Changes.files()) {
    // The tab ends a name that has spaces.
    const std::string Name =
        displayPath(Path) +
        (StringRef(displayPath(Path)).contains(' ') ? "\t" : "");
    Out << "--- " << (File.IsNew ? "/dev/null" : "a/" + Name) << "\n+++ b/"
        << Name << '\n';
    printHunks(File, Out);
  }
}

} // namespace clang::nntidy::report
