// `load_state_dict` from a path, with one shard in memory at a time.
#include "../files/dtypes.h"
#include "../files/index.h"
#include "../files/shards.h"
#include "load.h"

namespace nntidy::detail {
namespace {

Value without_unknown_tensors(const Value &value) {
  if (value.kind() == Value::Kind::Dict) {
    Value::Dict dict = value.as_dict();
    for (auto &item : dict)
      item.value() = without_unknown_tensors(item.value());
    return dict;
  }
  if (value.kind() == Value::Kind::List) {
    Value::List list = value.as_list();
    std::ranges::transform(list, list.begin(), without_unknown_tensors);
    return list;
  }
  return unknown_dtype_of(value) ? Value() : value;
}

/// The tensors of some shards under the model's keys. It keeps the elements of
/// the shard that it read last.
class ShardedState {
public:
  ShardedState(const std::filesystem::path &path, const LoadOptions &options)
      : shards_(path), part_(options.part), verified_(shards_.size()) {
    std::unordered_map<std::string, size_t> shard_of;
    // Read as a whole, since a part need not be in every shard, but in one.
    const Value whole = shards_.read(part_, Elements::Unread);
    for (size_t shard = 1; shard < shards_.size(); ++shard)
      shards_.read_one(shard, part_, Elements::Unread)
          .for_each_leaf([&](const std::string &key, const Value &) {
            shard_of[key] = shard;
          });
    const KeyRenamer rename =
        options.rename ? options.rename : replace_prefix("", "");
    schema = rename_keys(readable(whole), [&](const std::string &key) {
      auto renamed = rename(key);
      if (renamed)
        origins_[*renamed] = {shard_of[key], key};
      return renamed;
    });
    whole.for_each_leaf([&](const std::string &key, const Value &leaf) {
      if (const auto dtype = unknown_dtype_of(leaf))
        if (const auto renamed = rename(key))
          unknown_dtypes[*renamed] = *dtype;
    });
  }

  at::Tensor fetch(const std::string &key) {
    const auto &[shard, stored] = origins_.at(key);
    open(shard);
    const at::Tensor *found = tensors_.find(stored);
    TORCH_CHECK(found && found->sizes() == schema[key].sizes() &&
                    found->scalar_type() == schema[key].scalar_type(),
                "'", path().string(), "' changed while it was loaded.");
    return *found;
  }

  /// Throws if a shard does not match its checksums.
  void verify() {
    // The load then begins with the shard that is already open.
    for (size_t shard = shards_.size(); shard-- > 0;)
      if (!verified_[shard] && shards_.has_checksums(shard))
        open(shard);
  }

  const std::filesystem::path &path() const { return shards_.path(); }

  /// Shard by shard, and without elements.
  StateDict schema;
  std::map<std::string, std::string> unknown_dtypes;

private:
  struct Origin {
    size_t shard;
    std::string key;
  };

  StateDict readable(const Value &value) const {
    return shards_.tensors_in(without_unknown_tensors(value));
  }

  void open(size_t shard) {
    if (open_ == shard)
      return;
    open_.reset();
    tensors_.clear();
    tensors_ = readable(shards_.read_one(shard, part_, Elements::Copied));
    open_ = shard;
    verified_[shard] = true;
  }

  Shards shards_;
  std::string part_;
  std::unordered_map<std::string, Origin> origins_;
  std::vector<bool> verified_;
  std::optional<size_t> open_;
  StateDict tensors_;
};

} // namespace

StateDiff load_path(ModuleRef model, const std::filesystem::path &path,
                    const LoadOptions &options,
                    std::optional<Lenient> leniency) {
  ShardedState state(path, options);
  if (state.unknown_dtypes.empty())
    check_something_to_load(model, state.schema);
  LoadPlan plan = plan_load(
      model, state.schema,
      [&](const std::string &key) { return state.fetch(key); },
      state.unknown_dtypes);
  if (!leniency && !plan.left.empty()) {
    const std::string advice = lone_shard_advice(state.path());
    check_fits(
        model, plan.left,
        !advice.empty()
            ? advice
            : c10::str("It is from '", state.path().string(),
                       "'. To take one part of it or to change its keys, "
                       "pass {.part = \"model\"} or {.rename = "
                       "nntidy::replace_prefix(from, to)}. To load only "
                       "what fits, pass nntidy::lenient."));
  }
  state.verify();
  bool begun = false;
  try {
    for (const auto &item : state.schema)
      if (const at::Tensor *target = plan.targets.find(item.key())) {
        copy_into(*target, state.fetch(item.key()));
        begun = true;
      }
  } catch (const c10::Error &error) {
    C10_THROW_ERROR(
        Error,
        c10::str(
            error.msg(),
            begun ? " The model has some of the new weights, so load it again."
                  : ""));
  }
  return std::move(plan.left);
}

} // namespace nntidy::detail
