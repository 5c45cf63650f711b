#include "driver/parse/Cuda.h"

#include "driver/Paths.h"
#include "driver/cache/Inputs.h"
#include "driver/parse/Words.h"

namespace clang::nntidy::driver {

std::string hostCodeOf(StringRef Source) {
  std::string Text = Source.str();
  const std::vector<Word> Words = wordsIn(Source);
  const auto OffsetOf = [&](const char *At) { return At - Source.data(); };
  // Line ends stay, and so do the backslashes that continue a macro.
  const auto Blank = [&](size_t First, size_t Last) {
    for (size_t I = First; I <= Last && Last < Words.size(); ++I)
      for (const char &Each : Words[I].Text)
        if (const StringRef Rest = Source.substr(OffsetOf(&Each));
            Each != '\n' && Each != '\r' && !Rest.starts_with("\\\n") &&
            !Rest.starts_with("\\\r"))
          Text[OffsetOf(&Each)] = ' ';
  };
  bool InDeviceDeclaration = false;
  for (size_t I = 0; I < Words.size(); ++I) {
    const StringRef Spelling = Words[I].Text;
    const bool NamesMacro =
        Words[I].InDirective && I >= 2 && Words[I - 2].is(tok::hash);
    size_t Last = I;
    if (NamesMacro)
      continue;
    // LibTorch declares the one for nvcc alone. The other does as well here.
    if (Spelling == "RestrictPtrTraits") {
      Text.replace(OffsetOf(Spelling.data()), Spelling.size(),
                   "DefaultPtrTraits ");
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
