// What a test could do on one memory without caches or buffers.
#include <algorithm>
#include <span>

#include "sim/lab/litmus/litmus_test.hpp"

namespace triveni::lab {
namespace {

constexpr std::size_t most_moments = 200'000;

struct Moment {
  std::vector<std::size_t> next;  // in each thread
  std::vector<Word> memory;
  Outcome registers;

  auto operator<=>(const Moment&) const = default;
};

std::size_t number_of(const std::string& variable, const Setup& setup) {
  return std::ranges::find(setup.variables, variable, &Variable::name) - setup.variables.begin();
}

Moment after_step(Moment moment, std::size_t thread, const LitmusTest& test) {
  const auto& [operation, result] = test.threads[thread][moment.next[thread]++];
  if (!operation.reads() && !operation.writes()) return moment;
  Word& word = moment.memory[number_of(operation.variable, test.setup)];
  if (result) moment.registers[*result] = word;
  const std::uint32_t base = operation.kind == Operation::Kind::add ? word : 0;
  if (operation.writes()) word = static_cast<Word>(base + operation.value);
  return moment;
}

}  // namespace

std::set<Outcome> sequential_outcomes(const LitmusTest& test) {
  Moment first{std::vector<std::size_t>(test.threads.size()), {}, Outcome(test.registers)};
  for (const Variable& variable : test.setup.variables) first.memory.push_back(variable.initial);

  // All moments of a round have the same number of steps behind them.
  std::set<Moment> round{first};
  for (std::size_t moments = 0;;) {
    std::set<Moment> next_round;
    for (const Moment& moment : round) {
      for (std::size_t thread = 0; thread < test.threads.size(); ++thread) {
        if (moment.next[thread] < test.threads[thread].size())
          moments += next_round.insert(after_step(moment, thread, test)).second ? 1 : 0;
      }
      if (moments > most_moments) throw Error("these threads can interleave in more than {} states", most_moments);
    }
    if (next_round.empty()) break;
    round = std::move(next_round);
  }

  std::set<Outcome> outcomes;
  for (const Moment& last : round) {
    Outcome outcome = last.registers;
    for (const std::string& variable : std::span(test.results).subspan(test.registers))
      outcome.push_back(last.memory[number_of(variable, test.setup)]);
    outcomes.insert(outcome);
  }
  return outcomes;
}

}  // namespace triveni::lab
