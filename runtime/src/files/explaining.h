// Turns the reasons why a file is refused into the errors that users catch.
#pragma once

#include "input.h"

#include <c10/util/Exception.h>

namespace nntidy::detail {

/// Runs `action`, and puts `attempt` before the reason if it is refused.
template <typename Action>
auto explaining(const std::string &attempt, const Action &action) {
  try {
    return action();
  } catch (const FileError &error) {
    C10_THROW_ERROR(Error, c10::str(attempt, ": ", error.what()));
  } catch (const std::filesystem::filesystem_error &error) {
    C10_THROW_ERROR(Error,
                    c10::str(attempt, ": ", error.code().message(), "."));
  }
}

/// The same, as `Cannot write 'run.pt': REASON` for the verb `write`.
template <typename Action>
auto explaining(const char *verb, const std::filesystem::path &path,
                const Action &action) {
  return explaining(c10::str("Cannot ", verb, " '", path.string(), "'"),
                    action);
}

} // namespace nntidy::detail
