#pragma once

namespace clang::nntidy::facts {

/// A check warns on `Yes` or on `No`, and never on `Unknown`.
enum class Answer { No, Unknown, Yes };

} // namespace clang::nntidy::facts
