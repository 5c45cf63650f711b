// The length of a JSON header, the header, and the elements with no gaps.
#include "formats.h"
#include "json.h"
#include "part.h"

#include <c10/util/strides.h>

#include <unordered_set>

namespace nntidy::detail {
namespace {

struct ParsedHeader {
  Json json;
  /// The tensors' keys, in the file's order.
  std::vector<std::string> keys;
  /// Where the elements begin.
  uint64_t end = 0;
};

ParsedHeader read_header(const Input &input) {
  const auto length = Cursor(input.read(0, 8), "header").take<uint64_t>();
  if (!input.holds(8, length))
    truncated("it is shorter than its header");
  const std::string text = input.read(8, length);
  JsonSurvey survey("header");
  Json::sax_parse(text, &survey);
  return {Json::parse(text), std::move(survey.keys), 8 + length};
}

struct HeaderEntry {
  /// Null if nntidy does not know it.
  const Dtype *dtype = nullptr;
  std::vector<int64_t> shape;
  Extent extent;
};

std::vector<int64_t> header_counts(const Json &entry, const char *field,
                                   const std::string &key) {
  const auto found = entry.find(field);
  if (found == entry.end() || !found->is_array() ||
      !std::ranges::all_of(*found, [](const Json &each) {
        return each.is_number_unsigned() && each.get<int64_t>() >= 0;
      }))
    damaged("'", key, "' has no valid ", field);
  return *found;
}

HeaderEntry header_entry(const Json &entry, const std::string &key) {
  const auto name = entry.find("dtype");
  if (name == entry.end() || !name->is_string())
    damaged("'", key, "' has no valid dtype");
  HeaderEntry made{
      find_dtype(&Dtype::safetensors, name->get_ref<const std::string &>()),
      header_counts(entry, "shape", key),
      {}};
  const auto range = header_counts(entry, "data_offsets", key);
  const int64_t numel = checked_numel(made.shape);
  const int64_t bytes = range.size() == 2 ? range[1] - range[0] : -1;
  if (bytes < 0 ||
      (made.dtype && static_cast<size_t>(bytes) !=
                         numel * c10::elementSize(made.dtype->type)))
    damaged("the bytes of '", key, "' do not fit its shape");
  made.extent.offset = range[0];
  made.extent.size = bytes;
  return made;
}

/// The format has no checksum. That its tensors tile it is all that can be
/// checked.
void check_tiling(std::vector<HeaderEntry> entries, uint64_t available) {
  std::ranges::sort(entries, {}, [](const HeaderEntry &each) {
    return std::pair(each.extent.offset, each.extent.size);
  });
  uint64_t end = 0;
  for (const HeaderEntry &each : entries) {
    if (each.extent.offset != end)
      damaged("its tensors overlap or leave a gap");
    end += each.extent.size;
  }
  if (end > available)
    truncated(end - available, " bytes of its tensors are missing");
  if (end < available)
    damaged(available - end, " bytes follow its last tensor");
}

} // namespace

std::string json_string(const std::string &text) {
  try {
    return Json(text).dump();
  } catch (const Json::type_error &) {
    refuse("the text ",
           Json(text).dump(-1, ' ', false, Json::error_handler_t::replace),
           " is not UTF-8. Convert it, or save it as a tensor of bytes.");
  }
}

Value read_safetensors(const Input &input, Storages &storages,
                       const std::string &part) {
  const auto [header, keys, start] = read_header(input);
  std::unordered_set<std::string_view> seen;
  std::vector<HeaderEntry> entries;
  for (const std::string &key : keys) {
    if (!seen.insert(key).second)
      damaged("it has the key '", key, "' twice");
    entries.push_back(header_entry(header[key], key));
  }
  check_tiling(entries, input.size() - start);

  Value::Dict tensors;
  for (size_t i = 0; i < entries.size(); ++i) {
    const auto &[dtype, shape, extent] = entries[i];
    if (!dtype) {
      tensors.insert(
          keys[i], unknown_tensor(header[keys[i]]["dtype"].get<std::string>()));
      continue;
    }
    const c10::Storage storage = storages.reserve(
        {start + extent.offset, extent.size}, c10::elementSize(dtype->type));
    tensors.insert(keys[i], checked_view(storage, dtype->type, 0, shape,
                                         c10::contiguous_strides(shape)));
  }
  return part_of(DictTree(), Value(std::move(tensors)), part);
}

Value read_safetensors_extras(const Input &input) {
  const Json metadata = read_header(input).json.value("__metadata__", Json());
  Value::Dict notes;
  for (const auto &item : metadata.items())
    notes.insert(item.key(), item.value().is_string()
                                 ? item.value().get<std::string>()
                                 : item.value().dump());
  return Value::Dict{{"__metadata__", std::move(notes)}};
}

void write_safetensors(const Value &value, const Sink &sink) {
  const auto is_tensor = [](const auto &item) {
    return item->kind() == Value::Kind::Tensor;
  };
  if (value.kind() != Value::Kind::Dict ||
      !std::ranges::all_of(value.as_dict(), is_tensor))
    refuse("safetensors holds only a dictionary of tensors. Write a .pt file.");
  const Value::Dict &tensors = value.as_dict();

  // With the widest elements first, every tensor is aligned for its dtype.
  std::vector<size_t> layout(tensors.size());
  std::iota(layout.begin(), layout.end(), 0);
  std::ranges::stable_sort(layout, std::greater(), [&](size_t i) {
    return tensors[i]->as_tensor().element_size();
  });
  std::vector<std::string> entries(tensors.size());
  uint64_t end = 0;
  for (const size_t i : layout) {
    const std::string &key = tensors[i].key();
    const at::Tensor &tensor = tensors[i]->as_tensor();
    const Dtype &dtype = dtype_to_write(tensor, key);
    if (dtype.safetensors.empty() || key == "__metadata__")
      refuse("safetensors cannot hold '", key, "' as ", dtype.python,
             ". Write a .pt file.");
    const Json entry{{"dtype", dtype.safetensors},
                     {"shape", tensor.sizes().vec()},
                     {"data_offsets", {end, end + tensor.nbytes()}}};
    entries[i] = "," + json_string(key) + ":" + entry.dump();
    end += tensor.nbytes();
  }

  std::string header = R"({"__metadata__":{"format":"pt"})";
  for (const std::string &entry : entries)
    header += entry;
  header += '}';
  header.resize((header.size() + 7) / 8 * 8, ' ');
  const uint64_t length = header.size();
  if (length > max_index_bytes)
    past_limit(max_index_bytes, " bytes that are not tensors");
  JsonSurvey survey("header");
  Json::sax_parse(header, &survey);

  sink({reinterpret_cast<const char *>(&length), sizeof length});
  sink(header);
  for (const size_t i : layout)
    write_elements(tensors[i]->as_tensor(), sink);
}

} // namespace nntidy::detail
