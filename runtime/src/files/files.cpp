// Chooses the format, and puts the path into errors.
#include "explaining.h"
#include "formats.h"

#include <nntidy/files.h>

namespace nntidy {
namespace detail {

const Dtype &dtype_to_write(const at::Tensor &tensor, const std::string &key) {
  const Dtype *dtype = find_dtype(&Dtype::type, tensor.scalar_type());
  if (!dtype)
    refuse("'", key, "' has the dtype ", tensor.scalar_type(),
           ". Convert it first.");
  if (tensor.layout() != at::kStrided || tensor.is_nested() || tensor.is_meta())
    refuse("'", key,
           "' is sparse, nested or on the meta device. Save a dense tensor.");
  checked_numel(tensor.sizes());
  return *dtype;
}

void write_elements(const at::Tensor &tensor, const Sink &sink) {
  const auto plain =
      tensor.detach().cpu().resolve_conj().resolve_neg().contiguous();
  sink({static_cast<const char *>(plain.const_data_ptr()), plain.nbytes()});
}

namespace {

enum class FileFormat { Pt, Safetensors };

FileFormat format_of(const Input &input) {
  const std::string head = input.read(0, std::min<uint64_t>(input.size(), 32));
  if (head.starts_with("PK\3\4"))
    return FileFormat::Pt;
  if (head.size() > 8 && head[8] == '{' && head[7] == '\0')
    return FileFormat::Safetensors;
  if (head.size() <= 8)
    truncated("it has ", head.size(), " bytes");
  if (head.starts_with('\x80'))
    refuse(
        "it is a bare pickle, or has the legacy format of PyTorch before 1.6. "
        "Convert it in Python: torch.save(torch.load(path), path).");
  if (head.starts_with("version https://git-lfs"))
    refuse(
        "it is a Git LFS pointer. Fetch the file itself with `git lfs pull`.");
  refuse(
      "it is neither a .pt nor a safetensors file. If it was downloaded, check "
      "that it is not a web page, and not compressed.");
}

Value read_part(const Input &input, const std::string &part,
                Elements elements) {
  Storages storages(input, elements);
  Value wanted = format_of(input) == FileFormat::Pt
                     ? read_pt(input, storages, part)
                     : read_safetensors(input, storages, part);
  storages.fill();
  return wanted;
}

Value extras_of(const Input &input) {
  if (format_of(input) == FileFormat::Safetensors)
    return read_safetensors_extras(input);
  Storages storages(input, Elements::Copied);
  Value extras = read_pt_extras(input, storages);
  storages.fill();
  return extras;
}

Value read_path(const std::filesystem::path &path, const std::string &part,
                Elements elements) {
  return explaining("read", path,
                    [&] { return read_part(Input(path), part, elements); });
}

StateDict read_tensors(const std::filesystem::path &path,
                       const std::string &part, Elements elements) {
  const Value value = read_path(path, part, elements);
  try {
    return value.tensors();
  } catch (const c10::Error &error) {
    C10_THROW_ERROR(
        Error, c10::str("Cannot read '", path.string(), "': ", error.msg()));
  }
}

} // namespace
} // namespace detail

Value read_value(const std::filesystem::path &path, const std::string &part) {
  return detail::read_path(path, part, detail::Elements::Copied);
}

Value read_schema(const std::filesystem::path &path, const std::string &part) {
  return detail::read_path(path, part, detail::Elements::Unread);
}

Value read_extras(const std::filesystem::path &path) {
  return detail::explaining(
      "read", path, [&] { return detail::extras_of(detail::Input(path)); });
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
