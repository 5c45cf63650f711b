// Tells the formats apart, and holds what their writers share.
#include "formats.h"

namespace nntidy::detail {

bool is_json(const Input &input) {
  const std::string head = input.read(0, std::min<uint64_t>(input.size(), 256));
  const size_t start = head.find_first_not_of(
      " \t\r\n", head.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  // The length of a safetensors header can begin with these bytes, and ends in
  // zeros.
  return start != head.npos && head[start] == '{' &&
         head.find('\0') == head.npos;
}

FileFormat format_of(const Input &input) {
  const std::string head = input.read(0, std::min<uint64_t>(input.size(), 32));
  if (head.starts_with("PK\3\4"))
    return FileFormat::Pt;
  if (head.size() > 8 && head[8] == '{' && head[7] == '\0')
    return FileFormat::Safetensors;
  if (is_json(input))
    refuse(
        "it is JSON. If it is an index of shards, give its path to a reader.");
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

Value read_unfilled(const Input &input, Storages &storages,
                    const std::string &part) {
  return format_of(input) == FileFormat::Pt
             ? read_pt(input, storages, part)
             : read_safetensors(input, storages, part);
}

Value read_part(const Input &input, const std::string &part,
                Elements elements) {
  Storages storages(input, elements);
  Value wanted = read_unfilled(input, storages, part);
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

} // namespace nntidy::detail
