// Running a sweep on this host.
#include "tests/sweep/architect.hpp"

namespace triveni::testing {
namespace {

using Sweep = Architect;

constexpr std::string_view four_points = "workload: {program: ./program, args: [$n]}\nsweep: {n: [1, 2, 3, 4]}\n";

TEST_F(Sweep, EachRowHasTheFiguresOfThatRunAndItsOwnBaseline) {
  folder.write("s.yaml", R"(
workload: {name: matmul, args: [$n]}
sweep: {n: [32, 64], gpu.compute_units: [1, 4]}
baseline: {gpu.compute_units: 4}
columns: {misses: gpu.l2.misses, share: gpu.l1.hits/(gpu.l1.hits + gpu.l1.misses), cycles: kernels.cycles}
)");
  folder.write("one.yaml", "workload: {name: matmul, args: [64]}\nset: {gpu.compute_units: 1}");
  EXPECT_THAT(output_of("triveni sweep s.yaml --out out && triveni run one.yaml --out one"), HasSubstr("baseline"));
  const std::vector<Row> rows = rows_in();
  ASSERT_THAT(column_of(rows, "n"), ElementsAre("32", "32", "64", "64"));
  const json alone = json_in("one/stats.json");
  const json& kernel = alone["kernels"][0];
  const auto number = [&](int row, const char* column) { return std::stod(rows[row].at(column)); };
  const auto counter = [&](const char* name) { return alone["counters"][name].get<double>(); };
  EXPECT_EQ(folder.read("out/" + rows[2].at("folder") + "/stats.json"), folder.read("one/stats.json"));
  EXPECT_EQ(rows[2].at("time_ns"), alone["time_ns"].dump());
  EXPECT_EQ(number(2, "kernel_time_ns"), kernel["end_ns"].get<double>() - kernel["start_ns"].get<double>());
  EXPECT_EQ(number(2, "cycles"), kernel["cycles"].get<double>());
  EXPECT_EQ(number(2, "misses"), counter("gpu.l2.misses"));
  EXPECT_NEAR(number(2, "share"), counter("gpu.l1.hits") / (counter("gpu.l1.hits") + counter("gpu.l1.misses")), 1e-5);
  EXPECT_NEAR(number(2, "energy_nj"), alone["energy"]["total_nj"].get<double>(), 1);
  EXPECT_NEAR(number(2, "speedup"), number(3, "time_ns") / number(2, "time_ns"), 1e-5);
  EXPECT_NEAR(number(0, "speedup"), number(1, "time_ns") / number(0, "time_ns"), 1e-5);
  EXPECT_EQ(json_in("out/sweep.json")["points"][2]["baseline"], 3);
}

TEST_F(Sweep, AKernelsColumnsAddUpItsLaunches) {
  folder.write("s.yaml", R"(
workload: {name: scan, args: [70000]}
sweep: {gpu.compute_units: [2]}
columns: [kernels.gpu.l2.misses, kernels.scan_blocks.gpu.l2.misses, kernels.energy.total_nj, kernels.work_groups]
)");
  output_of("triveni sweep s.yaml --out out");
  const Row row = rows_in().at(0);
  std::map<std::string, double> expected;
  const json statistics = json_in("out/" + row.at("folder") + "/stats.json");
  for (const json& launch : statistics["kernels"]) {
    const double misses = launch["counters"]["gpu.l2.misses"];
    expected["kernels.gpu.l2.misses"] += misses;
    expected["kernels.scan_blocks.gpu.l2.misses"] += launch["name"] == "scan_blocks" ? misses : 0;
    expected["kernels.energy.total_nj"] += launch["energy"]["total_nj"].get<double>();
    expected["kernels.work_groups"] = std::max<double>(expected["kernels.work_groups"], launch["work_groups"]);
  }
  EXPECT_LT(expected["kernels.scan_blocks.gpu.l2.misses"], expected["kernels.gpu.l2.misses"]);
  for (const auto& [column, number] : expected) EXPECT_NEAR(std::stod(row.at(column)), number, 0.51) << column;
}

TEST_F(Sweep, ResultsDependOnNeitherTheJobsNorTheFolder) {
  folder.write(
      "s.yaml",
      "workload: {program: subject, args: [add]}\nsweep: {cpu.host_code: [all, concurrent], device: [gpu, cpu]}");
  output_of("triveni sweep s.yaml --out a -j 1 && mkdir b && cd b && triveni sweep ../s.yaml --out 'much longer' -j 3");
  EXPECT_EQ(folder.read("a/results.csv"), folder.read("b/much longer/results.csv"));
  EXPECT_EQ(folder.read("a/sweep.json"), folder.read("b/much longer/sweep.json"));
}

TEST_F(Sweep, AKilledSweepRepeatsNoFinishedPointAndLeavesNothingRunning) {
  write_program("program",
                R"(if [[ $1 == 3 && $HOLD ]]; then echo $$ >"$HOLD"; exec subject endless; fi; subject tiny=$1)");
  folder.write("s.yaml", four_points);
  output_of("mkdir .tmp; TMPDIR=$PWD/.tmp HOLD=$PWD/.log/held triveni sweep s.yaml --out out -j 1 &\n" +
            until("[[ -s .log/held ]]") +
            "! triveni sweep s.yaml --out out 2>.log/second || exit 1\n"
            "kill -KILL $!; while [[ -e /proc/$(<.log/held)/cwd || $(ls .tmp) == *point* ]]; do sleep 0.02; done");
  EXPECT_THAT(folder.read(".log/second"), HasSubstr("another sweep is writing to out"));
  EXPECT_THAT(starts(), ElementsAre("1", "2", "3"));
  output_of("triveni sweep s.yaml --out out");
  EXPECT_THAT(starts(), ElementsAre("3", "4"));
  output_of("triveni sweep s.yaml --out whole");
  EXPECT_EQ(folder.read("out/results.csv"), folder.read("whole/results.csv"));
}

TEST_F(Sweep, AnInterruptedSweepWritesWhatItHas) {
  write_program("program", "subject $([[ $1 == 2 ]] && echo endless || echo add)");
  folder.write("s.yaml", four_points);
  EXPECT_EQ(
      shell("triveni sweep s.yaml --out out -j 1 &\n" + until("grep -qs 2 .log/starts") + "kill $!; wait $!").status,
      143);
  EXPECT_THAT(column_of(rows_in(), "status"), ElementsAre("ok", "not_run", "not_run", "not_run"));
}

TEST_F(Sweep, AnEditRepeatsOnlyThePointsThatItChanges) {
  write_program("study/program", R"(read -r steps <"steps$1.txt"; cat "$2" >/dev/null; subject $steps)");
  folder.write("study/steps1.txt", "add\n");
  folder.write("study/steps2.txt", "add\n");
  folder.write("data.txt", "one");
  folder.write("study/mine.yaml", "format: 2\nextends: base.yaml\n");
  folder.write("study/base.yaml", "format: 2\nextends: kaveri\n");
  const auto starts_after = [&](const std::string& edit, const std::string& values = "1, 2") {
    folder.write("study/s.yaml",
                 "workload: {program: ./program, args: [$n, ../data.txt]}\n"
                 "set: {directory.protocol: mine.yaml}\nsweep: {n: [" +
                     values + "]}");
    output_of(edit + "; triveni sweep study/s.yaml --out study/out");
    return starts();
  };
  EXPECT_THAT(starts_after("true", "1"), ElementsAre("1"));
  EXPECT_THAT(starts_after("true"), ElementsAre("2"));
  EXPECT_THAT(starts_after("echo unread >study/notes.txt; touch study/*; export UNRELATED=1", "2, 1, 1"), IsEmpty());
  EXPECT_THAT(starts_after("echo add add >study/steps2.txt"), ElementsAre("2"));
  EXPECT_GT(std::stod(rows_in("study/out")[1].at("time_ns")), std::stod(rows_in("study/out")[0].at("time_ns")));
  EXPECT_THAT(starts_after("echo damaged >$(ls study/out/points/*/point.json | head -1)", "1, 2"),
              SizeIs(::testing::Le(1)));
  for (const char* edit : {"echo two >data.txt", "echo '# new' >>study/program", "echo '# new' >>study/base.yaml",
                           "export OMP_NUM_THREADS=3"}) {
    EXPECT_THAT(starts_after(edit), ElementsAre("1", "2")) << edit;
  }
}

TEST_F(Sweep, ANewTraceOrBuildIsNotTakenForTheOld) {
  folder.write("s.yaml", "workload: {trace: t.trace}\nsweep: {gpu.compute_units: [1]}");
  const auto sweep_after = [&](const std::string& script) {
    output_of(script + " && copy/bin/triveni sweep s.yaml --out out");
    return rows_in().at(0);
  };
  const Row first = sweep_after(
      "mkdir -p copy/libexec/triveni && cp -a $root/{bin,lib,share} copy && triveni record --to t.trace -- subject "
      "add");
  const Row second = sweep_after("triveni record --to t.trace -- subject add add");
  EXPECT_GT(std::stod(second.at("time_ns")), std::stod(first.at("time_ns")));
  EXPECT_EQ(sweep_after("touch copy/lib/*"), second);
  EXPECT_NE(sweep_after("echo >>copy/lib/libtriveni.so").at("folder"), second.at("folder"));
}

TEST_F(Sweep, AFailedOrHangingPointStopsNoOther) {
  folder.write(
      "s.yaml",
      "workload: {program: subject, args: [add, $step]}\nsweep: {step: [add, exit=3, stray, raise=11, quarter]}");
  const Finished finished = shell("triveni sweep s.yaml --out out -j 1");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors, HasSubstr("the point step=exit=3 failed: 'subject' exited with status 3"));
  const std::vector<Row> rows = rows_in();
  EXPECT_THAT(column_of(rows, "status"), ElementsAre("ok", "failed", "failed", "failed", "ok"));
  EXPECT_THAT(column_of(rows, "time_ns"), ElementsAre(Not(""), "", "", "", Not("")));

  write_program("program", "trap '' TERM; while :; do read -rt 1 <> <(:); done");
  folder.write("hang.yaml",
               "sweep: {workload: [{program: ./program}, {program: subject, args: [add, add]}]}\ntimeout: 0.2 s");
  shell("triveni sweep hang.yaml --out hang -j 1");
  EXPECT_EQ(rows_in("hang").at(0).at("status"), "timed_out");
  EXPECT_NE(rows_in("hang").at(1).at("status"), "not_run");
}

TEST_F(Sweep, EachPointWritesInAFolderOfItsOwn) {
  write_program("program", R"(echo "$1 $COLOUR" >>result.txt; echo $1 >logs/new.txt; subject add)");
  folder.write("result.txt", "old\n");
  folder.write("s.yaml", std::string(four_points) + "environment: {COLOUR: red$n}");
  output_of("mkdir logs; triveni sweep s.yaml --out out -j 4");
  for (const Row& row : rows_in()) {
    const std::string files = "out/" + row.at("folder") + "/files/";
    EXPECT_EQ(folder.read(files + "result.txt"), fmt::format("old\n{0} red{0}\n", row.at("n")));
    EXPECT_EQ(folder.read(files + "logs/new.txt"), row.at("n") + "\n");
    EXPECT_FALSE(exists(files + "program"));
  }
  EXPECT_EQ(folder.read("result.txt"), "old\n");
  EXPECT_FALSE(exists("logs/new.txt"));
}

TEST_F(Sweep, NamesStayText) {
  write_program("program", "subject add");
  folder.write("s.yaml", hostile_sweep);
  output_of("triveni sweep s.yaml --out out");
  EXPECT_EQ(starts(), hostile_words());
  EXPECT_THAT(
      column_of(rows_in(), "word"),
      ElementsAre("'=cmd()", "\"; touch hacked; \"", "$(touch hacked) `touch hacked`", "it's, <b>%j</b>", "'@x", "-5"));
  EXPECT_EQ(json_in("out/sweep.json")["axes"][0]["values"][0]["label"], "=cmd()");
  EXPECT_EQ(output_of("find . -name hacked"), "");
}

TEST_F(Sweep, AResultsFileThatIsNotItsOwnIsKept) {
  folder.write("s.yaml", "workload: {name: triad, args: [64]}\nsweep: {gpu.compute_units: [1]}");
  folder.write("out/results.csv", "mine");
  EXPECT_THAT(shell("triveni sweep s.yaml --out out").errors, HasSubstr("is not from a sweep"));
  EXPECT_EQ(folder.read("out/results.csv"), "mine");
}

}  // namespace
}  // namespace triveni::testing
