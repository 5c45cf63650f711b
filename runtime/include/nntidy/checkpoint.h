// Everything that a run needs to go on, in one file.
#pragma once

#include <nntidy/state_dict.h>

#include <torch/optim/optimizer.h>

namespace nntidy {

class ProcessGroup;

inline constexpr struct TrainedOnly {
} trained_only;

/// Names the parts of a run once, and then saves or restores them together.
///
///     int64_t epoch = 0;
///     nntidy::Checkpoint checkpoint(model, optimizer);
///     checkpoint.add("scheduler", scheduler).add("epoch", epoch);
///     if (std::filesystem::exists("run.pt"))
///       checkpoint.load("run.pt");
///     while (epoch < 10) {
///       train_one_epoch();
///       ++epoch;
///       checkpoint.save("run.pt");
///     }
///
/// The global random generators of the CPU and of the models' devices are
/// always included. It refers to its parts, which must outlive it.
class Checkpoint {
public:
  /// The version of the format that `save` writes. `load` takes earlier ones
  /// too.
  static constexpr int64_t version = 1;

  Checkpoint() = default;
  /// The parts are named `model` and `optimizer`.
  explicit Checkpoint(ModuleRef model);
  Checkpoint(ModuleRef model, torch::optim::Optimizer &optimizer);

  Checkpoint &add(const std::string &name, ModuleRef model);
  /// Leaves out each parameter that is frozen, and still as it is now:
  /// `checkpoint.add("model", model, nntidy::trained_only)`. A load throws
  /// unless its model has the same values there.
  Checkpoint &add(const std::string &name, ModuleRef model, TrainedOnly);
  /// Its state goes by the names that its parameters have in the checkpoint's
  /// models, so their order does not matter.
  Checkpoint &add(const std::string &name, torch::optim::Optimizer &optimizer);
  /// A scheduler, a loader, or a class of your own.
  Checkpoint &add(const std::string &name, Stateful &part);
  /// An optimizer of your own, which saves itself.
  template <std::derived_from<Stateful> Own>
    requires std::derived_from<Own, torch::optim::Optimizer>
  Checkpoint &add(const std::string &name, Own &optimizer) {
    return add(name, static_cast<Stateful &>(optimizer));
  }
  Checkpoint &add(const std::string &name, const at::Generator &generator);
  /// A counter, or a number such as the best loss so far.
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Checkpoint &add(const std::string &name, Number &number) {
    return add_part(
        name, {[&number](const Checkpoint &) { return Value(number); },
               [&number](const Checkpoint &, const Value &saved) -> Commit {
                 return
                     [&number, value = as<Number>(saved)] { number = value; };
               }});
  }

  /// Saved as it is, and replaced by `load`: `checkpoint.metadata["note"] =
  /// "ok";`.
  std::map<std::string, Value> metadata;

  /// Replaces the file whole or not at all, and returns when it is on the disk.
  void save(const std::filesystem::path &path) const;

  /// Restores every part or, if one is missing or does not fit, none. Parts
  /// that only the file has are ignored.
  void load(const std::filesystem::path &path);

  /// Every rank calls these, and only rank 0 touches the file. Its models and
  /// optimizers count for all, and each rank keeps its own generators and
  /// whatever else differs. With another number of ranks, all load rank 0's.
  void save(const std::filesystem::path &path, ProcessGroup &group) const;
  void load(const std::filesystem::path &path, ProcessGroup &group);

  /// The contents of that file, in memory.
  std::string to_bytes() const;
  void load_bytes(std::string_view bytes);

private:
  /// Finishes a load, and cannot fail.
  using Commit = std::function<void()>;

  struct Part {
    std::function<Value(const Checkpoint &)> save;
    /// Throws if the value does not fit, and changes nothing. A model has none.
    std::function<Commit(const Checkpoint &, const Value &)> prepare;
    /// Only a load shows whether a value fits this. It is loaded after the
    /// other parts are prepared, and put back if it or a later one fails.
    Stateful *stateful = nullptr;
    /// A model or an optimizer, which is the same on every rank.
    bool replicated = false;
  };

  template <typename Number> static Number as(const Value &saved) {
    if constexpr (std::is_same_v<Number, bool>)
      return saved.as_bool();
    else if constexpr (std::is_integral_v<Number>)
      return static_cast<Number>(saved.as_int());
    else
      return static_cast<Number>(saved.as_double());
  }

  Checkpoint &add_part(const std::string &name, Part part);
  StateDict named_parameters() const;
  Value random_states() const;
  Value contents() const;
  void restore(const Value &saved, const std::string &source);

  torch::OrderedDict<std::string, Part> parts_;
  torch::OrderedDict<std::string, ModuleRef> models_;
  /// For each model that is `trained_only`, its parameters' fingerprints when
  /// it was added.
  torch::OrderedDict<std::string, Value> bases_;
};

} // namespace nntidy
