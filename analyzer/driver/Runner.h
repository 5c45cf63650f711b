// Gets the outcome of jobs, from the cache or from workers.
#pragma once

#include "driver/Check.h"
#include "driver/cache/Results.h"

namespace clang::nntidy::driver {

class Runner {
public:
  /// The outcome is null for a job that crashed or hung, and the text says so.
  using Receiver =
      llvm::function_ref<void(const Job &, const Outcome *, StringRef)>;

  /// \p Cache may be null.
  Runner(const CheckOptions &Options, const Store *Cache);

  void run(ArrayRef<Job> Jobs, Receiver Receive);

  /// Whether anything may have been added to the cache.
  bool hasParsed() const { return Parsed; }

private:
  std::string parse(const Job &Work, const Layers &Wanted);
  /// Returns the jobs that crashed while using a preamble.
  std::vector<const Job *> parseAll(ArrayRef<const Job *> Jobs,
                                    ArrayRef<Layers> Wanted, Receiver Receive);

  const CheckOptions &Options;
  const Store *Cache;
  InputChecker Checker;
  std::optional<Preambles> Headers;
  std::optional<Results> Known;
  bool Parsed = false;
};

} // namespace clang::nntidy::driver
