// Vector instructions on integers and bits, and those that move values between registers and lanes.
#include <algorithm>
#include <bit>

#include "sim/isa/bit_math.hpp"
#include "sim/isa/vector_row.hpp"

namespace triveni::gcn {
namespace {

TRIVENI_LANE_CODE u32 unsigned_24(u32 value) { return value & 0xffffff; }
TRIVENI_LANE_CODE i64 signed_24(i32 value) { return value << 8 >> 8; }
TRIVENI_LANE_CODE u32 distance(u32 a, u32 b) { return std::max(a, b) - std::min(a, b); }

template <typename Value>
TRIVENI_LANE_CODE Value middle_of(Value a, Value b, Value c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

// The sum of the distances between the bytes. A masked sum skips those that are zero in the reference.
template <bool masked>
TRIVENI_LANE_CODE u32 byte_distances(u32 value, u32 reference) {
  u32 sum = 0;
#pragma unroll
  for (unsigned shift = 0; shift < 32; shift += 8) {
    const u32 byte = reference >> shift & 0xff;
    sum += masked && byte == 0 ? 0 : distance(value >> shift & 0xff, byte);
  }
  return sum;
}

// Four such sums, over windows one byte apart, each added to 16 bits of `sums`.
template <bool masked>
u64 sliding_byte_distances(u64 bytes, u32 reference, u64 sums) {
  u64 result = 0;
  for (unsigned window = 0; window < 4; ++window) {
    const u64 sum = (sums >> 16 * window) + byte_distances<masked>(bytes >> 8 * window, reference);
    result |= (sum & 0xffff) << 16 * window;
  }
  return result;
}

TRIVENI_LANE_CODE u32 ones_below(u32 mask, u32 count) {
  return std::popcount(count < 32 ? mask & ~(~0U << count) : mask);
}

u32 value_in_lane(const Instruction& instruction, const Wavefront& wavefront, unsigned lane) {
  if (instruction.sources[0] < operand::v0) return read_uniform<u32>(instruction, 0, wavefront);
  return (*vector_source(instruction, 0, wavefront))[lane % wavefront_size];
}

void read_first_lane(const Instruction& instruction, Wavefront& wavefront) {
  wavefront.scalars[instruction.destination] =
      value_in_lane(instruction, wavefront, std::countr_zero(wavefront.exec()));
}

void read_chosen_lane(const Instruction& instruction, Wavefront& wavefront) {
  const u32 lane = read_uniform<u32>(instruction, 1, wavefront);
  wavefront.scalars[instruction.destination] = value_in_lane(instruction, wavefront, lane);
}

void write_chosen_lane(const Instruction& instruction, Wavefront& wavefront) {
  const u32 lane = read_uniform<u32>(instruction, 1, wavefront) % wavefront_size;
  wavefront.vectors[instruction.destination][lane] = value_in_lane(instruction, wavefront, lane);
}

// M0 is added to the register's number. Beyond the last register, v0 is read and nothing is written.
template <bool relative_source, bool relative_destination>
struct RelativeMove {
  template <HostLevel level>
  TRIVENI_LANE_CODE static void run(const Instruction& instruction, Wavefront& wavefront) {
    const u32 offset = wavefront.scalars[operand::m0];
    const u32 destination = instruction.destination + (relative_destination ? offset : 0);
    if (destination >= wavefront.vectors.size()) return;
    std::array<VectorRegister, 1> staged;
    const VectorRegister* from = Source<u32, level>(instruction, 0, wavefront, staged).registers;
    if (relative_source && instruction.sources[0] >= operand::v0) {
      const u32 source = instruction.sources[0] - operand::v0 + offset;
      from = &wavefront.vectors[source < wavefront.vectors.size() ? source : 0];
    }
    copy_lanes<1>(&wavefront.vectors[destination], from, wavefront.exec());
  }
};

void add_vector_moves(OpcodeTable& table) {
  constexpr OperandType dword = type_of<u32>;
  const auto row = [&](Encoding encoding, unsigned number, const char* name) -> Opcode& {
    const OperandType second = encoding == Encoding::vop2 ? dword : OperandType{};
    return table.add(encoding, number, name, Unit::vector_alu).with_operands(dword, {dword, second});
  };
  constexpr u32 to_scalar = trait::scalar_result | trait::short_form_only;
  row(Encoding::vop1, 0, "v_nop").with_operands({}).run_by(do_nothing);
  row(Encoding::vop1, 65, "v_clrexcp").with_operands({}).run_by(do_nothing);
  row(Encoding::vop1, 2, "v_readfirstlane_b32")
      .run_by(read_first_lane)
      .with_traits(to_scalar)
      .with_flags(flag::delays_scalar_alu);
  row(Encoding::vop2, 1, "v_readlane_b32")
      .run_by(read_chosen_lane)
      .with_traits(to_scalar | trait::names_lane)
      .with_flags(flag::delays_scalar_alu);
  row(Encoding::vop2, 2, "v_writelane_b32")
      .run_by(write_chosen_lane)
      .with_traits(trait::short_form_only | trait::names_lane);
  row(Encoding::vop1, 66, "v_movreld_b32").handlers = at_each_level<RelativeMove<false, true>>;
  row(Encoding::vop1, 67, "v_movrels_b32").handlers = at_each_level<RelativeMove<true, false>>;
  row(Encoding::vop1, 68, "v_movrelsd_b32").handlers = at_each_level<RelativeMove<true, true>>;
}

void add_vector_sums(OpcodeTable& table) {
  const auto vop2 = [&](unsigned number, const char* name, auto meaning) {
    VectorRows<Encoding::vop2>{table}(number, name, full_rate, meaning).with_flags(flag::delays_scalar_alu);
  };
  vop2(37, "v_add_i32", [](u32 a, u32 b) { return Flagged<u32>{a + b, a + b < a}; });
  vop2(38, "v_sub_i32", [](u32 a, u32 b) { return Flagged<u32>{a - b, a < b}; });
  vop2(39, "v_subrev_i32", [](u32 a, u32 b) { return Flagged<u32>{b - a, b < a}; });
  vop2(40, "v_addc_u32", [](u32 a, u32 b, bool carry) { return add_with_carry(a, b, carry); });
  vop2(41, "v_subb_u32", [](u32 a, u32 b, bool borrow) { return subtract_with_borrow(a, b, borrow); });
  vop2(42, "v_subbrev_u32", [](u32 a, u32 b, bool borrow) { return subtract_with_borrow(b, a, borrow); });
}

void add_vector_products(OpcodeTable& table) {
  const VectorRows<Encoding::vop2> vop2{table};
  const VectorRows<Encoding::vop3> vop3{table};
  vop2(9, "v_mul_i32_i24", full_rate, [](i32 a, i32 b) -> i32 { return signed_24(a) * signed_24(b); });
  vop2(10, "v_mul_hi_i32_i24", full_rate, [](i32 a, i32 b) -> i32 { return signed_24(a) * signed_24(b) >> 32; });
  vop2(11, "v_mul_u32_u24", full_rate, [](u32 a, u32 b) { return unsigned_24(a) * unsigned_24(b); });
  vop2(12, "v_mul_hi_u32_u24", full_rate,
       [](u32 a, u32 b) -> u32 { return u64{unsigned_24(a)} * unsigned_24(b) >> 32; });
  vop3(322, "v_mad_i32_i24", full_rate, [](i32 a, i32 b, i32 c) -> i32 { return signed_24(a) * signed_24(b) + c; });
  vop3(323, "v_mad_u32_u24", full_rate, [](u32 a, u32 b, u32 c) { return unsigned_24(a) * unsigned_24(b) + c; });
  const auto low_product = [](u32 a, u32 b) { return a * b; };
  vop3(361, "v_mul_lo_u32", quarter_rate, low_product);
  vop3(362, "v_mul_hi_u32", quarter_rate, [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; });
  vop3(363, "v_mul_lo_i32", quarter_rate, low_product);
  vop3(364, "v_mul_hi_i32", quarter_rate, [](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; });
  // The flag of these two is bit 64 of the exact result.
  vop3(374, "v_mad_u64_u32", quarter_rate, [](u32 a, u32 b, u64 c) {
    const u64 sum = u64{a} * b + c;
    return Flagged<u64>{sum, sum < c};
  });
  vop3(375, "v_mad_i64_i32", quarter_rate,
       [](i32 a, i32 b, i64 c) { return Flagged<u64>{static_cast<u64>(i64{a} * b) + c, c < -(i64{a} * b)}; });
}

void add_vector_bits(OpcodeTable& table) {
  const VectorRows<Encoding::vop1> vop1{table};
  const VectorRows<Encoding::vop2> vop2{table};
  const VectorRows<Encoding::vop3> vop3{table};
  vop1(1, "v_mov_b32", full_rate, [](u32 a) { return a; });
  vop1(55, "v_not_b32", full_rate, [](u32 a) { return ~a; });
  vop1(56, "v_bfrev_b32", full_rate, [](u32 a) { return __builtin_bitreverse32(a); });
  vop1(57, "v_ffbh_u32", full_rate, [](u32 a) { return leading_zeros(a); });
  vop1(58, "v_ffbl_b32", full_rate, [](u32 a) { return lowest_one(a); });
  vop1(59, "v_ffbh_i32", full_rate, [](i32 a) { return leading_sign_bits(a); });
  vop2(0, "v_cndmask_b32", full_rate, [](u32 a, u32 b, bool second) { return second ? b : a; });
  vop2(21, "v_lshr_b32", full_rate, [](u32 a, u32 b) { return shift_right(a, b); });
  vop2(22, "v_lshrrev_b32", full_rate, [](u32 a, u32 b) { return shift_right(b, a); });
  vop2(23, "v_ashr_i32", full_rate, [](i32 a, u32 b) { return shift_right(a, b); });
  vop2(24, "v_ashrrev_i32", full_rate, [](u32 a, i32 b) { return shift_right(b, a); });
  vop2(25, "v_lshl_b32", full_rate, [](u32 a, u32 b) { return shift_left(a, b); });
  vop2(26, "v_lshlrev_b32", full_rate, [](u32 a, u32 b) { return shift_left(b, a); });
  vop2(27, "v_and_b32", full_rate, [](u32 a, u32 b) { return a & b; });
  vop2(28, "v_or_b32", full_rate, [](u32 a, u32 b) { return a | b; });
  vop2(29, "v_xor_b32", full_rate, [](u32 a, u32 b) { return a ^ b; });
  vop2(30, "v_bfm_b32", full_rate, [](u32 width, u32 offset) { return bit_field_mask<u32>(width, offset); });
  vop2(34, "v_bcnt_u32_b32", full_rate, [](u32 a, u32 b) { return std::popcount(a) + b; });
  vop2(35, "v_mbcnt_lo_u32_b32", full_rate, [](u32 a, u32 b, Lane lane) { return ones_below(a, lane.index) + b; });
  vop2(36, "v_mbcnt_hi_u32_b32", full_rate,
       [](u32 a, u32 b, Lane lane) { return ones_below(a, std::max(lane.index, 32U) - 32) + b; });
  vop3(328, "v_bfe_u32", full_rate,
       [](u32 a, u32 offset, u32 width) { return extract_bit_field(a, offset, width % 32); });
  vop3(329, "v_bfe_i32", full_rate,
       [](i32 a, u32 offset, u32 width) { return extract_bit_field(a, offset, width % 32); });
  vop3(330, "v_bfi_b32", full_rate, [](u32 mask, u32 a, u32 b) { return (mask & a) | (~mask & b); });
  vop3(334, "v_alignbit_b32", full_rate,
       [](u32 a, u32 b, u32 c) { return shift_left(a << 1, ~c) | shift_right(b, c); });
  vop3(335, "v_alignbyte_b32", full_rate, [](u32 a, u32 b, u32 c) -> u32 { return (u64{a} << 32 | b) >> c % 4 * 8; });
  vop3(353, "v_lshl_b64", eighth_rate, [](u64 a, u32 b) { return shift_left(a, b); });
  vop3(354, "v_lshr_b64", eighth_rate, [](u64 a, u32 b) { return shift_right(a, b); });
  vop3(355, "v_ashr_i64", eighth_rate, [](i64 a, u32 b) { return shift_right(a, b); });
}

void add_vector_extremes(OpcodeTable& table) {
  const VectorRows<Encoding::vop2> vop2{table};
  const VectorRows<Encoding::vop3> vop3{table};
  vop2(17, "v_min_i32", full_rate, [](i32 a, i32 b) { return std::min(a, b); });
  vop2(18, "v_max_i32", full_rate, [](i32 a, i32 b) { return std::max(a, b); });
  vop2(19, "v_min_u32", full_rate, [](u32 a, u32 b) { return std::min(a, b); });
  vop2(20, "v_max_u32", full_rate, [](u32 a, u32 b) { return std::max(a, b); });
  vop3(338, "v_min3_i32", full_rate, [](i32 a, i32 b, i32 c) { return std::min(std::min(a, b), c); });
  vop3(339, "v_min3_u32", full_rate, [](u32 a, u32 b, u32 c) { return std::min(std::min(a, b), c); });
  vop3(341, "v_max3_i32", full_rate, [](i32 a, i32 b, i32 c) { return std::max(std::max(a, b), c); });
  vop3(342, "v_max3_u32", full_rate, [](u32 a, u32 b, u32 c) { return std::max(std::max(a, b), c); });
  vop3(344, "v_med3_i32", full_rate, [](i32 a, i32 b, i32 c) { return middle_of(a, b, c); });
  vop3(345, "v_med3_u32", full_rate, [](u32 a, u32 b, u32 c) { return middle_of(a, b, c); });
}

void add_vector_media(OpcodeTable& table) {
  const VectorRows<Encoding::vop2> vop2{table};
  const VectorRows<Encoding::vop3> vop3{table};
  vop2(48, "v_cvt_pk_u16_u32", full_rate,
       [](u32 a, u32 b) { return std::min(a, 0xffffU) | std::min(b, 0xffffU) << 16; });
  vop2(49, "v_cvt_pk_i16_i32", full_rate,
       [](i32 a, i32 b) { return (std::clamp(a, -32768, 32767) & 0xffff) | std::clamp(b, -32768, 32767) << 16; });
  // The mean of each pair of bytes, rounded up where that byte of c is odd.
  vop3(333, "v_lerp_u8", full_rate,
       [](u32 a, u32 b, u32 c) { return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101); });
  vop3(346, "v_sad_u8", full_rate, [](u32 a, u32 b, u32 c) { return byte_distances<false>(a, b) + c; });
  vop3(347, "v_sad_hi_u8", full_rate, [](u32 a, u32 b, u32 c) { return (byte_distances<false>(a, b) << 16) + c; });
  vop3(348, "v_sad_u16", full_rate,
       [](u32 a, u32 b, u32 c) { return distance(a & 0xffff, b & 0xffff) + distance(a >> 16, b >> 16) + c; });
  vop3(349, "v_sad_u32", full_rate, [](u32 a, u32 b, u32 c) { return distance(a, b) + c; });
  vop3(369, "v_msad_u8", full_rate, [](u32 a, u32 b, u32 c) { return byte_distances<true>(a, b) + c; });
  vop3(370, "v_qsad_pk_u16_u8", quarter_rate,
       [](u64 a, u32 b, u64 c) { return sliding_byte_distances<false>(a, b, c); });
  vop3(371, "v_mqsad_pk_u16_u8", quarter_rate,
       [](u64 a, u32 b, u64 c) { return sliding_byte_distances<true>(a, b, c); });
  vop3(373, "v_mqsad_u32_u8", quarter_rate, [](u64 a, u32 b, Dwords<4> sums) {
    const u64 found = sliding_byte_distances<true>(a, b, 0);
    for (unsigned window = 0; window < 4; ++window) sums[window] += found >> 16 * window & 0xffff;
    return sums;
  });
}

}  // namespace

void add_vector_integer(OpcodeTable& table) {
  add_vector_moves(table);
  add_vector_sums(table);
  add_vector_products(table);
  add_vector_bits(table);
  add_vector_extremes(table);
  add_vector_media(table);
}

}  // namespace triveni::gcn
