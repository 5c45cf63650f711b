// The public readers and writers.
#include "explaining.h"
#include "formats.h"
#include "shards.h"

#include <nntidy/files.h>

namespace nntidy {
namespace detail {

namespace {

StateDict read_tensors(const std::filesystem::path &path,
                       const std::string &part, Elements elements) {
  Shards shards(path);
  return shards.tensors_in(shards.read(part, elements));
}

} // namespace
} // namespace detail

Value read_value(const std::filesystem::path &path, const std::string &part) {
  return detail::Shards(path).read(part, detail::Elements::Copied);
}

Value read_schema(const std::filesystem::path &path, const std::string &part) {
  return detail::Shards(path).read(part, detail::Elements::Unread);
}

Value read_extras(const std::filesystem::path &path) {
  return detail::Shards(path).extras();
}

StateDict read_state_dict(const std::filesystem::path &path,
                          const std::string &part) {
  return detail::read_tensors(path, part, detail::Elements::Copied);
}

StateDict map_state_dict(const std::filesystem::path &path,
                         const std::string &part) {
  return detail::read_tensors(path, part, detail::Elements::Mapped);
}

Value from_bytes(std::string_view bytes, const std::string &part) {
  return detail::explaining("Cannot read the bytes", [&] {
    return detail::read_part(detail::Input(bytes), part,
                             detail::Elements::Copied);
  });
}

void write_value(const Value &value, const std::filesystem::path &path) {
  const auto write = path.extension() == ".safetensors"
                         ? detail::write_safetensors
                         : detail::write_pt;
  detail::explaining("write", path, [&] {
    detail::replace_file(path,
                         [&](const detail::Sink &sink) { write(value, sink); });
  });
}

void write_state_dict(const StateDict &state,
                      const std::filesystem::path &path) {
  write_value(state, path);
}

std::string to_bytes(const Value &value) {
  std::string bytes;
  detail::explaining("Cannot write the bytes", [&] {
    detail::write_pt(value, [&](std::string_view more) { bytes += more; });
  });
  return bytes;
}

} // namespace nntidy
