// Finds at run time why a model does not learn.
#pragma once

#include <nntidy/batch.h>
#include <nntidy/module_ref.h>

#include <torch/optim/optimizer.h>

#include <iostream>

namespace nntidy {

/// The first link that fails between a tensor and its training, in the order in
/// which they are tried.
enum class Verdict {
  Ok,
  NotRegistered, ///< The loss trains it, and the model does not list it.
  WrongDevice,   ///< It, or its optimizer state, is apart from the rest.
  Frozen,        ///< It does not require gradients. A fault only if all are.
  NotReached,    ///< The loss does not depend on it.
  NonFiniteGradient, ///< Its gradient has a NaN or an infinity.
  NotOwned,          ///< No optimizer has it.
  OwnedTwice,        ///< It is stepped more than once.
  ZeroGradient,      ///< Only weight decay or momentum could move it.
  Unchanged,         ///< The step left it as it was.
  Cancelled, ///< A bias whose gradient is only rounding noise. No fault.
  Stale,     ///< An optimizer has it, and the model does not.
};

struct AuditReport {
  struct Module {
    std::string key, type;
    bool training;
    /// Its own, without its children's.
    int64_t parameters;
  };

  struct Entry {
    enum class Role { Parameter, Buffer, Transient, Stray };

    /// A stray tensor has none, and is named by where it was found.
    std::string key;
    Role role;
    torch::Tensor tensor;
    /// What optimizers keep for it, such as `exp_avg`.
    std::vector<std::string> state = {};
    std::optional<double> gradient_norm = {};
    Verdict verdict = Verdict::Ok;
    /// The cause and the cure, unless the verdict is `Ok`.
    std::string advice = {};
  };

  std::vector<Module> modules;
  /// A tied weight is listed once.
  std::vector<Entry> tensors;
  /// Faults of the whole, such as a loss that is not finite or broadcasts.
  std::vector<std::string> faults;
  /// What was given, and so which links were tried.
  bool had_optimizer = false, had_loss = false;

  /// Whether the links that were tried all hold.
  bool ok() const;
  /// Throws if there is no such key.
  const Entry &operator[](const std::string &key) const;
  /// The elements of the registered parameters.
  int64_t parameter_count() const;
  /// The faults with their advice, and the last line, without the tables.
  std::string short_form() const;
};

/// The table that `audit` prints.
std::ostream &operator<<(std::ostream &out, const AuditReport &report);

/// None, one or several optimizers, as an argument: `{for_body, for_head}`.
struct Optimizers {
  Optimizers() = default;
  template <std::derived_from<torch::optim::Optimizer>... Each>
  Optimizers(Each &...each) : all{&each...} {}

  std::vector<torch::optim::Optimizer *> all;
};

struct AuditOptions {
  /// Null prints nothing.
  std::ostream *out = &std::cout;
  /// Tensors that are rightly not the model's, such as the parameters of a
  /// discriminator, or an input that requires gradients.
  std::vector<torch::Tensor> ignore = {};
  /// Prints the report's `short_form()`.
  bool only_faults = false;
};

/// Prints a table of the model, and returns it as data.
///
///     nntidy::audit(model, optimizer, [&] { return loss(model(x), y); });
///
/// Given `loss`, it tries up to three updates. It then puts back the weights,
/// buffers, gradients, optimizer state and global random generators.
AuditReport audit(ModuleRef model, const Optimizers &optimizers = {},
                  const std::function<torch::Tensor()> &loss = nullptr,
                  const AuditOptions &options = {});

/// Where the model is. Throws, and names the tensors, if it is on several
/// devices. A model without tensors is on the CPU.
c10::Device device_of(ModuleRef model);

/// Throws unless the model and every tensor of the batch are on one device.
template <typename... Batch>
void check_same_device(ModuleRef model, const Batch &...batch) {
  const c10::Device device = device_of(model);
  int index = 0;
  for_each_tensor(std::tie(batch...), [&](const torch::Tensor &tensor) {
    // Operations take a CPU scalar on any device.
    TORCH_CHECK(
        tensor.device() == device || (tensor.is_cpu() && tensor.dim() == 0),
        "The model is on ", device, ", and tensor ", index, " of the batch on ",
        tensor.device(), ". Move it, and keep the result: x = x.to(device).");
    ++index;
  });
}

/// Throws unless the shapes are equal. Most losses would broadcast (N, 1)
/// against (N), and compare every prediction with every target.
void check_same_shape(const torch::Tensor &prediction,
                      const torch::Tensor &target);

} // namespace nntidy
