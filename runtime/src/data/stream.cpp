#include "../state/fingerprint.h"
#include "../state/generators.h"
#include "../state/text.h"

#include <nntidy/files.h>
#include <nntidy/process_group.h>
#include <nntidy/stream.h>

namespace nntidy {

StreamOrder::StreamOrder(StreamOptions options)
    : BatchSource(options.group), sharded_(options.sharded && group()) {
  TORCH_CHECK(options.group || !options.sharded,
              "A sharded stream needs the ranks' group.");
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
  if (random_at_start_.equal(own))
    open_source();
  else
    detail::with_cpu_random(random_at_start_, [&] { open_source(); });
}

void StreamOrder::replay() {
  if (ended_)
    return;
  detail::with_cpu_random(random_at_start_, [&] {
    open_source();
    for (int64_t batch = 0; !own_state() && batch < position_; ++batch)
      TORCH_CHECK(read_source(), "The saved run had read ", position_,
                  " batches of its stream, and this one ends after ", batch,
                  ".");
  });
}

std::optional<detail::Share> StreamOrder::fetch_next(bool early) {
  TORCH_CHECK(random_at_start_.defined(),
              "Another loop has ended this loader's pass. Give each loop a "
              "loader of its own.");
  if (early && own_state())
    state_before_ = to_bytes(own_state()->state_dict());
  std::optional<int64_t> rows;
  if (!ended_)
    draw_for_next(early, [&] { rows = read_source(); });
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
void StreamOrder::compare_first_batches() {
  std::vector<at::Tensor> tensors = tensors_read();
  std::erase_if(tensors, [](const at::Tensor &each) {
    return each.layout() != at::kStrided;
  });
  const std::vector<Value> all =
      group()->all_gather(detail::fingerprints_of(tensors));
  const Value::List &first = all[0].as_list(), &last = all.back().as_list();
  size_t same = 0;
  for (size_t i = 0; i < std::min(first.size(), last.size()); ++i)
    same += first[i].as_int() == last[i].as_int();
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
  random_before_.reset();
  state_before_.clear();
  ended_ = !has_batch_;
  rows_ = fetched_->rows;
  ++position_;
}

void StreamOrder::rewind() {
  position_ = rows_ = 0;
  resuming_ = ended_ = false;
  random_at_start_.reset();
  random_before_.reset();
  state_before_.clear();
}

Value StreamOrder::settings() const {
  return Value::Dict{{"stream", own_state() ? "stateful" : "replayed"},
                     {"shards", sharded_ ? group()->size() : 1}};
}

Value StreamOrder::state_dict() const {
  const Value source = !state_before_.empty() ? from_bytes(state_before_)
                       : own_state()          ? own_state()->state_dict()
                                              : Value();
  return Value::Dict{{"settings", settings()},
                     {"position", position_},
                     {"ended", ended_},
                     {"random_at_start", random_at_start_},
                     {"random_before", random_before_},
                     {"source", source}};
}

void StreamOrder::load_state_dict(const Value &state) {
  detail::check_settings("loader", state["settings"], settings());
  const int64_t position = state["position"].as_int();
  const bool ended = state["ended"].as_bool();
  const at::Tensor at_start = detail::tensor_or_none(state["random_at_start"]),
                   before = detail::tensor_or_none(state["random_before"]);
  TORCH_CHECK(position >= 0, "The loader's saved position is ", position, ".");
  if (own_state())
    own_state()->load_state_dict(state["source"]);
  rewind();
  position_ = position;
  ended_ = ended;
  random_at_start_ = at_start;
  random_before_ = before;
  resuming_ = at_start.defined();
}

} // namespace nntidy
