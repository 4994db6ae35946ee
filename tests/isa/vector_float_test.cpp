#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>
#include <numbers>

#include "tests/isa/lane_oracle.hpp"

namespace triveni::gcn {
namespace {

constexpr float nan_value = std::numeric_limits<float>::quiet_NaN();

float flushed(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.F, value) : value; }

// Right at the lowest normal number it matters that flushing follows rounding to full precision.
float flushed_product(float a, float b) {
  const float scaled = static_cast<float>(double{flushed(a)} * flushed(b) * 0x1p30);
  return std::abs(scaled) < 0x1p-96F ? std::copysign(0.F, scaled) : flushed(a) * flushed(b);
}

template <typename Integer>
Integer saturated(long double value) {
  using Limits = std::numeric_limits<Integer>;
  return std::isnan(value) ? 0 : static_cast<Integer>(std::clamp<long double>(value, Limits::min(), Limits::max()));
}

template <typename Float>
bool signals(Float value) {
  return issignaling(value) != 0;
}

template <typename Float>
Float ieee_min(Float a, Float b) {
  if (signals(a) || signals(b)) return nan_value;
  return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b);
}

template <typename Float>
Float ieee_max(Float a, Float b) {
  return -ieee_min(-a, -b);
}

template <typename Float>
bool in_classes(Float value, u32 classes) {
  const bool negative = std::signbit(value);
  switch (std::fpclassify(value)) {
    case FP_NAN: return (classes & (signals(value) ? 1 : 2)) != 0;
    case FP_INFINITE: return (classes & (negative ? 4 : 512)) != 0;
    case FP_NORMAL: return (classes & (negative ? 8 : 256)) != 0;
    case FP_SUBNORMAL: return (classes & (negative ? 16 : 128)) != 0;
    default: return (classes & (negative ? 32 : 64)) != 0;
  }
}

template <typename Float>
void expect_ieee_operations(LaneOracle& expect, const std::string& type) {
  const auto line = [&](const char* stem, const char* operands) { return stem + type + " " + operands; };
  expect(line("v_add_", "$d, $a, -$b"), [](Float a, Float b) { return a - b; });
  expect(line("v_mul_", "$d, -|$a|, 0.5"), [](Float a) { return -std::abs(a) / 2; });
  expect(line("v_mul_", "$d, $a, $b"), [](Float a, Float b) { return a * b; });
  expect(line("v_fma_", "$d, $a, $b, $c"), [](Float a, Float b, Float c) { return std::fma(a, b, c); });
  expect(line("v_min_", "$d, $a, $b"), [](Float a, Float b) { return ieee_min(a, b); });
  expect(line("v_max_", "$d, $a, $b"), [](Float a, Float b) { return ieee_max(a, b); });
  expect(line("v_add_", "$d, $a, $b clamp"),
         [](Float a, Float b) { return a + b > 0 ? std::min<Float>(a + b, 1) : 0; });
  expect(line("v_trunc_", "$d, $a"), [](Float a) { return std::trunc(a); });
  expect(line("v_ceil_", "$d, $a"), [](Float a) { return std::ceil(a); });
  expect(line("v_floor_", "$d, $a"), [](Float a) { return std::floor(a); });
  expect(line("v_rndne_", "$d, $a"), [](Float a) { return std::nearbyint(a); });
  expect(line("v_fract_", "$d, $a"),
         [](Float a) { return std::min(a - std::floor(a), std::nextafter(Float{1}, Float{0})); });
  expect(line("v_ldexp_", "$d, $a, $b"), [](Float a, i32 b) { return std::ldexp(a, b); });
  expect(line("v_ldexp_", "$d, $a, -9"), [](Float a) { return std::ldexp(a, -9); });
  expect(line("v_cmp_class_", "$m, $a, $b"), [](Float a, u32 b) { return in_classes(a, b); });
  expect(line("v_cvt_i32_", "$d, $a"), [](Float a) { return saturated<i32>(a); });
  expect(line("v_cvt_u32_", "$d, $a"), [](Float a) { return saturated<u32>(a); });
  expect("v_cvt_" + type + "_i32 $d, $a", [](i32 a) { return static_cast<Float>(a); });
  expect("v_cvt_" + type + "_u32 $d, $a", [](u32 a) { return static_cast<Float>(a); });
  expect(line("v_frexp_mant_", "$d, $a"), [](Float a) {
    int exponent = 0;
    return std::frexp(a, &exponent);
  });
  expect(line("v_frexp_exp_i32_", "$d, $a"),
         [](Float a) { return std::isfinite(a) && a != 0 ? std::ilogb(a) + 1 : 0; });
}

TEST(VectorFloat, ExactOperationsMatchTheHost) {
  LaneOracle expect;
  expect_ieee_operations<float>(expect, "f32");
  expect_ieee_operations<double>(expect, "f64");
  expect("v_sub_f32 $d, $a, $b", [](float a, float b) { return a - b; });
  expect("v_subrev_f32 $d, 0x40490fdb, $a", [](float a) { return a - std::numbers::pi_v<float>; });
  expect("v_sqrt_f64 $d, 0x40220000", [](double) { return 3.0; });
  expect("v_rcp_f64 $d, $a", [](double a) { return 1 / a; });
  expect("v_rsq_f64 $d, $a", [](double a) { return 1 / std::sqrt(a); });
  expect("v_rcp_clamp_f64 $d, $a",
         [](double a) { return std::clamp(1 / a, -0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023); });
  expect("v_cvt_f32_f64 $d, $a", [](double a) { return static_cast<float>(a); });
  expect("v_cvt_f64_f32 $d, $a", [](float a) { return double{a}; });
  expect("v_cvt_f32_ubyte0 $d, $a", [](u32 a) -> float { return a % 256; });
  expect("v_cvt_f32_ubyte1 $d, $a", [](u32 a) -> float { return a >> 8 & 255; });
  expect("v_cvt_f32_ubyte2 $d, $a", [](u32 a) -> float { return a >> 16 & 255; });
  expect("v_cvt_f32_ubyte3 $d, $a", [](u32 a) -> float { return a >> 24; });
  expect("v_cvt_flr_i32_f32 $d, $a", [](float a) { return saturated<i32>(std::floor(a)); });
  expect("v_cvt_rpi_i32_f32 $d, $a", [](float a) { return saturated<i32>(std::floor(a + 0.5L)); });
  expect("v_cvt_off_f32_i4 $d, $a", [](u32 a) { return static_cast<float>(a % 16 ^ 8) / 16 - 0.5F; });
  expect("v_cvt_pk_u8_f32 $d, $a, 1, $b",
         [](float a, u32 b) { return (b & 0xffff00ff) | saturated<u8>(std::nearbyint(a)) << 8; });
  expect("v_cvt_pknorm_u16_f32 $d, $a, 1.0",
         [](float a) { return 0xffff0000 | saturated<u16>(std::nearbyint(a * 65535)); });
  expect("v_min3_f32 $d, $a, $b, $c", [](float a, float b, float c) { return ieee_min(ieee_min(a, b), c); });
  expect("v_max3_f32 $d, $a, $b, $c", [](float a, float b, float c) { return ieee_max(ieee_max(a, b), c); });
  expect("v_med3_f32 $d, $a, -2.0, 4.0", [](float a) {
    return signals(a) ? 4 : std::isnan(a) ? -2 : std::clamp(a, -2.F, 4.F);
  });
  expect("v_min_legacy_f32 $d, $a, $b", [](float a, float b) { return a < b ? a : b; });
  expect("v_max_legacy_f32 $d, $a, $b", [](float a, float b) { return a >= b ? a : b; });
  expect("v_mul_legacy_f32 $d, $a, 0", [](float) { return 0.F; });
  expect("v_cubeid_f32 $d, 1.0, -2.0, 0.5", [](float) { return 3.F; });
  expect("v_cubema_f32 $d, 1.0, -2.0, 0.5", [](float) { return -4.F; });
  expect("v_cubesc_f32 $d, 4.0, -2.0, 0.5", [](float) { return -0.5F; });
  expect("v_cubetc_f32 $d, 1.0, -2.0, 4.0", [](float) { return 2.F; });
  // Whatever the mode, these flush denormals.
  expect("v_mad_f32 $d, $a, $b, $c",
         [](float a, float b, float c) { return flushed(flushed_product(a, b) + flushed(c)); });
  expect("v_madmk_f32 $d, $a, 0x41200000, $b", [](float a, float b) { return flushed(flushed(a) * 10 + flushed(b)); });
  expect("v_madak_f32 $d, $a, $b, 0x41200000", [](float a, float b) { return flushed_product(a, b) + 10; });
  expect("v_mac_f32 $d, $a, $b", [](float a, float b) { return flushed_product(a, b) + from_bits<float>(0x55555555); });
  expect("v_rcp_f32 $d, $a", [](float a) { return flushed(1 / flushed(a)); });
  expect("v_sqrt_f32 $d, $a", [](float a) { return std::sqrt(flushed(a)); });
  expect.check();
}

TEST(VectorFloat, TheUsualModeFlushesOnlySinglePrecision) {
  LaneOracle expect(Mode{}.bits);
  expect("v_add_f32 $d, $a, $b", [](float a, float b) { return flushed(flushed(a) + flushed(b)); });
  expect("v_mul_f32 $d, $a, $b", [](float a, float b) { return flushed_product(a, b); });
  expect("v_cmp_eq_f32 $m, $a, $b", [](float a, float b) { return flushed(a) == flushed(b); });
  expect("v_floor_f32 $d, $a", [](float a) { return std::floor(flushed(a)); });
  expect("v_cvt_f64_f32 $d, $a", [](float a) { return double{flushed(a)}; });
  expect("v_add_f64 $d, $a, $b", [](double a, double b) { return a + b; });
  expect("v_cmp_lt_f64 $m, $a, $b", [](double a, double b) { return a < b; });
  // These pass denormals on, and IEEE mode switches the output modifier off.
  expect("v_min_f32 $d, $a, $b", [](float a, float b) { return ieee_min(a, b); });
  expect("v_cmp_class_f32 $m, $a, $b", [](float a, u32 b) { return in_classes(a, b); });
  expect("v_mul_f32 $d, 2.0, 2.0 mul:4", [](float) { return 4.F; });
  expect.check();

  LaneOracle without_ieee(0xc0);
  without_ieee("v_mul_f32 $d, 2.0, 2.0 mul:4", [](float) { return 16.F; });
  without_ieee("v_max_f32 $d, 1.0, $a", [](float a) { return a > 1 ? a : 1; });
  without_ieee("v_sqrt_f32 $d, -1.0 clamp", [](float) { return nan_value; });
  without_ieee.check();
}

// An fp16 number by its definition.
double half_value(u32 bits) {
  const int exponent = bits >> 10 & 31;
  const double size = exponent == 31
                          ? ((bits & 1023) == 0 ? INFINITY : nan_value)
                          : std::ldexp((bits & 1023) + (exponent == 0 ? 0 : 1024), std::max(exponent, 1) - 25);
  return (bits & 0x8000) != 0 ? -size : size;
}

// Searches for the fp16 neighbours of the value, and picks one.
u32 half_bits(float value, int rounding) {
  if (std::isnan(value)) return 0x7e00;
  const double size = std::abs(value);
  u32 below = 0;
  for (u32 step = 0x4000; step != 0; step /= 2)
    below += below + step <= 0x7c00 && half_value(below + step) <= size ? step : 0;
  const double middle = (half_value(below) + (below == 0x7bff ? 65536 : half_value(below + 1))) / 2;
  const bool outwards = rounding == FE_TONEAREST ? size > middle || (size == middle && below % 2 == 1)
                                                 : rounding == (value < 0 ? FE_DOWNWARD : FE_UPWARD);
  return (below + (outwards && size != half_value(below) ? 1 : 0)) | (std::signbit(value) ? 0x8000 : 0);
}

template <int rounding, typename Compute>
auto rounded(Compute compute) {
  std::fesetround(rounding);
  const volatile auto result = compute();
  std::fesetround(FE_TONEAREST);
  return result;
}

template <int rounding>
void check_rounding(u32 gpu_rounding) {
  LaneOracle expect(Rig::keep_denormals | gpu_rounding * 5);
  expect("v_add_f32 $d, $a, $b", [](float a, float b) { return rounded<rounding>([&] { return a + b; }); });
  expect("v_mul_f64 $d, $a, $b", [](double a, double b) { return rounded<rounding>([&] { return a * b; }); });
  expect("v_cvt_f32_u32 $d, $a", [](u32 a) { return rounded<rounding>([&] { return static_cast<float>(i64{a}); }); });
  expect("v_cvt_f32_f64 $d, $a", [](double a) { return rounded<rounding>([&] { return static_cast<float>(a); }); });
  expect("v_rndne_f32 $d, $a", [](float a) { return std::nearbyint(a); });
  expect("v_cvt_f16_f32 $d, $a", [](float a) { return half_bits(a, rounding); });
  expect("v_cvt_pkrtz_f16_f32 $d, $a, $b",
         [](float a, float b) { return half_bits(a, FE_TOWARDZERO) | half_bits(b, FE_TOWARDZERO) << 16; });
  expect("v_cvt_f32_f16 $d, -$a", [](u32 a) { return static_cast<float>(-half_value(a)); });
  expect.check();
}

TEST(VectorFloat, ObeysEveryRoundingMode) {
  check_rounding<FE_TONEAREST>(0);
  check_rounding<FE_UPWARD>(1);
  check_rounding<FE_DOWNWARD>(2);
  check_rounding<FE_TOWARDZERO>(3);
}

// Whole and half turns are taken out first, so that the zeros are exact.
long double sine_of_turns(long double turns) {
  const long double halves = std::nearbyint(2 * turns);
  return std::sin((turns - halves / 2) * 2 * std::numbers::pi_v<long double>) * (std::fmod(halves, 2) == 0 ? 1 : -1);
}

TEST(VectorFloat, TranscendentalsAreRightToHalfALastPlace) {
  using Exact = long double (*)(long double);
  const std::vector<std::pair<std::string, Exact>> functions{
      {"v_exp_f32", [](long double x) { return std::exp2(x); }},
      {"v_log_f32", [](long double x) { return std::log2(x); }},
      {"v_rsq_f32", [](long double x) { return 1 / std::sqrt(x); }},
      {"v_sin_f32", [](long double x) { return std::abs(x) > 256 ? x - x : sine_of_turns(x); }},
      {"v_cos_f32", [](long double x) { return std::abs(x) > 256 ? x - x + 1 : sine_of_turns(x + 0.25); }},
  };
  Random random(4);
  Rig rig;
  for (const auto& [name, exact] : functions) {
    const Code code = testing::assemble({name + " v1, v0"});
    for (unsigned turn = 0; turn < 500; ++turn) {
      for (u32& lane : rig.vectors[0]) lane = awkward_dword(random);
      rig.run(code);
      for (unsigned lane = 0; lane < wavefront_size; ++lane) {
        const auto x = from_bits<float>(rig.get(0, lane));
        const long double expected = exact(flushed(x));
        const auto found = from_bits<float>(rig.get(1, lane));
        if (to_bits(found) == to_bits(flushed(static_cast<float>(expected)))) continue;
        ASSERT_LE(std::abs(found - expected), 0.52L * std::ldexp(1.L, std::max(std::ilogb(expected), -126) - 23))
            << name << " of " << x;
      }
    }
  }
}

}  // namespace
}  // namespace triveni::gcn
