// `torch::serialize`.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

enum class ArchiveCall { None, Read, Write };
/// For the calls that take a key and a tensor.
ArchiveCall archiveCallOf(const Call &C);

/// Enough of a dtype to tell that two differ.
enum class NumberKind { Unknown, Bool, Integer, Floating };

/// Of `torch::full({1}, number)` and `torch::tensor(number)`.
NumberKind numberKindOf(const Call &Factory);

} // namespace clang::nntidy::api
