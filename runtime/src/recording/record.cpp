// Puts each operation of a forward pass on a tape, through
// `at::RecordFunction`.
#include "../audit/operation_inputs.h"
#include "calls.h"

#include <ATen/record_function.h>
#include <nntidy/record.h>

namespace nntidy::detail {

void add_tensors_in(const c10::IValue &value, std::vector<at::Tensor> &found) {
  if (value.isTensor())
    add_tensors_in(value.toTensor(), found);
  else if (value.isList())
    add_tensors_in(value.toListRef(), found);
  else if (value.isTuple())
    add_tensors_in(value.toTupleRef().elements(), found);
  else if (value.isGenericDict())
    for (const auto &item : value.toGenericDict())
      add_tensors_in(item.value(), found);
}

namespace {

template <typename Values>
std::vector<at::Tensor> tensors_among(const Values &values) {
  std::vector<at::Tensor> found;
  add_tensors_in(values, found);
  return found;
}

/// Leaves out those that give only a shape or a dtype, as the weight does in
/// `x.type_as(weight)`.
std::vector<at::Tensor> inputs_that_count(const std::string &op,
                                          std::vector<at::Tensor> inputs) {
  if (op.starts_with("new_") || op.ends_with("_like"))
    inputs.clear();
  if ((op == "to" || op.ends_with("_as")) && !inputs.empty())
    inputs.resize(1);
  return inputs;
}

/// Watches this thread while it lives.
class OperationWatcher {
public:
  explicit OperationWatcher(Tape &tape) : tape_(tape) {
    TORCH_CHECK(!current, "nntidy::record is already running on this thread. "
                          "Record one forward pass at a time.");
    handle_ =
        at::addThreadLocalCallback(at::RecordFunctionCallback(on_start, on_end)
                                       .needsInputs(true)
                                       .needsOutputs(true)
                                       .scopes({at::RecordScope::FUNCTION}));
    current = this;
  }
  OperationWatcher(const OperationWatcher &) = delete;
  ~OperationWatcher() {
    at::removeCallback(handle_);
    current = nullptr;
  }

  /// What went wrong in a callback, where LibTorch would only log it.
  std::exception_ptr failure;

private:
  template <typename Action> void unwatched(const Action &action) {
    if (failure)
      return;
    const at::DisableRecordFunctionGuard hidden;
    try {
      action();
    } catch (...) {
      failure = std::current_exception();
    }
  }

  // Only the outermost operations count: `linear`, and not its `addmm`.
  static std::unique_ptr<at::ObserverContext>
  on_start(const at::RecordFunction &function) {
    if (current && function.operator_name() && current->depth_++ == 0)
      current->unwatched([&] {
        std::string op = function.name();
        if (op.starts_with("aten::"))
          op.erase(0, op.rfind(':') + 1);
        current->tape_.begin_step(
            op,
            inputs_that_count(op, tensors_among(operation_inputs(function))));
      });
    return nullptr;
  }

  static void on_end(const at::RecordFunction &function,
                     at::ObserverContext *) {
    if (!current || !function.operator_name() || --current->depth_ > 0)
      return;
    const auto outputs = tensors_among(function.outputs());
    // `item()` and its like give no tensor. A step that threw is kept.
    if (!outputs.empty() || std::uncaught_exceptions() > current->exceptions_)
      current->unwatched([&] { current->tape_.end_step(outputs); });
  }

  static inline thread_local OperationWatcher *current = nullptr;

  Tape &tape_;
  const at::RecordFunctionGuard enabled_;
  const int exceptions_ = std::uncaught_exceptions();
  at::CallbackHandle handle_ = at::INVALID_CALLBACK_HANDLE;
  int depth_ = 0;
};

/// The first line of the message, in ASCII, since a file's text must be UTF-8.
std::string message_of(const std::exception &error) {
  const auto *ours = dynamic_cast<const c10::Error *>(&error);
  std::string text = ours ? ours->msg() : error.what();
  text.resize(std::min(text.size(), text.find('\n')));
  std::ranges::replace_if(
      text, [](unsigned char each) { return each > 127; }, '?');
  return text;
}

} // namespace

void record_forward(
    ModuleRef model, const std::filesystem::path &path,
    const std::function<std::vector<torch::Tensor>()> &forward) {
  TORCH_CHECK(path.extension() != ".safetensors", "Cannot record to '",
              path.string(), "': a recording is a .pt file.");
  Tape tape(model);
  Recording &recording = tape.recording;
  std::vector<at::Tensor> outputs;
  std::exception_ptr thrown;
  {
    const OperationWatcher watcher(tape);
    try {
      outputs = forward();
    } catch (const std::exception &error) {
      recording.error = message_of(error);
      thrown = std::current_exception();
    }
    if (watcher.failure)
      std::rethrow_exception(watcher.failure);
  }
  TORCH_CHECK(thrown || !recording.weights.empty() || tensors_of(model).empty(),
              "Nothing was recorded: the function used no tensor of ",
              model->name(), ". It must call that model, on this thread.");
  for (const at::Tensor &output : outputs)
    recording.outputs.push_back(tape.read(output));
  recording.layers = infer_calls(model, tape);
  write_value(recording.to_value(), path);
  if (thrown)
    std::rethrow_exception(thrown);
}

} // namespace nntidy::detail
