// What the runtime's loaders have in common.
#pragma once

#include <nntidy/value.h>

namespace nntidy {

class ProcessGroup;

/// A loader, as `fit` and an `Accumulator` see it: how far its pass has come.
class BatchSource : public Stateful {
public:
  /// The number of batches in a pass, which a stream does not know.
  virtual std::optional<int64_t> length() const = 0;

  /// How many batches of this pass have been handed out; 0 between passes.
  int64_t position() const { return position_; }
  /// Whether the batch that was handed out is known to be the last.
  bool at_end() const { return position_ == length(); }

  /// This rank's rows of the batch that was handed out last. With more ranks
  /// than rows, some have none.
  virtual int64_t batch_rows() const = 0;

  /// The processes that share its batches; null if this one has them all.
  ProcessGroup *group() const { return group_; }

  /// Forgets a pass that was left early, so that a checkpoint does not take it
  /// up.
  virtual void rewind() = 0;

protected:
  explicit BatchSource(ProcessGroup *group);

  int64_t position_ = 0;

private:
  ProcessGroup *group_;
};

namespace detail {

/// A rank's rows of a batch.
struct Share {
  int64_t start = 0, rows = 0;
};
/// The first ranks take one more, if the rows do not divide.
Share share_among(const ProcessGroup *group, int64_t rows);

/// Walks anything that has `std::optional<Batch> advance()`.
template <typename Source, typename Batch> class BatchIterator {
public:
  using value_type = Batch;
  using difference_type = std::ptrdiff_t;

  explicit BatchIterator(Source &source)
      : source_(&source), batch_(source.advance()) {}

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only the end has none.
  Batch &operator*() const { return *batch_; }
  Batch *operator->() const { return &**this; }
  BatchIterator &operator++() {
    batch_.reset();
    batch_ = source_->advance();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t) const { return !batch_; }

private:
  Source *source_;
  mutable std::optional<Batch> batch_;
};

} // namespace detail
} // namespace nntidy
