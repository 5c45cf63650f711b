#include "frozen.h"
#include "generators.h"
#include "load.h"
#include "optimizer_state.h"
#include "tensors.h"
#include "text.h"

#include <nntidy/checkpoint.h>

namespace nntidy {
namespace {

constexpr auto checkpoint_format = "nntidy-checkpoint";
/// For each model, the parameters that its part leaves out.
constexpr auto frozen_key = "nntidy.frozen";

std::function<void()> prepare_generator(const at::Generator &generator,
                                        const Value &saved) {
  detail::set_state(generator.clone(), saved.as_tensor());
  return [=] { detail::set_state(generator, saved.as_tensor()); };
}

std::function<void()> prepare_model(ModuleRef model, const Value &file,
                                    const std::string &part) {
  const Value *frozen = file.find(frozen_key);
  const Value *left_out = frozen ? frozen->find(part) : nullptr;
  return detail::prepare_load(model, file[part].tensors(),
                              "Build the model as the saved run did.",
                              left_out ? detail::check_frozen(model, *left_out)
                                       : std::unordered_set<std::string>());
}

void check_version(const Value &saved) {
  const Value *format = saved.find("format");
  TORCH_CHECK(format && format->kind() == Value::Kind::String &&
                  format->as_string() == checkpoint_format,
              "nntidy::Checkpoint did not write it. To take its weights, use "
              "load_state_dict and read_state_dict.");
  const int64_t version = saved["version"].as_int();
  TORCH_CHECK(version >= 1 && version <= Checkpoint::version,
              "Its format has version ", version,
              ", and this nntidy reads up to ", Checkpoint::version,
              ". Upgrade nntidy.");
}

} // namespace

Checkpoint::Checkpoint(ModuleRef model) { add("model", model); }

Checkpoint::Checkpoint(ModuleRef model, torch::optim::Optimizer &optimizer) {
  add("model", model).add("optimizer", optimizer);
}

Checkpoint &Checkpoint::add_part(const std::string &name, Part part) {
  const bool reserved = name == "format" || name == "version" ||
                        name == "random" || name == "metadata";
  TORCH_CHECK(!reserved && !parts_.contains(name),
              "A checkpoint already has a part '", name,
              "'. Choose another name.");
  parts_.insert(name, std::move(part));
  return *this;
}

Checkpoint &Checkpoint::add(const std::string &name, ModuleRef model) {
  add_part(
      name,
      {.save = [=](const Checkpoint &) { return Value(state_dict(model)); },
       .prepare = nullptr,
       .replicated = true});
  models_.insert(name, model);
  return *this;
}

Checkpoint &Checkpoint::add(const std::string &name, ModuleRef model,
                            TrainedOnly) {
  add(name, model);
  bases_.insert(name, detail::frozen_parameters(model));
  return *this;
}

Checkpoint &Checkpoint::add(const std::string &name,
                            torch::optim::Optimizer &optimizer) {
  if (auto *own = dynamic_cast<Stateful *>(&optimizer))
    return add(name, *own);
  return add_part(
      name,
      {[&](const Checkpoint &self) {
         return detail::save_optimizer(optimizer, self.named_parameters());
       },
       [&](const Checkpoint &self, const Value &saved) {
         return detail::prepare_load(optimizer, self.named_parameters(), saved);
       },
       nullptr, /*replicated=*/true});
}

Checkpoint &Checkpoint::add(const std::string &name, Stateful &part) {
  return add_part(name, {[&](const Checkpoint &) { return part.state_dict(); },
                         nullptr, &part});
}

Checkpoint &Checkpoint::add(const std::string &name,
                            const at::Generator &generator) {
  TORCH_CHECK(generator.defined(), "The generator '", name, "' is undefined.");
  return add_part(name, {[=](const Checkpoint &) {
                           return Value(detail::get_state(generator));
                         },
                         [=](const Checkpoint &, const Value &saved) {
                           return prepare_generator(generator, saved);
                         }});
}

StateDict Checkpoint::named_parameters() const {
  StateDict parameters;
  for (const auto &model : models_)
    for (const auto &entry : detail::tensors_of(model.value()))
      if (entry.saved)
        parameters.insert(detail::join_keys(model.key(), entry.key),
                          entry.tensor);
  return parameters;
}

Value Checkpoint::random_states() const {
  Value::Dict random;
  for (const auto &generator : detail::global_generators(models_.values()))
    random.insert(generator.key(), detail::settled_state(generator.value()));
  return random;
}

Value Checkpoint::contents() const {
  Value::Dict all{{"format", checkpoint_format}, {"version", version}}, frozen,
      notes;
  for (const auto &part : parts_)
    all.insert(part.key(), part->save(*this));
  for (const auto &base : bases_) {
    const Value::Dict left_out =
        detail::still_frozen(models_[base.key()], base.value());
    Value::Dict trained;
    for (const auto &tensor : all[base.key()].as_dict())
      if (!left_out.contains(tensor.key()))
        trained.insert(tensor.key(), tensor.value());
    all[base.key()] = trained;
    frozen.insert(base.key(), left_out);
  }
  if (!frozen.is_empty())
    all.insert(frozen_key, frozen);
  for (const auto &[key, value] : metadata)
    notes.insert(key, value);
  all.insert("random", random_states());
  all.insert("metadata", std::move(notes));
  return all;
}

void Checkpoint::restore(const Value &saved, const std::string &source) {
  std::string at;
  std::vector<Commit> commits;
  std::vector<std::pair<Stateful *, std::string>> before;
  const auto put_back = [&] {
    // Last first, since parts may share something, as schedulers do a rate.
    for (; !before.empty(); before.pop_back())
      before.back().first->load_state_dict(from_bytes(before.back().second));
  };
  try {
    check_version(saved);
    for (const auto &generator : detail::global_generators(models_.values()))
      if (const Value *state = saved["random"].find(generator.key()))
        commits.push_back(prepare_generator(generator.value(), *state));
    commits.emplace_back([this, &notes = saved["metadata"].as_dict()] {
      const auto pairs = notes.pairs();
      metadata = {pairs.begin(), pairs.end()};
    });
    for (const bool stateful : {false, true})
      for (const auto &part : parts_) {
        if ((part->stateful != nullptr) != stateful)
          continue;
        at = ", in its part '" + part.key() + "'";
        if (!stateful) {
          const ModuleRef *model = models_.find(part.key());
          commits.push_back(model ? prepare_model(*model, saved, part.key())
                                  : part->prepare(*this, saved[part.key()]));
          continue;
        }
        // As bytes, since a state may share tensors with its part.
        before.emplace_back(part->stateful,
                            nntidy::to_bytes(part->stateful->state_dict()));
        part->stateful->load_state_dict(saved[part.key()]);
      }
  } catch (const c10::Error &error) {
    put_back();
    C10_THROW_ERROR(Error,
                    c10::str("Cannot load ", source, at, ": ", error.msg()));
  } catch (...) {
    put_back();
    throw;
  }
  for (const Commit &commit : commits)
    commit();
}

void Checkpoint::save(const std::filesystem::path &path) const {
  write_value(contents(), path);
}

void Checkpoint::load(const std::filesystem::path &path) {
  restore(read_value(path), "'" + path.string() + "'");
}

std::string Checkpoint::to_bytes() const {
  return nntidy::to_bytes(contents());
}

void Checkpoint::load_bytes(std::string_view bytes) {
  restore(from_bytes(bytes), "the checkpoint");
}

} // namespace nntidy
