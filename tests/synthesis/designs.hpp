// Kernels compiled and scheduled for the chips of the two boards.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sim/compiler/client.hpp"
#include "sim/core/error.hpp"
#include "sim/fpga/image.hpp"
#include "sim/synthesis/design.hpp"

namespace triveni::testing {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

inline constexpr fpga::Target stratix{fpga::Family::stratix_v, {234'720, 2560, 256}, {39'076, 283}, 0, 16 * kibibyte};
inline constexpr fpga::Target arria{fpga::Family::arria_10, {427'200, 2713, 1518}, {36'000, 228}, 0, 16 * kibibyte};

inline fpga::Image image_of(const std::string& source, const std::string& options = {}) {
  const compiler::Result built = compiler::build({"test.cl", source}, options, compiler::Target::fpga);
  if (!built.succeeded()) throw Error("{}", built.log);
  return fpga::decode_image(std::as_bytes(std::span(built.binary)));
}

inline fpga::Design design_of(const std::string& source, const std::string& options = {},
                              const fpga::Target& target = stratix) {
  return synthesise(image_of(source, options).program, target);
}

// N multipliers and N adders in a row.
inline constexpr const char* polynomial = R"(kernel void k(global float* restrict p, float x) {
  float sum = p[0];
#pragma unroll
  for (int i = 0; i < N; ++i) sum = sum * x + (i + 1);
  p[0] = sum;
})";

// A table of N KiB, with one port to write and one to read.
inline constexpr const char* lookup = R"(kernel void k(global int* restrict p, int n) {
  int table[N * 256];
  for (int i = 0; i < n; ++i) table[i] = p[i];
  p[0] = table[p[n]];
})";

}  // namespace triveni::testing
