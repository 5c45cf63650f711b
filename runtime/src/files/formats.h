// The two formats, each as a reader and a writer.
#pragma once

#include "atomic_file.h"
#include "dtypes.h"
#include "storages.h"

#include <nntidy/value.h>

namespace nntidy::detail {

enum class FileFormat { Pt, Safetensors };

/// Refuses any other file, and says what it seems to be.
FileFormat format_of(const Input &input);

/// Whether it begins as a JSON object does, as an index of shards.
bool is_json(const Input &input);

/// What lies under `part` in a file of either format.
Value read_part(const Input &input, const std::string &part, Elements elements);

/// The same, before `storages` is filled.
Value read_unfilled(const Input &input, Storages &storages,
                    const std::string &part);

Value extras_of(const Input &input);

/// Gives the storage that a pickle names by a key.
using FindStorage = std::function<c10::Storage(const std::string &key)>;

/// What the `data.pkl` of a `.pt` file describes. Each reader gives what lies
/// under the dotted key `part`, or everything if that is empty.
Value read_pickled(std::string_view pickle, const FindStorage &find_storage,
                   const std::string &part = {});

Value read_pt(const Input &input, Storages &storages, const std::string &part);
Value read_pt_extras(const Input &input, Storages &storages);
void write_pt(const Value &value, const Sink &sink);

Value read_safetensors(const Input &input, Storages &storages,
                       const std::string &part);
Value read_safetensors_extras(const Input &input);
void write_safetensors(const Value &value, const Sink &sink);

/// Refuses text that is not UTF-8, since Python could not open the file.
std::string json_string(const std::string &text);

/// The dtype of a tensor that is to be written. Refuses one that no file holds.
const Dtype &dtype_to_write(const at::Tensor &tensor, const std::string &key);

/// Writes the elements of `tensor`, and no more of its storage, in row order.
void write_elements(const at::Tensor &tensor, const Sink &sink);

} // namespace nntidy::detail
