// Vector instructions on floating-point numbers.
#include <algorithm>
#include <array>
#include <cmath>

#include "sim/isa/float_math.hpp"
#include "sim/isa/vector_row.hpp"

namespace triveni::gcn {
namespace {

// As in DirectX 9: zero times anything is zero.
TRIVENI_LANE_CODE float legacy_product(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

// By rank, so that the host cannot answer with its own minimum, which would flush a denormal that it passes on.
TRIVENI_LANE_CODE bool legacy_less(float a, float b) {
  return !std::isunordered(a, b) && rank_of(a) < rank_of(b) && (magnitude_bits(a) | magnitude_bits(b)) != 0;
}

template <typename Float>
TRIVENI_LANE_CODE Float infinity_to(Float size, Float value) {
  return std::isinf(value) ? std::copysign(size, value) : value;
}
template <typename Float>
TRIVENI_LANE_CODE Float finite_only(Float value) {
  return infinity_to(Format<Float>::max(), value);
}

TRIVENI_LANE_CODE float reciprocal_root(float a) { return static_cast<float>(1 / std::sqrt(double{a})); }

// Rounds to the nearest integer within limits; NaN gives 0.
TRIVENI_LANE_CODE i32 round_within(float value, i32 lowest, i32 highest) {
  return std::clamp(to_integer<i32>(__builtin_roundevenf(value)), lowest, highest);
}

TRIVENI_LANE_CODE u32 insert_byte(float value, u32 place, u32 others) {
  const u32 shift = place % 4 * 8;
  return (others & ~(0xffU << shift)) | static_cast<u32>(round_within(value, 0, 255)) << shift;
}

// 53 bits of 2/pi, from where they start to matter for the remainder of `angle`, and `segment` such pieces on.
double segment_of_two_over_pi(double angle, u32 segment) {
  static constexpr std::array<u64, 20> digits{
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab, 0};
  const int exponent = biased_exponent(angle);
  const int skipped = static_cast<int>(segment % 32) * 53 + std::max(exponent - 1077, 0);
  const std::size_t word = skipped / 64;
  if (word + 1 >= digits.size()) return 0;
  const u64 window = digits[word] << skipped % 64 | digits[word + 1] >> 1 >> (63 - skipped % 64);
  // For huge angles the piece is scaled up, lest it be denormal.
  return scale_by_power_of_two(static_cast<double>(static_cast<i64>(window >> 11)),
                               (exponent >= 1968 ? 128 : 0) - 53 - skipped);
}

// Where a direction meets a cube map.
struct CubePoint {
  float face;
  float s;
  float t;
  float major_axis;
};

CubePoint point_on_cube(float x, float y, float z) {
  if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y)) {
    return z < 0 ? CubePoint{5, -x, -y, z} : CubePoint{4, x, -y, z};
  }
  if (std::abs(y) >= std::abs(x)) return y < 0 ? CubePoint{3, x, -z, y} : CubePoint{2, x, z, y};
  return x < 0 ? CubePoint{1, z, -y, x} : CubePoint{0, -z, -y, x};
}

void add_single_arithmetic(OpcodeTable& table) {
  const VectorRows<Encoding::vop1> vop1{table};
  const VectorRows<Encoding::vop2> vop2{table};
  const VectorRows<Encoding::vop3> vop3{table};
  vop2(3, "v_add_f32", full_rate, [](float a, float b) { return a + b; });
  vop2(4, "v_sub_f32", full_rate, [](float a, float b) { return a - b; });
  vop2(5, "v_subrev_f32", full_rate, [](float a, float b) { return b - a; });
  vop2(7, "v_mul_legacy_f32", full_rate, [](float a, float b) { return legacy_product(a, b); });
  vop2(8, "v_mul_f32", full_rate, [](float a, float b) { return a * b; });
  vop2(13, "v_min_legacy_f32", full_rate, [](float a, float b) { return legacy_less(a, b) ? a : b; });
  vop2(14, "v_max_legacy_f32", full_rate,
       [](float a, float b) { return legacy_less(a, b) || std::isunordered(a, b) ? b : a; });
  vop2(15, "v_min_f32", full_rate, [](float a, float b, Mode mode) { return minimum(a, b, mode); });
  vop2(16, "v_max_f32", full_rate, [](float a, float b, Mode mode) { return maximum(a, b, mode); });
  vop2(43, "v_ldexp_f32", full_rate, [](float a, i32 b) { return scale_by_power_of_two(a, b); });
  vop3(331, "v_fma_f32", quarter_rate, [](float a, float b, float c) { return std::fma(a, b, c); });
  vop3(337, "v_min3_f32", full_rate,
       [](float a, float b, float c, Mode mode) { return minimum(minimum(a, b, mode), c, mode); });
  vop3(340, "v_max3_f32", full_rate,
       [](float a, float b, float c, Mode mode) { return maximum(maximum(a, b, mode), c, mode); });
  vop3(343, "v_med3_f32", full_rate, [](float a, float b, float c, Mode mode) { return median(a, b, c, mode); });
  vop3(351, "v_div_fixup_f32", quarter_rate, [](float a, float b, float c) { return fix_up_quotient(a, b, c); });
  vop3(365, "v_div_scale_f32", quarter_rate, [](float a, float b, float c) { return scale_for_division(a, b, c); });
  vop1(32, "v_fract_f32", full_rate, [](float a) { return fraction(a); });
  vop1(33, "v_trunc_f32", full_rate, [](float a) { return std::trunc(a); });
  vop1(34, "v_ceil_f32", full_rate, [](float a) { return std::ceil(a); });
  vop1(35, "v_rndne_f32", full_rate, [](float a) { return __builtin_roundevenf(a); });
  vop1(36, "v_floor_f32", full_rate, [](float a) { return std::floor(a); });
  vop1(63, "v_frexp_exp_i32_f32", full_rate, [](float a) { return split_exponent(a).exponent; });
  vop1(64, "v_frexp_mant_f32", full_rate, [](float a) { return split_exponent(a).mantissa; });
  VectorRows<Encoding::vop3, Obeys::all_but_input_flushing>{table}(
      367, "v_div_fmas_f32", quarter_rate,
      [](float a, float b, float c, bool scaled) { return finish_quotient(a, b, c, scaled); });
}

// These round twice, and flush denormals whatever the mode.
void add_multiply_adds(OpcodeTable& table) {
  const VectorRows<Encoding::vop2, Obeys::rounding_only> vop2{table};
  const VectorRows<Encoding::vop3, Obeys::rounding_only> vop3{table};
  const auto multiply_add = [](float a, float b, float c) { return a * b + c; };
  const auto legacy_multiply_add = [](float a, float b, float c) { return legacy_product(a, b) + c; };
  vop2(6, "v_mac_legacy_f32", full_rate, legacy_multiply_add).with_traits(trait::accumulates);
  vop2(31, "v_mac_f32", full_rate, multiply_add).with_traits(trait::accumulates);
  vop2(32, "v_madmk_f32", full_rate, multiply_add).with_traits(trait::literal_second | trait::short_form_only);
  vop2(33, "v_madak_f32", full_rate, multiply_add).with_traits(trait::literal_third | trait::short_form_only);
  vop3(320, "v_mad_legacy_f32", full_rate, legacy_multiply_add);
  vop3(321, "v_mad_f32", full_rate, multiply_add);
}

// These flush denormals and round to nearest whatever the mode.
void add_transcendentals(OpcodeTable& table) {
  const VectorRows<Encoding::vop1, Obeys::nothing> vop1{table};
  const auto exp2 = [](float a) { return exponential(a); };
  const auto log2 = [](float a) { return logarithm(a); };
  const auto reciprocal = [](float a) { return 1 / a; };
  vop1(37, "v_exp_f32", quarter_rate, exp2);
  vop1(38, "v_log_clamp_f32", quarter_rate, [](float a) { return finite_only(logarithm(a)); });
  vop1(39, "v_log_f32", quarter_rate, log2);
  vop1(40, "v_rcp_clamp_f32", quarter_rate, [](float a) { return finite_only(1 / a); });
  vop1(41, "v_rcp_legacy_f32", quarter_rate, [](float a) { return infinity_to(0.F, 1 / a); });
  vop1(42, "v_rcp_f32", quarter_rate, reciprocal);
  vop1(43, "v_rcp_iflag_f32", quarter_rate, reciprocal);
  vop1(44, "v_rsq_clamp_f32", quarter_rate, [](float a) { return finite_only(reciprocal_root(a)); });
  vop1(45, "v_rsq_legacy_f32", quarter_rate, [](float a) { return infinity_to(0.F, reciprocal_root(a)); });
  vop1(46, "v_rsq_f32", quarter_rate, [](float a) { return reciprocal_root(a); });
  vop1(51, "v_sqrt_f32", quarter_rate, [](float a) { return std::sqrt(a); });
  vop1(53, "v_sin_f32", quarter_rate, [](float a) { return sine(a); });
  vop1(54, "v_cos_f32", quarter_rate, [](float a) { return cosine(a); });
  vop1(69, "v_log_legacy_f32", quarter_rate, log2);
  vop1(70, "v_exp_legacy_f32", quarter_rate, exp2);
}

void add_double_arithmetic(OpcodeTable& table) {
  const VectorRows<Encoding::vop1> vop1{table};
  const VectorRows<Encoding::vop3> vop3{table};
  vop3(332, "v_fma_f64", sixteenth_rate, [](double a, double b, double c) { return std::fma(a, b, c); });
  vop3(352, "v_div_fixup_f64", eighth_rate, [](double a, double b, double c) { return fix_up_quotient(a, b, c); });
  vop3(356, "v_add_f64", eighth_rate, [](double a, double b) { return a + b; });
  vop3(357, "v_mul_f64", sixteenth_rate, [](double a, double b) { return a * b; });
  vop3(358, "v_min_f64", eighth_rate, [](double a, double b, Mode mode) { return minimum(a, b, mode); });
  vop3(359, "v_max_f64", eighth_rate, [](double a, double b, Mode mode) { return maximum(a, b, mode); });
  vop3(360, "v_ldexp_f64", eighth_rate, [](double a, i32 b) { return scale_by_power_of_two(a, b); });
  vop3(366, "v_div_scale_f64", eighth_rate, [](double a, double b, double c) { return scale_for_division(a, b, c); });
  vop3(372, "v_trig_preop_f64", sixteenth_rate, [](double a, u32 b) { return segment_of_two_over_pi(a, b); });
  vop1(23, "v_trunc_f64", eighth_rate, [](double a) { return std::trunc(a); });
  vop1(24, "v_ceil_f64", eighth_rate, [](double a) { return std::ceil(a); });
  vop1(25, "v_rndne_f64", eighth_rate, [](double a) { return __builtin_roundeven(a); });
  vop1(26, "v_floor_f64", eighth_rate, [](double a) { return std::floor(a); });
  vop1(47, "v_rcp_f64", sixteenth_rate, [](double a) { return 1 / a; });
  vop1(48, "v_rcp_clamp_f64", sixteenth_rate, [](double a) { return finite_only(1 / a); });
  vop1(49, "v_rsq_f64", sixteenth_rate, [](double a) { return 1 / std::sqrt(a); });
  vop1(50, "v_rsq_clamp_f64", sixteenth_rate, [](double a) { return finite_only(1 / std::sqrt(a)); });
  vop1(52, "v_sqrt_f64", sixteenth_rate, [](double a) { return std::sqrt(a); });
  vop1(60, "v_frexp_exp_i32_f64", eighth_rate, [](double a) { return split_exponent(a).exponent; });
  vop1(61, "v_frexp_mant_f64", eighth_rate, [](double a) { return split_exponent(a).mantissa; });
  vop1(62, "v_fract_f64", eighth_rate, [](double a) { return fraction(a); });
  VectorRows<Encoding::vop3, Obeys::all_but_input_flushing>{table}(
      368, "v_div_fmas_f64", sixteenth_rate,
      [](double a, double b, double c, bool scaled) { return finish_quotient(a, b, c, scaled); });
}

void add_conversions(OpcodeTable& table) {
  const VectorRows<Encoding::vop1> vop1{table};
  vop1(3, "v_cvt_i32_f64", eighth_rate, [](double a) { return to_integer<i32>(a); });
  vop1(4, "v_cvt_f64_i32", eighth_rate, [](i32 a) -> double { return a; });
  vop1(5, "v_cvt_f32_i32", full_rate, [](i32 a) { return static_cast<float>(a); });
  vop1(6, "v_cvt_f32_u32", full_rate, [](u32 a) { return from_unsigned<float>(a); });
  vop1(7, "v_cvt_u32_f32", full_rate, [](float a) { return to_integer<u32>(a); });
  vop1(8, "v_cvt_i32_f32", full_rate, [](float a) { return to_integer<i32>(a); });
  vop1(10, "v_cvt_f16_f32", full_rate, [](float a) { return to_half(a); });
  vop1(11, "v_cvt_f32_f16", full_rate, [](Half a) { return from_half(a); });
  vop1(12, "v_cvt_rpi_i32_f32", full_rate, [](float a) { return to_integer<i32>(std::floor(a + 0.5)); });
  vop1(13, "v_cvt_flr_i32_f32", full_rate, [](float a) { return to_integer<i32>(std::floor(a)); });
  vop1(14, "v_cvt_off_f32_i4", full_rate, [](i32 a) { return static_cast<float>(a << 28 >> 28) / 16; });
  vop1(15, "v_cvt_f32_f64", eighth_rate, [](double a) { return static_cast<float>(a); });
  vop1(16, "v_cvt_f64_f32", eighth_rate, [](float a) -> double { return a; });
  vop1(17, "v_cvt_f32_ubyte0", full_rate, [](u32 a) { return static_cast<float>(a & 0xff); });
  vop1(18, "v_cvt_f32_ubyte1", full_rate, [](u32 a) { return static_cast<float>(a >> 8 & 0xff); });
  vop1(19, "v_cvt_f32_ubyte2", full_rate, [](u32 a) { return static_cast<float>(a >> 16 & 0xff); });
  vop1(20, "v_cvt_f32_ubyte3", full_rate, [](u32 a) { return static_cast<float>(a >> 24); });
  vop1(21, "v_cvt_u32_f64", eighth_rate, [](double a) { return to_integer<u32>(a); });
  vop1(22, "v_cvt_f64_u32", eighth_rate, [](u32 a) { return from_unsigned<double>(a); });
}

void add_shading_helpers(OpcodeTable& table) {
  const VectorRows<Encoding::vop2> vop2{table};
  const VectorRows<Encoding::vop3> vop3{table};
  const auto pack_byte = [](float a, u32 place, u32 others) { return insert_byte(a, place, others); };
  vop2(44, "v_cvt_pkaccum_u8_f32", full_rate, pack_byte).with_traits(trait::accumulates);
  vop3(350, "v_cvt_pk_u8_f32", full_rate, pack_byte);
  vop2(45, "v_cvt_pknorm_i16_f32", full_rate, [](float a, float b) {
    return (round_within(a * 32767, -32767, 32767) & 0xffff) | round_within(b * 32767, -32767, 32767) << 16;
  });
  vop2(46, "v_cvt_pknorm_u16_f32", full_rate,
       [](float a, float b) { return round_within(a * 65535, 0, 65535) | round_within(b * 65535, 0, 65535) << 16; });
  vop2(47, "v_cvt_pkrtz_f16_f32", full_rate,
       [](float a, float b) { return truncate_to_half(a) | truncate_to_half(b) << 16; });
  vop3(324, "v_cubeid_f32", full_rate, [](float x, float y, float z) { return point_on_cube(x, y, z).face; });
  vop3(325, "v_cubesc_f32", full_rate, [](float x, float y, float z) { return point_on_cube(x, y, z).s; });
  vop3(326, "v_cubetc_f32", full_rate, [](float x, float y, float z) { return point_on_cube(x, y, z).t; });
  vop3(327, "v_cubema_f32", full_rate, [](float x, float y, float z) { return 2 * point_on_cube(x, y, z).major_axis; });
  vop3(336, "v_mullit_f32", full_rate, [](float a, float b, float c) {
    constexpr float lowest = Format<float>::lowest();
    return b > lowest && c > 0 ? legacy_product(a, b) : lowest;
  });
}

}  // namespace

void add_vector_float(OpcodeTable& table) {
  add_single_arithmetic(table);
  add_multiply_adds(table);
  add_transcendentals(table);
  add_double_arithmetic(table);
  add_conversions(table);
  add_shading_helpers(table);
}

}  // namespace triveni::gcn
