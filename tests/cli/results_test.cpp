// What a run leaves in its folder.
#include "tests/cli/user.hpp"

namespace triveni::testing {
namespace {

using Results = User;

TEST_F(Results, StatisticsDescribeEachLaunch) {
  output_of("triveni run --out out -- subject add quarter add");
  const json stats = json_in("out/stats.json");
  EXPECT_EQ(stats["format"], 1);
  EXPECT_EQ(stats["mode"], "cycle");
  ASSERT_EQ(stats["kernels"].size(), 3);
  EXPECT_EQ(stats["kernels"][1]["name"], "quarter");

  std::uint64_t instructions = 0;
  std::uint64_t previous_end = 0;
  for (const json& kernel : stats["kernels"]) {
    EXPECT_EQ(kernel["device"], "gpu");
    EXPECT_EQ(kernel["global_size"], json({4096, 1, 1}));
    EXPECT_EQ(kernel["local_size"], json({256, 1, 1}));
    EXPECT_EQ(kernel["counters"]["gpu.wavefronts"], 4096 / 64);
    EXPECT_EQ(kernel["counters"]["gpu.instructions"], kernel["instructions"]);
    EXPECT_EQ(kernel["counters"].size(), stats["counters"].size());
    EXPECT_NEAR(kernel["cycles"].get<double>(),
                0.72 * (kernel["end_ns"].get<double>() - kernel["start_ns"].get<double>()), 2);
    EXPECT_GE(kernel["start_ns"], std::exchange(previous_end, kernel["end_ns"]));
    instructions += kernel["instructions"].get<std::uint64_t>();
  }
  EXPECT_EQ(stats["counters"]["gpu.instructions"], instructions);
  EXPECT_GE(stats["time_ns"], previous_end);

  const json host = json_in("out/run.json");
  EXPECT_EQ(host["command"], json({"subject", "add", "quarter", "add"}));
  EXPECT_EQ(host["instructions"], instructions + stats["counters"]["cpu.instructions"].get<std::uint64_t>());
  EXPECT_GT(host["peak_memory_bytes"], 1'000'000);
}

TEST_F(Results, StatisticsAreTheSameBytesUnderLoadOnEitherEngineAndInAnyLocale) {
  output_of(R"(
    triveni run --out alone -- subject add quarter tiny=20 sum
    for copy in 1 2 3; do triveni run --out crowd$copy -- subject add quarter tiny=20 sum & done
    triveni run --out systemc --engine systemc -- subject add quarter tiny=20 sum
    triveni run --out logged --log instructions,messages -- subject add quarter tiny=20 sum
    # Setting a locale moves the program's heap, which a timed host would show.
    triveni run --set cpu.host_code=none --out plain -- subject add quarter tiny=20 sum
    triveni run --set cpu.host_code=none --out german -- subject german add quarter tiny=20 sum
    wait)");
  for (const std::string other : {"crowd1", "crowd2", "crowd3", "systemc", "logged"}) {
    EXPECT_EQ(folder.read(other + "/stats.json"), folder.read("alone/stats.json")) << other;
  }
  EXPECT_EQ(folder.read("german/stats.json"), folder.read("plain/stats.json"));
  EXPECT_EQ(json_in("systemc/run.json")["engine"], "systemc");
}

TEST_F(Results, TheSavedConfigurationRepeatsTheRunFromAnywhere) {
  folder.write("study/small.yaml", "extends: kaveri\ninstances: {gpu: {compute_units: 2}}");
  folder.write("study/study.yaml", "system: small.yaml\nworkload: {program: ./mine, args: [add, quarter]}");
  for (const std::string options : {"--set memory.channels=1", "--mode functional"}) {
    output_of("cp $(which subject) study/mine; triveni run study/study.yaml --out first " + options);
    output_of(
        "mv study/small.yaml .; (cd / && triveni run \"$1/first/config.yaml\" --out \"$1/second\"); mv small.yaml "
        "study");
    EXPECT_EQ(folder.read("second/stats.json"), folder.read("first/stats.json"));
    EXPECT_EQ(folder.read("second/config.yaml"), folder.read("first/config.yaml"));
    EXPECT_EQ(json_in("second/stats.json")["kernels"][0]["occupancy"]["compute_units"], 2);
  }
}

TEST_F(Results, AnAddedCacheLevelCatchesWhatTheOneAboveMisses) {
  folder.write("l3.yaml", R"(
extends: kaveri
instances:
  gpu.l2: {size: 16 KiB}
  gpu.l3: {type: cache, controller: write_back, size: 4 MiB}
rebind: [gpu.l2.out -> gpu.l3.in]
bindings: [gpu.l3.out -> garlic.in, gpu.commands.shared_caches -> gpu.l3.in])");
  const std::string gather = " -- \"$root/libexec/triveni/workloads/gather\" 16384";  // which checks its own result
  output_of("triveni run l3.yaml --out with" + gather);
  output_of("triveni run --set gpu.l2.size=16KiB --out without" + gather);
  const auto read = [&](const char* name) { return json_in(name)["counters"]["memory.bytes_read"].get<double>(); };
  EXPECT_LT(read("with/stats.json"), read("without/stats.json") / 4);
  EXPECT_THAT(folder.read("with/summary.txt"), ContainsRegex("hit rates.* gpu.l3 [0-9]"));
}

TEST_F(Results, TheSummaryAddsUpTheLaunchesOfEachKernel) {
  const Finished run = shell("triveni run --out out -- subject add quarter add");
  const std::string summary = folder.read("out/summary.txt");
  EXPECT_THAT(run.errors, HasSubstr(summary));

  const json kernels = json_in("out/stats.json")["kernels"];
  const auto sum = [&](const char* path) {
    return kernels[0].at(json::json_pointer(path)).get<double>() +
           kernels[2].at(json::json_pointer(path)).get<double>();
  };
  const double hits = sum("/counters/gpu.l2.hits");
  const double bytes = sum("/counters/memory.bytes_read") + sum("/counters/memory.bytes_written");
  const std::string add = summary.substr(0, summary.find("quarter:"));
  EXPECT_THAT(add, HasSubstr("add: 2 launches\n"));
  EXPECT_THAT(add, HasSubstr("40 of 40 wavefronts fit on a compute unit, limited by wavefront slots"));
  EXPECT_THAT(add,
              HasSubstr(fmt::format("{:.1f} achieved", sum("/counters/gpu.wavefront_cycles") / sum("/cycles") / 8)));
  EXPECT_THAT(add, HasSubstr(fmt::format("gpu.l2 {:.1f}%", 100 * hits / (hits + sum("/counters/gpu.l2.misses")))));
  EXPECT_THAT(add, HasSubstr(fmt::format("{:.2f} GB/s", bytes / (sum("/end_ns") - sum("/start_ns")))));
  EXPECT_THAT(add, AllOf(ContainsRegex("lane use +100.0%"), ContainsRegex("wavefront time .*vector memory [0-9]+%")));
  EXPECT_THAT(summary.substr(add.size()), ContainsRegex("lane use +[2-8][0-9]\\.[0-9]%"));
}

TEST_F(Results, TheSummarySaysWhichKernelsOverlap) {
  output_of("triveni run --out out -- subject add add together");
  const std::string summary = folder.read("out/summary.txt");
  const std::size_t second = summary.find("quarter: 2 launches");
  EXPECT_THAT(summary.substr(0, second), AllOf(HasSubstr("% of the run"), Not(HasSubstr("overlap"))));
  EXPECT_THAT(summary.substr(second), AllOf(HasSubstr("overlap"), Not(HasSubstr("% of the run"))));
}

TEST_F(Results, FunctionalModeShowsOnlyWhatItKnows) {
  EXPECT_EQ(output_of("triveni run --mode functional --out out -- subject add sum"), "8192\n");
  EXPECT_THAT(folder.read("out/summary.txt"),
              AllOf(HasSubstr("nominal"), HasSubstr("instructions"), Not(HasSubstr("hit rates")),
                    Not(HasSubstr("GB/s")), Not(HasSubstr("achieved"))));
}

TEST_F(Results, QuietPrintsNothing) {
  EXPECT_EQ(shell("triveni run -q --out out -- subject add").errors, "");
  EXPECT_THAT(folder.read("out/summary.txt"), HasSubstr("add: 1 launch"));
}

TEST_F(Results, EachRunGetsANewFolderByDefault) {
  output_of("triveni run -- subject add; triveni run -- subject quarter & triveni run -- subject quarter; wait");
  EXPECT_EQ(output_of("ls triveni-out"), "subject-1\nsubject-2\nsubject-3\n");
  EXPECT_EQ(json_in("triveni-out/subject-1/stats.json")["kernels"][0]["name"], "add");
}

TEST_F(Results, EarlierResultsAreKeptApartAndOtherFilesStay) {
  folder.write("out/notes.txt", "mine");
  output_of("triveni run --out out --log instructions -- sh -c 'subject add; subject add'");
  const std::string first = folder.read("out/stats.json");
  EXPECT_THAT(shell("triveni run --out out -- subject quarter").errors,
              HasSubstr("moved the earlier results to out/earlier/1"));
  output_of("triveni run --out out -- true");
  EXPECT_EQ(folder.read("out/earlier/1/stats.json"), first);
  EXPECT_EQ(json_in("out/earlier/2/stats.json")["kernels"][0]["name"], "quarter");
  EXPECT_EQ(output_of("LC_ALL=C ls -A out/earlier/1 | xargs"),
            "config.yaml log-2.txt log.txt profile-2.json profile.json run.json stats-2.json stats.json summary.txt\n");
  EXPECT_EQ(output_of("LC_ALL=C ls -A out | xargs"), "config.yaml earlier notes.txt run.json summary.txt\n");
}

TEST_F(Results, ARefusedRunLeavesTheFolderAlone) {
  output_of("triveni run --out out -- subject add");
  EXPECT_EQ(shell("triveni run --out out --set gpu.clok=1GHz -- touch started").status, 1);
  EXPECT_FALSE(exists("started") || exists("out/earlier"));
}

TEST_F(Results, AFolderInUseIsRefused) {
  const Finished second = shell(start_endless() + "triveni run --out out -- subject quarter; echo $?; kill $!; wait");
  EXPECT_EQ(second.output, "1\n");
  EXPECT_THAT(second.errors, HasSubstr("another run is writing to out"));
  EXPECT_EQ(json_in("out/stats.json")["kernels"][1]["name"], "endless");
}

TEST_F(Results, EveryProcessOfAScriptKeepsItsOwn) {
  output_of("triveni run --out out -- sh -c 'subject add; subject quarter & cd /; subject quarter quarter; wait'");
  EXPECT_EQ(json_in("out/stats.json")["kernels"][0]["name"], "add");
  EXPECT_EQ(json_in("out/stats-2.json")["kernels"].size() + json_in("out/stats-3.json")["kernels"].size(), 3);
  EXPECT_THAT(folder.read("out/summary.txt"), HasSubstr("Process 3 (stats-3.json)"));
}

TEST_F(Results, MemoryDoesNotGrowWithTheNumberOfLaunches) {
  output_of("triveni run -q --mode functional -- subject sum");  // so that the compiler's memory does not count
  output_of("for n in 2000 20000; do triveni run -q --mode functional --out $n -- subject tiny=$n sum || exit; done");
  EXPECT_THAT(folder.read("20000/summary.txt"), HasSubstr("add: 20000 launches"));
  const auto peak = [&](const char* name) { return json_in(name)["peak_memory_bytes"].get<double>(); };
  EXPECT_LT(peak("20000/run.json") - peak("2000/run.json"),
            std::filesystem::file_size(folder / "20000/stats.json") / 10);
}

}  // namespace
}  // namespace triveni::testing
