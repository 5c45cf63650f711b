#include "report/Files.h"

#include "report/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace clang::nntidy::report {

namespace fs = llvm::sys::fs;
using llvm::StringRef;

namespace {

/// A file whose new contents wait beside it.
struct Staged {
  std::string Path, Waiting;
  /// Null for a new file.
  std::unique_ptr<llvm::MemoryBuffer> Old;
};

} // namespace

static llvm::Error failure(StringRef Path, const llvm::Twine &Why) {
  return llvm::createStringError("cannot write " + displayPath(Path) + ": " +
                                 Why);
}

/// Where the links from \p Path end, which need not exist. Empty for what must
/// not be replaced: a pipe, a device, or an open file such as `/dev/stdout`.
static std::string replaceable(std::filesystem::path Path) {
  fs::file_status Status;
  if (const std::error_code Failure = fs::status(Path.string(), Status);
      Failure ? Failure != std::errc::no_such_file_or_directory
              : !fs::is_regular_file(Status))
    return "";
  std::error_code Ignored;
  for (Path = absolute(Path, Ignored); is_symlink(Path, Ignored);) {
    const auto Folder = canonical(Path.parent_path(), Ignored);
    if (Folder.string().starts_with("/proc/"))
      return "";
    Path = Folder / read_symlink(Path, Ignored);
  }
  return Path;
}

static std::error_code fillAndClose(int File, StringRef Contents) {
  llvm::raw_fd_ostream Out(File, /*shouldClose=*/true);
  Out << Contents;
  Out.close();
  const std::error_code Failure = Out.error();
  Out.clear_error();
  return Failure;
}

static llvm::Error writeInto(const FileText &Stream) {
  // Without O_NONBLOCK, a pipe that nothing reads would hang the run.
  const int File = ::open(Stream.Path.c_str(), O_WRONLY | O_NONBLOCK);
  if (File < 0)
    return failure(Stream.Path, errno == ENXIO
                                    ? "nothing reads from it"
                                    : llvm::errnoAsErrorCode().message());
  ::fcntl(File, F_SETFL, O_APPEND);
  if (const std::error_code Failure = fillAndClose(File, Stream.Contents))
    return failure(Stream.Path, Failure.message());
  return llvm::Error::success();
}

static llvm::Error stage(Staged &File, StringRef Contents) {
  fs::file_status Status;
  const bool Exists = !fs::status(File.Path, Status);
  if (Exists) {
    // The mode also counts for root, who may write anything.
    if (!(Status.permissions() & fs::all_write) || !fs::can_write(File.Path))
      return failure(File.Path, "it is read-only");
    auto Old = llvm::MemoryBuffer::getFileAsStream(File.Path);
    if (!Old)
      return failure(File.Path, Old.getError().message());
    File.Old = std::move(*Old);
  }
  const std::filesystem::path Folder =
      std::filesystem::path(File.Path).parent_path();
  // LLVM would also fill in each % of the folder's name.
  llvm::SmallString<32> Name;
  fs::createUniquePath(".nntidy-%%%%%%%%%%%%.tmp", Name,
                       /*MakeAbsolute=*/false);
  const std::string Waiting = Folder / Name.c_str();
  int New = -1;
  std::error_code Failure = fs::create_directories(Folder.string());
  if (!Failure)
    Failure = fs::openFileForWrite(Waiting, New, fs::CD_CreateNew);
  if (Failure)
    return failure(File.Path, Failure.message());
  File.Waiting = Waiting;
  if (Exists) {
    // Only root may give a file away, and a mounted folder may have no modes.
    std::ignore =
        fs::changeFileOwnership(New, Status.getUser(), Status.getGroup());
    std::ignore = fs::setPermissions(New, Status.permissions());
  }
  if (const std::error_code Full = fillAndClose(New, Contents))
    return failure(File.Path, Full.message());
  return llvm::Error::success();
}

static llvm::Error restore(const Staged &File) {
  if (File.Old)
    return writeFiles(FileText{File.Path, File.Old->getBuffer().str()});
  return llvm::errorCodeToError(fs::remove(File.Path));
}

static llvm::Error replaceAll(llvm::ArrayRef<Staged> Files) {
  for (const auto [Done, File] : llvm::enumerate(Files))
    if (const std::error_code Failure = fs::rename(File.Waiting, File.Path)) {
      llvm::Error All = failure(File.Path, Failure.message());
      for (const Staged &Replaced : Files.take_front(Done))
        All = llvm::joinErrors(std::move(All), restore(Replaced));
      return All;
    }
  return llvm::Error::success();
}

static llvm::Error writeStaged(llvm::ArrayRef<FileText> Files,
                               std::vector<Staged> &Ready) {
  for (const FileText &Each : Files)
    if (llvm::Error Failure =
            stage(Ready.emplace_back(Each.Path), Each.Contents))
      return Failure;
  return replaceAll(Ready);
}

llvm::Error writeFiles(llvm::ArrayRef<FileText> Files) {
  std::vector<FileText> Regular;
  for (const FileText &Each : Files)
    if (std::string Path = replaceable(Each.Path); !Path.empty())
      Regular.push_back({std::move(Path), Each.Contents});
    else if (llvm::Error Failure = writeInto(Each))
      return Failure;

  // Ctrl-C waits until the files are all old or all new.
  sigset_t All, Before;
  ::sigfillset(&All);
  ::sigprocmask(SIG_BLOCK, &All, &Before);
  std::vector<Staged> Ready;
  llvm::Error Failure = writeStaged(Regular, Ready);
  for (const Staged &Each : Ready)
    std::ignore = fs::remove(Each.Waiting);
  ::sigprocmask(SIG_SETMASK, &Before, nullptr);
  return Failure;
}

} // namespace clang::nntidy::report
