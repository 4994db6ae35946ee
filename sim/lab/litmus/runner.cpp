#include "sim/lab/litmus/runner.hpp"

#include <random>

#include "sim/lab/bench.hpp"

namespace triveni::lab {
namespace {

// A wavefront waits for a load only when it needs the value, which in a litmus test is at a fence. The bench's agents
// wait at once. So a load that may be overtaken is made by a second agent on the same L1.
bool may_be_overtaken(const LitmusTest::Thread& thread, std::size_t index) {
  const Operation& operation = thread[index].operation;
  return kind_of(operation.agent) == AgentKind::wavefront && operation.kind == Operation::Kind::load &&
         index + 1 < thread.size() && !thread[index + 1].operation.is_fence();
}

class LitmusRunner {
public:
  explicit LitmusRunner(const LitmusTest& test) : test_(test), setup_(with_deputies(test.setup)), bench_(setup_) {}

  void run(std::uint64_t seed, LitmusResult& result) {
    random_.seed(seed);
    bench_.restart();
    steps_.clear();
    paces_.clear();
    next_.assign(test_.threads.size(), 0);
    readings_.assign(test_.registers, {});
    warm_caches();
    plan_evictions();
    while (bench_.fault().empty() && has_room() && move_at_random()) {
    }
    const std::string fault = has_room() ? bench_.fault() : "livelock: the messages do not end";
    const Outcome outcome = fault.empty() ? read_outcome() : Outcome{};
    Tally& tally = fault.empty() ? result.outcomes[outcome] : result.faults;
    if (tally.runs++ > 0 && tally.shortest.steps.size() <= steps_.size() + setup_.agents.size()) return;
    tally.shortest = {.title = fmt::format("{}, seed {}", test_.title.empty() ? test_.name : test_.title, seed),
                      .note = fault.empty() ? note_on(outcome) : fault,
                      .setup = setup_,
                      .steps = steps_};
    if (fault.empty()) add_expectations(tally.shortest);
  }

private:
  struct Reading {
    std::string agent;
    std::size_t number = 0;  // among its reads
  };

  Setup with_deputies(Setup setup) {
    for (const LitmusTest::Thread& thread : test_.threads) {
      std::string& deputy = deputies_.emplace_back();
      for (std::size_t index = 0; index < thread.size() && deputy.empty(); ++index) {
        if (!may_be_overtaken(thread, index)) continue;
        for (int number = 1; deputy.empty() || std::ranges::count(setup.agents, deputy) > 0; ++number)
          deputy = fmt::format("{}.{}", place_of(thread[index].operation.agent), number);
        setup.agents.push_back(deputy);
      }
    }
    return setup;
  }

  bool has_room() const { return steps_.size() + setup_.agents.size() < most_steps; }

  void move(const Step& step) {
    if (bench_.move(step)) steps_.push_back(step);
  }

  // Many outcomes need a copy from before the test.
  void warm_caches() {
    const std::uint64_t quarters = random_() % 4;
    for (const std::string& agent : test_.setup.agents) {
      for (const Variable& variable : setup_.variables) {
        if (agent == "fpga" || random_() % 4 >= quarters) continue;
        const std::size_t before = steps_.size();
        const Operation load{agent, Operation::Kind::load, variable.name};
        move({.kind = Step::Kind::start, .operation = load});
        for (std::vector<Step> choices; has_room() && !(choices = bench_.choices()).empty();) move(choices.front());
        if (!has_room() || !bench_.fault().empty()) return;
        steps_.resize(before);
        steps_.push_back({.kind = Step::Kind::perform, .operation = load});
      }
    }
  }

  // Other work would cause some.
  void plan_evictions() {
    std::vector<std::string> caches = test_.setup.agents;
    std::erase(caches, "fpga");
    if (setup_.has_l2()) caches.emplace_back("l2");
    evictions_.resize(caches.empty() ? 0 : random_() % 3);
    for (Operation& eviction : evictions_) {
      eviction = {caches[random_() % caches.size()], Operation::Kind::evict,
                  setup_.variables[random_() % setup_.variables.size()].name};
    }
  }

  std::optional<Step> next_start(std::size_t thread) const {
    const LitmusTest::Thread& code = test_.threads[thread];
    if (next_[thread] == code.size() || !bench_.can_start(code[next_[thread]].operation)) return std::nullopt;
    Step step{.kind = Step::Kind::start, .operation = code[next_[thread]].operation};
    const std::string& deputy = deputies_[thread];
    if (deputy.empty()) return step;
    const bool deputy_is_free = bench_.can_start({deputy});
    if (step.operation.is_fence() && !deputy_is_free) return std::nullopt;
    if (deputy_is_free && may_be_overtaken(code, next_[thread])) step.operation.agent = deputy;
    return step;
  }

  // Each agent, store buffer and line on a link keeps one pace for the whole run, so that some fall far behind.
  std::uint64_t pace_of(const Step& step) {
    const std::string mover = step.kind == Step::Kind::deliver
                                  ? step.message.from + ' ' + step.message.to + ' ' + step.message.variable
                                  : step.operation.agent + (step.kind == Step::Kind::drain ? " drain" : "");
    const auto [entry, is_new] = paces_.try_emplace(mover);
    if (is_new) entry->second = std::uint64_t{1} << random_() % 8;
    return entry->second;
  }

  bool move_at_random() {
    std::vector<Step> choices = bench_.choices();
    const std::size_t first_start = choices.size();
    std::vector<std::size_t> starters;
    for (std::size_t thread = 0; thread < test_.threads.size(); ++thread) {
      if (std::optional<Step> step = next_start(thread)) {
        choices.push_back(*std::move(step));
        starters.push_back(thread);
      }
    }
    if (choices.empty()) return false;
    if (!evictions_.empty() && random_() % 8 == 0 && bench_.can_start(evictions_.back())) {
      move({.kind = Step::Kind::start, .operation = evictions_.back()});
      evictions_.pop_back();
      return true;
    }

    std::vector<std::uint64_t> sums;
    sums.reserve(choices.size());
    for (const Step& choice : choices) sums.push_back((sums.empty() ? 0 : sums.back()) + pace_of(choice));
    const std::size_t chosen = std::ranges::upper_bound(sums, random_() % sums.back()) - sums.begin();
    if (chosen >= first_start) {
      const std::size_t thread = starters[chosen - first_start];
      const std::string& agent = choices[chosen].operation.agent;
      if (const auto result = test_.threads[thread][next_[thread]++].result)
        readings_[*result] = {agent, bench_.values_read(agent).size()};
    }
    move(choices[chosen]);
    return true;
  }

  Outcome read_outcome() const {
    Outcome outcome;
    for (const auto& [agent, number] : readings_) outcome.push_back(bench_.values_read(agent)[number]);
    for (const std::string& variable : std::span(test_.results).subspan(test_.registers))
      outcome.push_back(bench_.final_value(variable));
    return outcome;
  }

  std::string note_on(const Outcome& outcome) const {
    std::string note = fmt::format("This run ends with {}.", test_.text_of(outcome));
    if (steps_.front().kind == Step::Kind::perform) note += " The loads before the first 'start' warm the caches.";
    for (std::size_t thread = 0; thread < deputies_.size(); ++thread) {
      if (!deputies_[thread].empty())
        note += fmt::format(" {} makes the loads that {} does not wait for.", deputies_[thread], setup_.agents[thread]);
    }
    return note;
  }

  // So that playing the script shows that it is the same run.
  void add_expectations(Script& script) const {
    for (const std::string& agent : setup_.agents) {
      const std::span<const Word> values = bench_.values_read(agent);
      if (values.empty()) continue;
      script.steps.push_back(
          {.kind = Step::Kind::expect,
           .expectation = {.kind = Expectation::Kind::read, .place = agent, .value = values.back()}});
    }
  }

  const LitmusTest& test_;
  std::vector<std::string> deputies_;  // by thread; empty if it needs none
  Setup setup_;
  Bench bench_;

  std::mt19937_64 random_;
  std::vector<Step> steps_;
  std::vector<Operation> evictions_;
  std::map<std::string, std::uint64_t> paces_;
  std::vector<std::size_t> next_;  // in each thread
  std::vector<Reading> readings_;  // by register
};

}  // namespace

LitmusResult run_litmus_test(const LitmusTest& test, std::uint64_t first_seed, std::uint64_t seeds) {
  LitmusRunner runner(test);
  LitmusResult result;
  for (std::uint64_t count = 0; count < seeds; ++count) runner.run(first_seed + count, result);
  return result;
}

}  // namespace triveni::lab
