// What kernels compute, and how they fail. Both modes must agree.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "tests/support/errors.hpp"
#include "tests/support/gpu_rig.hpp"

namespace triveni::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

constexpr const char* behaviour_kernels = R"cl(
kernel void store_at(global uint* out, uint shift) {
  out[get_global_id(0) + shift] = 1;
}
kernel void load_uniform(global uint* out, constant uint* in) { out[0] = in[0]; }
kernel void wait_for(volatile global uint* flag) {
  if (get_local_id(0) == 0) while (atomic_cmpxchg(flag, 1, 2) == 0) {}
  barrier(CLK_GLOBAL_MEM_FENCE);
  flag[1] = 7;
}
kernel void raise(global uint* flag) { atomic_xchg(flag, 1); }
kernel void long_loop(global uint* out, uint rounds) {
  uint x = get_global_id(0);
  for (uint round = 0; round < rounds; ++round) {
    x = x * 3 + 1;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[0] = x;
}
kernel void overwrite(global uint* out, global uint* far, global uint* near) {
  uint value = near[get_global_id(0)];
  __asm volatile("s_waitcnt vmcnt(0)\n flat_load_dword %0, %1\n flat_load_dword %0, %2\n s_waitcnt vmcnt(0)"
                 : "+&v"(value) : "v"(far + get_global_id(0)), "v"(near + get_global_id(0)));
  out[get_global_id(0)] = value;
}
kernel void take_turns(global uint* out, uint rounds) {
  volatile local uint turn;
  turn = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint me = get_local_id(0) / 64;
  for (uint round = 0; round < rounds; ++round) {
    while (turn != me) {}
    turn = 1 - me;
  }
  out[me] = rounds;
}
kernel void forever(uint zero) {
  while (zero == 0) {}
}
kernel void wrap_round(volatile global uint* flags, uint limit) {
  for (uint index = 0; flags[index] == 0; index = (index + 1) % limit) {}
}
#define GATHER(type) \
  kernel void gather_##type(global type* out, global uchar* in, global uint* offsets) { \
    typedef type __attribute__((aligned(1))) loose; \
    out[get_global_id(0)] = *(global loose*)(in + offsets[get_global_id(0)]); \
  }
GATHER(uchar) GATHER(ushort) GATHER(uint) GATHER(uint2) GATHER(uint4)
kernel void load_at(global uint* out, global uint* in, int shift) {
  out[get_global_id(0)] = in[(int)get_global_id(0) + shift] + in[shift];
}
kernel void take_tickets(global uint* out, global uint* counter) {
  volatile local uint ticket;
  if (get_local_id(0) == 0) ticket = 7;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_local_id(0)] = ticket;
  if (get_local_id(0) == 0) ticket = atomic_inc(counter);
}
)cl";

class GpuBehaviour : public ::testing::TestWithParam<Mode> {
protected:
  GpuRig rig_{behaviour_kernels, {"gpu.spin_limit=40000"}, GetParam()};
};

// Runs of lanes that follow, repeat and jump, at any alignment, so that lines are shared and straddled.
TEST_P(GpuBehaviour, AnyPatternOfAddressesLoadsTheRightBytes) {
  constexpr std::uint32_t items = 2000;
  std::mt19937 random(7);
  const Address in = rig_.buffer(1024);
  std::ranges::generate(rig_.words(in, 1024), std::ref(random));
  const Address offsets = rig_.buffer(items);
  const Address out = rig_.buffer(4 * items);
  const std::map<std::string, std::uint32_t> sizes{
      {"uchar", 1}, {"ushort", 2}, {"uint", 4}, {"uint2", 8}, {"uint4", 16}};
  for (const auto& [type, size] : sizes) {
    std::uint32_t offset = 0;
    std::uint32_t step = 0;
    for (std::uint32_t& word : rig_.words(offsets, items)) {
      if (random() % 6 == 0)
        step = std::array<std::uint32_t, 3>{0, size, static_cast<std::uint32_t>(random())}.at(random() % 3);
      word = offset = (offset + step) % 4000;
    }
    rig_.run("gather_" + type, items, 250, {out, in, offsets});
    for (std::uint32_t item = 0; item < items; ++item) {
      const Address from = in + rig_.words(offsets, items)[item];
      ASSERT_TRUE(std::ranges::equal(rig_.driver().view(out + item * size, size), rig_.driver().view(from, size)))
          << type << item;
    }
  }
}

TEST_P(GpuBehaviour, LoadsIntoOneRegisterFinishInOrderThoughTheSecondHits) {
  const Address out = rig_.buffer(64);
  const Address near = rig_.buffer(64);
  std::ranges::fill(rig_.words(near, 64), 5);
  rig_.run("overwrite", 64, 64, {out, rig_.buffer(64), near});
  EXPECT_THAT(rig_.words(out, 64), ::testing::Each(5U));
}

TEST_P(GpuBehaviour, AStrayAccessNamesTheKernelWorkItemLineAndAddress) {
  const Address out = rig_.buffer(1024);
  EXPECT_EQ(
      error_of([&] { rig_.run("store_at", 1024, 256, {out, 10}); }),
      fmt::format("kernel 'store_at', work-item (1014, 0, 0) in work-group (3, 0, 0), at test.cl:3: writes address "
                  "{:#x}, which is outside every buffer",
                  out + 4096));
}

TEST_P(GpuBehaviour, ReadsJustBeyondABufferGiveZeroAndFurtherOnesFault) {
  const Address in = rig_.buffer(1024);
  const Address out = rig_.buffer(4096);
  std::ranges::fill(rig_.words(in, 1024), 5);
  const auto load_at = [&](int shift) { rig_.run("load_at", 4096, 256, {out, in, static_cast<std::uint32_t>(shift)}); };
  load_at(-1500);
  for (unsigned item = 0; item < 4096; ++item) {
    ASSERT_EQ(rig_.words(out, 4096)[item], item >= 1500 && item < 2524 ? 5 : 0) << item;
  }
  EXPECT_THAT(error_of([&] { load_at(-2049); }), HasSubstr(fmt::format("reads address {:#x}", in - 8196)));
}

TEST_P(GpuBehaviour, AWavefrontDoesNotOvertakeItsGroupAcrossAnAtomic) {
  const Address out = rig_.buffer(256);
  rig_.run("take_tickets", 256, 256, {out, rig_.buffer(1)});
  EXPECT_THAT(rig_.words(out, 256), ::testing::Each(7U));
}

TEST_P(GpuBehaviour, AScalarLoadFromNullIsCaughtToo) {
  EXPECT_THAT(error_of([&] { rig_.run("load_uniform", 1, 1, {rig_.buffer(1), 0}); }), HasSubstr("reads address 0x0"));
}

TEST_P(GpuBehaviour, AKernelThatOnlySpinsIsExplained) {
  const Address flag = rig_.buffer(2);
  EXPECT_THAT(
      error_of([&] { rig_.run("wait_for", 256 * 100, 256, {flag}); }),
      AllOf(HasSubstr(fmt::format("kernel 'wait_for' spinning at test.cl:7 after accessing address {:#x}", flag)),
            HasSubstr("waiting at the barrier at test.cl:8"), HasSubstr("20 work-groups waiting for room")));
}

TEST_P(GpuBehaviour, ALongLoopWithoutStoresIsNoHang) {
  EXPECT_GT(rig_.run("long_loop", 256, 256, {rig_.buffer(1), 40'000}).cycles, 200'000U);
}

TEST_P(GpuBehaviour, WavefrontsThatTakeTurnsThroughLocalMemoryAreNoHang) {
  EXPECT_GT(rig_.run("take_turns", 128, 128, {rig_.buffer(2), 4000}).cycles, 200'000U);
}

TEST_P(GpuBehaviour, AHangIsFoundThoughSomeWavefrontsNeverGetATurn) {
  EXPECT_THAT(error_of([&] { rig_.run("forever", 320 * 64, 256, {0}); }), HasSubstr("kernel 'forever' spinning"));
}

TEST_P(GpuBehaviour, ALongCycleIsAHangToo) {
  GpuRig rig(behaviour_kernels, {}, GetParam());
  EXPECT_THAT(error_of([&] { rig.run("wrap_round", 64, 64, {rig.buffer(256), 100}); }), HasSubstr("spinning"));
}

TEST_P(GpuBehaviour, ASecondKernelEndsTheSpinOfTheFirst) {
  const Address flag = rig_.buffer(2);
  const driver::CommandId waiter = rig_.driver().submit(rig_.launch("wait_for", 64, 64, {flag}));
  EXPECT_EQ(rig_.driver().run({&waiter, 1}, 400 * microsecond), driver::Outcome::timed_out);
  rig_.driver().submit(rig_.launch("raise", 1, 1, {flag}));
  EXPECT_EQ(rig_.driver().run({&waiter, 1}, never), driver::Outcome::finished);
  EXPECT_EQ(rig_.words(flag, 2)[1], 7U);
}

INSTANTIATE_TEST_SUITE_P(Modes, GpuBehaviour, ::testing::Values(Mode::cycle, Mode::functional));

}  // namespace
}  // namespace triveni::testing
