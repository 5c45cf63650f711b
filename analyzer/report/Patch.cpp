#include "report/Patch.h"

#include "report/Files.h"
#include "report/Text.h"
#include "report/Unsaved.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

namespace clang::nntidy::report {

using llvm::ArrayRef;
using llvm::StringRef;

namespace {

/// The places that the fixes chosen so far edit.
class Claims {
public:
  /// Lone insertions at one place go in one after the other. Any other edits
  /// that touch were each written for text that the other changes.
  bool clashWith(const Fix &Cure) const {
    return llvm::any_of(Cure.Edits, [&](const Edit &Change) {
      auto Last =
          Taken.upper_bound({Change.File, Change.Offset + Change.Length});
      if (Last == Taken.begin())
        return false;
      const auto &[Place, Other] = *--Last;
      return Place.first == Change.File && Change.Offset <= Other.End &&
             (!isLoneInsertion(Cure) || Other.Inserted.empty() ||
              Other.Inserted.contains(Change.Text));
    });
  }

  void add(const Fix &Cure) {
    for (const Edit &Change : Cure.Edits) {
      Claim &Own = Taken[{Change.File, Change.Offset}];
      Own.End = std::max(Own.End, Change.Offset + Change.Length);
      if (isLoneInsertion(Cure))
        Own.Inserted.insert(Change.Text);
    }
  }

private:
  static bool isLoneInsertion(const Fix &Cure) {
    return Cure.Edits.size() == 1 && Cure.Edits.front().Length == 0;
  }

  struct Claim {
    unsigned End = 0;
    /// The texts, if only lone insertions go here.
    std::set<StringRef> Inserted;
  };

  std::map<std::pair<StringRef, unsigned>, Claim> Taken;
};

} // namespace

std::vector<const Finding *> fixableTogether(const Report &Run, bool Unsafe) {
  std::vector<const Finding *> Chosen;
  Claims Taken;
  for (const Finding &Each : Run.Findings)
    if (!Each.Cure.Edits.empty() && (Each.Cure.IsSafe || Unsafe) &&
        !Taken.clashWith(Each.Cure)) {
      Taken.add(Each.Cure);
      Chosen.push_back(&Each);
    }
  return Chosen;
}

std::string edited(StringRef Text, size_t Begin, size_t End,
                   ArrayRef<Edit> Edits) {
  std::string Result;
  for (const Edit &Each : Edits) {
    Result += Text.slice(Begin, Each.Offset);
    Result += Each.Text;
    Begin = Each.Offset + Each.Length;
  }
  return Result + Text.slice(Begin, End).str();
}

/// The edits that do what \p First and then \p Second do. \p Middle is the text
/// that the first give and the second were made for.
static std::vector<Edit> compose(ArrayRef<Edit> First, StringRef Middle,
                                 ArrayRef<Edit> Second) {
  std::vector<Edit> Both;
  // How far the first edits so far have moved the text. It may wrap around.
  unsigned Shift = 0;
  const auto NextOfFirst = [&] {
    return First.empty() ? UINT_MAX : First.front().Offset + Shift;
  };
  while (!First.empty() || !Second.empty()) {
    const unsigned Begin = std::min(
        NextOfFirst(), Second.empty() ? UINT_MAX : Second.front().Offset);
    const unsigned Offset = Begin - Shift;
    unsigned End = Begin;
    size_t Count = 0;
    while (true) {
      if (NextOfFirst() <= End) {
        const unsigned Size = First.front().Text.size();
        End = std::max(End, NextOfFirst() + Size);
        Shift += Size - First.front().Length;
        First = First.drop_front();
      } else if (Count < Second.size() && Second[Count].Offset <= End) {
        End = std::max(End, Second[Count].Offset + Second[Count].Length);
        ++Count;
      } else {
        break;
      }
    }
    Both.push_back({"", 0, Offset, End - Shift - Offset,
                    edited(Middle, Begin, End, Second.take_front(Count))});
    Second = Second.drop_front(Count);
  }
  return Both;
}

static llvm::Expected<std::string> readUnchanged(const std::string &Path,
                                                 uint64_t Version) {
  const auto Buffer = readSource(Path);
  if (!Buffer)
    return llvm::createFileError(Path, Buffer.getError());
  if (llvm::xxh3_64bits((*Buffer)->getBuffer()) != Version)
    return llvm::createStringError(displayPath(Path) +
                                   " changed while it was analysed; run again");
  return (*Buffer)->getBuffer().str();
}

llvm::Error Patch::add(ArrayRef<const Finding *> Fixed) {
  std::vector<Edit> Changes;
  for (const Finding *Each : Fixed)
    llvm::append_range(Changes, Each->Cure.Edits);
  return add(Changes);
}

llvm::Error Patch::add(ArrayRef<Edit> Changes) {
  std::map<std::string, std::vector<Edit>> ByFile;
  for (const Edit &Change : Changes)
    ByFile[Change.File].push_back(Change);
  for (auto &[Path, Edits] : ByFile) {
    const auto [Entry, IsNew] = Files.try_emplace(Path);
    File &Own = Entry->second;
    if (IsNew) {
      if (llvm::Error Failure =
              readUnchanged(Path, Edits.front().Version).moveInto(Own.Before))
        return Failure;
      Own.After = Own.Before;
    }
    if (llvm::any_of(Edits, [&](const Edit &Each) {
          return Each.Version != Edits.front().Version;
        }))
      return llvm::createStringError(
          displayPath(Path) + " changed while it was analysed; run again");
    llvm::stable_sort(Edits, [](const Edit &A, const Edit &B) {
      return std::tie(A.Offset, A.Length) < std::tie(B.Offset, B.Length);
    });
    Own.Edits = compose(Own.Edits, Own.After, Edits);
    Own.After = edited(Own.Before, 0, Own.Before.size(), Own.Edits);
  }
  return llvm::Error::success();
}

void Patch::put(const std::string &Path, std::string Contents) {
  const auto Old = readSource(Path);
  File Whole{Old ? (*Old)->getBuffer().str() : "", std::move(Contents), {}};
  Whole.IsNew = !Old;
  Whole.Edits.push_back(
      {Path, 0, 0, static_cast<unsigned>(Whole.Before.size()), Whole.After});
  if (Whole.After != Whole.Before)
    Files[Path] = std::move(Whole);
}

llvm::Error Patch::write() const {
  std::vector<FileText> Texts;
  for (const auto &[Path, Own] : Files) {
    if (!Own.IsNew)
      if (llvm::Error Changed =
              readUnchanged(Path, llvm::xxh3_64bits(Own.Before)).takeError())
        return Changed;
    Texts.push_back({Path, Own.After});
  }
  return writeFiles(Texts);
}

} // namespace clang::nntidy::report
