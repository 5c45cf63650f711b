#include "report/Patch.h"

#include "report/Files.h"
#include "report/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace clang::nntidy::report {

using llvm::ArrayRef;
using llvm::StringRef;

/// Lone insertions at one place go in one after the other. Any other edits that
/// touch were each written for text that the other changes.
static bool clash(const Fix &A, const Fix &B) {
  return llvm::any_of(A.Edits, [&](const Edit &One) {
    return llvm::any_of(B.Edits, [&](const Edit &Other) {
      return One.File == Other.File &&
             One.Offset <= Other.Offset + Other.Length &&
             Other.Offset <= One.Offset + One.Length &&
             (One.Length || Other.Length || A.Edits.size() > 1 ||
              B.Edits.size() > 1 || One.Text == Other.Text);
    });
  });
}

llvm::Expected<Patch> planFixes(const Report &Run, bool Unsafe) {
  Patch Changes;
  std::vector<const Fix *> Taken;
  for (const Finding &Each : Run.Findings) {
    const Fix &Cure = Each.Cure;
    if (Cure.Edits.empty() || (!Cure.IsSafe && !Unsafe) ||
        llvm::any_of(Taken,
                     [&](const Fix *Other) { return clash(Cure, *Other); }))
      continue;
    Taken.push_back(&Cure);
    for (const Edit &Change : Cure.Edits) {
      const auto [Entry, IsNew] = Changes.Files.try_emplace(Change.File);
      if (IsNew) {
        const auto Buffer = llvm::MemoryBuffer::getFile(Change.File);
        if (!Buffer)
          return llvm::createFileError(Change.File, Buffer.getError());
        Entry->second.Before = (*Buffer)->getBuffer();
      }
      if (llvm::xxh3_64bits(Entry->second.Before) != Change.Version)
        return llvm::createStringError(
            displayPath(Change.File) +
            " changed while it was analysed; run again");
      Entry->second.Edits.push_back(Change);
    }
  }
  for (auto &[Path, File] : Changes.Files)
    llvm::stable_sort(File.Edits, [](const Edit &A, const Edit &B) {
      return std::tie(A.Offset, A.Length) < std::tie(B.Offset, B.Length);
    });
  Changes.Fixes = Taken.size();
  return Changes;
}

/// \p Text from \p Begin to \p End, with \p Edits made.
static std::string edited(StringRef Text, size_t Begin, size_t End,
                          ArrayRef<Edit> Edits) {
  std::string Result;
  for (const Edit &Each : Edits) {
    Result += Text.slice(Begin, Each.Offset);
    Result += Each.Text;
    Begin = Each.Offset + Each.Length;
  }
  return Result + Text.slice(Begin, End).str();
}

llvm::Error applyPatch(const Patch &Changes) {
  for (const auto &[Path, File] : Changes.Files)
    for (const StringRef Each :
         {StringRef(Path), llvm::sys::path::parent_path(Path)})
      if (!llvm::sys::fs::can_write(Each))
        return llvm::createStringError(
            displayPath(Each) +
            " is not writable, so its fixes were not applied");
  for (const auto &[Path, File] : Changes.Files)
    if (llvm::Error Failure = writeAtomically(
            Path, edited(File.Before, 0, File.Before.size(), File.Edits)))
      return Failure;
  return llvm::Error::success();
}

using Lines = llvm::SmallVector<StringRef>;

static Lines linesOf(StringRef Text) {
  Lines All;
  while (!Text.empty()) {
    All.push_back(
        Text.take_front(std::min(Text.find('\n'), Text.size() - 1) + 1));
    Text = Text.drop_front(All.back().size());
  }
  return All;
}

static void printLine(char Mark, StringRef Line, llvm::raw_ostream &Out) {
  Out << Mark << Line;
  if (!Line.ends_with("\n"))
    Out << "\n\\ No newline at end of file\n";
}

/// A hunk is a few dozen lines, so the plain table of common runs will do.
static void printHunk(const Lines &Old, const Lines &New,
                      llvm::raw_ostream &Out) {
  std::vector Common(Old.size() + 1, std::vector<unsigned>(New.size() + 1));
  for (size_t I = Old.size(); I-- > 0;)
    for (size_t J = New.size(); J-- > 0;)
      Common[I][J] = Old[I] == New[J]
                         ? Common[I + 1][J + 1] + 1
                         : std::max(Common[I + 1][J], Common[I][J + 1]);
  for (size_t I = 0, J = 0; I < Old.size() || J < New.size();) {
    if (I < Old.size() && J < New.size() && Old[I] == New[J]) {
      printLine(' ', Old[I++], Out);
      ++J;
    } else if (J == New.size() ||
               (I < Old.size() && Common[I + 1][J] >= Common[I][J + 1])) {
      printLine('-', Old[I++], Out);
    } else {
      printLine('+', New[J++], Out);
    }
  }
}

void printPatch(const Patch &Changes, llvm::raw_ostream &Out) {
  constexpr int Context = 3;
  for (const auto &[Path, File] : Changes.Files) {
    const StringRef Text = File.Before;
    const auto Above = [&](size_t At) {
      for (int Line = 0; Line <= Context && At != StringRef::npos; ++Line)
        At = Text.rfind('\n', At);
      return At + 1;
    };
    const auto Below = [&](size_t At) {
      for (int Line = 0; Line <= Context && At < Text.size(); ++Line)
        At = std::min(Text.find('\n', At), Text.size() - 1) + 1;
      return At;
    };
    // The tab ends a name that has spaces.
    const std::string Name =
        displayPath(Path) +
        (StringRef(displayPath(Path)).contains(' ') ? "\t" : "");
    Out << "--- a/" << Name << "\n+++ b/" << Name << '\n';
    ptrdiff_t Added = 0;
    for (ArrayRef<Edit> Rest = File.Edits; !Rest.empty();) {
      const size_t Begin = Above(Rest.front().Offset);
      size_t End = Begin, Count = 0;
      for (; Count < Rest.size() && Above(Rest[Count].Offset) <= End; ++Count)
        End = Below(Rest[Count].Offset + Rest[Count].Length);
      const std::string After =
          edited(Text, Begin, End, Rest.take_front(Count));
      const Lines Old = linesOf(Text.slice(Begin, End)), New = linesOf(After);
      const ptrdiff_t First = Text.take_front(Begin).count('\n') + 1;
      Out << "@@ -" << First << ',' << Old.size() << " +" << First + Added
          << ',' << New.size() << " @@\n";
      printHunk(Old, New, Out);
      Added += std::ssize(New) - std::ssize(Old);
      Rest = Rest.drop_front(Count);
    }
  }
}

} // namespace clang::nntidy::report
