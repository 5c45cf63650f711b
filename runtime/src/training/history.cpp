#include "history.h"
#include "../state/text.h"

namespace nntidy {

const Epoch &History::best() const {
  const auto found = std::find_if(epochs.rbegin(), epochs.rend(),
                                  [](const Epoch &each) { return each.best; });
  TORCH_CHECK(found != epochs.rend(), "No epoch has ended.");
  return *found;
}

namespace detail {
namespace {

bool should_rise(const FitOptions &options) {
  if (options.maximize)
    return *options.maximize;
  const auto has = [&](const char *word) {
    return options.monitor.find(word) != std::string::npos;
  };
  const bool falls = has("loss") || has("error");
  TORCH_CHECK(falls != has("acc"), "Is a higher '", options.monitor,
              "' better? Say so with FitOptions::maximize.");
  return !falls;
}

/// If every update has a name, `loss` is the last one's.
std::string monitored_score(const FitOptions &options, const Updates &updates) {
  const bool all_named = std::ranges::none_of(
      updates, [](const Update &each) { return each.options().name.empty(); });
  return all_named && options.monitor == "loss"
             ? updates.back().get().options().name + "/loss"
             : options.monitor;
}

} // namespace

Value save_averages(const Averages &averages) {
  Value::Dict saved;
  for (const auto &each : averages)
    saved.insert(each.key(), each.value());
  return saved;
}

Averages load_averages(const Value &saved) {
  Averages averages;
  for (const auto &each : saved.as_dict())
    averages.insert(each.key(), each->as_double());
  return averages;
}

EpochLog::EpochLog(const FitOptions &options, const Updates &updates)
    : monitor_(monitored_score(options, updates)),
      maximize_(should_rise(options)),
      may_be_missing_(std::ranges::any_of(updates, [](const Update &each) {
        return each.options().every > 1;
      })) {}

double EpochLog::score_of(const Epoch &epoch) const {
  const double *score = judged_scores(epoch).find(monitor_);
  // An update that waits for its turn has no score, except in the first entry.
  if (!score && may_be_missing_ && !history.epochs.empty())
    return -std::numeric_limits<double>::infinity();
  TORCH_CHECK(score, "There is no score '", monitor_,
              "' to monitor; the step gives ",
              some_of(judged_scores(epoch).keys()), ".");
  // So that any number beats a NaN.
  if (std::isnan(*score))
    return -std::numeric_limits<double>::infinity();
  return maximize_ ? *score : -*score;
}

const Epoch &EpochLog::add(Epoch epoch) {
  const double score = score_of(epoch);
  epoch.best = history.epochs.empty() || score > score_of(history.best());
  return history.epochs.emplace_back(std::move(epoch));
}

int64_t EpochLog::epochs_since_best() const {
  return history.epochs.empty() ? 0 : &history.epochs.back() - &history.best();
}

Value EpochLog::state_dict() const {
  Value::List saved;
  for (const Epoch &epoch : history.epochs)
    saved.emplace_back(
        Value::Dict{{"step", epoch.step},
                    {"train", save_averages(epoch.train)},
                    {"validation", save_averages(epoch.validation)},
                    {"lr", epoch.lr},
                    {"best", epoch.best},
                    {"index", epoch.index}});
  return saved;
}

void EpochLog::load_state_dict(const Value &state) {
  History loaded;
  for (const Value &epoch : state.as_list())
    loaded.epochs.push_back({epoch.find("index") ? epoch["index"].as_int()
                                                 : std::ssize(loaded.epochs),
                             epoch["step"].as_int(),
                             load_averages(epoch["train"]),
                             load_averages(epoch["validation"]),
                             epoch["lr"].as_double(), epoch["best"].as_bool()});
  history = std::move(loaded);
}

} // namespace detail
} // namespace nntidy
