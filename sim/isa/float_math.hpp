// The GPU's floating-point operations on one lane. They are written without branches that a compiler could not turn
// into selections, and only from operations that IEEE 754 defines exactly, so every host gives the same bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>

#include "sim/isa/host.hpp"

namespace triveni::gcn {

template <typename Float>
struct Format : std::numeric_limits<Float> {
  using Bits = std::conditional_t<sizeof(Float) == 4, u32, u64>;
  static constexpr int fraction_bits = Format::digits - 1;
  static constexpr int bias = Format::max_exponent - 1;
  static constexpr int special_exponent = 2 * bias + 1;  // of infinities and NaNs
  static constexpr Bits sign = Bits{1} << (8 * sizeof(Float) - 1);
  static constexpr Bits lowest_normal = Bits{1} << fraction_bits;
  static constexpr Bits infinite = special_exponent * lowest_normal;
  static constexpr Bits quiet = lowest_normal >> 1;
};

template <typename Float>
TRIVENI_LANE_CODE auto bits_of(Float value) {
  return std::bit_cast<typename Format<Float>::Bits>(value);
}
template <typename Float>
TRIVENI_LANE_CODE auto magnitude_bits(Float value) {
  return bits_of(value) & ~Format<Float>::sign;
}
template <typename Float>
TRIVENI_LANE_CODE int biased_exponent(Float value) {
  return static_cast<int>(magnitude_bits(value) >> Format<Float>::fraction_bits);
}
template <typename Float>
TRIVENI_LANE_CODE bool is_signalling(Float value) {
  return magnitude_bits(value) - Format<Float>::infinite - 1 < Format<Float>::quiet - 1;
}

// `exponent` must be that of a normal number.
template <typename Float>
TRIVENI_LANE_CODE Float power_of_two(int exponent) {
  using F = Format<Float>;
  return std::bit_cast<Float>(static_cast<typename F::Bits>(exponent + F::bias) << F::fraction_bits);
}

// Hosts differ in which NaN they pass on, so there is only one.
template <typename Float>
TRIVENI_LANE_CODE Float with_plain_nan(Float value) {
  return std::isnan(value) ? Format<Float>::quiet_NaN() : value;
}

// An integer that orders numbers as they are, with -0 below 0 and denormals never flushed.
template <typename Float>
TRIVENI_LANE_CODE auto rank_of(Float value) {
  const auto bits = static_cast<std::make_signed_t<typename Format<Float>::Bits>>(bits_of(value));
  return bits < 0 ? bits ^ std::numeric_limits<decltype(bits)>::max() : bits;
}

// A NaN loses to a number, except that in IEEE mode a signalling one wins.
template <typename Float>
TRIVENI_LANE_CODE Float choose_number(Float a, Float b, bool first, Mode mode) {
  Float chosen = first ? a : b;
  chosen = std::isnan(a) ? b : chosen;
  chosen = std::isnan(b) ? a : chosen;
  return mode.ieee() && (is_signalling(a) || is_signalling(b)) ? Format<Float>::quiet_NaN() : chosen;
}
template <typename Float>
TRIVENI_LANE_CODE Float minimum(Float a, Float b, Mode mode) {
  return choose_number(a, b, rank_of(a) < rank_of(b), mode);
}
template <typename Float>
TRIVENI_LANE_CODE Float maximum(Float a, Float b, Mode mode) {
  return choose_number(a, b, rank_of(a) > rank_of(b), mode);
}

TRIVENI_LANE_CODE float median(float a, float b, float c, Mode mode) {
  const float low = minimum(a, b, mode);
  const float middle = maximum(low, minimum(maximum(a, b, mode), c, mode), mode);
  return std::isnan(a) || std::isnan(b) || std::isnan(c) ? minimum(low, c, mode) : middle;
}

// The bit that v_cmp_class tests: signalling NaN, quiet NaN, then from minus to plus infinity.
template <typename Float>
TRIVENI_LANE_CODE u32 class_of(Float value) {
  using F = Format<Float>;
  const auto magnitude = magnitude_bits(value);
  const u32 size = u32{magnitude != 0} + u32{magnitude >= F::lowest_normal} + u32{magnitude >= F::infinite};
  const u32 number = std::signbit(value) ? 5 - size : 6 + size;
  return magnitude > F::infinite ? u32{magnitude >= F::infinite + F::quiet} : number;
}

// Truncates and saturates; NaN gives 0.
template <typename Integer, typename Float>
TRIVENI_LANE_CODE Integer to_integer(Float value) {
  using Limits = std::numeric_limits<Integer>;
  constexpr auto lowest = static_cast<Float>(Limits::min());
  constexpr auto beyond = static_cast<Float>(u64{Limits::max()} + 1);
  const auto converted = static_cast<Integer>(value > lowest && value < beyond ? value : 0);
  return value >= beyond ? Limits::max() : value <= lowest ? Limits::min() : converted;
}

// The compiler's own way, on hosts without such an instruction, turns 0 into -0 when rounding down.
template <typename Float>
TRIVENI_LANE_CODE Float from_unsigned(u32 value) {
  return value == 0 ? 0 : static_cast<Float>(static_cast<double>(static_cast<i32>(value ^ 0x8000'0000)) + 0x1p31);
}

TRIVENI_LANE_CODE float from_half(Half half) {
  const u32 magnitude = half.bits & 0x7fff;
  const u32 rebias = (magnitude >= 0x7c00 ? 255 - 31 : 127 - 15) << 23;
  const u32 bits = magnitude < 0x400 ? bits_of(static_cast<float>(magnitude) * 0x1p-24F) : (magnitude << 13) + rebias;
  return std::bit_cast<float>(bits | (half.bits & 0x8000) << 16);
}

// Rounds towards zero.
TRIVENI_LANE_CODE u32 truncate_to_half(float value) {
  const float size = std::abs(value);
  const u32 finite = size < 0x1p-14F ? static_cast<i32>(size * 0x1p24F)
                                     : std::min((bits_of(size) >> 13) - ((127 - 15) << 10), 0x7bffU);
  return std::isnan(value) ? 0x7e00 : (std::isinf(value) ? 0x7c00 : finite) | (bits_of(value) >> 16 & 0x8000);
}

// Rounds as the host is set to: adding a large number drops the bits that fp16 has no room for, and scaling to the
// end of fp32's range overflows where fp16 does.
TRIVENI_LANE_CODE Half to_half(float value) {
  const float large = std::copysign(power_of_two<float>(std::clamp(biased_exponent(value) - 127, -14, 16) + 13), value);
  const float rounded = ((value + large) - large) * 0x1p112F * 0x1p-112F;
  return {truncate_to_half(std::copysign(rounded, value))};
}

template <typename Float>
TRIVENI_LANE_CODE Float fraction(Float value) {
  const Float rest = value - std::floor(value);
  return rest >= 1 ? 1 - Format<Float>::epsilon() / 2 : rest;
}

// value * 2^exponent with one rounding: the steps before the last stay clear of the denormals that could matter.
template <typename Float>
TRIVENI_LANE_CODE Float scale_by_power_of_two(Float value, i32 exponent) {
  using F = Format<Float>;
  constexpr int lowest = 1 - F::bias;
#pragma unroll
  for (int turn = 0; turn < 2; ++turn) {
    const int step = exponent > F::bias ? F::bias : exponent < lowest ? lowest + F::digits : 0;
    value *= power_of_two<Float>(step);
    exponent -= step;
  }
  return value * power_of_two<Float>(std::clamp(exponent, lowest, F::bias));
}

template <typename Float>
struct Split {
  Float mantissa;  // from 0.5 to 1 in size; zeros, infinities and NaNs stay as they are, with exponent 0
  i32 exponent;
};

template <typename Float>
TRIVENI_LANE_CODE Split<Float> split_exponent(Float value) {
  using F = Format<Float>;
  const int boost = biased_exponent(value) == 0 ? F::digits : 0;
  const Float normal = value * power_of_two<Float>(boost);
  const bool special = biased_exponent(normal) == 0 || biased_exponent(normal) == F::special_exponent;
  const auto mantissa = std::bit_cast<Float>((bits_of(normal) & ~F::infinite) | bits_of(Float{0.5}));
  return {special ? normal : mantissa, special ? 0 : biased_exponent(normal) - F::bias + 1 - boost};
}

// The transcendental functions are series in fp64, long enough to be right to 0.52 units of fp32's last place.
template <typename... Rest>
TRIVENI_LANE_CODE double polynomial(double x, double lowest, Rest... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return lowest;
  } else {
    return lowest + x * polynomial(x, higher...);
  }
}

TRIVENI_LANE_CODE float exponential(float x) {
  const float limited = x > 200 ? 200 : x > -200 ? x : -200;
  const float whole = __builtin_roundevenf(limited);
  const double series = polynomial((limited - whole) * std::numbers::ln2, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120,
                                   1. / 720, 1. / 5040, 1. / 40320);
  return std::isnan(x) ? x : static_cast<float>(series * power_of_two<double>(static_cast<int>(whole)));
}

TRIVENI_LANE_CODE float logarithm(float x) {
  // x = mantissa * 2^exponent, with the mantissa between 1/sqrt(2) and sqrt(2).
  const i32 exponent = static_cast<i32>(bits_of(x) - bits_of(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const double mantissa = std::bit_cast<float>(bits_of(x) - (static_cast<u32>(exponent) << 23));
  const double ratio = (mantissa - 1) / (mantissa + 1);
  const double series = ratio * polynomial(ratio * ratio, 1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11);
  const auto result = static_cast<float>(exponent + series * (2 * std::numbers::log2e));
  constexpr float infinity = Format<float>::infinity();
  return x == 0 ? -infinity : x == infinity ? infinity : x > 0 ? result : Format<float>::quiet_NaN();
}

// For up to a quarter of a turn either way.
TRIVENI_LANE_CODE float sine_near_zero(double turns) {
  const double angle = turns * (2 * std::numbers::pi);
  return static_cast<float>(angle * polynomial(angle * angle, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880,
                                               -1. / 39916800, 1. / 6227020800));
}

// A finite angle beyond 256 turns counts as none.
TRIVENI_LANE_CODE float within_half_a_turn(float turns) {
  const float size = std::abs(turns);
  return size <= 0.5F ? turns : turns - (size > 256 ? turns : __builtin_roundevenf(turns));
}

TRIVENI_LANE_CODE float sine(float turns) {
  const float reduced = within_half_a_turn(turns);
  return sine_near_zero(std::abs(reduced) > 0.25F ? std::copysign(0.5F, reduced) - reduced : reduced);
}

TRIVENI_LANE_CODE float cosine(float turns) { return sine_near_zero(0.25 - std::abs(within_half_a_turn(turns))); }

// A division is div_scale of both operands, a refined reciprocal, div_fmas and div_fixup. The first step scales them
// so that nothing overflows or underflows on the way, and flags a quotient that is scaled with them.
template <typename Float>
constexpr int division_scale = sizeof(Float) == 4 ? 64 : 128;

template <typename Float>
TRIVENI_LANE_CODE Flagged<Float> scale_for_division(Float chosen, Float denominator, Float numerator) {
  using F = Format<Float>;
  constexpr int step = division_scale<Float>;
  const int difference = biased_exponent(numerator) - biased_exponent(denominator);
  const bool huge_quotient = difference >= (sizeof(Float) == 4 ? 96 : 768);
  const bool tiny_quotient = difference <= 1 - F::bias;
  const bool huge_denominator = biased_exponent(denominator) >= F::special_exponent - 2;
  const bool tiny_operand = biased_exponent(denominator) == 0 || biased_exponent(numerator) <= F::digits;
  const bool is_denominator = bits_of(chosen) == bits_of(denominator);

  int exponent = tiny_operand ? step : 0;
  exponent = huge_denominator ? -step : exponent;
  if (tiny_quotient) exponent = (is_denominator ? 0 : step) - (huge_denominator ? step : 0);
  if (huge_quotient) exponent = is_denominator ? step : 0;
  const Float scaled = chosen * power_of_two<Float>(exponent);
  return {denominator == 0 || numerator == 0 ? F::quiet_NaN() : scaled, huge_quotient || tiny_quotient};
}

// a * b + quotient, scaled back if it was flagged, with one rounding.
template <typename Float>
TRIVENI_LANE_CODE Float finish_quotient(Float a, Float b, Float quotient, bool scaled) {
  constexpr int step = division_scale<Float>;
  const Float sum = std::fma(a, b, quotient);
  // A sum that will be denormal is rounded beside a number whose last place is where the denormals' will be.
  const Float anchor = std::copysign(power_of_two<Float>(1 - Format<Float>::bias + step), quotient);
  const Float high = quotient + anchor;
  const Float coarse = std::copysign((high + std::fma(a, b, quotient - (high - anchor))) - anchor, sum);
  const Float rounded = std::abs(sum) < std::abs(anchor) ? coarse : sum;
  return scaled ? rounded * power_of_two<Float>(std::abs(quotient) >= 2 ? step : -step) : sum;
}

template <typename Float>
TRIVENI_LANE_CODE Float fix_up_quotient(Float quotient, Float denominator, Float numerator) {
  using F = Format<Float>;
  const bool underflows = biased_exponent(numerator) - biased_exponent(denominator) < -F::bias - F::digits;
  const bool zero = numerator == 0 || std::isinf(denominator);
  const bool infinite = denominator == 0 || std::isinf(numerator);
  Float size = std::isnan(quotient) ? F::infinity() : std::abs(quotient);
  size = zero || underflows ? 0 : size;
  size = infinite ? F::infinity() : size;
  const auto result = std::bit_cast<Float>(bits_of(size) | ((bits_of(numerator) ^ bits_of(denominator)) & F::sign));
  return (zero && infinite) || std::isunordered(numerator, denominator) ? F::quiet_NaN() : result;
}

}  // namespace triveni::gcn
