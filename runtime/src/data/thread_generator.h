#pragma once

#include <ATen/core/Generator.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

namespace nntidy::detail {

/// While it lives, whatever this thread would draw from the CPU's global
/// generator comes from this one. Python's workers are processes, and
/// so have a global generator each.
class ThreadGenerator {
public:
  explicit ThreadGenerator(at::Generator generator);
  ThreadGenerator(const ThreadGenerator &) = delete;
  ~ThreadGenerator();

  /// Hands it to an operation.
  const at::Generator &use() const {
    used_ = true;
    return generator_;
  }
  bool was_used() const { return used_; }

private:
  at::Generator generator_;
  mutable bool used_ = false;
  const ThreadGenerator *outer_;
  c10::impl::IncludeDispatchKeyGuard dispatch_;
};

} // namespace nntidy::detail
