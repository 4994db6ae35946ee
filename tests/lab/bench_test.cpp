#include <gmock/gmock.h>

#include <random>

#include "sim/lab/playback.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/shell.hpp"

namespace triveni::lab {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

Script script_of(const Setup& setup, const Texts& steps) {
  Script script{.setup = setup};
  for (const std::string& step : steps) script.steps.push_back(parse_step(step, setup));
  return script;
}

Setup two_cores(const std::string& protocol = "msi") { return {protocol, {"core0", "core1"}, {{"x"}, {"y"}}}; }

Texts headlines_of(const Playback& playback) {
  Texts headlines;
  for (const Frame& frame : playback.frames()) headlines.push_back(frame.headline);
  return headlines;
}

// All kinds of agent and hardware, on memory that is coherent for all.
std::vector<Setup> machines() {
  const Setup mixed{"kaveri",
                    {"core0", "core0.1", "core1", "cu0", "cu1", "fpga"},
                    {{"x", 5, "", MemoryType::uncached}, {"y", -3, "x"}, {"z", 0, "", MemoryType::uncached}}};
  std::vector<Setup> setups(6, mixed);
  setups[0].protocol = "msi";
  setups[1].protocol = "mesi";
  setups[2].store_buffers = true;
  setups[3].probe_filter = true;
  setups[4].coherent_gpu = setups[5].coherent_gpu = true;
  setups[5].protocol = "region";
  return setups;
}

Operation random_operation(const Setup& setup, std::mt19937& random, const std::vector<Operation::Kind>& kinds) {
  Operation operation{setup.agents[random() % setup.agents.size()], kinds[random() % kinds.size()]};
  if (operation.kind == Operation::Kind::evict && operation.agent == "fpga")
    operation.agent = setup.probe_filter ? "directory" : "l2";
  if (operation.is_fence()) operation.scope = Scope::system;
  if (!operation.is_fence()) operation.variable = setup.variables[random() % setup.variables.size()].name;
  if (operation.writes()) operation.value = 1 + random() % 1000;
  return operation;
}

std::map<std::string, Word> initial_values(const Setup& setup) {
  std::map<std::string, Word> values;
  for (const Variable& variable : setup.variables) values[variable.name] = variable.initial;
  return values;
}

// Begins additions, loads, evictions and fences while it delivers messages in any order. Returns its moves.
Script race(Bench& bench, const Setup& setup, std::mt19937& random) {
  using enum Operation::Kind;
  Script script{.setup = setup};
  for (int begun = 0; begun < 30 || !bench.choices().empty();) {
    const std::vector<Step> choices = bench.choices();
    Step step{Step::Kind::start, random_operation(setup, random, {add, add, load, evict, fence})};
    if (!choices.empty() && (begun == 30 || random() % 4 != 0)) step = choices[random() % choices.size()];
    if (bench.move(step)) {
      script.steps.push_back(step);
      begun += step.kind == Step::Kind::start ? 1 : 0;
    } else if (!bench.fault().empty()) {
      break;
    }
  }
  return script;
}

TEST(Bench, OneOperationAtATimeBehavesLikeAPlainMemory) {
  using enum Operation::Kind;
  std::mt19937 random(1);
  for (const lab::Setup& setup : machines()) {
    Playback playback({.setup = setup}, Fit::exact);
    std::map<std::string, Word> memory = initial_values(setup);
    for (int count = 0; count < 150; ++count) {
      const Operation operation = random_operation(setup, random, {load, load, store, add, swap, evict});
      playback.play({Step::Kind::perform, operation}, Fit::exact);
      Word& word = memory[operation.variable];
      if (operation.reads()) {
        ASSERT_EQ(playback.machine().actor_named(operation.agent).values_read().back(), word)
            << to_yaml(playback.script());
      }
      if (operation.writes()) word = operation.value + (operation.kind == add ? word : 0);
    }
    EXPECT_TRUE(playback.has_passed()) << playback.machine().first_fault();
  }
}

TEST(Bench, NoOrderOfMessagesLosesAnAddition) {
  std::mt19937 random(2);
  for (const lab::Setup& setup : machines()) {
    Bench bench(setup);
    for (int run = 0; run < 25; ++run, bench.restart()) {
      const Script script = race(bench, setup, random);
      ASSERT_EQ(bench.fault(), "") << to_yaml(script);
      std::map<std::string, Word> sums = initial_values(setup);
      for (const Step& step : script.steps) {
        if (step.operation.kind == Operation::Kind::add) sums[step.operation.variable] += step.operation.value;
      }
      for (const auto& [variable, sum] : sums) ASSERT_EQ(bench.final_value(variable), sum) << to_yaml(script);
    }
  }
}

TEST(Bench, TheMovesOfARunReplayItFromAFile) {
  const testing::ScratchFolder folder;
  std::mt19937 random(3);
  for (const lab::Setup& setup : machines()) {
    Bench bench(setup);
    const Script script = race(bench, setup, random);
    const Playback replay(read_script(folder.write("run.yaml", to_yaml(script))), Fit::exact);
    EXPECT_EQ(replay.frames().size(), script.steps.size() + 1);
    for (const Actor& actor : replay.machine().actors())
      EXPECT_THAT(actor.values_read(), ::testing::ElementsAreArray(bench.values_read(actor.name())));
  }
}

TEST(Bench, OnlyMessagesThatMayPassEachOtherAreChoices) {
  const lab::Setup setup{"kaveri", {"cu0"}, {{"x"}, {"y"}}};
  const Playback playback(script_of(setup, {"start cu0 store x 1", "start cu0 store x 2", "start cu0 store y 3"}),
                          Fit::exact);
  Texts choices;
  for (const Step& choice : playback.choices()) choices.push_back(to_text(choice));
  EXPECT_THAT(choices, ElementsAre("deliver write from cu0 to l2 for x", "deliver write from cu0 to l2 for y"));
  EXPECT_EQ(playback.frames().back().pending.size(), 3);
}

TEST(Playback, AnAgentWithTooManyOpenStoresWaits) {
  const lab::Setup setup{"kaveri", {"core0", "fpga"}, {{"x"}}, /*store_buffers=*/true};
  Texts steps(20, "start core0 store x 1");
  EXPECT_EQ(Playback(script_of(setup, steps), Fit::exact).frames().back().agents[0].store_buffer.size(), 8);
  steps.assign(300, "start fpga store x 1");
  EXPECT_TRUE(Playback(script_of(setup, steps), Fit::exact).has_passed());
}

TEST(Playback, AStepThatIsPutInLeavesThePastAlone) {
  lab::Setup setup = two_cores("moesi");
  setup.agents.emplace_back("cu0");
  setup.store_buffers = true;
  Playback playback(script_of(setup, {"core0 store x 1", "expect core0 x is M", "cu0 load x", "l2 evict x",
                                      "start core0 load y", "start core0 store y 2", "start core0 add x 1"}),
                    Fit::exact);
  playback.run_out();
  const Step extra = parse_step("core1 swap x 9", setup);
  for (std::size_t frame = 0; frame < playback.frames().size(); ++frame) {
    const auto [script, index] = playback.with_step_after(frame, extra);
    EXPECT_EQ(to_text(script.steps[index]), "core1 swap x 9");
    Playback edited(read_script(testing::ScratchFolder().write("s.yaml", to_yaml(script))), Fit::exact);
    edited.run_out();
    Texts past = headlines_of(playback);
    past.resize(frame + 1);
    past.emplace_back("core1 swap x 9");
    Texts now = headlines_of(edited);
    EXPECT_EQ(std::ranges::count(now, "core0 add x 1") + std::ranges::count(now, "cu0 load x"), 2);
    now.resize(past.size());
    EXPECT_EQ(now, past);
  }
}

TEST(Playback, SaysWhyFromTheTablesOwnWords) {
  const Playback playback(script_of(two_cores("mesi"), {"core0 load x"}), Fit::exact);
  Texts story;
  for (const Frame& frame : playback.frames()) {
    for (const Sentence& sentence : frame.story) story.push_back(sentence.text);
  }
  EXPECT_THAT(story, ::testing::Contains(::testing::AllOf(HasSubstr("no other cache holds the line"),
                                                          HasSubstr("sends DataE (“You may read and"))));
}

TEST(Playback, AnImpossibleStepIsRefusedOrSkipped) {
  const Script script = script_of(two_cores(), {"start core0 load x", "deliver GetM"});
  EXPECT_THAT(testing::error_of([&] { Playback(script, Fit::exact); }),
              HasSubstr("these are:\n  deliver GetS from core0 to directory for x"));
  EXPECT_EQ(Playback(script, Fit::loose).outcomes().back().verdict, StepOutcome::Verdict::skipped);
}

std::string fault_with(std::string_view rows) {
  const testing::ScratchFolder folder;
  const std::string table = folder.write("table.yaml", fmt::format("format: 2\nextends: msi\n{}", rows));
  const Playback playback(
      script_of(two_cores(table), {"core0 load x", "core1 store x 1", "core0 load x", "core1 load y"}), Fit::exact);
  EXPECT_FALSE(playback.has_passed());
  for (const Frame& frame : playback.frames()) {
    if (!frame.faults.empty()) return frame.faults.front();
  }
  return "";
}

TEST(Playback, NamesEachKindOfFault) {
  EXPECT_THAT(fault_with("cache: {transitions: [{state: S, event: Inv, do: [send Ack]}]}"),
              HasSubstr("single-writer invariant is broken on x: core0 may read (in S) while core1 may write (in M)"));
  EXPECT_THAT(fault_with("cache: {transitions: [{state: M, event: FwdGetS, do: [send AckShared], next: S}]}"),
              HasSubstr("core0 has read x = 0, but its last value is 1"));
  EXPECT_THAT(fault_with("cache: {transitions: [{state: S, event: Inv, next: I}]}"), HasSubstr("deadlock on line x"));
  EXPECT_THAT(
      fault_with("directory: {transitions: [{state: ForM, event: ready, do: [send Grant], next: Granted}]}"),
      HasSubstr("core1: controller 'cache' of protocol 'table' has no transition for event Grant in state IM_D"));
  EXPECT_THAT(fault_with("cache: {transitions: [{state: IS_D, event: DataS, do: [send Unblock], next: I}]}"),
              HasSubstr("livelock"));
}

TEST(Step, IsReadAsPeopleTypeIt) {
  for (const char* text : {"core0 store x 1", "  Core0: STORE X = 1 ", "core0\tstore x,+1", "core0\u00a0store x=1"})
    EXPECT_EQ(to_text(parse_step(text, two_cores())), "core0 store x 1");
}

TEST(Step, IsRefusedWithTheCause) {
  const auto error = [](const std::string& text) { return testing::error_of([&] { parse_step(text, two_cores()); }); };
  EXPECT_THAT(error("core0 laod x"), HasSubstr("did you mean 'load'?"));
  EXPECT_THAT(error("core2 load x"), HasSubstr("unknown agent or command 'core2'"));
  EXPECT_THAT(error("core0 store x"), HasSubstr("expected a number after 'x'"));
  EXPECT_THAT(error("core0 store x 4294967296"), HasSubstr("not a whole number of 32 bits"));
  EXPECT_THAT(error("core0 evict x now"), HasSubstr("did not expect 'now'"));
  EXPECT_THAT(error(std::string(1000, 'x')), HasSubstr("at most 200 characters"));
}

}  // namespace
}  // namespace triveni::lab
