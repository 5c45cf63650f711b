// The order of batches. Each draw here is one that Python's loader makes too.
#include "../parallel/replicas.h"
#include "../state/generators.h"
#include "../state/text.h"
#include "thread_generator.h"
#include "workers.h"

#include <ATen/CPUGeneratorImpl.h>
#include <nntidy/data.h>

namespace nntidy {
namespace {

int64_t draw_seed(const std::optional<at::Generator> &generator) {
  return at::empty({}, at::kLong).random_(generator).item<int64_t>();
}

} // namespace

at::Generator make_generator(uint64_t seed) {
  return at::detail::createCPUGenerator(seed);
}

BatchOrder::BatchOrder(int64_t rows, LoaderOptions options)
    : BatchSource(options.group), rows_(rows), options_(std::move(options)) {
  constexpr int64_t most = 1024;
  TORCH_CHECK(options_.workers >= 0 && options_.workers <= most,
              "workers must be from 0 to ", most, ", and is ", options_.workers,
              ".");
  TORCH_CHECK(options_.prefetch_factor > 0 && options_.prefetch_factor <= most,
              "prefetch_factor must be from 1 to ", most, ", and is ",
              options_.prefetch_factor, ".");
  TORCH_CHECK(options_.batch_size > 0,
              "The batch size must be at least 1, and is ", options_.batch_size,
              ".");
  TORCH_CHECK(rows > 0,
              "The dataset is empty, so the loader would give no batch.");
  TORCH_CHECK(size() > 0, "With drop_last, ", rows, " rows give no batch of ",
              options_.batch_size,
              ". Lower the batch size, or keep the last batch.");
}

int64_t BatchOrder::size() const {
  return rows_ / options_.batch_size +
         (!options_.drop_last && rows_ % options_.batch_size != 0);
}

detail::Share BatchOrder::share_of(int64_t batch) const {
  const int64_t start = batch * options_.batch_size;
  const detail::Share share = detail::share_among(
      group(), std::min(options_.batch_size, rows_ - start));
  return {start + share.start, share.rows};
}

torch::Tensor BatchOrder::indices_of(int64_t batch) const {
  const auto [start, rows] = share_of(batch);
  return order_.narrow(0, start, rows);
}

int64_t BatchOrder::batch_rows() const {
  return position_ == 0 ? 0 : share_of(position_ - 1).rows;
}

void BatchOrder::start_pass(int64_t rows) {
  TORCH_CHECK(rows == rows_, "The dataset had ", rows_,
              " rows when its loader was built, and has ", rows,
              ". Build the loader again.");
  if (std::exchange(resuming_, false))
    return;
  rewind();
  // Python draws a seed for its workers, even when it has none.
  seed_ = draw_seed(options_.generator);
  if (!options_.shuffle)
    order_ = at::arange(rows_, at::kLong);
  else
    order_ = at::randperm(rows_,
                          options_.generator ? *options_.generator
                                             : make_generator(draw_seed({})),
                          at::kLong);
  if (!group())
    return;
  detail::check_ranks_agree(*group(), "loaders", settings());
  // The ranks' generators may differ.
  const at::Tensor shared = at::cat({order_, at::tensor({seed_})});
  group()->broadcast(shared);
  order_ = shared.slice(0, 0, rows_).clone();
  seed_ = shared[rows_].item<int64_t>();
}

std::shared_ptr<void> BatchOrder::fetch_next(const Make &make, bool early) {
  TORCH_CHECK(order_.defined(), "Another loop has ended this loader's pass. "
                                "Give each loop a loader of its own.");
  const int64_t start = position_ * options_.batch_size;
  // Python's sampler shuffles once more when it is asked for a row past the
  // last.
  if (options_.batch_size > rows_ - start && !std::exchange(exhausted_, true) &&
      options_.shuffle && options_.generator)
    at::randperm(rows_, options_.generator, at::kLong);
  if (position_ == size())
    return nullptr;
  if (options_.workers > 0)
    return take_from_workers(make);
  std::shared_ptr<void> batch;
  const auto fetch = [&] { batch = make(indices_of(position_)); };
  if (random_before_.defined()) {
    detail::with_cpu_random(random_before_, fetch);
    return batch;
  }
  if (early)
    random_before_ = detail::cpu_random();
  fetch();
  return batch;
}

// A batch's seed depends on its place alone, and not on the thread that makes
// it, or on where the pass was resumed.
std::shared_ptr<void> BatchOrder::take_from_workers(const Make &make) {
  const auto job = [this, make](int64_t batch) {
    const int64_t place =
        group() ? batch * group()->size() + group()->rank() : batch;
    const detail::ThreadGenerator generator(
        make_generator(static_cast<uint64_t>(seed_) + place));
    return make(indices_of(batch));
  };
  if (!workers)
    workers = std::make_shared<detail::Workers>(
        options_.workers, options_.workers * options_.prefetch_factor,
        position_, size(), job);
  try {
    return workers->take();
  } catch (...) {
    stop_workers();
    throw;
  }
}

void BatchOrder::hand_out() {
  random_before_.reset();
  if (position_++ == size())
    rewind();
}

void BatchOrder::rewind() {
  stop_workers();
  position_ = seed_ = 0;
  resuming_ = exhausted_ = false;
  order_.reset();
  random_before_.reset();
}

Value BatchOrder::settings() const {
  return Value::Dict{{"rows", rows_},
                     {"batch_size", options_.batch_size},
                     {"shuffle", options_.shuffle},
                     {"drop_last", options_.drop_last},
                     {"own_generator", options_.generator.has_value()}};
}

Value BatchOrder::state_dict() const {
  return Value::Dict{{"settings", settings()},
                     {"generator", options_.generator
                                       ? detail::get_state(*options_.generator)
                                       : at::Tensor()},
                     {"order", order_},
                     {"position", position_},
                     {"exhausted", exhausted_},
                     {"random_before", random_before_},
                     {"seed", seed_}};
}

void BatchOrder::load_state_dict(const Value &state) {
  detail::check_settings("loader", state["settings"], settings());
  const at::Tensor order = detail::tensor_or_none(state["order"]),
                   random_before =
                       detail::tensor_or_none(state["random_before"]);
  // A file from a loader that had no workers may have none.
  const int64_t seed = state.find("seed") ? state["seed"].as_int() : 0;
  const int64_t position = state["position"].as_int();
  const bool exhausted = state["exhausted"].as_bool();
  TORCH_CHECK(
      position >= 0 && position <= size() &&
          (!order.defined() ||
           std::get<0>(order.sort()).equal(at::arange(rows_, at::kLong))),
      "The loader's saved position is not one in ", rows_, " rows.");
  if (options_.generator)
    detail::set_state(*options_.generator, state["generator"].as_tensor());
  stop_workers();
  seed_ = seed;
  order_ = order.defined() ? order.to(at::kLong).contiguous() : order;
  position_ = position;
  exhausted_ = exhausted;
  random_before_ = random_before;
  resuming_ = order.defined();
}

} // namespace nntidy
