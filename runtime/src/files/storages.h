// The elements of a file's tensors, which are read last.
#pragma once

#include "input.h"

#include <ATen/core/Tensor.h>

namespace nntidy::detail {

/// A run of bytes in a file.
struct Extent {
  uint64_t offset = 0, size = 0;
  /// Zero if the file gives none.
  uint32_t crc = 0;
};

/// Checks `bytes` against the checksum of their `extent`.
void verify_checksum(std::string_view bytes, const Extent &extent);

/// What becomes of the elements. Unread ones are on the meta device.
enum class Elements { Copied, Mapped, Unread };

/// Hands out storages at once, and fills those that are still in use later.
class Storages {
public:
  Storages(const Input &input, Elements elements)
      : input_(input), elements_(elements) {}

  /// Refuses, before it allocates, what the file is too small to hold. An
  /// extent whose offset lacks the `alignment` is copied, and never mapped.
  c10::Storage reserve(const Extent &extent,
                       uint64_t alignment = alignof(std::max_align_t));

  void fill();

private:
  struct Pending {
    Extent extent;
    c10::Storage storage;
    bool mapped;
  };

  c10::Storage map(const Extent &extent);

  const Input &input_;
  Elements elements_;
  std::shared_ptr<char> pages_;
  uint64_t reserved_ = 0;
  std::vector<Pending> pending_;
};

/// The product of `sizes`. Refuses a shape that no tensor can have.
int64_t checked_numel(c10::IntArrayRef sizes);

/// Refuses a view that reaches outside `storage`.
at::Tensor checked_view(const c10::Storage &storage, c10::ScalarType dtype,
                        int64_t offset, c10::IntArrayRef sizes,
                        c10::IntArrayRef strides);

} // namespace nntidy::detail
