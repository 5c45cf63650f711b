#pragma once

#include <nntidy/module.h>

namespace nntidy::detail {

/// Stands in the registry for a standard container, as a `ModuleList` or a
/// `ParameterDict` would in Python.
class Group final : public Module {
public:
  explicit Group(bool saved) : Module("nntidy::Group"), saved_(saved) {}

  bool is_serializable() const override { return saved_; }

private:
  bool saved_;
};

} // namespace nntidy::detail
