// Which tensors of a recording are computed from which.
#pragma once

#include <nntidy/recording.h>

class Dataflow {
public:
  using Ids = nntidy::Recording::Ids;

  explicit Dataflow(const nntidy::Recording &recording);

  /// `from`, and all that is computed from it, earliest first.
  Ids after(const Ids &from) const;

  /// `from`, and what it is computed from, latest first. A tensor at which
  /// `stops` is included, and what it is computed from is not.
  Ids before(const Ids &from, const std::function<bool(size_t)> &stops) const;

  /// The operation that gave the tensor; empty if none did.
  std::string op_of(size_t id) const;

  /// The operations on the ways from one tensor to another.
  std::vector<std::string> ops_between(size_t from, size_t to) const;

private:
  const nntidy::Recording &recording_;
  std::vector<const nntidy::Recording::Step *> producers_;
};
