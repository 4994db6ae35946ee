#include "sim/synthesis/clock.hpp"

#include "tests/synthesis/designs.hpp"

namespace triveni::testing {
namespace {

double delay_of(const fpga::Design& design, std::string_view cause) {
  for (const fpga::PathDelay& delay : critical_path(design)) {
    if (delay.cause.find(cause) != std::string_view::npos) return delay.nanoseconds();
  }
  throw Error("no delay is caused by '{}'", cause);
}

// The smallest designs that were built on the boards run at 260 to 304 MHz, and at 290 to 405 MHz.
TEST(Clock, ASmallDesignRunsAsFastAsBuiltOnesDo) {
  const fpga::Program program = image_of(polynomial, "-DN=1").program;
  EXPECT_NEAR(synthesise(program, stratix).clock_hertz, 290e6, 30e6);
  EXPECT_NEAR(synthesise(program, arria).clock_hertz, 345e6, 60e6);
}

TEST(Clock, FallsAsTheChipFills) {
  EXPECT_LT(design_of(polynomial, "-DN=250").clock_hertz, design_of(polynomial, "-DN=4").clock_hertz);
  EXPECT_LT(design_of(lookup, "-DN=4096").clock_hertz, 0.8 * design_of(lookup, "-DN=4").clock_hertz);
}

TEST(Clock, ADoublePumpedMemoryLowersIt) {
  const std::string source = R"(kernel void k(global int* restrict p, int n) {
    int __attribute__((memory, PUMP)) table[65536];
    for (int i = 0; i < n; ++i) table[i] = p[i];
    p[0] = table[p[n]];
  })";
  const fpga::Design single = design_of(source, "-DPUMP=singlepump");
  const fpga::Design twice = design_of(source, "-DPUMP=doublepump");
  EXPECT_EQ(delay_of(single, "double-pumped"), 0);
  EXPECT_GT(delay_of(twice, "double-pumped"), 0);
  EXPECT_LT(twice.clock_hertz, single.clock_hertz);
}

TEST(Clock, OnlyLogicThatFeedsBackLowersIt) {
  const std::string source = R"(kernel void k(global uint* restrict p, global const uint* restrict q, int n) {
    uint state = 1;
    for (int i = 0; i < n; ++i) {
      state = START;
#pragma unroll
      for (int round = 0; round < 8; ++round) state += state >> 3 ^ q[i];
      p[i] = state;
    }
  })";
  EXPECT_GT(delay_of(design_of(source, "-DSTART=state", arria), "iteration"),
            delay_of(design_of(source, "-DSTART=n", arria), "iteration"));
}

TEST(Clock, ASetOneIsKept) {
  fpga::Target target = stratix;
  target.clock_hertz = 123'456'000;
  EXPECT_EQ(design_of(polynomial, "-DN=1", target).clock_hertz, 123'456'000);
}

}  // namespace
}  // namespace triveni::testing
