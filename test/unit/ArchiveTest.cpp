#include "driver/cache/Archive.h"

#include "report/Finding.h"
#include <gmock/gmock.h>

namespace clang::nntidy::driver {
namespace {

using report::Finding;

Finding sample() {
  return {{"a.cpp", 1, 2, std::string("\0\xff", 2), "x"},
          "torch-a",
          true,
          {{"b.h", 3, 4, "", ""}}};
}

TEST(Archive, RoundTrips) {
  EXPECT_EQ(deserialize<Finding>(serialize(sample())), sample());
}

TEST(Archive, RefusesEveryTruncationAndFlippedBit) {
  const std::string Bytes = serialize(sample());
  for (size_t I = 0; I < Bytes.size(); ++I) {
    EXPECT_FALSE(deserialize<Finding>(Bytes.substr(0, I)));
    std::string Damaged = Bytes;
    Damaged[I] ^= 1;
    EXPECT_FALSE(deserialize<Finding>(Damaged));
  }
}

TEST(Archive, RefusesAnotherLayout) {
  EXPECT_FALSE(
      deserialize<Finding>(serialize(std::vector<uint64_t>{~0ULL, ~0ULL})));
}

TEST(Archive, BoundariesCountInAHash) {
  EXPECT_NE(hashAll(std::string("ab"), std::string("c")),
            hashAll(std::string("a"), std::string("bc")));
}

} // namespace
} // namespace clang::nntidy::driver
