#include "driver/parse/Cuda.h"

#include <gmock/gmock.h>
#include <random>

namespace clang::nntidy::driver {
namespace {

TEST(HostCode, BlanksKernelsAndLaunches) {
  EXPECT_EQ(
      hostCodeOf(
          "__global__ void k() { if (x) {} }\nvoid f() { k<<<1, 2>>>(); }"),
      "           void k() {           }\nvoid f() { k          (); }");
}

TEST(HostCode, KeepsTheBodyAfterADeclaration) {
  EXPECT_EQ(hostCodeOf("__device__ int n; void f() { g(); }"),
            "           int n; void f() { g(); }");
}

TEST(HostCode, LeavesStringsCommentsAndMacroNames) {
  const std::string Text =
      "#define __device__\nauto s = \"<<<a>>>\"; // __global__ {x}";
  EXPECT_EQ(hostCodeOf(Text), Text);
}

TEST(HostCode, OnlyEverTurnsCharactersIntoSpaces) {
  const std::vector<std::string> Parts{"__global__ ", "__launch_bounds__",
                                       "<<<",         ">>>",
                                       "{",           "}",
                                       "(",           ")",
                                       ";",           "\n",
                                       "\\\n",        "#",
                                       "\"",          "x"};
  std::mt19937 Random(1); // NOLINT(bugprone-random-generator-seed): repeatable.
  for (int Case = 0; Case < 2000; ++Case) {
    std::string Text;
    for (size_t Count = Random() % 12; Count > 0; --Count)
      Text += Parts[Random() % Parts.size()];
    const std::string Host = hostCodeOf(Text);
    ASSERT_EQ(Host.size(), Text.size());
    for (size_t I = 0; I < Text.size(); ++I)
      ASSERT_TRUE(Host[I] == Text[I] || (Host[I] == ' ' && Text[I] != '\n'))
          << Text;
  }
}

} // namespace
} // namespace clang::nntidy::driver
