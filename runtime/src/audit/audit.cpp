// From evidence to verdicts.
#include "../state/optimizer_state.h"
#include "../state/scripted.h"
#include "../state/text.h"
#include "devices.h"
#include "evidence.h"

namespace nntidy {
namespace detail {
namespace {

class Auditor {
public:
  Auditor(ModuleRef model, const Optimizers &optimizers,
          const std::function<at::Tensor()> &loss,
          const std::vector<at::Tensor> &ignore)
      : registered_(tensors_of(model)), device_(main_device(registered_)) {
    report.had_optimizer = !optimizers.all.empty();
    report.had_loss = loss != nullptr;
    for (const auto &[key, module, saved] : modules_of(model)) {
      int64_t count = 0;
      for (const at::Tensor &parameter : module->parameters(/*recurse=*/false))
        count += parameter.numel();
      report.modules.push_back(
          {key, module->name(), module->is_training(), count});
    }
    for (torch::optim::Optimizer *optimizer : optimizers.all)
      note_owner(*optimizer);
    if (loss)
      run(model, optimizers, loss);
    for (const TensorEntry &entry : registered_)
      add_registered(entry);
    for (const at::Tensor &tensor : ignore)
      listed_.insert(identity(tensor));
    add_strays();
    if (std::ranges::none_of(registered_, [](const TensorEntry &entry) {
          return entry.is_parameter && entry.tensor.requires_grad();
        }))
      report.faults.emplace_back(
          "No registered parameter requires gradients, so nothing can learn.");
  }

  AuditReport report;

private:
  using Entry = AuditReport::Entry;
  using Judgement = std::pair<Verdict, std::string>;

  struct Ownership {
    int count = 0;
    double lr = 0;
    std::vector<std::string> state;
    std::optional<c10::Device> stray_state;
  };

  void note_owner(torch::optim::Optimizer &optimizer) {
    for (const auto &group : optimizer.param_groups())
      for (const at::Tensor &tensor : group.params()) {
        Ownership &owned = owners_[identity(tensor)];
        if (++owned.count > 1)
          continue;
        owned_.push_back(tensor);
        const Value::Dict state = state_of(optimizer, tensor);
        owned.lr = find_lr(group.options());
        for (const auto &field : state) {
          if (field->kind() != Value::Kind::Tensor)
            continue;
          owned.state.push_back(field.key());
          if (field->as_tensor().dim() > 0 &&
              field->as_tensor().device() != tensor.device())
            owned.stray_state = field->as_tensor().device();
        }
      }
  }

  /// The options of an optimizer of the user's need not have one.
  static double find_lr(const torch::optim::OptimizerOptions &options) {
    try {
      return options.get_lr();
    } catch (const c10::Error &) {
      return NAN;
    }
  }

  void run(ModuleRef model, const Optimizers &optimizers,
           const std::function<at::Tensor()> &loss) {
    // The table may show why, as when a layer is on another device.
    const auto note_throw = [&](const std::string &message) {
      report.had_loss = false;
      report.faults.push_back("The forward or backward pass threw: " + message);
    };
    try {
      evidence_ = try_updates(model, optimizers, loss);
    } catch (const c10::Error &error) {
      return note_throw(error.msg());
    } catch (const std::runtime_error &error) {
      // TorchScript's interpreter turns LibTorch's errors into these.
      if (!dynamic_cast<const ScriptStandIn *>(&*model))
        throw;
      return note_throw(error.what());
    }
    if (!std::isfinite(evidence_.loss))
      report.faults.push_back(c10::str("The loss is ", evidence_.loss, "."));
    if (!evidence_.has_graph)
      report.faults.emplace_back(
          "The loss has no graph. Look for a NoGradGuard, detach(), item() "
          "or argmax() on the way to it.");
    for (const auto &[operation, prediction, target, result, node] :
         evidence_.broadcasts)
      report.faults.push_back(c10::str(
          "The loss broadcasts: ", operation, " takes a prediction of ",
          c10::IntArrayRef(prediction), " and a target of ",
          c10::IntArrayRef(target), ", and makes ", c10::IntArrayRef(result),
          " of them. Give both one shape, with squeeze() or unsqueeze(), or "
          "with expand() if it is meant."));
    if (!evidence_.step_error.empty())
      report.faults.push_back("The optimizer's step threw: " +
                              evidence_.step_error);
  }

  Judgement judge_parameter(const at::Tensor &tensor) {
    const Ownership &owned = owners_[identity(tensor)];
    const TensorEvidence &seen = evidence_.tensors[identity(tensor)];
    if (owned.stray_state)
      return {Verdict::WrongDevice,
              c10::str("Its optimizer state is on ", *owned.stray_state,
                       ". Move the model before the first step, or restore "
                       "with nntidy::Checkpoint.")};
    if (!tensor.requires_grad())
      return {Verdict::Frozen,
              "It does not require gradients. If it should learn, call "
              "nntidy::unfreeze, or requires_grad_() on it."};
    if (report.had_loss && seen.reached_by.empty())
      return {Verdict::NotReached,
              "The loss does not depend on it. See that forward uses it, that "
              "its member was not "
              "assigned after registration, and that nothing detaches its "
              "result. If it is unused, "
              "freeze it."};
    if (!seen.finite)
      return {Verdict::NonFiniteGradient,
              "Its gradient is not finite. Look for log(0), sqrt(0), a "
              "division by zero or a NaN "
              "in the batch; torch::autograd::DetectAnomalyGuard names the "
              "operation."};
    if (report.had_optimizer && owned.count == 0)
      return {Verdict::NotOwned, "No optimizer has it. Build the optimizer "
                                 "after the last layer is added or replaced."};
    if (owned.count > 1)
      return {
          Verdict::OwnedTwice,
          "It is stepped more than once in an update. Build the optimizer "
          "from nntidy::unique_parameters(model), and put it in one group."};
    if (!report.had_loss || !report.had_optimizer ||
        !evidence_.step_error.empty() || tensor.numel() == 0)
      return {};
    if (!seen.nonzero)
      return {Verdict::ZeroGradient,
              "Its gradient is zero. Look for a dead ReLU, a saturated "
              "activation, round(), sign() or a factor of zero after it."};
    if (!seen.changed && owned.lr == 0)
      return {Verdict::Unchanged,
              "Its learning rate is 0. Set one, or audit after the warm-up."};
    if (!seen.changed && tensor.dim() == 1 &&
        seen.gradient_norm < 1e-4 * evidence_.largest_norm)
      return {Verdict::Cancelled,
              "Its gradient is rounding noise, as when a normalization follows "
              "a bias. "
              "That does no harm, and the layer can do without it."};
    if (!seen.changed)
      return {Verdict::Unchanged,
              c10::str("The step is too small for ",
                       dtype_name(tensor.scalar_type()),
                       ". Raise the learning rate from ", owned.lr,
                       ", or use a wider dtype.")};
    return {};
  }

  void add(std::string key, Entry::Role role, const at::Tensor &tensor,
           Judgement judgement) {
    if (listed_.insert(identity(tensor)).second)
      report.tensors.push_back(
          {std::move(key), role, tensor, owners_[identity(tensor)].state,
           evidence_.tensors[identity(tensor)].gradient_norm, judgement.first,
           std::move(judgement.second)});
  }

  void add_registered(const TensorEntry &entry) {
    Judgement judgement;
    if (entry.tensor.device() != device_)
      judgement = {
          Verdict::WrongDevice,
          c10::str("It is on ", entry.tensor.device(), ", and the model on ",
                   device_,
                   ". Call model->to(device) after the last layer is added.")};
    else if (entry.is_parameter)
      judgement = judge_parameter(entry.tensor);
    else if (!evidence_.tensors[identity(entry.tensor)].reached_by.empty())
      judgement = {Verdict::NotRegistered,
                   "It is a buffer that requires gradients, so "
                   "parameters() leaves it out. Register it as a parameter."};
    const auto role =
        entry.saved ? Entry::Role::Buffer : Entry::Role::Transient;
    add(entry.key, entry.is_parameter ? Entry::Role::Parameter : role,
        entry.tensor, judgement);
  }

  void add_strays() {
    for (const at::Tensor &leaf : evidence_.leaves)
      add("(used by " + evidence_.tensors[identity(leaf)].reached_by + ")",
          Entry::Role::Stray, leaf,
          {Verdict::NotRegistered,
           c10::str("The loss depends on it and the model does not list it, so "
                    "it is not ",
                    owners_[identity(leaf)].count ? "" : "trained, ",
                    "moved or saved. Register it; `nntidy check` names the "
                    "member. If it is "
                    "another model's, add it to AuditOptions::ignore.")});
    for (const at::Tensor &tensor : owned_)
      add("(in an optimizer)", Entry::Role::Stray, tensor,
          {Verdict::Stale,
           "An optimizer has it and the model does not, as when a layer is "
           "replaced. Build the optimizer again."});
  }

  std::vector<TensorEntry> registered_;
  c10::Device device_;
  Evidence evidence_;
  std::unordered_map<void *, Ownership> owners_;
  std::vector<at::Tensor> owned_;
  std::unordered_set<void *> listed_;
};

} // namespace
} // namespace detail

AuditReport audit(ModuleRef model, const Optimizers &optimizers,
                  const std::function<torch::Tensor()> &loss,
                  const AuditOptions &options) {
  AuditReport report =
      detail::Auditor(model, optimizers, loss, options.ignore).report;
  if (options.out)
    *options.out << (options.only_faults ? report.short_form()
                                         : c10::str(report))
                 << std::flush;
  return report;
}

} // namespace nntidy
