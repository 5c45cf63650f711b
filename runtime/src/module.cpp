// Conversion and serialization.
#include <nntidy/module.h>

#include <c10/util/ScopeExit.h>

namespace nntidy {
namespace {

/// LibTorch converts every tensor of every submodule. This puts back those that
/// are not floating point, on the device that they were moved to.
void keeping_integers(const Module &module,
                      const std::function<void()> &convert) {
  std::vector<std::pair<torch::Tensor, torch::Tensor>> kept;
  for (const auto &tensors : {module.parameters(), module.buffers()})
    for (const auto &tensor : tensors)
      if (!tensor.is_floating_point() && !tensor.is_complex())
        kept.emplace_back(tensor, tensor.variable_data());
  convert();
  for (const auto &[tensor, data] : kept)
    tensor.set_data(data.to(tensor.device()));
}

bool has_saved_tensor(const torch::nn::Module &module) {
  const auto *ours = dynamic_cast<const Module *>(&module);
  for (const auto &buffer : module.named_buffers(/*recurse=*/false))
    if (!ours || !ours->is_transient(buffer.key()))
      return true;
  return !module.parameters(/*recurse=*/false).empty() ||
         std::ranges::any_of(module.children(), [](const auto &child) {
           return child->is_serializable() && has_saved_tensor(*child);
         });
}

/// Outside an `nntidy::Module`, `to(dtype)` converts integers too, so a file
/// may hold a counter as a float. LibTorch would take its bytes for an
/// integer's. Until `restore()`, such tensors have the file's dtype.
class StoredDtypes {
public:
  StoredDtypes(const Module &module, torch::serialize::InputArchive &archive) {
    adopt(module, archive);
  }

  void restore() {
    for (const auto &[tensor, dtype] : std::exchange(changed_, {}))
      tensor.set_data(tensor.to(dtype));
  }

private:
  void adopt(const torch::nn::Module &module,
             torch::serialize::InputArchive &archive) {
    for (const auto &tensors : {module.named_parameters(/*recurse=*/false),
                                module.named_buffers(/*recurse=*/false)})
      for (const auto &item : tensors) {
        const torch::Tensor &tensor = item.value();
        c10::IValue stored;
        if (tensor.is_floating_point() || tensor.is_complex() ||
            !archive.try_read(item.key(), stored) || !stored.isTensor() ||
            !stored.toTensor().is_floating_point())
          continue;
        changed_.emplace_back(tensor, tensor.scalar_type());
        tensor.set_data(tensor.to(stored.toTensor().scalar_type()));
      }
    for (const auto &child : module.named_children())
      if (torch::serialize::InputArchive nested;
          !child.value()->as<Module>() && archive.try_read(child.key(), nested))
        adopt(*child.value(), nested);
  }

  std::vector<std::pair<torch::Tensor, torch::Dtype>> changed_;
};

} // namespace

void Module::to(torch::Dtype dtype, bool non_blocking) {
  keeping_integers(*this, [&] { torch::nn::Module::to(dtype, non_blocking); });
}

void Module::to(torch::Device device, torch::Dtype dtype, bool non_blocking) {
  keeping_integers(*this,
                   [&] { torch::nn::Module::to(device, dtype, non_blocking); });
}

void Module::save(torch::serialize::OutputArchive &archive) const {
  for (const auto &parameter : named_parameters(/*recurse=*/false))
    archive.write(parameter.key(), parameter.value());
  for (const auto &buffer : named_buffers(/*recurse=*/false))
    if (!is_transient(buffer.key()))
      archive.write(buffer.key(), buffer.value(), /*is_buffer=*/true);
  for (const auto &child : named_children()) {
    if (!child.value()->is_serializable())
      continue;
    torch::serialize::OutputArchive nested(archive.compilation_unit());
    child.value()->save(nested);
    archive.write(child.key(), nested);
  }
}

void Module::load(torch::serialize::InputArchive &archive) {
  StoredDtypes stored(*this, archive);
  const auto restore = c10::make_scope_exit([&] { stored.restore(); });
  for (auto &parameter : named_parameters(/*recurse=*/false))
    archive.read(parameter.key(), parameter.value());
  for (auto &buffer : named_buffers(/*recurse=*/false))
    if (!is_transient(buffer.key()))
      archive.read(buffer.key(), buffer.value(), /*is_buffer=*/true);
  for (const auto &child : named_children()) {
    if (!child.value()->is_serializable())
      continue;
    torch::serialize::InputArchive nested;
    if (archive.try_read(child.key(), nested))
      child.value()->load(nested);
    else
      TORCH_CHECK(!has_saved_tensor(*child.value()), "The checkpoint has no '",
                  child.key(), "' for ", name(),
                  ". If it was saved under another key, give the member that "
                  "key with NNTIDY_NAME.");
  }
}

} // namespace nntidy
