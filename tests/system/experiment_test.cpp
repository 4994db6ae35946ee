#include <boost/algorithm/string/replace.hpp>

#include "tests/system/files.hpp"

namespace triveni::testing {
namespace {

using Experiments = ConfigurationFiles;

TEST_F(Experiments, DottedAndNestedKeysMeanTheSame) {
  const std::string dotted = resolved("set: {gpu.clock: 900 MHz, gpu.l2.size: 1 MiB}");
  EXPECT_EQ(resolved("set:\n  gpu:\n    clock: 0.9GHz\n    l2: {size: 1024 kb}\n"), dotted);
  EXPECT_NE(resolved("system: kaveri"), dotted);
}

TEST_F(Experiments, TheCommandLineWinsOverTheFileWhichWinsOverTheSystem) {
  Configuration configuration = load("set: {gpu.compute_units: 2, gpu.l2.ways: 8}");
  configuration.set(" gpu.compute_units = 6");
  const auto simulation = build_simulation(configuration);
  EXPECT_EQ(value_of(*simulation, "gpu.compute_units"), "6");
  EXPECT_EQ(value_of(*simulation, "gpu.l2.ways"), "8");
  EXPECT_EQ(value_of(*simulation, "gpu.clock"), "720 MHz");
}

TEST_F(Experiments, PathsAreRelativeToTheFile) {
  const std::string studies = std::filesystem::canonical(folder.path()) / "studies";
  folder.write("studies/machines/small.yaml",
               "extends: kaveri\nset: {gpu.compute_units: 2, gpu.l1.protocol: own.yaml}");
  folder.write("studies/bfs", "");
  const Configuration program = load_experiment(folder.write(
      "studies/a.yaml", "system: machines/small.yaml\nworkload: {program: bfs, args: [road.txt, 007, '']}"));
  EXPECT_EQ(program.settings.at("gpu.compute_units").text, "2");
  EXPECT_EQ(program.settings.at("gpu.l1.protocol").text, folder / "studies/machines/own.yaml");
  EXPECT_EQ(program.workload.target, "./bfs");
  EXPECT_EQ(program.workload.directory, studies);
  EXPECT_THAT(program.workload.arguments, ElementsAre("road.txt", "007", ""));
  EXPECT_EQ(load_experiment(folder.write("studies/b.yaml", "workload: {trace: t/x.trace}")).workload.target,
            studies + "/t/x.trace");
}

TEST_F(Experiments, TheResolvedFileResolvesToItself) {
  const std::string first = resolved(R"(
system: {extends: kaveri, instances: {gpu.l1: {clock: 1 GHz}}}
set: {memory.channels: 4}
mode: functional
max_time: 1.5 ms
workload: {program: /bin/echo, args: ["a b", "null", "~", "x: y", "#", "", "é\n"]})");
  EXPECT_EQ(resolved(first), first);
  const Configuration again = load(first);
  EXPECT_THAT(again.workload.arguments, ElementsAre("a b", "null", "~", "x: y", "#", "", "é\n"));
  EXPECT_EQ(again.mode, Mode::functional);
  EXPECT_EQ(again.max_time, 1500 * microsecond);
  // It states every parameter, so that a later change of a default cannot change its meaning.
  EXPECT_EQ(keys_of(again.settings),
            keys_of(build("system: kaveri\nset: {gpu.l1.clock: 1 GHz}")->settings().parameters()));
}

TEST_F(Experiments, AFileAsEditorsSaveItMeansTheSame) {
  const std::string clean = "system: kaveri\nset:\n  gpu.l2.size: 1 MiB\nworkload:\n  name: triad\n  args: [64]\n";
  std::string utf16 = "\xff\xfe";
  for (const char letter : clean) utf16 += {letter, '\0'};
  EXPECT_EQ(resolved("\xef\xbb\xbf" + boost::replace_all_copy(clean, "\n", " \r\n")), resolved(clean));
  EXPECT_EQ(resolved(boost::replace_all_copy("# old\n" + clean, "\n", "\r")), resolved(clean));
  EXPECT_EQ(resolved(boost::replace_all_copy(clean, "1 MiB", "1\u00a0MiB")), resolved(clean));
  EXPECT_EQ(resolved(utf16), resolved(clean));
  EXPECT_EQ(resolved("---\n" + boost::replace_all_copy(clean, "kaveri", "Kaveri") + "---\n"), resolved(clean));
}

TEST_F(Experiments, MistakesAreRefusedWithTheirLineAndTheNearestName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sytsem: kaveri", ":2: unknown key 'sytsem'; did you mean 'system'?"},
      {"system: kavery", ":2: unknown preset 'kavery'; did you mean 'kaveri'?"},
      {"system: gone.yaml", ":2: there is no file"},
      {"set:\n  gpu.l2.sise: 1 MiB", ":3: unknown key 'gpu.l2.sise'; did you mean 'gpu.l2.size'?"},
      {"set:\n  gpu:\n    l2:\n      way: 4", ":5: unknown key 'gpu.l2.way'; did you mean 'gpu.l2.ways'?"},
      {"set:\n  gpu.clock: fast", ":3: bad value for gpu.clock: expected a number and a unit"},
      {"set:\n  gpu.compute_units: 0", ":3: bad value for gpu.compute_units: '0' is outside 1 to"},
      {"set:\n  memory.scheduler: frfcfs", "did you mean 'fr_fcfs'?"},
      {"set:\n  gpu.clock:", ":3: 'gpu.clock' has no value"},
      {"set:\n  gpu.compute_units: [2, 4]", ":3: 'gpu.compute_units' must be a single value"},
      {"set: [gpu.compute_units=2]", ":2: 'set' must be a map"},
      {"set: {}\nset: {}", ":3: duplicate key 'set'; it is also at"},
      {"set:\n  gpu.l2.ways: 4\n  gpu: {l2.ways: 8}", ":4: duplicate key 'gpu.l2.ways'"},
      {"workload:\n  programme: x", ":3: unknown key 'programme'; did you mean 'program'?"},
      {"workload: {name: a, trace: b}", ":2: a workload has exactly one of"},
      {"workload: {name: a, args: 5}", ":2: 'args' must be a list"},
      {"workload: {trace: a, args: [5]}", ":2: a trace takes no 'args'"},
      {"mode: cycles", ":2: unknown mode 'cycles'; did you mean 'cycle'?"},
      {"mode: func", ":2: unknown mode 'func'; did you mean 'functional'?"},
      {"gpu.clock: 1 GHz", ":2: unknown key 'gpu.clock'; parameters go under 'set:'"},
      {"max_time: 5", ":2: bad value for max_time"},
      {"format: 2\nnovelty: 1", ":2: the format is '2'"},
      {"sweep: {gpu.compute_units: [2, 4]}", ":2: this file is a sweep; run it with 'triveni sweep"},
      {"extends: kaveri\nworkload: {name: a}", ":2: 'extends' belongs to a system and 'workload' to an experiment"},
      {"", ":1: the file is empty"},
      {"system:\u00a0kaveri\nmode: cycle", "no-break spaces"},
      {"set: {a: 1", "not valid YAML"},
      {"mode: cycle\n---\nmode: functional", ":4: a second document"},
  };
  for (const auto& [yaml, message] : cases) {
    EXPECT_THAT(refusal("# a comment\n" + yaml), AllOf(HasSubstr("study.yaml:"), HasSubstr(message))) << yaml;
  }
}

TEST_F(Experiments, InputPastALimitIsRefused) {
  EXPECT_THAT(refusal(std::string(mebibyte, '#')), HasSubstr("larger than the limit"));
  EXPECT_THAT(refusal("set: " + std::string(5000, '[') + std::string(5000, ']')), HasSubstr("nested deeper"));
  EXPECT_THAT(refusal("set: &loop {a: *loop}"), HasSubstr("what contains it"));
  EXPECT_THAT(refusal(","), HasSubstr("not valid YAML"));
  std::string doubling = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 40; ++level) doubling += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  EXPECT_THAT(refusal(doubling), HasSubstr("aliases expand"));
}

}  // namespace
}  // namespace triveni::testing
