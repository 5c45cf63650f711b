// Listing, copying, renaming and freezing a model's tensors.
#include "../ties/slots.h"
#include "scripted.h"
#include "tensors.h"
#include "text.h"

#include <nntidy/module.h>
#include <nntidy/state_dict.h>

#include <fnmatch.h>

namespace nntidy {
namespace detail {
namespace {

void add_modules(const ModuleEntry &entry, int depth,
                 std::vector<ModuleEntry> &found) {
  TORCH_CHECK(entry.module, "The submodule '", entry.key,
              "' is null. Construct it before it is registered.");
  TORCH_CHECK(depth < 1000, entry.module->name(),
              " is registered inside itself.");
  found.push_back(entry);
  for (const auto &child : entry.module->named_children())
    add_modules(
        {join_keys(entry.key, child.key()), child->get(),
         entry.saved && child.value() && child.value()->is_serializable()},
        depth + 1, found);
}

void set_trained(ModuleRef model, const std::string &key, bool trained) {
  std::vector<TensorEntry> parameters = tensors_of(model);
  const auto named = [&](const TensorEntry &entry) {
    return entry.is_parameter && (key.empty() || entry.key == key ||
                                  entry.key.starts_with(key + '.'));
  };
  const auto matched = [&](const TensorEntry &entry) {
    return entry.is_parameter &&
           (::fnmatch(key.c_str(), entry.key.c_str(), 0) == 0 ||
            ::fnmatch((key + ".*").c_str(), entry.key.c_str(), 0) == 0);
  };
  // A module's own name may look like a pattern.
  if (std::ranges::any_of(parameters, named))
    std::erase_if(parameters, std::not_fn(named));
  else
    std::erase_if(parameters, std::not_fn(matched));
  for (TensorEntry &entry : parameters) {
    entry.tensor.requires_grad_(trained && (entry.tensor.is_floating_point() ||
                                            entry.tensor.is_complex()));
    // An optimizer steps whatever has a gradient.
    if (!trained)
      entry.tensor.mutable_grad().reset();
  }
  TORCH_CHECK(!parameters.empty(), model->name(), " has no parameter",
              key.empty() ? "" : " under '" + key + "'", "; it has ",
              some_of(model->named_parameters().keys()), ".");
}

} // namespace

std::vector<ModuleEntry> modules_of(ModuleRef model) {
  std::vector<ModuleEntry> found;
  add_modules({"", &*model, true}, 0, found);
  return found;
}

std::vector<TensorEntry> tensors_of(ModuleRef model) {
  std::vector<TensorEntry> found;
  for (const auto &[key, module, saved] : modules_of(model)) {
    const auto *script = dynamic_cast<const ScriptStandIn *>(module);
    for (const auto &item :
         script ? script->own_parameters() : parameters_and_aliases(*module))
      found.push_back({join_keys(key, item.key()), item.value(), true, saved});
    const auto *ours = dynamic_cast<const Module *>(module);
    for (const auto &item : script ? script->own_buffers()
                                   : module->named_buffers(/*recurse=*/false))
      if (!is_alias(*module, item.key()))
        found.push_back({join_keys(key, item.key()), item.value(), false,
                         saved && !(ours && ours->is_transient(item.key()))});
  }
  return found;
}

} // namespace detail

StateDict state_dict(ModuleRef model) {
  StateDict state;
  for (const auto &entry : detail::tensors_of(model)) {
    if (!entry.saved)
      continue;
    TORCH_CHECK(!state.contains(entry.key), "A parameter and a buffer of ",
                model->name(), " both have the key '", entry.key,
                "'. Register one under another name.");
    state.insert(entry.key, entry.tensor.detach());
  }
  return state;
}

StateDict snapshot(ModuleRef model) { return snapshot(state_dict(model)); }

StateDict snapshot(const StateDict &state) {
  StateDict copy;
  std::map<detail::ViewId, torch::Tensor> clones;
  for (const auto &item : state) {
    torch::Tensor unshared;
    auto &clone = item->layout() == at::kStrided
                      ? clones[detail::view_id(item.value())]
                      : unshared;
    if (!clone.defined())
      clone = item->detach().clone();
    copy.insert(item.key(), clone);
  }
  return copy;
}

StateDict rename_keys(const StateDict &state, const KeyRenamer &rename) {
  StateDict renamed(state.key_description());
  for (const auto &item : state) {
    const auto key = rename(item.key());
    if (!key)
      continue;
    TORCH_CHECK(!renamed.contains(*key), "'", item.key(),
                "' and an earlier key would both become '", *key, "'.");
    renamed.insert(*key, item.value());
  }
  return renamed;
}

KeyRenamer replace_prefix(std::string from, std::string to) {
  return [from = std::move(from), to = std::move(to)](const std::string &key) {
    return key.starts_with(from) ? to + key.substr(from.size()) : key;
  };
}

StateDict rename_prefix(const StateDict &state, const std::string &from,
                        const std::string &to) {
  const auto has_prefix = [&](const std::string &key) {
    return key.starts_with(from);
  };
  TORCH_CHECK(std::ranges::any_of(state.keys(), has_prefix),
              "No key starts with '", from, "'; there is ",
              detail::some_of(state.keys()), ".");
  return rename_keys(state, replace_prefix(from, to));
}

std::vector<torch::Tensor> unique_parameters(ModuleRef model) {
  std::vector<torch::Tensor> parameters;
  for (const auto &entry : detail::tensors_of(model))
    if (entry.is_parameter)
      parameters.push_back(entry.tensor);
  TORCH_CHECK(!parameters.empty(), model->name(),
              " has no registered parameter. `nntidy check` finds the members "
              "that are left out.");
  return detail::without_repeats(std::move(parameters));
}

void freeze(ModuleRef model, const std::string &key) {
  detail::set_trained(model, key, false);
}

void unfreeze(ModuleRef model, const std::string &key) {
  detail::set_trained(model, key, true);
}

} // namespace nntidy
