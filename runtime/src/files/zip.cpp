#include "zip.h"

namespace nntidy::detail {
namespace {

void expect_signature(Cursor &bytes, std::string_view signature) {
  if (bytes.take(4) != signature)
    damaged("a zip header is not where its directory says");
}

/// Finds the directory from the end of the file.
Extent locate_directory(const Input &input) {
  constexpr uint64_t end_size = 22, locator_size = 20, longest_comment = 0xffff;
  const uint64_t size =
      std::min(input.size(), locator_size + end_size + longest_comment);
  const std::string bytes = input.read(input.size() - size, size);
  const std::string_view tail = bytes;
  const size_t at =
      size < end_size ? tail.npos : tail.rfind("PK\5\6", size - end_size);
  if (at == tail.npos)
    truncated("the directory at the end of its zip archive is missing");

  if (at >= locator_size &&
      tail.substr(at - locator_size).starts_with("PK\6\7")) {
    Cursor locator(tail.substr(at - locator_size + 8), "zip directory");
    const std::string wide = input.read(locator.take<uint64_t>(), 56);
    Cursor end(wide, "zip directory");
    expect_signature(end, "PK\6\6");
    end.take(36);
    const auto length = end.take<uint64_t>();
    return {end.take<uint64_t>(), length};
  }
  Cursor end(tail.substr(at + 12), "zip directory");
  const auto length = end.take<uint32_t>();
  return {end.take<uint32_t>(), length};
}

/// Zip64 keeps the numbers that need more than 32 bits in an extra field.
void widen_numbers(Cursor extra, std::initializer_list<uint64_t *> numbers) {
  while (extra.rest().size() >= 4) {
    const auto id = extra.take<uint16_t>();
    Cursor field(extra.take(extra.take<uint16_t>()), "zip directory");
    for (uint64_t *number : numbers)
      if (id == 1 && *number == 0xffffffff)
        *number = field.take<uint64_t>();
  }
}

} // namespace

Zip::Zip(const Input &input) : input_(input) {
  const Extent where = locate_directory(input);
  const std::string bytes = input.read(where.offset, where.size);
  for (Cursor directory(bytes, "zip directory"); !directory.rest().empty();)
    add_record(directory);
}

void Zip::add_record(Cursor &directory) {
  Record record;
  expect_signature(directory, "PK\1\2");
  directory.take(4);
  const bool encrypted = directory.take<uint16_t>() & 1;
  const bool compressed = directory.take<uint16_t>() != 0;
  directory.take(4);
  record.stored = !encrypted && !compressed;
  record.extent.crc = directory.take<uint32_t>();
  uint64_t packed_size = directory.take<uint32_t>();
  record.extent.size = directory.take<uint32_t>();
  const auto name_size = directory.take<uint16_t>();
  const auto extra_size = directory.take<uint16_t>();
  const auto comment_size = directory.take<uint16_t>();
  directory.take(8);
  record.extent.offset = directory.take<uint32_t>();
  const std::string_view name = directory.take(name_size);
  widen_numbers({directory.take(extra_size), "zip directory"},
                {&record.extent.size, &packed_size, &record.extent.offset});
  directory.take(comment_size);
  if (record.stored && packed_size != record.extent.size)
    damaged("the record '", name, "' has two sizes");
  records_.emplace(name.substr(name.find('/') + 1), record);
}

Extent Zip::locate(const std::string &name) const {
  const auto found = records_.find(name);
  if (found == records_.end())
    damaged("the record '", name, "' is missing");
  if (!found->second.stored)
    refuse("an archiver has compressed or encrypted it. Load it in Python, and "
           "save it again with torch.save.");
  Extent extent = found->second.extent;
  const std::string bytes = input_.read(extent.offset, 30);
  Cursor header(bytes, "zip header");
  expect_signature(header, "PK\3\4");
  header.take(22);
  const auto name_size = header.take<uint16_t>();
  extent.offset += bytes.size() + name_size + header.take<uint16_t>();
  return extent;
}

std::string Zip::read(const std::string &name) const {
  const Extent extent = locate(name);
  std::string bytes = input_.read(extent.offset, extent.size);
  verify_checksum(bytes, extent);
  return bytes;
}

} // namespace nntidy::detail
