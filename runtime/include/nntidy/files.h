// Files of tensors that Python reads and writes too. No code in a file is run.
#pragma once

#include <nntidy/value.h>

#include <filesystem>

namespace nntidy {

/// The tensors of a file from Python's `torch.save`, from safetensors, from
/// `torch::save` or from nntidy. They are on the CPU, wherever they were saved.
///
///     auto weights = nntidy::read_state_dict("model.pt");
///
/// The keys of a nested checkpoint, and a list's indices, are joined by dots.
/// Given a `part`, only what lies under that key is read, and its keys start
/// after it:
///
///     auto weights = nntidy::read_state_dict("checkpoint.pt", "model");
///
/// In every reader, `path` may also be the `*.index.json` of a sharded
/// checkpoint, or a model's folder. The shards are read as one dictionary.
StateDict read_state_dict(const std::filesystem::path &path,
                          const std::string &part = {});

/// The same without a copy: the tensors are the file's pages, as those of
/// Python's safetensors are. Changing them leaves the file alone. While they
/// live, nothing may write into the file; nntidy's writes replace it, and are
/// safe.
StateDict map_state_dict(const std::filesystem::path &path,
                         const std::string &part = {});

/// As `read_state_dict`, with its nesting, numbers and text:
/// `read_value("checkpoint.pt")["epoch"].as_int()`.
Value read_value(const std::filesystem::path &path,
                 const std::string &part = {});

/// As `read_value`, without reading the tensors' elements. The tensors are on
/// the meta device, and have only shapes and dtypes.
Value read_schema(const std::filesystem::path &path,
                  const std::string &part = {});

/// What a file holds beside the value that `read_value` gives, as a dictionary.
/// A safetensors file has `__metadata__`, a dictionary of text. One from
/// TorchScript or `torch::save` has `__constants__`, a list, which is where a
/// frozen module's weights are.
Value read_extras(const std::filesystem::path &path);

/// Writes safetensors if `path` ends in `.safetensors`, and otherwise what
/// `torch.load(path, weights_only=True)` opens. The file is replaced whole or
/// not at all, and is on the disk when this returns. A symbolic link is written
/// through. A read-only file, a folder, a pipe and a device are refused.
void write_state_dict(const StateDict &state,
                      const std::filesystem::path &path);

/// The same for any value. Safetensors holds only a dictionary of tensors.
void write_value(const Value &value, const std::filesystem::path &path);

/// The contents of a `.pt` file, in memory.
std::string to_bytes(const Value &value);

/// Takes the contents of any file that `read_value` does.
Value from_bytes(std::string_view bytes, const std::string &part = {});

} // namespace nntidy
