#include <gtest/gtest.h>

#include <bit>
#include <optional>

#include "tests/isa/rig.hpp"

namespace triveni::gcn {
namespace {

// Sources are s[2:3] and s[4:5], the result is in s[0:1], which starts as `old`.
struct Example {
  std::string line;
  u64 a;
  u64 b;
  u64 result;
  std::optional<bool> scc;  // none if it is left alone
};
constexpr u64 old = 0x00000000'00000f00;
constexpr std::nullopt_t kept = std::nullopt;

void check_examples(const std::vector<Example>& examples) {
  std::vector<std::string> lines;
  lines.reserve(examples.size());
  for (const Example& example : examples) lines.push_back(example.line);
  const std::vector<Code> codes = testing::assemble_each(lines);
  Rig rig;
  for (std::size_t index = 0; index < examples.size(); ++index) {
    const Example& example = examples[index];
    for (const bool scc : {false, true}) {
      rig.wavefront.set_scalar_pair(0, old);
      rig.wavefront.set_scalar_pair(2, example.a);
      rig.wavefront.set_scalar_pair(4, example.b);
      rig.wavefront.scc = scc;
      rig.run(codes[index]);
      EXPECT_EQ(rig.wavefront.scalar_pair(0), example.result) << example.line;
      EXPECT_EQ(rig.wavefront.scc, example.scc.value_or(scc)) << example.line;
    }
  }
}

TEST(Scalar, ArithmeticSetsSccAsDocumented) {
  check_examples({
      {"s_add_u32 s0, s2, s4", 0xffffffff, 2, 1, true},
      {"s_add_i32 s0, s2, s4", 0xffffffff, 2, 1, false},
      {"s_add_i32 s0, s2, s4", 0x7fffffff, 1, 0x80000000, true},
      {"s_sub_u32 s0, s2, s4", 1, 2, 0xffffffff, true},
      {"s_sub_i32 s0, s2, s4", 1, 2, 0xffffffff, false},
      {"s_sub_i32 s0, s2, s4", 0x80000000, 1, 0x7fffffff, true},
      {"s_min_i32 s0, s2, s4", 0xffffffff, 1, 0xffffffff, true},
      {"s_min_u32 s0, s2, s4", 0xffffffff, 1, 1, false},
      {"s_max_i32 s0, s2, s4", 0xffffffff, 1, 1, false},
      {"s_max_u32 s0, s2, s4", 0xffffffff, 1, 0xffffffff, true},
      {"s_mul_i32 s0, s2, -3", 5, 0, 0xfffffff1, kept},
      {"s_abs_i32 s0, s2", 0xfffffffb, 0, 5, true},
      {"s_absdiff_i32 s0, s2, s4", 0x80000000, 1, 0x7fffffff, true},
      {"s_movk_i32 s0, 0xfffe", 0, 0, 0xfffffffe, kept},
      {"s_addk_i32 s0, 0xff00", 0, 0, 0xe00, false},
      {"s_mulk_i32 s0, 0xffff", 0, 0, 0xfffff100, kept},
      {"s_cmpk_gt_i32 s2, 0xffff", 0, 0, old, true},
      {"s_cmpk_eq_u32 s2, 0xffff", 0xffff, 0, old, true},
      {"s_cmpk_le_u32 s2, 3", 4, 0, old, false},
      {"s_cmp_lt_i32 s2, s4", 0xffffffff, 0, old, true},
      {"s_cmp_lt_u32 s2, s4", 0xffffffff, 0, old, false},
      {"s_cmp_ge_u32 s2, s4", 7, 7, old, true},
      {"s_cmp_lg_i32 s2, s4", 7, 7, old, false},
      {"s_sext_i32_i8 s0, s2", 0x180, 0, 0xffffff80, kept},
      {"s_sext_i32_i16 s0, s2", 0x17fff, 0, 0x7fff, kept},
  });
}

TEST(Scalar, BitOperationsWorkOnBothWidths) {
  check_examples({
      {"s_mov_b64 s[0:1], -2", 0, 0, ~1ULL, kept},
      {"s_mov_b64 s[0:1], 0x80000000", 0, 0, 0x80000000, kept},
      {"s_mov_b64 s[0:1], 1.0", 0, 0, 0x3ff0000000000000, kept},
      {"s_mov_b32 s0, src_vccz", 0, 0, 1, kept},
      {"s_and_b32 s0, s2, s4", 0xc, 0x3, 0, false},
      {"s_or_b32 s0, s2, s4", 0xc, 0xa, 0xe, true},
      {"s_xor_b64 s[0:1], s[2:3], s[4:5]", 0xcULL << 32, 0xaULL << 32, 0x6ULL << 32, true},
      {"s_andn2_b32 s0, s2, s4", 0xc, 0xa, 0x4, true},
      {"s_orn2_b32 s0, s2, s4", 0xc, 0xa, 0xfffffffd, true},
      {"s_nand_b32 s0, -1, -1", 0, 0, 0, false},
      {"s_nor_b64 s[0:1], s[2:3], s[4:5]", 0xc, 0xa, ~0xeULL, true},
      {"s_xnor_b32 s0, s2, s4", 0xc, 0xa, 0xfffffff9, true},
      {"s_not_b64 s[0:1], -1", 0, 0, 0, false},
      {"s_lshl_b32 s0, s2, 33", 3, 0, 6, true},
      {"s_lshl_b64 s[0:1], s[2:3], 33", 3, 0, 6ULL << 32, true},
      {"s_lshr_b64 s[0:1], s[2:3], 63", ~0ULL, 0, 1, true},
      {"s_ashr_i32 s0, s2, 4", 0x80000000, 0, 0xf8000000, true},
      {"s_ashr_i64 s[0:1], s[2:3], 60", 1ULL << 63, 0, ~7ULL, true},
      {"s_bfm_b64 s[0:1], 36, 4", 0, 0, 0xfffffffff0, kept},
      {"s_bfe_u32 s0, s2, 0x80004", 0xabcd, 0, 0xbc, true},
      {"s_bfe_i32 s0, s2, 0x80004", 0xabcd, 0, 0xffffffbc, true},
      {"s_bfe_u32 s0, s2, 0x200004", 0xf000abcd, 0, 0x0f000abc, true},
      {"s_bfe_u32 s0, s2, 4", 0xabcd, 0, 0, false},
      {"s_bfe_i64 s[0:1], s[2:3], 0x200000", 0x80000000, 0, 0xffffffff80000000, true},
      {"s_bfe_u64 s[0:1], s[2:3], 0x80024", 0xabcdULL << 32, 0, 0xbc, true},
      {"s_brev_b32 s0, 3", 0, 0, 0xc0000000, kept},
      {"s_brev_b64 s[0:1], 1", 0, 0, 1ULL << 63, kept},
      {"s_bcnt0_i32_b64 s0, 7", 0, 0, 61, true},
      {"s_bcnt1_i32_b32 s0, 0", 0, 0, 0, false},
      {"s_ff0_i32_b32 s0, 7", 0, 0, 3, kept},
      {"s_ff1_i32_b64 s0, s[2:3]", 1ULL << 40, 0, 40, kept},
      {"s_ff1_i32_b32 s0, 0", 0, 0, 0xffffffff, kept},
      {"s_flbit_i32_b64 s0, 1", 0, 0, 63, kept},
      {"s_flbit_i32 s0, -2", 0, 0, 31, kept},
      {"s_flbit_i32_i64 s0, -1", 0, 0, 0xffffffff, kept},
      {"s_bitset0_b32 s0, 8", 0, 0, 0xe00, kept},
      {"s_bitset1_b64 s[0:1], 32", 0, 0, 0x100000f00, kept},
      {"s_bitcmp0_b32 s2, 33", 2, 0, old, false},
      {"s_bitcmp1_b64 s[2:3], 33", 2, 0, old, false},
      {"s_wqm_b32 s0, s2", 0x80000210, 0, 0xf0000ff0, true},
      {"s_quadmask_b64 s[0:1], s[2:3]", 0x8000000000000210, 0, 0x8006, true},
  });
}

TEST(Scalar, SccCarriesAndSelects) {
  Rig rig;
  rig.wavefront.set_scalar_pair(0, 0x1'ffffffff);
  rig.run_lines({"s_add_u32 s2, s0, 1", "s_addc_u32 s3, s1, 0", "s_sub_u32 s4, s2, 2", "s_subb_u32 s5, s3, 0",
                 "s_cselect_b32 s6, 1, 2", "s_cmov_b32 s6, 3", "s_cmp_eq_u32 0, 0", "s_cselect_b32 s7, 1, 2",
                 "s_cmovk_i32 s8, 9", "s_mov_b32 m0, 2", "s_movrels_b64 s[10:11], s[0:1]", "s_movreld_b32 s10, 5"});
  EXPECT_EQ(rig.wavefront.scalar_pair(2), 0x2'00000000);
  EXPECT_EQ(rig.wavefront.scalar_pair(4), 0x1'fffffffe);
  EXPECT_EQ(rig.wavefront.scalar_pair(6), 0x1'00000002);
  EXPECT_EQ(rig.wavefront.scalars[8], 9);
  EXPECT_EQ(rig.wavefront.scalar_pair(10), 0x2'00000000);
  EXPECT_EQ(rig.wavefront.scalars[12], 5);
}

TEST(Scalar, BranchesLoopCallAndReturn) {
  Rig rig;
  rig.run_lines({"s_add_u32 s0, s0, s1", "s_add_u32 s1, s1, 1", "s_cmp_le_u32 s1, 10", "s_cbranch_scc1 -4",
                 "s_getpc_b64 s[2:3]", "s_add_u32 s2, s2, 12", "s_swappc_b64 s[2:3], s[2:3]", "s_branch 2",
                 "s_mov_b32 s4, 7", "s_setpc_b64 s[2:3]", "s_and_saveexec_b64 s[6:7], 0", "s_cbranch_execz 1",
                 "s_trap 2", "s_cbranch_vccnz -2"});
  EXPECT_EQ(rig.wavefront.scalars[0], 55);
  EXPECT_EQ(rig.wavefront.scalars[4], 7);
  EXPECT_EQ(rig.wavefront.scalar_pair(6), all_lanes);
}

TEST(Scalar, ForkRunsEachSideWithItsOwnLanes) {
  Rig rig;
  rig.wavefront.set_scalar_pair(20, 0xf0);
  rig.run_lines(
      {"s_cbranch_i_fork s[20:21], 2", "v_mov_b32 v0, 1", "s_branch 1", "v_mov_b32 v0, 2", "s_cbranch_join s30"});
  for (unsigned lane = 0; lane < wavefront_size; ++lane) EXPECT_EQ(rig.get(0, lane), lane / 4 == 1 ? 2 : 1);
}

TEST(Scalar, SetregSwitchesDenormalsForTheNextInstruction) {
  Rig rig;
  rig.run_lines({"v_mul_f32 v0, 2.0, 3", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", "v_mul_f32 v1, 2.0, 3",
                 "s_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 4)", "s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s1"});
  EXPECT_EQ(rig.get(0, 0, 2), 6ULL << 32);
  EXPECT_EQ(rig.wavefront.scalars[0], 15);
  EXPECT_EQ(rig.wavefront.mode.bits, Mode{}.bits);
}

TEST(Scalar, LoadsTakeEachKindOfOffsetAndStopAtABuffersEnd) {
  Rig rig;
  for (u32 index = 0; index < 2000; ++index) rig.write(Rig::memory_base + 4 * index, index);
  rig.wavefront.set_scalar_pair(0, Rig::memory_base);
  rig.wavefront.scalars[2] = 24;
  rig.run_lines({"s_load_dword s4, s[0:1], 255", "s_load_dword s5, s[0:1], 1999", "s_load_dword s6, s[0:1], s2",
                 "s_load_dwordx16 s[16:31], s[0:1], 3", "s_mov_b64 s[10:11], -1",
                 "s_buffer_load_dwordx4 s[8:11], s[0:3], 4"});
  const auto& scalars = rig.wavefront.scalars;
  EXPECT_EQ(std::vector(&scalars[4], &scalars[12]), (std::vector<u32>{255, 1999, 6, 0, 4, 5, 0, 0}));
  EXPECT_EQ(scalars[31], 18);
}

}  // namespace
}  // namespace triveni::gcn
