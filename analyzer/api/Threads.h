// The ways to start a thread, and to wait for one.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// `std::thread` or `std::jthread`, whose first argument is its function.
bool isThread(QualType Type);

/// Whether the destructor of a \p Type that starts a thread waits for it.
bool joinsItself(QualType Type);

/// The position of the function in a `std::async` that starts a thread.
std::optional<size_t> threadFunctionOf(const Call &C);

/// `join()`, or `get()` or `wait()` on a future.
bool awaitsThread(const Call &C);

/// That, or any call on an atomic, a latch or the like.
bool mayAwaitThread(const Call &C);

/// A promise's `set_value`, `std::apply` or `std::invoke`.
bool forwardsValues(const Call &C);

/// `std::call_once`.
bool callsOnce(const Call &C);

} // namespace clang::nntidy::api
