#include "tests/mix/experiment_rig.hpp"

namespace triveni::testing {
namespace {

using ::testing::HasSubstr;

class MemoryTrace : public ExperimentRig {
protected:
  int time_of(std::string_view trace, std::string_view options = "") const {
    return play(trace, options, {"memory.t_rfc=0"})["time_ns"];
  }
  std::string error_in(std::string_view trace, std::string_view options = "") const {
    return error_of([&] { play(trace, options); });
  }
};

TEST_F(MemoryTrace, OtherSimulatorsFormsMeanTheSame) {
  const auto plain = play("R 0x1000\nW 0x2040\nR 0x1040");
  EXPECT_EQ(plain["counters"]["memory.bytes_read"], 128);
  EXPECT_EQ(plain["counters"]["memory.bytes_written"], 64);
  EXPECT_EQ(play("0x1000 R\n2040 W\n0x1040\n"), plain);
  EXPECT_EQ(play("LD 4096\nST 0x2040\nLD 0X1040\n"), plain);
  EXPECT_EQ(play("\ufeff# saved elsewhere\r\nversion 1\r\n\r\n r\t0x1000 # first\rWrite\u00a00x2040\r\nREAD 4160"),
            plain);
  EXPECT_EQ(play("0x1000 READ  30\n2040 P_MEM_WR 160\n0x1040 IFETCH 165"),
            play("R 0x1000 at=30\nW 0x2040 at=160ns\nR 0x1040 at=0.165us"));
  EXPECT_EQ(play("3 4096\n399 4160 8256\n7 64 W"), play("R 4096 gap=1\nR 4160 gap=100\nW 8256\nW 64 gap=2"));
}

TEST_F(MemoryTrace, TimesAndNeedsHoldAccessesBack) {
  const int one = time_of("R 0");
  EXPECT_NEAR(time_of("R 0 at=5us"), 5000 + one, 1);
  EXPECT_NEAR(time_of("R 0 at=5us", "start: 2 us"), 7000 + one, 1);
  EXPECT_NEAR(time_of("R 0 at=1us\nR 64 gap=2us"), 3000 + one, 1);
  EXPECT_NEAR(time_of("R 0\nR 64 needs=1 gap=2us"), 2000 + 2 * one, 2);
  EXPECT_NEAR(time_of("R 0\nR 64 at=1us\nR 128 needs=2 gap=2us"), 3000 + one, 1);
  EXPECT_NEAR(time_of("R 0 size=704", "interval: 500"), 5000 + one, 1);
  EXPECT_NEAR(time_of("R 0 at=1us", "repeat: 3"), 3000 + one, 1);
  EXPECT_GT(time_of("R 0 size=4KiB", "outstanding: 1"), 5 * time_of("R 0 size=4KiB"));
}

TEST_F(MemoryTrace, AStreamNearlyFillsBothChannels) {
  const auto stats = play("R 0x20 size=1MiB");
  EXPECT_EQ(stats["counters"]["mix.t.reads"], 16385);
  EXPECT_NEAR(mebibyte / stats["time_ns"].get<double>(), 0.93 * 2 * 2.133 * 8, 2);
}

TEST_F(MemoryTrace, TracesShareLinesOnlyWithinASpace) {
  folder.write("w.txt", "W 0x40");
  folder.write("r.txt", "R 0x400000040 at=1us");  // 16 GiB further
  const auto supplies = [&](std::string_view space) {
    return run(
        fmt::format("workload: {{mix: {{w: {{memory_trace: w.txt, port: 'cpu.l2[0].in'}}, "
                    "r: {{memory_trace: r.txt, port: 'cpu.l2[1].in', space: {}}}}}}}",
                    space))["counters"]["cpu.l2.supplies"];
  };
  EXPECT_EQ(supplies("w"), 1);
  EXPECT_EQ(supplies("other"), 0);
}

TEST_F(MemoryTrace, ItsTypeOfMemoryChoosesTheWay) {
  EXPECT_EQ(play("R 0", "port: garlic.in")["counters"]["iommu.requests"], 0);
  EXPECT_EQ(play("R 0", "port: garlic.in, memory: snooped")["counters"]["iommu.requests"], 1);
}

TEST_F(MemoryTrace, ABadLineIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"R 0\r\n\r\nX 0x40", R"(t.txt:3: expected R or W, not "x")"},
      {"R", "t.txt:1: the address is missing"},
      {"R 0x10000000000000000", "at most 64 bits"},
      {"R -64", "expected an address"},
      {"R 0100", "could be octal"},
      {"R,0x40", "spaces or tabs"},
      {"R 0 at=1 ns", R"(not "ns")"},
      {"R 0 at=1.5", "whole cycles"},
      {"R 0 at=1 at=2", "at= is given twice"},
      {"R 0 gap=1001s", "past the limit of 1000 s"},
      {"R 0 size=0", "from 1 B to 16 GiB"},
      {"R 0 needs=1025", "past the limit of 1024"},
      {"0x40 READ 1\n0x80 READ", "t.txt:2: expected ADDRESS OPERATION CYCLE"},
      {"0x40 R\n0x80 R 7", "one word too many"},
      {"version 2\nR 0", "only 'version 1'"},
      {"# nothing", "has no accesses"},
      {std::string("\xff\xfeR\0", 4), "UTF-16"},
      {std::string(5000, ' '), "limit of 4096 bytes"}};
  for (const auto& [trace, message] : cases) EXPECT_THAT(error_in(trace), HasSubstr(message));
}

TEST_F(MemoryTrace, BadOptionsAreRefused) {
  EXPECT_THAT(error_in("R 0", "port: network.in"), HasSubstr("these do: cpu.l2.in"));
  EXPECT_THAT(error_in("R 0", "port: 'gpu.l1[8].in'"), HasSubstr("only 8 copies"));
  EXPECT_THAT(error_in("R 0", "port: 'gpu.l2[1].in'"), HasSubstr("each address has its own copy"));
  EXPECT_THAT(error_in("R 0", "repeat: 0"), HasSubstr("number of passes"));
  EXPECT_THAT(error_in("R 0", "outstanding: 0"), HasSubstr("experiment.yaml:1: bad value"));
  EXPECT_THAT(error_in("R 0", "enabled: no"), HasSubstr("nothing to run"));
}

}  // namespace
}  // namespace triveni::testing
