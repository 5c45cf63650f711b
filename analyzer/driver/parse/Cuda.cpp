#include "driver/parse/Cuda.h"

#include "driver/Paths.h"
#include "driver/cache/Inputs.h"
#include "clang/Lex/Lexer.h"

namespace clang::nntidy::driver {
namespace {

struct Word {
  tok::TokenKind Kind;
  size_t Begin, End;
  bool InDirective;
};

} // namespace

static std::vector<Word> wordsOf(const std::string &Text) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = Language.CUDA = true;
  Lexer Raw(SourceLocation(), Language, Text.data(), Text.data(),
            Text.data() + Text.size());
  std::vector<Word> Words;
  bool InDirective = false;
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    if (Next.isAtStartOfLine())
      InDirective = Next.is(tok::hash);
    const size_t End = Raw.getBufferLocation() - Text.data();
    Words.push_back({Next.getKind(), End - Next.getLength(), End, InDirective});
  }
  return Words;
}

/// The index of the word that closes the one at \p Open, or the number of
/// words.
static size_t closerOf(ArrayRef<Word> Words, size_t Open,
                       tok::TokenKind Closer) {
  int Depth = 0;
  for (size_t I = Open; I < Words.size(); ++I) {
    Depth += (Words[I].Kind == Words[Open].Kind) - (Words[I].Kind == Closer);
    if (Depth == 0)
      return I;
  }
  return Words.size();
}

std::string hostCodeOf(StringRef Source) {
  std::string Text = Source.str();
  const std::vector<Word> Words = wordsOf(Text);
  // Line ends stay, and so do the backslashes that continue a macro.
  const auto Blank = [&](size_t First, size_t Last) {
    for (size_t I = First; I <= Last && Last < Words.size(); ++I)
      for (size_t At = Words[I].Begin; At < Words[I].End; ++At)
        if (Text[At] != '\n' && Text[At] != '\r' &&
            !Source.substr(At).starts_with("\\\n") &&
            !Source.substr(At).starts_with("\\\r"))
          Text[At] = ' ';
  };
  bool InDeviceDeclaration = false;
  for (size_t I = 0; I < Words.size(); ++I) {
    const StringRef Spelling = Source.slice(Words[I].Begin, Words[I].End);
    const bool NamesMacro =
        Words[I].InDirective && I >= 2 && Words[I - 2].Kind == tok::hash;
    size_t Last = I;
    if (NamesMacro)
      continue;
    // LibTorch declares the one for nvcc alone. The other does as well here.
    if (Spelling == "RestrictPtrTraits") {
      Text.replace(Words[I].Begin, Spelling.size(), "DefaultPtrTraits ");
      continue;
    }
    if (Spelling == "__global__" || Spelling == "__device__") {
      InDeviceDeclaration |= !Words[I].InDirective;
    } else if (Words[I].Kind == tok::lesslessless) {
      Last = closerOf(Words, I, tok::greatergreatergreater);
    } else if (Spelling == "__launch_bounds__" && I + 1 < Words.size()) {
      Last = closerOf(Words, I + 1, tok::r_paren);
    } else if (Words[I].Kind == tok::l_brace &&
               std::exchange(InDeviceDeclaration, false)) {
      Last = closerOf(Words, I++, tok::r_brace) - 1;
    } else if (!llvm::is_contained({"__host__", "__forceinline__", "__shared__",
                                    "__constant__", "__managed__"},
                                   Spelling)) {
      InDeviceDeclaration &= Words[I].Kind != tok::semi;
      continue;
    }
    Blank(I, Last);
    if (Last < Words.size())
      I = std::max(I, Last);
  }
  return Text;
}

namespace {

class HostFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Path) override {
    auto File = ProxyFileSystem::openFileForRead(Path);
    if (!File || !isCudaFile(Path.str()))
      return File;
    const auto Status = (*File)->status();
    const auto Buffer = (*File)->getBuffer(Path);
    if (!Status || !Buffer)
      return Status ? Buffer.getError() : Status.getError();
    return fileInMemory(*Status, llvm::MemoryBuffer::getMemBufferCopy(
                                     hostCodeOf((*Buffer)->getBuffer()), Path));
  }
};

} // namespace

IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withoutDeviceCode(IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files) {
  return llvm::makeIntrusiveRefCnt<HostFileSystem>(std::move(Files));
}

} // namespace clang::nntidy::driver
