#include "sim/synthesis/area.hpp"

#include <random>

#include "sim/synthesis/estimate.hpp"
#include "tests/support/errors.hpp"
#include "tests/synthesis/designs.hpp"

namespace triveni::testing {
namespace {

fpga::Resources kernel_area(const std::string& source, const std::string& options = {},
                            const fpga::Target& target = stratix) {
  return design_of(source, options, target).circuits.front().area;
}

std::string misfit_of(const fpga::Design& design) {
  return error_of([&] { require_fit(design); });
}

// The vendor's reports give these counts.
TEST(Area, OperatorsTakeTheirPublishedDspBlocks) {
  const std::string source = "kernel void k(global T* restrict p) { p[0] = E; }";
  const auto dsps = [&](const std::string& options, const fpga::Target& target) {
    return kernel_area(source, options, target).dsps;
  };
  EXPECT_EQ(dsps("-DT=int -DE=p[1]*p[2]", stratix), 2);
  EXPECT_EQ(dsps("-DT=int -DE=p[1]*8+p[2]", stratix), 0);
  EXPECT_EQ(dsps("-DT=float -DE=p[1]*p[2]", stratix), 1);
  EXPECT_EQ(dsps("-DT=float -DE=p[1]+p[2]", stratix), 0);
  EXPECT_EQ(dsps("-DT=float -DE=p[1]+p[2]", arria), 1);
  EXPECT_EQ(dsps("-DT=float -DE=p[1]*p[2]+p[3]", arria), 1);
  EXPECT_EQ(dsps("-DT=float -DE=p[1]/p[2]", arria), 5);
}

TEST(Area, BitsThatCannotVaryCostNothing) {
  const std::string source =
      "kernel void k(global T* restrict p, global ulong* restrict q) { *q = (ulong)p[0] * p[1]; }";
  EXPECT_EQ(kernel_area(source, "-DT=ushort").dsps, 1);
  EXPECT_EQ(kernel_area(source, "-DT=uint").dsps, 2);
  EXPECT_GT(kernel_area(source, "-DT=ulong").dsps, 4);
}

TEST(Area, RamBlocksHoldWhatIsAskedAndWasteLittle) {
  constexpr double block_bits = 20 * 1024;
  EXPECT_EQ(fpga::ram_blocks_for(512, 40), 1);
  EXPECT_EQ(fpga::ram_blocks_for(513, 40), 2);
  EXPECT_EQ(fpga::ram_blocks_for(2, 41), 2);
  EXPECT_EQ(fpga::ram_blocks_for(16'384, 1), 1);
  std::mt19937 random(3);
  for (int round = 0; round < 1000; ++round) {
    const std::uint64_t words = 8192 + random() % 100'000;
    const std::uint64_t bits = 8 + random() % 512;
    const double least = static_cast<double>(words * bits) / block_bits;
    EXPECT_GE(fpga::ram_blocks_for(words, bits), least);
    EXPECT_LE(fpga::ram_blocks_for(words, bits), 1.5 * least);
  }
}

TEST(Area, AnArrayTakesBlocksInProportionToItsSize) {
  // A block holds 2 KiB of 32-bit words, or 2.5 KiB if the words are spread over many.
  const double more = kernel_area(lookup, "-DN=512").ram_blocks - kernel_area(lookup, "-DN=256").ram_blocks;
  EXPECT_GE(more, 256 / 2.5);
  EXPECT_LE(more, 256 / 2.0);
}

TEST(Area, EachComputeUnitCostsTheSameAndLanesCostLess) {
  const std::string source = R"(
    __attribute__((reqd_work_group_size(64, 1, 1), num_compute_units(U), num_simd_work_items(L)))
    kernel void k(global float* restrict p, global const float* restrict q) {
      p[get_global_id(0)] = 3 * q[get_global_id(0)];
    })";
  const fpga::Resources one = kernel_area(source, "-DU=1 -DL=1");
  const fpga::Resources two = kernel_area(source, "-DU=2 -DL=1");
  const fpga::Resources four = kernel_area(source, "-DU=4 -DL=1");
  const fpga::Resources lanes = kernel_area(source, "-DU=1 -DL=4");
  EXPECT_NEAR(four.alms - two.alms, 2 * (two.alms - one.alms), 3);
  EXPECT_GT(lanes.alms, one.alms);
  EXPECT_LT(lanes.alms, two.alms);
  EXPECT_GE(lanes.dsps, one.dsps + 3);
}

TEST(Area, TheLinesAddUpToTheKernel) {
  const fpga::Design design = design_of(polynomial, "-DN=20");
  const fpga::Circuit& circuit = design.circuits.front();
  fpga::Resources sum;
  for (const auto& [place, area] : bill_of(circuit, stratix.family).price_by_place(stratix.family)) {
    sum += area;
    if (area.dsps > 0) EXPECT_EQ(design.program.source_of(place), "test.cl:4");
  }
  EXPECT_EQ(sum.dsps, 20);
  EXPECT_NEAR(sum.alms, circuit.area.alms, 1);
}

TEST(Fit, EachResourceThatRunsOutIsNamedWithItsLine) {
  EXPECT_THAT(misfit_of(design_of(lookup, "-DN=8192")),
              AllOf(ContainsRegex("needs [0-9]+ RAM blocks and the chip has 2560; [0-9]+ go to kernel k, .*test.cl:2"),
                    Not(HasSubstr("ALMs")), Not(HasSubstr("DSP"))));

  const fpga::Program program = image_of(polynomial, "-DN=1600").program;
  EXPECT_THAT(misfit_of(synthesise(program, arria)),
              AllOf(HasSubstr("needs 1600 DSP blocks and the chip has 1518"), HasSubstr("1600 of them at test.cl:4"),
                    Not(HasSubstr("ALMs"))));
  EXPECT_THAT(misfit_of(synthesise(program, stratix)), AllOf(HasSubstr("ALMs and the chip"), HasSubstr("DSP blocks")));
}

TEST(Fit, StratixBuildsSurplusMultipliersOfLogic) {
  const fpga::Program program = image_of(polynomial, "-DN=40").program;
  fpga::Target few_dsps = stratix;
  few_dsps.capacity.dsps = 30;
  const fpga::Design roomy = synthesise(program, stratix);
  const fpga::Design tight = synthesise(program, few_dsps);
  EXPECT_EQ(misfit_of(tight), "(no error)");
  EXPECT_EQ(tight.area.dsps, 30);
  EXPECT_GT(tight.area.alms, roomy.area.alms);
}

TEST(Fit, WhatFitsAChipFitsALargerOne) {
  const fpga::Program program = image_of(polynomial, "-DN=40").program;
  const fpga::Resources wanted = synthesise(program, stratix).area;
  std::mt19937 random(4);
  std::uniform_real_distribution<double> share(0.7, 1.4);
  int fitting = 0;
  constexpr int rounds = 200;
  for (int round = 0; round < rounds; ++round) {
    fpga::Target chip = stratix;
    chip.capacity = fpga::whole(
        fpga::Resources{wanted.alms * share(random), wanted.ram_blocks * share(random), wanted.dsps * share(random)});
    if (misfit_of(synthesise(program, chip)) != "(no error)") continue;
    ++fitting;
    chip.capacity.*fpga::resource_kinds[round % 3].member += 1 + random() % 100;
    EXPECT_EQ(misfit_of(synthesise(program, chip)), "(no error)");
  }
  EXPECT_GT(fitting, 0);
  EXPECT_LT(fitting, rounds);
}

}  // namespace
}  // namespace triveni::testing
