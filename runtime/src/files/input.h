// The bytes of a file that is being read, and the limits on what it may hold.
#pragma once

#include <c10/util/StringUtil.h>

#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <memory>

namespace nntidy::detail {

static_assert(std::endian::native == std::endian::little,
              "nntidy's files need a little-endian machine");

// docs/runtime/state.md states these.
inline constexpr uint64_t max_index_bytes = 100'000'000;
inline constexpr size_t max_instructions = 10'000'000;
inline constexpr size_t max_values = 2'000'000;
inline constexpr size_t max_nesting = 64;
inline constexpr size_t max_dimensions = 64;

/// Why a file cannot be read or written. The public functions add its path.
struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename... Words> [[noreturn]] void refuse(const Words &...words) {
  throw FileError(c10::str(words...));
}

template <typename... Words> [[noreturn]] void damaged(const Words &...cause) {
  refuse("it is damaged: ", cause..., ". Copy, download or save it again.");
}

template <typename... Words>
[[noreturn]] void truncated(const Words &...cause) {
  refuse("it is truncated: ", cause..., ". Copy, download or save it again.");
}

template <typename... Words>
[[noreturn]] void past_limit(const Words &...what) {
  refuse("it is past the limit of ", what...,
         ". Split it, or save fewer and flatter values.");
}

/// Takes pieces off the front of some bytes.
class Cursor {
public:
  Cursor(std::string_view bytes, const char *what)
      : rest_(bytes), what_(what) {}

  std::string_view take(uint64_t size) {
    if (size > rest_.size())
      damaged("its ", what_, " ends too soon");
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename Number> Number take() {
    std::array<char, sizeof(Number)> bytes{};
    take(bytes.size()).copy(bytes.data(), bytes.size());
    return std::bit_cast<Number>(bytes);
  }

  std::string_view rest() const { return rest_; }

private:
  std::string_view rest_;
  const char *what_;
};

/// A file, or bytes in memory. Several threads may read it at once.
class Input {
public:
  explicit Input(std::string_view bytes) : bytes_(bytes), size_(bytes.size()) {}
  explicit Input(const std::filesystem::path &path);
  Input(const Input &) = delete;
  ~Input();

  uint64_t size() const { return size_; }
  bool holds(uint64_t offset, uint64_t size) const {
    return offset <= size_ && size <= size_ - offset;
  }

  void read(uint64_t offset, uint64_t size, char *into) const;

  /// For the parts that describe the tensors, up to `max_index_bytes`.
  std::string read(uint64_t offset, uint64_t size) const;

  /// The whole file's pages. Writes to them do not reach it.
  std::shared_ptr<char> map() const;

private:
  Input() = default;

  std::string_view bytes_;
  int file_ = -1;
  uint64_t size_ = 0;
};

} // namespace nntidy::detail
