#include <fmt/format.h>

#include "tests/cpu_device/rig.hpp"
#include "tests/support/barrier_kernels.hpp"

namespace triveni::testing {
namespace {

TEST(Barriers, RandomKernelsAgreeWithTheGpu) {
  constexpr int kernels = 10;
  const std::string source =
      KernelWriter(::testing::UnitTest::GetInstance()->random_seed() * GTEST_FLAG_GET(shuffle)).program(kernels);
  SCOPED_TRACE(source);
  TwoDevices rig(source);
  for (int number = 0; number < kernels; ++number)
    rig.expect_agreement(fmt::format("k{}", number), {{100, 6, 1}, {23, 4, 1}});
}

TEST(Barriers, AwkwardKernelsAgreeWithTheGpu) {
  for (const std::string attribute : {"", "\n#ifdef __CPU__\n#pragma clang optimize off\n#endif\n"}) {
    TwoDevices rig(attribute + awkward_kernels);
    for (const gcn::KernelInfo& kernel : rig.cpu_code().kernels()) rig.expect_agreement(kernel.name);
  }
}

TEST(Barriers, OnlyWhatDiffersIsKeptForEachItem) {
  const gcn::CodeObject code(build_for(compiler::Target::cpu, R"(
    kernel void k(global float* cells, int rounds) {
      const size_t id = get_global_id(0);
      float sum = 0;
      for (int round = 0; round < rounds; ++round) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        sum += cells[id + round];
      }
      cells[id] = sum;
    })"));
  EXPECT_LT(code.kernels().front().descriptor.scratch_bytes, 20U);
}

}  // namespace
}  // namespace triveni::testing
