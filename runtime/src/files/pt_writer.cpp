// Writes only what `torch.load(weights_only=True)` allows. LibTorch's pickler
// cannot: it knows no float8 or uint16, and saves the whole storage of a view.
#include "../state/identity.h"
#include "../state/keys.h"
#include "../state/text.h"
#include "formats.h"
#include "pickle.h"

#include <ATen/ops/empty.h>
#include <c10/util/strides.h>
#include <caffe2/serialize/inline_container.h>

#include <map>

namespace nntidy::detail {
namespace {

class PtWriter {
public:
  explicit PtWriter(const Value &value) {
    put(Opcode::Proto, uint8_t{2});
    add(value, "");
    put(Opcode::Stop);
  }

  std::string pickle;
  /// The key of each one's storage is its index.
  std::vector<at::Tensor> tensors;

private:
  template <typename... Numbers> void put(Numbers... numbers) {
    (pickle.append(reinterpret_cast<const char *>(&numbers), sizeof numbers),
     ...);
  }

  void integer(int64_t number) { put(Opcode::Long1, uint8_t{8}, number); }

  void text(const std::string &words) {
    json_string(words);
    put(Opcode::BinUnicode, static_cast<uint32_t>(words.size()));
    pickle += words;
  }

  void global(std::string_view module, std::string_view name) {
    put(Opcode::Global);
    pickle.append(module).append("\n").append(name).append("\n");
  }

  void tuple(c10::IntArrayRef numbers) {
    put(Opcode::Mark);
    for (const int64_t number : numbers)
      integer(number);
    put(Opcode::Tuple);
  }

  /// Tied weights are written once, and are tied again when they are read.
  size_t storage_key(const at::Tensor &tensor) {
    const auto [found, added] =
        keys_.try_emplace(view_id(tensor), tensors.size());
    if (added)
      tensors.push_back(tensor);
    return found->second;
  }

  void add_tensor(const at::Tensor &tensor, const std::string &key) {
    const Dtype &dtype = dtype_to_write(tensor, key);
    const bool untyped = dtype.storage.empty();
    global("torch._utils",
           untyped ? "_rebuild_tensor_v3" : "_rebuild_tensor_v2");
    put(Opcode::Mark, Opcode::Mark);
    text("storage");
    global(untyped ? "torch.storage" : "torch",
           untyped ? "UntypedStorage" : dtype.storage);
    text(std::to_string(storage_key(tensor)));
    text("cpu");
    integer(untyped ? tensor.nbytes() : tensor.numel());
    put(Opcode::Tuple, Opcode::BinPersId);
    integer(0);
    tuple(tensor.sizes());
    tuple(c10::contiguous_strides(tensor.sizes()));
    put(Opcode::NewFalse);
    global("collections", "OrderedDict");
    put(Opcode::EmptyTuple, Opcode::Reduce);
    if (untyped)
      global("torch", dtype.python);
    put(Opcode::Tuple, Opcode::Reduce);
  }

  void add_dtype(std::string_view name, const std::string &key) {
    constexpr std::string_view prefix = "torch.";
    if (!name.starts_with(prefix) ||
        !find_dtype(&Dtype::python, name.substr(prefix.size())))
      refuse("'", key, "' has the form of a dtype, and '", name,
             "' is none. Name one as Python does: torch.float32.");
    global("torch", name.substr(prefix.size()));
  }

  void add_list(const Value &list, const std::string &key) {
    const bool plain = list.form() == Value::Form::Plain;
    if (plain)
      put(Opcode::EmptyList);
    put(Opcode::Mark);
    for (const Value &item : list.as_list())
      add(item, key);
    put(plain ? Opcode::Appends : Opcode::Tuple);
  }

  void add_dict(const Value::Dict &dict, const std::string &key) {
    const Value::List keys = typed_keys(dict);
    if (const auto repeated = repeated_key(keys))
      refuse("to Python, the key '", join_keys(key, *repeated),
             "' equals one before it. Leave one out.");
    put(Opcode::EmptyDict, Opcode::Mark);
    for (size_t i = 0; i < keys.size(); ++i) {
      add(keys[i], key);
      add(dict[i].value(), join_keys(key, dict[i].key()));
    }
    put(Opcode::SetItems);
  }

  void add(const Value &value, const std::string &key) {
    const auto call = [&](std::string_view module, std::string_view name) {
      global(module, name);
      add_contents(value, key);
      put(Opcode::Tuple1, Opcode::Reduce);
    };
    switch (value.form()) {
    case Value::Form::Plain:
    case Value::Form::Tuple:
      return add_contents(value, key);
    case Value::Form::Size:
      return call("torch", "Size");
    case Value::Form::Counter:
      return call("collections", "Counter");
    case Value::Form::Dtype:
      return add_dtype(value.as_string(), key);
    case Value::Form::Device:
      return call("torch", "device");
    }
  }

  void add_contents(const Value &value, const std::string &key) {
    switch (value.kind()) {
    case Value::Kind::None:
      return put(Opcode::None);
    case Value::Kind::Bool:
      return put(value.as_bool() ? Opcode::NewTrue : Opcode::NewFalse);
    case Value::Kind::Int:
      return integer(value.as_int());
    case Value::Kind::Double:
      return put(Opcode::BinFloat,
                 __builtin_bswap64(std::bit_cast<uint64_t>(value.as_double())));
    case Value::Kind::String:
      return text(value.as_string());
    case Value::Kind::Tensor:
      return add_tensor(value.as_tensor(), key);
    case Value::Kind::List:
      return add_list(value, key);
    case Value::Kind::Dict:
      return add_dict(value.as_dict(), key);
    case Value::Kind::Object:
      refuse("'", key, "' is ", value,
             ", which only Python can write. Leave it out.");
    }
  }

  std::map<ViewId, size_t> keys_;
};

} // namespace

void write_pt(const Value &value, const Sink &sink) {
  const PtWriter described(value);
  // A file that is past the reader's limits must not replace one that is not.
  if (described.pickle.size() > max_index_bytes)
    past_limit(max_index_bytes, " bytes that are not tensors");
  read_pickled(described.pickle, [&](const std::string &key) {
    const int64_t bytes = described.tensors[std::stoul(key)].nbytes();
    return at::empty(bytes, at::dtype(at::kByte).device(at::kMeta)).storage();
  });

  // LibTorch's writer would throw from its destructor, so it never sees a
  // failure.
  std::exception_ptr failure;
  caffe2::serialize::PyTorchStreamWriter zip(
      [&](const void *data, size_t size) {
        try {
          if (!failure)
            sink({static_cast<const char *>(data), size});
        } catch (...) {
          failure = std::current_exception();
        }
        return size;
      });
  const auto record = [&](const std::string &name, std::string_view bytes) {
    zip.writeRecord(name, bytes.data(), bytes.size());
  };
  record("data.pkl", described.pickle);
  record("byteorder", "little");
  for (size_t i = 0; i < described.tensors.size() && !failure; ++i)
    write_elements(described.tensors[i], [&](std::string_view bytes) {
      record("data/" + std::to_string(i), bytes);
    });
  zip.writeEndOfFile();
  if (failure)
    std::rethrow_exception(failure);
}

} // namespace nntidy::detail
