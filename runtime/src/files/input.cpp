#include "input.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace nntidy::detail {

Input::Input(const std::filesystem::path &path) : Input() {
  // Opening a pipe would otherwise wait for a writer.
  file_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status{};
  if (file_ < 0 || ::fstat(file_, &status) != 0)
    refuse(std::strerror(errno), ".");
  if (!S_ISREG(status.st_mode))
    refuse("it is a folder, a pipe or a device. Name a file.");
  size_ = status.st_size;
}

Input::~Input() {
  if (file_ >= 0)
    ::close(file_);
}

void Input::read(uint64_t offset, uint64_t size, char *into) const {
  if (!holds(offset, size))
    damaged("it refers to bytes past its end");
  if (file_ < 0) {
    bytes_.copy(into, size, offset);
    return;
  }
  for (uint64_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(
        ::pread(file_, into + done, size - done, offset + done));
    if (count < 0)
      refuse(std::strerror(errno), ".");
    if (count == 0)
      truncated("it shrank while it was read");
    done += count;
  }
}

std::string Input::read(uint64_t offset, uint64_t size) const {
  if (!holds(offset, size))
    damaged("it refers to bytes past its end");
  if (size > max_index_bytes)
    past_limit(max_index_bytes, " bytes that are not tensors");
  std::string bytes(size, '\0');
  read(offset, size, bytes.data());
  return bytes;
}

std::shared_ptr<char> Input::map() const {
  void *start = ::mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_NORESERVE, file_, 0);
  if (start == MAP_FAILED)
    refuse("it cannot be mapped: ", std::strerror(errno),
           ". Use read_state_dict.");
  return {static_cast<char *>(start),
          [size = size_](char *pages) { ::munmap(pages, size); }};
}

} // namespace nntidy::detail
