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

/// Hands out storages at once, and fills those that are still in use later.
class Storages {
public:
  /// On the meta device, nothing is allocated or read.
  Storages(const Input &input, c10::Device device)
      : input_(input), device_(device) {}

  /// Refuses, before it allocates, what the file is too small to hold.
  c10::Storage reserve(const Extent &extent);

  void fill();

private:
  const Input &input_;
  c10::Device device_;
  uint64_t reserved_ = 0;
  std::vector<std::pair<Extent, c10::Storage>> pending_;
};

/// The product of `sizes`. Refuses a shape that no tensor can have.
int64_t checked_numel(c10::IntArrayRef sizes);

/// Refuses a view that reaches outside `storage`.
at::Tensor checked_view(const c10::Storage &storage, c10::ScalarType dtype,
                        int64_t offset, c10::IntArrayRef sizes,
                        c10::IntArrayRef strides);

} // namespace nntidy::detail
