#include "tests/cli/user.hpp"

namespace triveni::testing {
namespace {

class Mixes : public User {
protected:
  // The words start with a bundled workload's name.
  static std::string bundled(std::string_view words) {
    return fmt::format("$root/libexec/triveni/workloads/{}", words);
  }
  void record(std::string_view trace, std::string_view words, std::string_view options = "") const {
    output_of(fmt::format("triveni record -q --to {} {} -- {}", trace, options, bundled(words)));
  }

  // A replay warns of any read that returns other data than in its recording, so silence means right results.
  json run_silently(const std::string& options) const {
    const Finished run = shell("rm -rf out; triveni run -q --out out " + options);
    EXPECT_EQ(run.status, 0);
    EXPECT_EQ(run.errors, "");
    return json_in("out/stats.json");
  }

  std::string refusal_of(const std::string& arguments) const {
    const Finished run = shell("triveni " + arguments);
    EXPECT_NE(run.status, 0) << arguments;
    return run.errors;
  }
};

TEST_F(Mixes, TracesAtTheSameAddressesKeepTheirOwnData) {
  // Local memory; kernels that enqueue kernels; pointers into the program's own memory; images.
  const std::array workloads{"matmul 64", "maze 16", "tree_search 512 system --searches 64", "rotate 64"};
  std::string options;
  for (std::size_t index = 0; index < workloads.size(); ++index) {
    record(fmt::format("{}.trace", index), workloads[index], "--set cpu.host_code=none");
    options += fmt::format(" --mix {0}.trace --mix {0}.trace,start=1us", index);
  }
  const json stats = run_silently("--set cpu.host_code=none" + options);
  std::map<std::string, std::uint64_t> instructions;
  for (const json& kernel : stats["kernels"]) instructions[kernel["workload"]] += kernel["instructions"].get<int>();
  EXPECT_EQ(instructions.size(), 8);
  EXPECT_EQ(instructions["0"], instructions["0-2"]);
  EXPECT_EQ(instructions["2"], instructions["2-2"]);
}

TEST_F(Mixes, TracesSlowEachOtherOnlyWhileTheyOverlap) {
  record("a.trace", "triad 65536");
  const json alone = json::parse(output_of("triveni replay a.trace -q --out alone && cat alone/stats.json"));
  const json together = run_silently("--slowdown --mix a.trace --mix a.trace");
  EXPECT_EQ(together["workloads"][0]["alone_ns"], alone["time_ns"]);
  for (const json& workload : together["workloads"]) EXPECT_GT(workload["slowdown"], 1.2);

  const json apart = run_silently("--slowdown --mix a.trace --mix a.trace,start=1ms,name=late");
  EXPECT_EQ(apart["workloads"][0]["slowdown"], 1);
  EXPECT_NEAR(apart["workloads"][1]["slowdown"], 1, 0.02);
  EXPECT_GT(apart["kernels"][1]["start_ns"], 1'000'000);
  EXPECT_EQ(apart["kernels"][1]["workload"], "late");
  // The second has lines of its own, even of code.
  EXPECT_EQ(apart["kernels"][1]["counters"]["gpu.l2.fetches"], apart["kernels"][0]["counters"]["gpu.l2.fetches"]);
  EXPECT_NEAR(apart["counters"]["cpu.page_walks"], 2 * alone["counters"]["cpu.page_walks"].get<double>(), 2);
}

TEST_F(Mixes, TheSavedConfigurationAndTheOtherEngineRepeatARun) {
  record("cpu.trace", "triad 8192", "--device cpu");
  record("gpu.trace", "triad 8192");
  folder.write("hog.txt", "W 0 size=1MiB");
  run_silently("--mix cpu.trace --mix gpu.trace --mix hog.txt,repeat=forever,interval=8 --set mix.hog.outstanding=4");
  output_of(
      "triveni run -q out/config.yaml --engine systemc --out again && cmp {out,again}/stats.json && cmp "
      "{out,again}/config.yaml");
  EXPECT_THAT(refusal_of("run --mix gpu.trace --mix cpu.trace"), HasSubstr("only the first trace"));
}

TEST_F(Mixes, TheFpgaAndTheGpuMeetInDram) {
  record("fpga.trace", "triad 16384", "--device fpga --set fpga.load_time=0");
  record("gpu.trace", "triad 131072");
  const json stats = run_silently("--set fpga.load_time=0 --mix fpga.trace --mix gpu.trace --slowdown");
  std::map<std::string, std::string> devices;
  for (const json& kernel : stats["kernels"]) devices[kernel["workload"]] = kernel["device"];
  EXPECT_EQ(devices, (std::map<std::string, std::string>{{"fpga", "fpga"}, {"gpu", "gpu"}}));
  EXPECT_GT(stats["workloads"][1]["slowdown"], 1.02);
}

TEST_F(Mixes, TheFabricsEnergyFollowsItsWorkAndItsArea) {
  const auto launch_with = [&](const std::string& options) {
    return run_silently(fmt::format("{} -- {}", options, bundled("triad 4096")))["kernels"][0];
  };
  const json launch = launch_with("--device fpga");
  const json work_alone = launch_with("--device fpga --set fpga.energy.alm_cycle=0")["energy"]["components"]["fpga"];
  EXPECT_GT(work_alone["dynamic_nj"], 3 * 4 * 4096 * 0.030);
  EXPECT_NEAR(
      launch["energy"]["components"]["fpga"]["dynamic_nj"].get<double>() - work_alone["dynamic_nj"].get<double>(),
      launch["alms"].get<double>() * launch["cycles"].get<double>() * 150e-6, 0.01);
  EXPECT_EQ(launch_with("")["energy"]["components"]["fpga"]["dynamic_nj"], 0);
}

TEST_F(Mixes, AMemoryTraceSlowsAProgramAndLeavesItsDataAlone) {
  folder.write("hog.txt", "W 0 size=2MiB\nR 0 size=2MiB");
  const auto time_beside = [&](std::string_view options) -> double {
    EXPECT_THAT(
        output_of(fmt::format("triveni run -q --out out --mix hog.txt,{} -- {}", options, bundled("triad 16384"))),
        HasSubstr("correct"));
    return json_in("out/stats.json")["workloads"][0]["time_ns"];
  };
  const double alone = time_beside("enabled=false");
  for (const char* port : {"memory.in", "gpu.l2.in", "gpu.l1[2].in", "cpu.l2.in"}) {
    EXPECT_GT(time_beside(fmt::format("repeat=forever,port={}", port)), alone) << port;
  }
  // A trace with an end is waited for.
  EXPECT_EQ(time_beside("start=1ms"), alone);
  EXPECT_EQ(json_in("out/stats.json")["counters"]["mix.hog.reads"], 32768);
}

TEST_F(Mixes, EndlessTrafficDoesNotHideAHang) {
  folder.write("hog.txt", "R 0 gap=100");
  EXPECT_THAT(refusal_of("run --mix hog.txt,repeat=forever --max-time 20ms -- phases converse:1:1"),
              HasSubstr("deadlock"));
}

TEST_F(Mixes, WhatCannotWorkIsRefusedBeforeItStarts) {
  folder.write("good.txt", "R 0");
  folder.write("bad.txt", "R 0\nR 0 at=1s\nQ 0");
  record("a.trace", "triad 1024");
  EXPECT_THAT(refusal_of("run --out out --mix bad.txt"), HasSubstr("bad.txt:3"));
  EXPECT_THAT(refusal_of("run --out out --mix good.txt,repeat=forever"), HasSubstr("never end"));
  EXPECT_THAT(refusal_of("run --out out --mix a.trace,port=memory.in"), HasSubstr("only a 'memory_trace' has 'port'"));
  EXPECT_THAT(refusal_of("run --out out --mix a.trace -- true"), HasSubstr("only memory traces"));
  EXPECT_THAT(refusal_of("run --out out --mix good.txt,name=main -- true"), HasSubstr("'main' is taken"));
  EXPECT_THAT(refusal_of("run --out out --mix <(cat good.txt),repeat=2"), HasSubstr("only once"));
  EXPECT_THAT(refusal_of("run --out out $(printf ' --mix good.txt%.0s' {1..9})"), HasSubstr("8 memory traces"));
  EXPECT_FALSE(exists("out"));
  EXPECT_EQ(run_silently("--mix <(cat good.txt),name=piped")["counters"]["mix.piped.reads"], 1);
}

TEST_F(Mixes, AKernelsEnergyIsAPartOfTheRuns) {
  const json stats = run_silently("-- " + bundled("matmul 64"));
  const json& own = stats["kernels"][0]["energy"];
  EXPECT_EQ(own["components"]["gpu"]["dynamic_nj"], stats["energy"]["components"]["gpu"]["dynamic_nj"]);
  EXPECT_LT(own["static_nj"], stats["energy"]["static_nj"]);
  EXPECT_THAT(folder.read("out/summary.txt"), ContainsRegex("energy +[0-9.]+ uJ, at [0-9.]+ W"));
}

}  // namespace
}  // namespace triveni::testing
