#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "tests/isa/lane_oracle.hpp"

namespace triveni::gcn {
namespace {

using Wide = __int128;

i64 low_24_signed(u32 value) { return (i64{value % 0x1000000} ^ 0x800000) - 0x800000; }
u32 byte_of(u64 value, unsigned index) { return value >> 8 * index & 0xff; }

// Walks from bit `from` in steps of `step`, and counts the steps to the first bit that equals `wanted`.
i32 steps_to_bit(u32 value, int from, int step, u32 wanted) {
  for (int count = 0; count < 32; ++count) {
    if ((value >> (from + count * step) & 1) == wanted) return count;
  }
  return -1;
}

u32 sum_of_differences(u64 a, u32 b, bool masked) {
  u32 sum = 0;
  for (unsigned index = 0; index < 4; ++index) {
    if (!masked || byte_of(b, index) != 0) sum += std::abs(static_cast<int>(byte_of(a, index) - byte_of(b, index)));
  }
  return sum;
}

u64 four_sums_of_differences(u64 a, u32 b, u64 c, bool masked) {
  auto sums = std::bit_cast<std::array<u16, 4>>(c);
  for (unsigned index = 0; index < 4; ++index) sums[index] += sum_of_differences(a >> 8 * index, b, masked);
  return std::bit_cast<u64>(sums);
}

template <typename Value>
Value sorted_middle(std::array<Value, 3> values) {
  std::ranges::sort(values);
  return values[1];
}

TEST(VectorInteger, SumsAndCarriesMatchWideArithmetic) {
  LaneOracle expect;
  expect("v_add_i32 $d, vcc, $a, $b", [](u32 a, u32 b) { return a + b; });
  expect("v_add_i32 v9, $m, $a, $b", [](u32 a, u32 b) { return u64{a} + b > 0xffffffff; });
  expect("v_sub_i32 $d, vcc, 0x12345, $a", [](u32 a) { return 0x12345 - a; });
  expect("v_sub_i32 v9, $m, $a, $b", [](u32 a, u32 b) { return i64{a} - b < 0; });
  expect("v_subrev_i32 $d, vcc, -3, $a", [](u32 a) { return a + 3; });
  expect("v_subrev_i32 v9, $m, $a, $b", [](u32 a, u32 b) { return i64{b} - a < 0; });
  expect("v_addc_u32 $d, $m, $a, $b, $i", [](u32 a, u32 b, u32 c) { return a + b + c % 2; });
  expect("v_addc_u32 v9, $m, $a, $b, $i", [](u32 a, u32 b, u32 c) { return u64{a} + b + c % 2 > 0xffffffff; });
  expect("v_subb_u32 $d, $m, $a, $b, $i", [](u32 a, u32 b, u32 c) { return a - b - c % 2; });
  expect("v_subb_u32 v9, $m, $a, $b, $i", [](u32 a, u32 b, u32 c) { return i64{a} - b - c % 2 < 0; });
  expect("v_subbrev_u32 $d, $m, $a, $b, $i", [](u32 a, u32 b, u32 c) { return b - a - c % 2; });
  expect("v_subbrev_u32 v9, $m, $a, $b, $i", [](u32 a, u32 b, u32 c) { return i64{b} - a - c % 2 < 0; });
  expect.check();
}

TEST(VectorInteger, ProductsMatchWideArithmetic) {
  LaneOracle expect;
  expect("v_mul_i32_i24 $d, $a, $b", [](u32 a, u32 b) -> u32 { return low_24_signed(a) * low_24_signed(b); });
  expect("v_mul_hi_i32_i24 $d, $a, $b", [](u32 a, u32 b) -> u32 { return low_24_signed(a) * low_24_signed(b) >> 32; });
  expect("v_mul_u32_u24 $d, $a, $b", [](u32 a, u32 b) { return (a % 0x1000000) * (b % 0x1000000); });
  expect("v_mul_hi_u32_u24 $d, $a, $b",
         [](u32 a, u32 b) -> u32 { return Wide{a % 0x1000000} * (b % 0x1000000) >> 32; });
  expect("v_mad_i32_i24 $d, $a, $b, $c",
         [](u32 a, u32 b, u32 c) -> u32 { return low_24_signed(a) * low_24_signed(b) + c; });
  expect("v_mad_u32_u24 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return (a % 0x1000000) * (b % 0x1000000) + c; });
  expect("v_mul_lo_u32 $d, $a, $b", [](u32 a, u32 b) { return a * b; });
  expect("v_mul_lo_i32 $d, $a, $b", [](i32 a, i32 b) -> u32 { return Wide{a} * b; });
  expect("v_mul_hi_u32 $d, $a, $b", [](u32 a, u32 b) -> u32 { return Wide{a} * b >> 32; });
  expect("v_mul_hi_i32 $d, $a, $b", [](i32 a, i32 b) -> u32 { return Wide{a} * b >> 32; });
  expect("v_mad_u64_u32 $d, $m, $a, $b, $c", [](u32 a, u32 b, u64 c) -> u64 { return Wide{a} * b + c; });
  expect("v_mad_u64_u32 v[8:9], $m, $a, $b, $c", [](u32 a, u32 b, u64 c) { return (Wide{a} * b + c) >> 64 != 0; });
  expect("v_mad_i64_i32 $d, $m, $a, $b, $c", [](i32 a, i32 b, i64 c) -> u64 { return Wide{a} * b + c; });
  expect("v_mad_i64_i32 v[8:9], $m, $a, $b, $c", [](i32 a, i32 b, i64 c) { return (Wide{a} * b + c) >> 64 != 0; });
  expect("v_mad_i64_i32 $d, $m, $a, $b, -16", [](i32 a, i32 b) { return i64{a} * b - 16; });
  expect.check();
}

TEST(VectorInteger, BitOperationsMatchTheirDefinitions) {
  LaneOracle expect;
  expect("v_mov_b32 $d, -4.0", [](u32) { return -4.0F; });
  expect("v_not_b32 $d, $a", [](u32 a) { return 0xffffffff - a; });
  expect("v_and_b32 $d, $a, $b", [](u32 a, u32 b) { return a & b; });
  expect("v_or_b32 $d, $a, $b", [](u32 a, u32 b) { return a | b; });
  expect("v_xor_b32 $d, $a, $b", [](u32 a, u32 b) { return a ^ b; });
  expect("v_cndmask_b32 $d, -$a, |$b|, $i",
         [](u32 a, u32 b, u32 c) { return c % 2 != 0 ? b % 0x80000000 : a + 0x80000000; });
  expect("v_lshl_b32 $d, $a, $b", [](u32 a, u32 b) { return a << b % 32; });
  expect("v_lshlrev_b32 $d, $a, $b", [](u32 a, u32 b) { return b << a % 32; });
  expect("v_lshr_b32 $d, $a, $b", [](u32 a, u32 b) { return a >> b % 32; });
  expect("v_lshrrev_b32 $d, $a, $b", [](u32 a, u32 b) { return b >> a % 32; });
  expect("v_ashr_i32 $d, $a, $b", [](i32 a, u32 b) { return a >> b % 32; });
  expect("v_ashrrev_i32 $d, $a, $b", [](u32 a, i32 b) { return b >> a % 32; });
  expect("v_lshl_b64 $d, $a, $b", [](u64 a, u32 b) { return a << b % 64; });
  expect("v_lshr_b64 $d, $a, $b", [](u64 a, u32 b) { return a >> b % 64; });
  expect("v_ashr_i64 $d, $a, $b", [](i64 a, u32 b) { return a >> b % 64; });
  expect("v_alignbit_b32 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) -> u32 { return (u64{a} << 32 | b) >> c % 32; });
  expect("v_alignbyte_b32 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) -> u32 { return (u64{a} << 32 | b) >> 8 * c % 32; });
  expect("v_bfm_b32 $d, $a, $b", [](u32 a, u32 b) { return ((1U << a % 32) - 1) << b % 32; });
  expect("v_bfi_b32 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return c ^ (a & (b ^ c)); });
  expect("v_bfe_u32 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return (a >> b % 32) % (1U << c % 32); });
  expect("v_bfe_i32 $d, $a, $b, $c", [](i32 a, u32 b, u32 c) {
    const u32 size = 1U << c % 32;
    return (((a >> b % 32) & (size - 1)) ^ size / 2) - size / 2;
  });
  expect("v_bfrev_b32 $d, $a", [](u32 a) {
    u32 reversed = 0;
    for (unsigned bit = 0; bit < 32; ++bit) reversed = 2 * reversed + (a >> bit & 1);
    return reversed;
  });
  expect("v_bcnt_u32_b32 $d, $a, $b", [](u32 a, u32 b) { return std::popcount(a) + b; });
  expect("v_ffbl_b32 $d, $a", [](u32 a) { return steps_to_bit(a, 0, 1, 1); });
  expect("v_ffbh_u32 $d, $a", [](u32 a) { return steps_to_bit(a, 31, -1, 1); });
  expect("v_ffbh_i32 $d, $a", [](u32 a) { return steps_to_bit(a, 31, -1, ~a >> 31); });
  expect.check();
}

TEST(VectorInteger, ExtremesAndMediaOperationsMatchTheirDefinitions) {
  LaneOracle expect;
  expect("v_min_i32 $d, $a, $b", [](i32 a, i32 b) { return a < b ? a : b; });
  expect("v_max_i32 $d, $a, $b", [](i32 a, i32 b) { return a > b ? a : b; });
  expect("v_min_u32 $d, $a, $b", [](u32 a, u32 b) { return a < b ? a : b; });
  expect("v_max_u32 $d, $a, $b", [](u32 a, u32 b) { return a > b ? a : b; });
  expect("v_min3_i32 $d, $a, $b, $c", [](i32 a, i32 b, i32 c) { return std::min({a, b, c}); });
  expect("v_min3_u32 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return std::min({a, b, c}); });
  expect("v_max3_i32 $d, $a, $b, $c", [](i32 a, i32 b, i32 c) { return std::max({a, b, c}); });
  expect("v_max3_u32 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return std::max({a, b, c}); });
  expect("v_med3_i32 $d, $a, $b, $c", [](i32 a, i32 b, i32 c) { return sorted_middle<i32>({a, b, c}); });
  expect("v_med3_u32 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return sorted_middle<u32>({a, b, c}); });
  expect("v_cvt_pk_u16_u32 $d, $a, 7", [](u32 a) { return (a > 65535 ? 65535 : a) + 0x70000; });
  expect("v_cvt_pk_i16_i32 $d, -1, $a", [](i32 a) { return 65536 * std::clamp(a, -32768, 32767) + 65535; });
  expect("v_sad_u8 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return sum_of_differences(a, b, false) + c; });
  expect("v_sad_hi_u8 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return sum_of_differences(a, b, false) * 65536 + c; });
  expect("v_msad_u8 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) { return sum_of_differences(a, b, true) + c; });
  expect("v_sad_u16 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) -> u32 {
    return std::abs(i64{a % 65536} - b % 65536) + std::abs(i64{a / 65536} - b / 65536) + c;
  });
  expect("v_sad_u32 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) -> u32 { return std::abs(i64{a} - b) + c; });
  expect("v_qsad_pk_u16_u8 $d, $a, $b, $c",
         [](u64 a, u32 b, u64 c) { return four_sums_of_differences(a, b, c, false); });
  expect("v_mqsad_pk_u16_u8 $d, $a, $b, $c",
         [](u64 a, u32 b, u64 c) { return four_sums_of_differences(a, b, c, true); });
  expect("v_mqsad_u32_u8 v[8:11], $a, $b, v[4:7]",
         [](u64 a, u32 b, u32 c) { return sum_of_differences(a, b, true) + c; });
  expect("v_lerp_u8 $d, $a, $b, $c", [](u32 a, u32 b, u32 c) {
    u32 means = 0;
    for (unsigned index = 0; index < 4; ++index)
      means |= (byte_of(a, index) + byte_of(b, index) + byte_of(c, index) % 2) / 2 << 8 * index;
    return means;
  });
  expect.check();
}

template <typename Value>
void expect_relations(LaneOracle& expect, const std::string& type) {
  const auto line = [&](const char* relation) { return std::string("v_cmp_") + relation + "_" + type + " $m, $a, $b"; };
  constexpr bool floating = std::is_floating_point_v<Value>;
  expect(line("f"), [](Value, Value) { return false; });
  expect(line(floating ? "tru" : "t"), [](Value, Value) { return true; });
  expect(line("lt"), [](Value a, Value b) { return std::is_lt(a <=> b); });
  expect(line("eq"), [](Value a, Value b) { return std::is_eq(a <=> b); });
  expect(line("le"), [](Value a, Value b) { return std::is_lteq(a <=> b); });
  expect(line("gt"), [](Value a, Value b) { return std::is_gt(a <=> b); });
  expect(line("ge"), [](Value a, Value b) { return std::is_gteq(a <=> b); });
  expect(line(floating ? "neq" : "ne"), [](Value a, Value b) { return std::is_neq(a <=> b); });
  if constexpr (floating) {
    expect(line("lg"), [](Value a, Value b) { return std::islessgreater(a, b); });
    expect(line("o"), [](Value a, Value b) { return !std::isnan(a) && !std::isnan(b); });
    expect(line("u"), [](Value a, Value b) { return std::isnan(a) || std::isnan(b); });
    expect(line("nge"), [](Value a, Value b) { return std::isunordered(a, b) || a < b; });
    expect(line("nlg"), [](Value a, Value b) { return std::isunordered(a, b) || a == b; });
    expect(line("ngt"), [](Value a, Value b) { return std::isunordered(a, b) || a <= b; });
    expect(line("nle"), [](Value a, Value b) { return std::isunordered(a, b) || a > b; });
    expect(line("nlt"), [](Value a, Value b) { return std::isunordered(a, b) || a >= b; });
  }
}

TEST(VectorCompare, EveryRelationMatchesTheHost) {
  LaneOracle expect;
  expect_relations<i32>(expect, "i32");
  expect_relations<u32>(expect, "u32");
  expect_relations<i64>(expect, "i64");
  expect_relations<u64>(expect, "u64");
  expect_relations<float>(expect, "f32");
  expect_relations<double>(expect, "f64");
  expect.check();
}

TEST(VectorLanes, MasksAndValuesCrossLanes) {
  Rig rig;
  rig.run_lines({
      "v_mbcnt_lo_u32_b32 v0, -1, 0",
      "v_mbcnt_hi_u32_b32 v0, -1, v0",
      "v_mul_u32_u24 v1, 3, v0",
      "v_cmpx_lt_u32 vcc, 39, v0",
      "v_readfirstlane_b32 s0, v1",
      "v_readlane_b32 s1, v1, 5",
      "v_writelane_b32 v2, s0, 7",
      "s_mov_b32 m0, 1",
      "v_movrels_b32 v3, v0",
      "v_movreld_b32 v3, 9",
      "v_movrelsd_b32 v4, v0",
  });
  EXPECT_EQ(rig.wavefront.exec(), all_lanes << 40);
  EXPECT_EQ(rig.wavefront.vcc(), all_lanes << 40);
  EXPECT_EQ(rig.wavefront.scalar_pair(0), 15ULL << 32 | 120);
  for (unsigned lane = 0; lane < wavefront_size; ++lane) {
    const u64 active = lane >= 40 ? 1 : 0;
    EXPECT_EQ(std::tuple(rig.get(0, lane), rig.get(2, lane), rig.get(3, lane), rig.get(4, lane), rig.get(5, lane)),
              std::tuple(lane, lane == 7 ? 120 : 0, active * 3 * lane, active * 9, active * 3 * lane));
  }
}

}  // namespace
}  // namespace triveni::gcn
