#include "sim/core/divisor.hpp"

#include <gtest/gtest.h>

#include <random>

namespace triveni::testing {
namespace {

TEST(Divisor, AgreesWithDivisionOnEitherSideOfEveryMultiple) {
  std::mt19937_64 random(8);
  for (int round = 0; round < 20'000; ++round) {
    const std::uint64_t count = 1 + random() % (std::uint64_t{1} << round % 27);
    const std::uint64_t multiple = (1 + random() % ((std::uint64_t{1} << 33) / count)) * count;
    for (const std::uint64_t number : {std::uint64_t{0}, multiple - 1, multiple}) {
      ASSERT_EQ(number / Divisor(count), number / count) << number << " / " << count;
    }
  }
}

}  // namespace
}  // namespace triveni::testing
