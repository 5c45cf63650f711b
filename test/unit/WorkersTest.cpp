#include "driver/Workers.h"

#include <csignal>
#include <gmock/gmock.h>

namespace clang::nntidy::driver {
namespace {

TEST(Workers, DeliversLargeOutputAndSurvivesACrash) {
  std::vector<TaskResult> Results(3);
  runInWorkers(
      Results.size(), 2, [](size_t) { return std::chrono::seconds(60); },
      [](size_t Task) {
        if (Task == 1)
          std::raise(SIGSEGV);
        return std::string(1'000'000 + Task, 'x');
      },
      [&](size_t Task, TaskResult Result) {
        Results[Task] = std::move(Result);
      });
  EXPECT_EQ(Results[0].Output.size(), 1'000'000U);
  EXPECT_THAT(Results[1].Failure, testing::HasSubstr("crashed"));
  EXPECT_EQ(Results[2].Output.size(), 1'000'002U);
}

} // namespace
} // namespace clang::nntidy::driver
