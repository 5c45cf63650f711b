#include "../state/fingerprint.h"
#include "../state/generators.h"
#include "../state/text.h"
#include "thread_generator.h"

#include <nntidy/data.h>
#include <nntidy/files.h>
#include <nntidy/process_group.h>
#include <nntidy/stream.h>

namespace nntidy {

namespace {

/// A fingerprint of a few elements of each tensor, cheap enough for every
/// batch.
std::vector<int64_t> sample_of(const std::vector<at::Tensor> &tensors) {
  std::vector<at::Tensor> samples;
  for (const at::Tensor &tensor : tensors)
    if (tensor.is_cpu() && tensor.layout() == at::kStrided &&
        !tensor.is_nested() && !tensor.is_quantized())
      samples.push_back(tensor.detach().reshape(-1).slice(
          0, 0, {}, tensor.numel() / 257 | 1));
  return detail::fingerprints_of(samples);
}

size_t matches_between(const Value::List &first, const Value::List &second) {
  size_t same = 0;
  for (size_t i = 0; i < std::min(first.size(), second.size()); ++i)
    same += first[i].as_int() == second[i].as_int();
  return same;
}

} // namespace

StreamOrder::StreamOrder(StreamOptions options, bool seeks)
    : BatchSource(options.group), sharded_(options.sharded && group()),
      seeks_(seeks) {
  TORCH_CHECK(options.group || !options.sharded,
              "A sharded stream needs the ranks' group.");
}

// Drawing a seed would change the order that a sampler gives in a plain loop.
at::Generator StreamOrder::new_generator() const {
  const auto seed =
      static_cast<uint64_t>(detail::fingerprints_of({random_at_start_})[0]);
  return make_generator(seed + (sharded_ ? group()->rank() : 0));
}

Value StreamOrder::place_in_source() const {
  return Value::Dict{
      {"source", own_state() ? own_state()->state_dict() : Value()},
      {"generator",
       generator_.defined() ? detail::get_state(generator_) : at::Tensor()}};
}

void StreamOrder::open_pass() {
  if (std::exchange(resuming_, false))
    return replay();
  rewind();
  const at::Tensor own = detail::cpu_random();
  random_at_start_ = own.clone();
  // So that a sampler gives every rank the same order.
  if (group() && !sharded_)
    group()->broadcast(random_at_start_);
  generator_ = new_generator();
  if (!seeks_)
    place_ = to_bytes(place_in_source());
  if (random_at_start_.equal(own))
    open_source();
  else
    detail::with_cpu_random(random_at_start_, [&] { open_source(); });
}

std::optional<int64_t> StreamOrder::read() {
  const detail::ThreadGenerator own(generator_);
  const std::optional<int64_t> rows = read_source();
  sample_read_ = sample_of(tensors_read());
  has_drawn_ |= own.was_used();
  return rows;
}

void StreamOrder::replay() {
  if (seeks_)
    return;
  detail::with_cpu_random(random_at_start_, [&] { open_source(); });
  for (int64_t batch = 0; batch < position_; ++batch)
    if (!read()) {
      TORCH_CHECK(ended_, "The saved run had read ", position_,
                  " batches of its stream, and this one ends after ", batch,
                  ".");
      return;
    }
  if (position_ > 0 && !sample_.empty() &&
      matches_between(Value(sample_).as_list(),
                      Value(sample_read_).as_list()) == 0) {
    TORCH_WARN("The stream has not given the saved run's batches again, so the "
               "rest of this epoch may lose or repeat rows. Let it draw from "
               "LibTorch's global generator, or make it a nntidy::Stateful.");
  }
}

std::optional<detail::Share> StreamOrder::fetch_next(bool early) {
  TORCH_CHECK(random_at_start_.defined(),
              "Another loop has ended this loader's pass. Give each loop a "
              "loader of its own.");
  if (early && seeks_)
    place_ = to_bytes(place_in_source());
  const bool had_drawn = has_drawn_;
  const std::optional<int64_t> rows = ended_ ? std::nullopt : read();
  // Or the next pass might get the same seed.
  if (has_drawn_ && !had_drawn)
    at::empty({}, at::kLong).random_();
  has_batch_ = rows.has_value();
  fetched_.reset();
  if (group() ? agree_on(rows) : has_batch_)
    fetched_ =
        detail::share_among(sharded_ ? nullptr : group(), rows.value_or(0));
  if (group() && fetched_ && position_ == 0)
    compare_first_batches();
  return fetched_;
}

bool StreamOrder::agree_on(std::optional<int64_t> rows) {
  const at::Tensor all = at::zeros(group()->size(), at::kLong);
  all[group()->rank()] = rows.value_or(-1);
  group()->all_reduce(all);
  const auto least = all.min().item<int64_t>(),
             most = all.max().item<int64_t>();
  TORCH_CHECK(sharded_ || least == most, "The ranks' streams differ: batch ",
              position_, " has ", most, " rows on one, and ",
              least < 0 ? "is missing" : c10::str(least),
              " on another. If each reads rows of its own, pass "
              "{.sharded = true}.");
  return most >= 0;
}

// Only warnings, since random augmentation and constant data look the same.
void StreamOrder::compare_first_batches() const {
  const std::vector<Value> all = group()->all_gather(sample_read_);
  const Value::List &first = all[0].as_list();
  const size_t same = matches_between(first, all.back().as_list());
  if (group()->rank() > 0 || first.empty())
    return;
  if (sharded_ && same == first.size()) {
    TORCH_WARN(
        "The ranks' first batches are the same, though the stream is "
        "`sharded`. Give each rank rows of its own, or drop that option.");
  } else if (!sharded_ && same == 0) {
    TORCH_WARN("The ranks' first batches differ. Unless that is augmentation, "
               "splitting them loses rows: give every rank the same stream, or "
               "pass {.sharded = true}.");
  }
}

void StreamOrder::hand_out() {
  if (!fetched_)
    return rewind();
  if (seeks_)
    place_.clear();
  sample_ = sample_read_;
  ended_ = !has_batch_;
  rows_ = fetched_->rows;
  ++position_;
}

void StreamOrder::rewind() {
  position_ = rows_ = 0;
  resuming_ = ended_ = has_drawn_ = false;
  random_at_start_.reset();
  generator_ = {};
  place_.clear();
  sample_.clear();
  close_source();
}

Value StreamOrder::settings() const {
  return Value::Dict{{"stream", seeks_        ? "seeks"
                                : own_state() ? "replays from a state"
                                              : "replays"},
                     {"shards", sharded_ ? group()->size() : 1}};
}

Value StreamOrder::state_dict() const {
  return Value::Dict{
      {"settings", settings()},
      {"position", position_},
      {"ended", ended_},
      {"has_drawn", has_drawn_},
      {"random_at_start", random_at_start_},
      {"sample", sample_},
      {"place", place_.empty() ? place_in_source() : from_bytes(place_)}};
}

void StreamOrder::load_state_dict(const Value &state) {
  detail::check_settings("loader", state["settings"], settings());
  const Value &place = state["place"];
  const int64_t position = state["position"].as_int();
  const bool ended = state["ended"].as_bool(),
             has_drawn = state["has_drawn"].as_bool();
  const at::Tensor at_start = detail::tensor_or_none(state["random_at_start"]);
  TORCH_CHECK(position >= 0, "The loader's saved position is ", position, ".");
  std::vector<int64_t> sample;
  for (const Value &each : state["sample"].as_list())
    sample.push_back(each.as_int());
  at::Generator generator;
  if (at_start.defined())
    detail::set_state(generator = make_generator(0),
                      place["generator"].as_tensor());
  if (own_state())
    own_state()->load_state_dict(place["source"]);
  rewind();
  position_ = position;
  ended_ = ended;
  has_drawn_ = has_drawn;
  random_at_start_ = at_start;
  sample_ = sample;
  generator_ = generator;
  resuming_ = at_start.defined();
  if (resuming_ && !seeks_)
    place_ = to_bytes(place);
}

} // namespace nntidy
