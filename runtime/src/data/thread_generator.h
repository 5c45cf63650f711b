#pragma once

#include <ATen/core/Generator.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

namespace nntidy::detail {

/// While it lives, whatever this thread would draw from the CPU's global
/// generator comes from one with this seed. Python's workers are processes, and
/// so have a global generator each.
class ThreadGenerator {
public:
  explicit ThreadGenerator(uint64_t seed);
  ThreadGenerator(const ThreadGenerator &) = delete;
  ~ThreadGenerator();

private:
  at::Generator generator_;
  const at::Generator *outer_;
  c10::impl::IncludeDispatchKeyGuard dispatch_;
};

} // namespace nntidy::detail
