#include "driver/parse/Generated.h"

#include "api/Marks.h"
#include "driver/cache/Inputs.h"
#include "llvm/Support/Path.h"

namespace clang::nntidy::driver {
namespace {

class UngeneratedFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  UngeneratedFileSystem(IntrusiveRefCntPtr<FileSystem> Files,
                        std::string Output)
      : ProxyFileSystem(std::move(Files)), Output(std::move(Output)) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Path) override {
    if (!isHidden(Path.str()))
      return ProxyFileSystem::openFileForRead(Path);
    const auto Status = status(Path);
    if (!Status)
      return Status.getError();
    return fileInMemory(llvm::vfs::Status::copyWithNewSize(*Status, 0),
                        llvm::MemoryBuffer::getMemBufferCopy("", Path));
  }

private:
  bool isHidden(StringRef Path) {
    if (llvm::sys::path::filename(Path) == Output)
      return true;
    if (!Path.ends_with(api::GeneratedSuffix))
      return false;
    const auto Buffer = getUnderlyingFS().getBufferForFile(Path);
    return Buffer && (*Buffer)->getBuffer().contains(api::GeneratedBanner);
  }

  std::string Output;
};

} // namespace

IntrusiveRefCntPtr<llvm::vfs::FileSystem>
withoutGeneratedCode(IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
                     std::string Output) {
  return llvm::makeIntrusiveRefCnt<UngeneratedFileSystem>(std::move(Files),
                                                          std::move(Output));
}

} // namespace clang::nntidy::driver
