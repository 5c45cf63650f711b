// The order of batches. Each draw here is one that Python's loader makes too.
#include "../state/generators.h"
#include "../state/text.h"

#include <ATen/CPUGeneratorImpl.h>
#include <c10/util/ScopeExit.h>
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
    : rows_(rows), options_(std::move(options)) {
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

int64_t BatchOrder::batch_rows() const {
  return position_ == 0
             ? 0
             : std::min(options_.batch_size,
                        rows_ - (position_ - 1) * options_.batch_size);
}

void BatchOrder::start_pass(int64_t rows) {
  TORCH_CHECK(rows == rows_, "The dataset had ", rows_,
              " rows when its loader was built, and has ", rows,
              ". Build the loader again.");
  if (std::exchange(resuming_, false))
    return;
  rewind();
  // Python draws a seed for its workers, even when it has none.
  draw_seed(options_.generator);
  if (!options_.shuffle)
    order_ = at::arange(rows_, at::kLong);
  else
    order_ = at::randperm(rows_,
                          options_.generator ? *options_.generator
                                             : make_generator(draw_seed({})),
                          at::kLong);
}

void BatchOrder::fetch_next(const Fetch &fetch, bool early) {
  TORCH_CHECK(order_.defined(), "Another loop has ended this loader's pass. "
                                "Give each loop a loader of its own.");
  const int64_t start = position_ * options_.batch_size;
  // Python's sampler shuffles once more when it is asked for a row past the
  // last.
  if (options_.batch_size > rows_ - start && !std::exchange(exhausted_, true) &&
      options_.shuffle && options_.generator)
    at::randperm(rows_, options_.generator, at::kLong);
  if (position_ == size())
    return;

  const auto indices =
      order_.narrow(0, start, std::min(options_.batch_size, rows_ - start));
  const at::Generator &global = at::detail::getDefaultCPUGenerator();
  if (!random_before_.defined()) {
    if (early)
      random_before_ = detail::get_state(global);
    return fetch(indices);
  }
  const auto put_back = c10::make_scope_exit(
      [&, now = detail::get_state(global)] { detail::set_state(global, now); });
  detail::set_state(global, random_before_);
  fetch(indices);
}

void BatchOrder::hand_out() {
  random_before_.reset();
  if (position_++ == size())
    rewind();
}

void BatchOrder::rewind() {
  position_ = 0;
  resuming_ = exhausted_ = false;
  order_.reset();
  random_before_.reset();
}

Value BatchOrder::state_dict() const {
  return Value::Dict{
      {"settings",
       Value::Dict{{"rows", rows_},
                   {"batch_size", options_.batch_size},
                   {"shuffle", options_.shuffle},
                   {"drop_last", options_.drop_last},
                   {"own_generator", options_.generator.has_value()}}},
      {"generator", options_.generator ? detail::get_state(*options_.generator)
                                       : at::Tensor()},
      {"order", order_},
      {"position", position_},
      {"exhausted", exhausted_},
      {"random_before", random_before_}};
}

void BatchOrder::load_state_dict(const Value &state) {
  detail::check_settings("loader", state["settings"], state_dict()["settings"]);
  const auto tensor = [&](const char *key) {
    return state[key].is_none() ? at::Tensor() : state[key].as_tensor();
  };
  const at::Tensor order = tensor("order"),
                   random_before = tensor("random_before");
  const int64_t position = state["position"].as_int();
  const bool exhausted = state["exhausted"].as_bool();
  TORCH_CHECK(
      position >= 0 && position <= size() &&
          (!order.defined() ||
           std::get<0>(order.sort()).equal(at::arange(rows_, at::kLong))),
      "The loader's saved position is not one in ", rows_, " rows.");
  if (options_.generator)
    detail::set_state(*options_.generator, state["generator"].as_tensor());
  order_ = order.defined() ? order.to(at::kLong).contiguous() : order;
  position_ = position;
  exhausted_ = exhausted;
  random_before_ = random_before;
  resuming_ = order.defined();
}

} // namespace nntidy
