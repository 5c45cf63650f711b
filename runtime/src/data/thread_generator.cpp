// LibTorch has no generator for a thread. So the thread's operations pass
// through a dispatch key, where those that take a generator and have none are
// given one. `torch::rand` ends in such an operation, `uniform_`.
#include "thread_generator.h"

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

namespace nntidy::detail {
namespace {

/// The one key for a mode that LibTorch leaves to others. Only threads with a
/// `ThreadGenerator` have it set.
constexpr auto generator_key = c10::DispatchKey::TESTING_ONLY_GenericMode;

thread_local const ThreadGenerator *thread_generator = nullptr;

void supply_generator(const c10::OperatorHandle &operation,
                      c10::DispatchKeySet keys, torch::jit::Stack *stack) {
  const auto &arguments = operation.schema().arguments();
  if (thread_generator &&
      keys.highestBackendKey() == c10::BackendComponent::CPUBit)
    for (size_t i = 0; i < arguments.size(); ++i) {
      c10::IValue &given = torch::jit::peek(*stack, i, arguments.size());
      const auto *type = arguments[i].type()->castRaw<c10::OptionalType>();
      if (given.isNone() && type &&
          type->getElementType()->kind() == c10::TypeKind::GeneratorType)
        given = thread_generator->use();
    }
  operation.redispatchBoxed(
      keys &
          c10::DispatchKeySet(c10::DispatchKeySet::FULL_AFTER, generator_key),
      stack);
}

c10::DispatchKey registered_generator_key() {
  static const torch::Library library = [] {
    torch::Library all(torch::Library::IMPL, "_", generator_key, __FILE__,
                       __LINE__);
    all.fallback(
        torch::CppFunction::makeFromBoxedFunction<&supply_generator>());
    return all;
  }();
  return generator_key;
}

} // namespace

ThreadGenerator::ThreadGenerator(at::Generator generator)
    : generator_(std::move(generator)), outer_(thread_generator),
      dispatch_(registered_generator_key()) {
  thread_generator = this;
}

ThreadGenerator::~ThreadGenerator() { thread_generator = outer_; }

} // namespace nntidy::detail
