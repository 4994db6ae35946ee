#include <fmt/format.h>

#include <random>

#include "tests/focus/phases_user.hpp"

namespace triveni::testing {
namespace {

using Choosing = PhasesUser;

TEST_F(Choosing, ByNameRangeOrRegionTimesThoseLaunchesAlone) {
  const std::string steps = "add:8:1 triple:8:0 [hot add:8:2 work:8:3 ]hot triple:8:0 add:8:3";
  EXPECT_EQ(timings(run("--kernels add", steps)), "TFTFFT");
  EXPECT_EQ(timings(run("--kernels 'tr*,wor?'", steps)), "FTFTTF");
  EXPECT_EQ(timings(run("--launches 1 --launches 4..", steps)), "FTFFTT");
  EXPECT_EQ(timings(run("--regions hot", steps)), "FFTTFF");
  EXPECT_EQ(timings(run("--regions 'h*' --kernels add", steps)), "FFTFFF");
  EXPECT_EQ(timings(run("--device cpu --kernels add", steps)), "TFTFFT");
  EXPECT_EQ(timings(run("--device fpga --kernels add", steps)), "TFTFFT");
}

TEST_F(Choosing, TheResultsSayWhatWasTimed) {
  const Result result = run("--launches 1..2", "4x work:8:5 .");
  const json& launches = result.statistics["kernels"];
  const json& selection = result.statistics["selection"];
  EXPECT_NEAR(selection["timed_ns"], duration_of(launches[1]) + duration_of(launches[2]), 2);
  EXPECT_EQ(selection["counters"]["gpu.instructions"], 2 * launches[1]["instructions"].get<int>());
  EXPECT_EQ(launches[3]["counters"]["gpu.line_requests"], 0);
  EXPECT_THAT(result.finished.errors, AllOf(HasSubstr("Timed 2 of 4 kernel launches"), HasSubstr("partly nominal"),
                                            HasSubstr("work: 2 launches timed, and 2 not")));
}

TEST_F(Choosing, TheFpgaUsesTheMemorySystemOnlyWhenTimed) {
  const std::string steps = "3x add:8:1 .";
  const double truth = duration_of(run("--device fpga", steps).statistics["kernels"][1]);
  const json launches = run("--device fpga --launches 1", steps).statistics["kernels"];
  EXPECT_NEAR(duration_of(launches[1]), truth, 0.05 * truth);
  EXPECT_GT(launches[1]["counters"]["memory.bytes_read"], 0);
  EXPECT_EQ(launches[0]["counters"]["memory.bytes_read"], 0);
  EXPECT_EQ(launches[2]["counters"]["memory.bytes_read"], 0);
}

TEST_F(Choosing, AWarmUpGivesTheTimeOfTheFullRun) {
  const std::string steps = "8x add:64:1 .";
  const double truth = duration_of(run("", steps).statistics["kernels"][5]);
  EXPECT_GT(duration_of(run("--launches 5", steps).statistics["kernels"][5]), 1.3 * truth);
  const Result warm = run("--launches 5..6 --warm-up 2", steps);
  EXPECT_EQ(timings(warm), "FFFWWTTF");
  EXPECT_NEAR(duration_of(warm.statistics["kernels"][5]), truth, 0.03 * truth);
}

TEST_F(Choosing, AWarmUpBeforeANameIsLearnedFromTheLoop) {
  EXPECT_EQ(timings(run("--kernels triple --warm-up 1", "3x 3x add:1:1 . triple:1:0 finish .")), "FFFWFFWTFFWT");
  EXPECT_THAT(run("--kernels triple --warm-up 1", "add:1:1 triple:1:0").finished.errors,
              HasSubstr("served as the warm-up; choose them by number, from launch 1"));
}

// Launches without events leave their lines dirty in the L2, and each reads what another compute unit has written.
TEST_F(Choosing, ResultsStayRightAcrossAnySwitches) {
  const std::string steps = "6x add:24:i triple:24:0 . finish 3x triple:24:0 work:24:2 .";
  const std::string expected = run("--mode functional", steps).finished.output;
  std::mt19937 random(7);
  for (const char* machine :
       {"kaveri", "kaveri --engine systemc", "discrete", "kaveri --device cpu", "kaveri --device fpga", "de5"}) {
    std::vector<int> chosen{static_cast<int>(random() % 18)};
    for (int launch = 0; launch < 18; ++launch) {
      if (random() % 2 == 0) chosen.push_back(launch);
    }
    const std::string options = fmt::format("{} --launches {}", machine, fmt::join(chosen, ","));
    EXPECT_EQ(run(options, steps).finished.output, expected) << options;
  }
}

TEST_F(Choosing, ARunningKernelJoinsOneThatIsTimed) {
  const std::string talk = "converse:1:0 switch set_trips:1:1 converse:1:1";
  const std::string expected = run("", talk).finished.output;
  const Result late = run("--launches 2", talk);
  EXPECT_EQ(timings(late), "FFT");
  EXPECT_EQ(late.finished.output, expected);
  const Result early = run("--launches 0", talk);
  EXPECT_EQ(timings(early), "TWW");
  EXPECT_EQ(early.finished.output, expected);
}

TEST_F(Choosing, ChildKernelsPipesAndSharedMemoryStayRight) {
  for (const char* workload : {"maze 24", "pipeline 8", "task_queue 16", "tree_search 256 --searches 64"}) {
    for (const char* launches : {"1", "0,2,5..7"}) {
      const Result result = triveni(fmt::format("run --launches {}", launches),
                                    fmt::format("-- $root/libexec/triveni/workloads/{}", workload));
      EXPECT_THAT(result.finished.output, HasSubstr(": correct")) << workload;
      EXPECT_THAT(timings(result), HasSubstr("T")) << workload;
    }
  }
}

TEST_F(Choosing, WhatMatchesNothingIsSaidEvenWhenQuiet) {
  EXPECT_EQ(run("--quiet --kernels ad,add --launches 0,7..9 --regions main", "add:1:1").finished.errors,
            "triveni: no kernel matches 'ad'; did you mean 'add'?\n"
            "triveni: no region matches 'main'; the program had none\n"
            "triveni: there is no launch 7; the program made 1, numbered from 0\n"
            "triveni: no launch was timed\n");
}

TEST_F(Choosing, AFileChoosesTooAndItsResolvedFormRepeatsTheRun) {
  folder.write("study.yaml",
               "workload: {program: phases, args: [3x, 'add:2:1', 'triple:2:0', .]}\n"
               "select: {kernels: ['t*'], launches: [2..], warm_up: 1}\n");
  const Result first = triveni("run", "study.yaml");
  EXPECT_EQ(timings(first), "FWWTWT");
  output_of("cp out/config.yaml again.yaml");
  EXPECT_EQ(triveni("run", "again.yaml").statistics, first.statistics);
  EXPECT_EQ(timings(triveni("run", "study.yaml --kernels add --warm-up 0")), "FFTFTF");
}

TEST_F(Choosing, WhatMakesNoSenseIsRefusedWithItsCause) {
  folder.write("bad.yaml", "select:\n  launches: [1, x]\n");
  for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--launches 5..2", "--launches: '5..2' ends before it starts"},
           {"--kernels a,,b", "--kernels: an entry is empty"},
           {"--warm-up 2", "a warm-up needs kernels, launches or regions"},
           {"--kernels a --mode functional", "functional mode times nothing"},
           {"--kernels a --sample", "not both"},
           {"--sample", "needs the replay of a single trace"},
           {"--sample-share 0.05", "from 0.01% to 50%"},
           {"bad.yaml", "bad.yaml:2: bad value for launches"}}) {
    const Finished finished = shell(fmt::format("triveni run {} -- phases", options));
    EXPECT_NE(finished.status, 0) << options;
    EXPECT_THAT(finished.errors, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace triveni::testing
