// Any bytes give either a value whose tensors lie inside their storages, or one
// of the runtime's own errors. seeds.py makes a corpus for each parser.
#include "files/formats.h"

#include <ATen/EmptyTensor.h>
#include <ATen/ops/zeros.h>
#include <nntidy/files.h>
#include <sanitizer/lsan_interface.h>

namespace {

void check_bounds(const std::string &, const nntidy::Value &leaf) {
  if (leaf.kind() != nntidy::Value::Kind::Tensor)
    return;
  const at::Tensor &tensor = leaf.as_tensor();
  if (at::detail::computeStorageNbytes(
          tensor.sizes(), tensor.strides(), tensor.element_size(),
          tensor.storage_offset()) > tensor.storage().nbytes())
    std::abort();
}

nntidy::Value parse(std::string_view bytes, const std::string &part) {
  using namespace nntidy::detail;
  static const std::string parser =
      std::getenv("NNTIDY_PARSER") ? std::getenv("NNTIDY_PARSER") : "";
  // Inside a zip archive, its checksum would stop nearly every change to a pickle.
  if (parser == "pickle")
    return read_pickled(
        bytes, [](const std::string &) { return at::zeros(24).storage(); },
        part);
  const Input input(bytes);
  Storages storages(input, Elements::Copied);
  auto value = parser == "safetensors" ? read_safetensors(input, storages, part)
                                       : read_pt(input, storages, part);
  storages.fill();
  return value;
}

} // namespace

// On some processors, OpenMP leaks a block when it first counts the cores. No
// parser runs under OpenMP, so their leaks are still reported.
const char *__lsan_default_suppressions() { return "leak:libomp.so\n"; }

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  // seeds.py has this part in one file of each format.
  for (const char *part : {"", "1.a.0"}) {
    try {
      parse({data, size}, part).for_each_leaf(check_bounds);
    } catch (const nntidy::detail::FileError &) {
      continue;
    }
  }
  return 0;
}
