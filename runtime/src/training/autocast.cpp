#include "../state/text.h"

#include <ATen/autocast_mode.h>
#include <nntidy/precision.h>

namespace nntidy {
namespace {

/// The cache does not tell one dtype's weights from another's.
void switch_dtype(c10::DeviceType type, at::ScalarType dtype) {
  if (at::autocast::get_autocast_dtype(type) != dtype)
    at::autocast::clear_cache();
  at::autocast::set_autocast_dtype(type, dtype);
}

} // namespace

Autocast::Autocast(c10::Device device, std::optional<at::ScalarType> dtype)
    : type_(device.type()),
      was_enabled_(at::autocast::is_autocast_enabled(type_)),
      was_dtype_(at::autocast::get_autocast_dtype(type_)) {
  if (dtype) {
    TORCH_CHECK(*dtype == at::kBFloat16 || *dtype == at::kHalf,
                "Autocast takes bfloat16 or float16, and was given ",
                detail::dtype_name(*dtype),
                ". To turn it off, pass std::nullopt.");
    switch_dtype(type_, *dtype);
  }
  at::autocast::set_autocast_enabled(type_, dtype.has_value());
  at::autocast::increment_nesting();
}

Autocast::~Autocast() {
  if (at::autocast::decrement_nesting() == 0)
    at::autocast::clear_cache();
  at::autocast::set_autocast_enabled(type_, was_enabled_);
  switch_dtype(type_, was_dtype_);
}

} // namespace nntidy
