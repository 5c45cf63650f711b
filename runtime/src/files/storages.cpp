#include "storages.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <c10/util/safe_numerics.h>

#include <atomic>
#include <future>
#include <sys/param.h>

namespace nntidy::detail {

// LibTorch ships its CRC-32 as a header of definitions, and does not export
// them.
namespace crc {
#include <caffe2/serialize/crc_alt.h>
} // namespace crc

namespace {

/// A part of a storage that one thread reads.
struct Piece {
  uint64_t offset, size;
  char *into;
  bool mapped, summed;
  uint32_t crc = 0;
};

constexpr uint64_t piece_bytes = 16 << 20;

void read_piece(const Input &input, Piece &piece) {
  // Small enough to be summed while it is still in the processor's cache.
  constexpr uint64_t block = 256 << 10;
  for (uint64_t done = 0; done < piece.size; done += block) {
    const uint64_t size = std::min(block, piece.size - done);
    if (!piece.mapped)
      input.read(piece.offset + done, size, piece.into + done);
    if (piece.summed)
      piece.crc = crc::crc32_fast(piece.into + done, size, piece.crc);
  }
}

void compare_checksum(uint32_t found, const Extent &extent) {
  if (extent.crc != 0 && found != extent.crc)
    damaged("the ", extent.size, " bytes at offset ", extent.offset,
            " do not match their checksum");
}

} // namespace

void verify_checksum(std::string_view bytes, const Extent &extent) {
  compare_checksum(crc::crc32_fast(bytes.data(), bytes.size()), extent);
}

c10::Storage Storages::map(const Extent &extent) {
  if (!pages_)
    pages_ = input_.map();
  const auto keep_pages = [pages = pages_](void *) {};
  return at::from_blob(pages_.get() + extent.offset,
                       static_cast<int64_t>(extent.size), keep_pages, at::kByte)
      .storage();
}

c10::Storage Storages::reserve(const Extent &extent, uint64_t alignment) {
  if (!input_.holds(extent.offset, extent.size) ||
      !input_.holds(reserved_, extent.size))
    damaged("its tensors claim more bytes than it has");
  reserved_ += extent.size;
  const auto allocate = [&](c10::Device device) {
    return at::empty(static_cast<int64_t>(extent.size),
                     at::dtype(at::kByte).device(device))
        .storage();
  };
  if (elements_ == Elements::Unread)
    return allocate(at::kMeta);
  const bool mapped =
      elements_ == Elements::Mapped && extent.offset % alignment == 0;
  c10::Storage storage = mapped ? map(extent) : allocate(at::kCPU);
  if (!mapped || extent.crc != 0)
    pending_.push_back({extent, storage, mapped});
  return storage;
}

void Storages::fill() {
  std::erase_if(pending_,
                [](const Pending &each) { return each.storage.unique(); });
  std::vector<Piece> pieces;
  uint64_t total = 0;
  for (const auto &[extent, storage, mapped] : pending_) {
    auto *data = static_cast<char *>(storage.mutable_data());
    for (uint64_t at = 0; at < extent.size; at += piece_bytes)
      pieces.push_back({extent.offset + at,
                        std::min(piece_bytes, extent.size - at), data + at,
                        mapped, extent.crc != 0});
    total += extent.size;
  }

  // at::parallel_for is serial in code that is not compiled with OpenMP.
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < pieces.size(); i = next++)
      read_piece(input_, pieces[i]);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() <
         std::min<uint64_t>(at::get_num_threads() - 1, total / piece_bytes))
    helpers.push_back(std::async(std::launch::async, work));
  work();
  for (auto &helper : helpers)
    helper.get();

  auto piece = pieces.begin();
  for (const auto &[extent, storage, mapped] : pending_) {
    uint32_t sum = 0;
    for (uint64_t at = 0; at < extent.size; at += piece_bytes, ++piece)
      sum = at ? crc::crc32_combine(sum, piece->crc, piece->size) : piece->crc;
    compare_checksum(sum, extent);
  }
}

int64_t checked_numel(c10::IntArrayRef sizes) {
  if (sizes.size() > max_dimensions)
    past_limit(max_dimensions, " dimensions in a tensor");
  // An empty tensor's strides are still products of its other sizes. The factor
  // leaves room for the size of an element.
  int64_t room = 16, numel = 1;
  for (const int64_t size : sizes) {
    if (size < 0 || c10::mul_overflows(room, std::max<int64_t>(size, 1), &room))
      damaged("a tensor has the shape ", sizes);
    numel *= size;
  }
  return numel;
}

at::Tensor checked_view(const c10::Storage &storage, c10::ScalarType dtype,
                        int64_t offset, c10::IntArrayRef sizes,
                        c10::IntArrayRef strides) {
  const auto options = at::dtype(dtype).device(storage.device());
  if (checked_numel(sizes) == 0)
    return at::empty(sizes, options);
  // How many elements lie after the last one that the view reaches.
  int64_t spare = storage.nbytes() / c10::elementSize(dtype) - 1;
  bool fits = sizes.size() == strides.size() && offset >= 0 && offset <= spare;
  spare -= fits ? offset : 0;
  for (size_t i = 0; fits && i < sizes.size(); ++i) {
    fits = strides[i] >= 0 &&
           (sizes[i] == 1 || strides[i] <= spare / (sizes[i] - 1));
    spare -= fits ? strides[i] * (sizes[i] - 1) : 0;
  }
  if (!fits)
    damaged("a tensor of shape ", sizes, " reaches outside its storage");
  return at::empty(0, options).set_(storage, offset, sizes, strides);
}

} // namespace nntidy::detail
