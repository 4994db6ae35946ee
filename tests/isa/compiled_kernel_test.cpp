// Kernels as clang and the ROCm device libraries make them, against the host's arithmetic.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "tests/isa/lane_oracle.hpp"

namespace triveni::gcn {
namespace {

constexpr u64 kernarg = Rig::memory_base;
constexpr u64 values = Rig::memory_base + 0x1000;

struct Function {
  const char* expression;  // of a and b
  long double (*exact)(long double, long double);
  double last_places;  // what OpenCL allows; a half stands for correct rounding
};

using Long = long double;
const std::vector<Function> division{{"a / b", nullptr, 0.5}};
const std::vector<Function> library_functions{

    {"sqrt(a)", [](Long a, Long) { return std::sqrt(a); }, 0.5},
    {"fmod(a, b)", [](Long a, Long b) { return std::fmod(a, b); }, 0.5},
    {"sin(a)", [](Long a, Long) { return std::sin(a); }, 4},
    {"tan(a)", [](Long a, Long) { return std::tan(a); }, 5},
    {"exp(a)", [](Long a, Long) { return std::exp(a); }, 3},
    {"log(a)", [](Long a, Long) { return std::log(a); }, 3},
    {"cbrt(a)", [](Long a, Long) { return std::cbrt(a); }, 2},
    {"rsqrt(a)", [](Long a, Long) { return 1 / std::sqrt(a); }, 2},
    {"hypot(a, b)", [](Long a, Long b) { return std::hypot(a, b); }, 4},
    {"atan2(a, b)", [](Long a, Long b) { return std::atan2(a, b); }, 6},
    {"pow(a, b)", [](Long a, Long b) { return std::pow(a, b); }, 16},
};

template <typename Float>
bool close_enough(const Function& function, Float a, Float b, Float found, bool denormals) {
  using Limits = std::numeric_limits<Float>;
  // A quotient rounded twice would not do.
  if (function.exact == nullptr) return to_bits(found) == to_bits(a / b);
  const Long exact = function.exact(a, b);
  if (to_bits(found) == to_bits(static_cast<Float>(exact))) return true;
  if (!denormals && std::abs(exact) < Limits::min()) return std::abs(found) <= Limits::min();
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return std::abs(found - exact) <= function.last_places * std::ldexp(1.L, exponent + 1 - Limits::digits);
}

template <typename Float>
void check_math(const std::vector<Function>& math_functions, bool denormals, unsigned turns) {
  const char* type = sizeof(Float) == 4 ? "float" : "double";
  std::string source;
  for (std::size_t index = 0; index < math_functions.size(); ++index) {
    source += fmt::format(
        "kernel void f{0}(global {1}* v) {{ v += 3 * get_local_id(0); {1} a = v[0], b = v[1]; v[2] = {2}; }}\n", index,
        type, math_functions[index].expression);
  }
  const CodeObject object(testing::compile_opencl(
      source, {"-cl-fp32-correctly-rounded-divide-sqrt", "-Xclang",
               denormals ? "-fdenormal-fp-math-f32=ieee" : "-fdenormal-fp-math-f32=preserve-sign"}));
  Random random(8);
  const auto awkward = [&] {
    const auto value = from_bits<Float>(sizeof(Float) == 4 ? awkward_dword(random) : awkward_qword(random));
    if (!denormals && std::fpclassify(value) == FP_SUBNORMAL) return Float{0};
    return std::isnan(value) ? std::numeric_limits<Float>::quiet_NaN() : value;
  };
  Rig rig;
  rig.write(kernarg, values);
  for (std::size_t index = 0; index < math_functions.size(); ++index) {
    const Function& function = math_functions[index];
    bool right = true;
    for (unsigned turn = 0; right && turn < turns; ++turn) {
      for (unsigned slot = 0; slot < 3 * wavefront_size; ++slot) rig.write(values + slot * sizeof(Float), awkward());
      rig.run_kernel(object, fmt::format("f{}", index), kernarg);
      for (unsigned lane = 0; right && lane < wavefront_size; ++lane) {
        const auto [a, b, found] = rig.read<std::array<Float, 3>>(values + 3 * lane * sizeof(Float));
        right = close_enough(function, a, b, found, denormals);
        if (!right) ADD_FAILURE() << fmt::format("{} is {:a} for {:a} and {:a}", function.expression, found, a, b);
      }
    }
  }
}

TEST(CompiledKernel, SinglePrecisionMathMeetsOpenClsBounds) { check_math<float>(library_functions, false, 60); }
TEST(CompiledKernel, DoublePrecisionMathMeetsOpenClsBounds) { check_math<double>(library_functions, true, 60); }

TEST(CompiledKernel, QuotientsAreCorrectlyRoundedDownToDenormals) {
  check_math<float>(division, true, 2000);
  check_math<double>(division, true, 2000);
}

TEST(CompiledKernel, DivisionsAreExactInTheUsualMode) {
  const CodeObject object(testing::compile_opencl(R"(
    kernel void divide(global long* v) {
      v += 6 * get_local_id(0);
      long a = v[0], b = v[1];
      v[2] = a / b, v[3] = (ulong)a % (ulong)b, v[4] = (int)a / ((int)b >> 8 | 2), v[5] = as_uint((float)a / (float)b);
    })",
                                                  {"-cl-fp32-correctly-rounded-divide-sqrt"}));
  Random random(9);
  Rig rig;
  rig.write(kernarg, values);
  for (unsigned turn = 0; turn < 100; ++turn) {
    for (unsigned slot = 0; slot < 6 * wavefront_size; ++slot)
      rig.write(values + 8 * slot, static_cast<i64>(random()) >> random() % 64 | 1);
    rig.run_kernel(object, "divide", kernarg);
    for (unsigned lane = 0; lane < wavefront_size; ++lane) {
      const auto found = rig.read<std::array<i64, 6>>(values + 48 * lane);
      const i64 a = found[0];
      const i64 b = found[1];
      ASSERT_EQ(found, (std::array<i64, 6>{a, b, a / b, static_cast<i64>(static_cast<u64>(a) % b),
                                           static_cast<i32>(a) / (static_cast<i32>(b) >> 8 | 2),
                                           std::bit_cast<u32>(static_cast<float>(a) / static_cast<float>(b))}));
    }
  }
}

TEST(CompiledKernel, GenericPointersReachPrivateLocalAndGlobalMemory) {
  const CodeObject object(testing::compile_opencl(R"(
    global long counters[64];
    global long* global table = counters;
    __attribute__((noinline)) void add(long* place, long amount) { *place += amount; }
    kernel void mix(global long* out) {
      local long shared[64];
      long own[8];
      uint id = get_global_id(0);
      for (int i = 0; i < 8; ++i) own[i] = i;
      shared[id] = 100, table[id] = 1000;
      add(id % 3 == 0 ? (long*)&own[id % 8] : id % 3 == 1 ? (long*)&shared[id] : (long*)&table[id], (long)id << 32);
      out[id] = own[id % 8] + 2 * shared[id] + 3 * counters[id];
    })"));
  Rig rig;
  rig.write(kernarg, values);
  rig.run_kernel(object, "mix", kernarg);
  for (u64 id = 0; id < wavefront_size; ++id)
    EXPECT_EQ(rig.read<u64>(values + 8 * id), id % 8 + 3200 + (id % 3 + 1) * (id << 32));
}

TEST(StartWavefront, NumbersTheItemsOfAPartlyFilledWavefront) {
  Rig rig;
  const KernelDescriptor descriptor{.entry_offset = -256,
                                    .wants_kernarg_address = true,
                                    .user_registers = 4,
                                    .wants_group_id = {true, false, true},
                                    .item_id_dimensions = 3};
  start_wavefront(rig.wavefront, descriptor,
                  {.descriptor_address = 0x1000,
                   .kernarg_address = 0x5'00000006,
                   .group_id = {7, 8, 9},
                   .group_size = {5, 3, 7},
                   .index_in_group = 1});
  const auto& scalars = rig.wavefront.scalars;
  EXPECT_EQ(rig.wavefront.pc, 0xf00);
  EXPECT_EQ(std::vector(scalars.data(), &scalars[6]), (std::vector<u32>{6, 5, 0, 0, 7, 9}));
  EXPECT_EQ(rig.wavefront.exec(), (1ULL << 41) - 1);
  for (unsigned item = 64; item < 105; ++item) {
    EXPECT_EQ(std::tuple(rig.get(0, item - 64), rig.get(1, item - 64), rig.get(2, item - 64)),
              std::tuple(item % 5, item / 5 % 3, item / 15));
  }
}

}  // namespace
}  // namespace triveni::gcn
