// Scalar arithmetic, logic and comparisons.
#include <algorithm>
#include <bit>
#include <functional>
#include <string>

#include "sim/isa/bit_math.hpp"
#include "sim/isa/scalar_row.hpp"

namespace triveni::gcn {
namespace {

// Most instructions set SCC to whether their result is not zero.
template <typename Value>
Flagged<Value> tested(Value value) {
  return {value, value != 0};
}

Flagged<i32> with_overflow(i64 exact) { return {static_cast<i32>(exact), exact != static_cast<i32>(exact)}; }
u32 absolute(u32 value) { return static_cast<i32>(value) < 0 ? -value : value; }

// The second source has the offset in its low half and the width in its high half.
template <typename Value>
Flagged<Value> extract_described_field(Value value, u32 field) {
  return tested(extract_bit_field(value, field, field >> 16 & 0x7f));
}

// The lowest bit of each group of four says whether any of them is set.
template <typename Bits>
Bits any_in_quad(Bits bits) {
  return (bits | bits >> 1 | bits >> 2 | bits >> 3) & (~Bits{0} / 15);
}

template <typename Bits>
Bits one_bit_per_quad(Bits bits) {
  Bits result = 0;
  for (unsigned quad = 0; quad < width_of<Bits> / 4; ++quad) result |= (any_in_quad(bits) >> 4 * quad & 1) << quad;
  return result;
}

template <typename Logic>
void save_exec(const Instruction& instruction, Wavefront& wavefront) {
  const LaneMask old = wavefront.exec();
  const LaneMask changed = Logic{}(read_uniform<u64>(instruction, 0, wavefront), old);
  wavefront.set_scalar_pair(instruction.destination, old);
  wavefront.set_scalar_pair(operand::exec, changed);
  wavefront.scc = changed != 0;
}

// M0 is added to the register's number. Beyond the last register, s0 is read and nothing is written.
template <typename Bits>
void move_from_relative(const Instruction& instruction, Wavefront& wavefront) {
  const u32 source = instruction.sources[0] + wavefront.scalars[operand::m0];
  const bool exists = source <= operand::scalar_file_size - registers_of<Bits>;
  std::memmove(&wavefront.scalars[instruction.destination], &wavefront.scalars[exists ? source : 0], sizeof(Bits));
}

template <typename Bits>
void move_to_relative(const Instruction& instruction, Wavefront& wavefront) {
  const u32 destination = instruction.destination + wavefront.scalars[operand::m0];
  if (destination > operand::scalar_file_size - registers_of<Bits>) return;
  write_scalar(wavefront, destination, read_uniform<Bits>(instruction, 0, wavefront));
}

void add_scalar_arithmetic(OpcodeTable& table) {
  const ScalarRows sop1{table, Encoding::sop1};
  const ScalarRows sop2{table, Encoding::sop2};
  const ScalarRows sopk{table, Encoding::sopk};
  const auto add = [](i32 a, i32 b) { return with_overflow(i64{a} + b); };
  const auto multiply = [](i32 a, i32 b) -> i32 { return i64{a} * b; };
  sop2(0, "s_add_u32", [](u32 a, u32 b) { return Flagged<u32>{a + b, a + b < a}; });
  sop2(1, "s_sub_u32", [](u32 a, u32 b) { return Flagged<u32>{a - b, a < b}; });
  sop2(2, "s_add_i32", add);
  sop2(3, "s_sub_i32", [](i32 a, i32 b) { return with_overflow(i64{a} - b); });
  sop2(4, "s_addc_u32", [](u32 a, u32 b, bool carry) { return add_with_carry(a, b, carry); });
  sop2(5, "s_subb_u32", [](u32 a, u32 b, bool borrow) { return subtract_with_borrow(a, b, borrow); });
  sop2(6, "s_min_i32", [](i32 a, i32 b) { return Flagged<i32>{std::min(a, b), a < b}; });
  sop2(7, "s_min_u32", [](u32 a, u32 b) { return Flagged<u32>{std::min(a, b), a < b}; });
  sop2(8, "s_max_i32", [](i32 a, i32 b) { return Flagged<i32>{std::max(a, b), a > b}; });
  sop2(9, "s_max_u32", [](u32 a, u32 b) { return Flagged<u32>{std::max(a, b), a > b}; });
  sop2(38, "s_mul_i32", multiply);
  sop2(39, "s_bfe_u32", [](u32 a, u32 field) { return extract_described_field(a, field); });
  sop2(40, "s_bfe_i32", [](i32 a, u32 field) { return extract_described_field(a, field); });
  sop2(41, "s_bfe_u64", [](u64 a, u32 field) { return extract_described_field(a, field); });
  sop2(42, "s_bfe_i64", [](i64 a, u32 field) { return extract_described_field(a, field); });
  sop2(34, "s_ashr_i32", [](i32 a, u32 b) { return tested(shift_right(a, b)); });
  sop2(35, "s_ashr_i64", [](i64 a, u32 b) { return tested(shift_right(a, b)); });
  sop2(44, "s_absdiff_i32", [](u32 a, u32 b) { return tested(absolute(a - b)); });
  sop1(23, "s_flbit_i32", [](i32 a) { return leading_sign_bits(a); });
  sop1(24, "s_flbit_i32_i64", [](i64 a) { return leading_sign_bits(a); });
  sop1(25, "s_sext_i32_i8", [](i32 a) { return a << 24 >> 24; });
  sop1(26, "s_sext_i32_i16", [](i32 a) { return a << 16 >> 16; });
  sop1(52, "s_abs_i32", [](u32 a) { return tested(absolute(a)); });
  sopk(0, "s_movk_i32", [](i32 immediate) { return immediate; });
  sopk(2, "s_cmovk_i32", [](i32 immediate, i32 old, bool scc) { return scc ? immediate : old; });
  sopk(15, "s_addk_i32", add);
  sopk(16, "s_mulk_i32", multiply);
}

// The instructions that come for 32 bits and, at the next opcode, for 64.
template <typename Bits>
void add_scalar_bits(OpcodeTable& table) {
  constexpr unsigned wide = sizeof(Bits) == 8 ? 1 : 0;
  const std::string suffix = wide != 0 ? "_b64" : "_b32";
  const auto rows = [&](Encoding encoding) {
    return [&, encoding](unsigned number, const char* stem, auto meaning) -> Opcode& {
      return ScalarRows{table, encoding}(number + wide, stem + suffix, meaning);
    };
  };
  const auto sop1 = rows(Encoding::sop1);
  const auto sop2 = rows(Encoding::sop2);
  sop2(10, "s_cselect", [](Bits a, Bits b, bool scc) { return scc ? a : b; });
  sop2(30, "s_lshl", [](Bits a, u32 b) { return tested(shift_left(a, b)); });
  sop2(32, "s_lshr", [](Bits a, u32 b) { return tested(shift_right(a, b)); });
  sop2(36, "s_bfm", [](u32 width, u32 offset) { return bit_field_mask<Bits>(width, offset); });
  sop1(3, "s_mov", [](Bits a) { return a; });
  sop1(5, "s_cmov", [](Bits a, Bits old, bool scc) { return scc ? a : old; }).with_traits(trait::accumulates);
  sop1(7, "s_not", [](Bits a) { return tested(~a); });
  sop1(9, "s_wqm", [](Bits a) { return tested(any_in_quad(a) * 15); });
  sop1(11, "s_brev", [](Bits a) -> Bits { return __builtin_bitreverse64(a) >> (64 - width_of<Bits>); });
  sop1(13, "s_bcnt0_i32", [](Bits a) { return tested(std::popcount(~a)); });
  sop1(15, "s_bcnt1_i32", [](Bits a) { return tested(std::popcount(a)); });
  sop1(17, "s_ff0_i32", [](Bits a) { return lowest_one(~a); });
  sop1(19, "s_ff1_i32", [](Bits a) { return lowest_one(a); });
  sop1(21, "s_flbit_i32", [](Bits a) { return leading_zeros(a); });
  sop1(27, "s_bitset0", [](u32 bit, Bits old) {
    return old & ~shift_left<Bits>(1, bit);
  }).with_traits(trait::accumulates);
  sop1(29, "s_bitset1", [](u32 bit, Bits old) {
    return old | shift_left<Bits>(1, bit);
  }).with_traits(trait::accumulates);
  sop1(44, "s_quadmask", [](Bits a) { return tested(one_bit_per_quad(a)); });

  const ScalarRows sopc{table, Encoding::sopc};
  sopc(12 + 2 * wide, "s_bitcmp0" + suffix, [](Bits a, u32 bit) { return (shift_right(a, bit) & 1) == 0; });
  sopc(13 + 2 * wide, "s_bitcmp1" + suffix, [](Bits a, u32 bit) { return (shift_right(a, bit) & 1) != 0; });

  const auto move = [&](unsigned number, const char* stem, Handler handler) {
    table.add(Encoding::sop1, number + wide, stem + suffix, Unit::scalar_alu)
        .with_operands(type_of<Bits>, {type_of<Bits>})
        .run_by(handler);
  };
  move(46, "s_movrels", move_from_relative<Bits>);
  move(48, "s_movreld", move_to_relative<Bits>);
}

// Each operation comes for 32 bits, for 64, and on EXEC with the old mask saved.
void add_scalar_logic(OpcodeTable& table) {
  const auto logic = [&]<typename Logic>(unsigned index, const std::string& stem, Logic) {
    const ScalarRows sop2{table, Encoding::sop2};
    sop2(14 + 2 * index, stem + "_b32", [](u32 a, u32 b) { return tested<u32>(Logic{}(a, b)); });
    sop2(15 + 2 * index, stem + "_b64", [](u64 a, u64 b) { return tested<u64>(Logic{}(a, b)); });
    table.add(Encoding::sop1, 36 + index, stem + "_saveexec_b64", Unit::scalar_alu, 8)
        .with_operands(type_of<u64>, {type_of<u64>})
        .with_flags(flag::writes_exec | flag::writes_scc)
        .run_by(save_exec<Logic>);
  };
  logic(0, "s_and", [](u64 a, u64 b) { return a & b; });
  logic(1, "s_or", [](u64 a, u64 b) { return a | b; });
  logic(2, "s_xor", [](u64 a, u64 b) { return a ^ b; });
  logic(3, "s_andn2", [](u64 a, u64 b) { return a & ~b; });
  logic(4, "s_orn2", [](u64 a, u64 b) { return a | ~b; });
  logic(5, "s_nand", [](u64 a, u64 b) { return ~(a & b); });
  logic(6, "s_nor", [](u64 a, u64 b) { return ~(a | b); });
  logic(7, "s_xnor", [](u64 a, u64 b) { return ~(a ^ b); });
}

// Each relation comes signed and unsigned, between two sources and with an immediate.
void add_scalar_relations(OpcodeTable& table) {
  const auto relation = [&]<typename Relation>(unsigned index, const std::string& name, Relation) {
    const ScalarRows sopc{table, Encoding::sopc};
    const ScalarRows sopk{table, Encoding::sopk};
    sopc(index, "s_cmp_" + name + "_i32", [](i32 a, i32 b) { return Relation{}(a, b); });
    sopc(6 + index, "s_cmp_" + name + "_u32", [](u32 a, u32 b) { return Relation{}(a, b); });
    sopk(3 + index, "s_cmpk_" + name + "_i32", [](i32 immediate, i32 a) { return Relation{}(a, immediate); });
    sopk(9 + index, "s_cmpk_" + name + "_u32", [](u32 immediate, u32 a) { return Relation{}(a, immediate); });
  };
  relation(0, "eq", std::equal_to{});
  relation(1, "lg", std::not_equal_to{});
  relation(2, "gt", std::greater{});
  relation(3, "ge", std::greater_equal{});
  relation(4, "lt", std::less{});
  relation(5, "le", std::less_equal{});
}

}  // namespace

void add_scalar_alu(OpcodeTable& table) {
  add_scalar_arithmetic(table);
  add_scalar_bits<u32>(table);
  add_scalar_bits<u64>(table);
  add_scalar_logic(table);
  add_scalar_relations(table);
}

}  // namespace triveni::gcn
