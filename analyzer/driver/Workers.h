// Runs tasks in processes of their own.
#pragma once

#include "clang/Basic/LLVM.h"
#include "llvm/Support/Error.h"
#include <chrono>

namespace clang::nntidy::driver {

/// What came of a task: the bytes that it returned, or else why there are none.
struct TaskResult {
  std::string Output;
  std::string Failure;
  bool TimedOut = false;
};

/// Forks once for each of \p Count tasks, with at most \p Parallel at a time,
/// so a crash or a hang costs only its own. \p Work runs in the child, and
/// \p Finished in the caller as each one ends.
void runInWorkers(size_t Count, unsigned Parallel,
                  llvm::function_ref<std::chrono::seconds(size_t)> Timeout,
                  llvm::function_ref<std::string(size_t)> Work,
                  llvm::function_ref<void(size_t, TaskResult)> Finished);

} // namespace clang::nntidy::driver
