#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "tests/fabric/rig.hpp"
#include "tests/support/errors.hpp"

namespace triveni::testing {
namespace {

using ::testing::HasSubstr;

const std::string producer_and_consumer = R"(#pragma OPENCL EXTENSION cl_intel_channels : enable
channel uint2 pairs __attribute__((depth(16)));
kernel void source(int n) {
  for (int i = 0; i < n; ++i) write_channel_intel(pairs, (uint2)(i, 2 * i));
}
kernel void sink(global uint* out, int n) {
  uint sum = 0;
  #pragma ii 3
  for (int i = 0; i < n; ++i) {
    const uint2 pair = read_channel_intel(pairs);
    sum += pair.y - pair.x;
  }
  *out = sum;
})";

TEST(Channels, HoldTheFasterKernelToThePaceOfTheSlower) {
  FabricRig rig(producer_and_consumer);
  const Address out = rig.buffer(1);
  rig.launch("source", {5000});
  rig.launch("sink", {out, 5000});
  EXPECT_NEAR(rig.finish().cycles, 3 * 5000, 150);
  EXPECT_EQ(rig.words(out)[0], 5000 * 4999 / 2);
  EXPECT_NEAR(rig.counter("fpga.stall.channel_full"), 2 * 5000, 150);
}

TEST(Channels, KeepWhatALaunchLeavesInThem) {
  FabricRig rig(producer_and_consumer);
  const Address out = rig.buffer(1);
  rig.launch("source", {16});
  rig.finish();
  rig.launch("sink", {out, 16});
  rig.finish();
  EXPECT_EQ(rig.words(out)[0], 120);
}

// What an NDRange of 3 groups of 200 sends with `body`, in the order that it arrives.
std::vector<std::uint32_t> sent_by(const std::string& body, std::uint32_t count) {
  FabricRig rig(R"(channel uint items;
    kernel void sink(global uint* out, int n) { for (int i = 0; i < n; ++i) out[i] = read_channel_intel(items); }
    kernel void source(global uint* restrict scratch, global const uint* restrict zeros, uint three) {
      const uint id = get_global_id(0);)" +
                body + "}");
  const Address out = rig.buffer(count);
  rig.launch("source", {rig.buffer(600), rig.buffer(600), 3}, 600, 200);
  rig.launch("sink", {out, count});
  rig.finish();
  const auto words = rig.words(out);
  return {words.begin(), words.begin() + count};
}

TEST(Channels, GetWorkItemsInOrderAfterALoopThatSomeLeaveEarly) {
  std::vector<std::uint32_t> ids(600);
  std::iota(ids.begin(), ids.end(), 0);
  for (const std::string loop : {"for (uint i = 0; i < id * 7 % 11; ++i) sum += zeros[i];",
                                 "for (uint i = get_group_id(0) * 9; i < 20; ++i) barrier(CLK_LOCAL_MEM_FENCE);"}) {
    EXPECT_EQ(sent_by("uint sum = id;" + loop + "write_channel_intel(items, sum);", 600), ids) << loop;
  }
}

TEST(Channels, InALoopGetAGroupsWorkItemsTripByTrip) {
  std::vector<std::uint32_t> expected(600 * 9);
  for (std::uint32_t place = 0; place < expected.size(); ++place) {
    expected[place] = (place / 1800 * 200 + place % 200) * 10 + place / 200 % 9;
  }
  for (const std::string before :
       {"", "for (uint k = 0; k < id % 5; ++k) scratch[id] += zeros[k];", "barrier(CLK_LOCAL_MEM_FENCE);"}) {
    const std::string body = "for (uint i = 0; i < three; ++i) for (uint j = 0; j < three; ++j) {" + before +
                             "write_channel_intel(items, id * 10 + i * 3 + j); }";
    EXPECT_EQ(sent_by(body, expected.size()), expected) << before;
  }
}

TEST(Channels, ADeadlockNamesKernelsChannelsAndLines) {
  FabricRig rig(producer_and_consumer);
  rig.launch("source", {100});
  const std::string full = error_of([&] { rig.finish(); });
  EXPECT_THAT(full, HasSubstr("kernel 'source' waits at test.cl:4 to write channel 'pairs', which is full"));
  EXPECT_THAT(full, HasSubstr("kernel 'sink' reads it at test.cl:10"));
  EXPECT_THAT(full, HasSubstr("kernel 'sink' is not running"));
  rig.launch("sink", {rig.buffer(1), 101});
  EXPECT_THAT(error_of([&] { rig.finish(); }),
              HasSubstr("'sink' waits at test.cl:10 to read channel 'pairs', which is empty"));
}

TEST(Autorun, KernelsServeEveryLaunchAndOneThatSpinsKeepsNothingAwake) {
  FabricRig rig(R"(#pragma OPENCL EXTENSION cl_intel_channels : enable
    channel uint links[4];
    channel uint unused;
    __attribute__((max_global_work_dim(0), autorun, num_compute_units(3))) kernel void add() {
      const int id = get_compute_id(0);
      bool has_one;
      const uint x = read_channel_nb_intel(links[id], &has_one);
      if (has_one) write_channel_intel(links[id + 1], x * 10 + id);
    }
    kernel void k(global uint* out, uint x) {
      write_channel_intel(links[0], x);
      *out = read_channel_intel(links[3]);
    }
    kernel void never(global uint* out) { *out = read_channel_intel(unused); })",
                {"fpga.autorun_patience=5000"});
  const Address out = rig.buffer(1);
  for (const std::uint32_t x : {7, 9}) {
    rig.run({out, x});
    EXPECT_EQ(rig.words(out)[0], x * 1000 + 12);
  }
  rig.launch("never", {out});
  EXPECT_THAT(error_of([&] { rig.finish(); }),
              ::testing::AllOf(HasSubstr("no kernel writes it"), HasSubstr("5000 cycles")));
}

}  // namespace
}  // namespace triveni::testing
