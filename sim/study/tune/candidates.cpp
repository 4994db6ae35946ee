#include "sim/study/tune/candidates.hpp"

#include <algorithm>

namespace triveni::tune {
namespace {

constexpr std::size_t most_visits = 20'000'000;

// Tests each condition as soon as its parameters have values, and so skips whole parts of the grid.
class GridWalk {
public:
  explicit GridWalk(const Problem& problem)
      : parameters_(problem.parameters), scope_(problem.constants), conditions_(parameters_.size()) {
    for (const Expression& condition : problem.conditions) {
      std::size_t last = parameters_.size() - 1;
      while (last > 0 && std::ranges::count(condition.names(), parameters_[last].name) == 0) --last;
      conditions_[last].push_back(condition);
    }
  }

  void visit(std::size_t depth, std::uint64_t place, std::vector<std::uint64_t>& found) {
    if (depth == parameters_.size()) return found.push_back(place);
    const std::vector<double>& numbers = parameters_[depth].numbers;
    double& value = scope_[parameters_[depth].name];
    if (numbers.size() > 1) visits_ += numbers.size();
    if (visits_ > most_visits) {
      throw Error("{}: listing the candidates takes more than the limit of {} steps; give fewer values",
                  parameters_.front().origin, most_visits);
    }
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      value = numbers[index];
      if (std::ranges::all_of(conditions_[depth],
                              [&](const Expression& condition) { return condition.holds(scope_); })) {
        visit(depth + 1, place * numbers.size() + index, found);
      }
    }
  }

private:
  const std::vector<Parameter>& parameters_;
  Scope scope_;
  std::vector<std::vector<Expression>> conditions_;  // by the last parameter that they name
  std::size_t visits_ = 0;
};

}  // namespace

Candidates::Candidates(const Problem& problem) {
  double points = 1;
  for (const Parameter& parameter : problem.parameters) {
    points *= static_cast<double>(counts_.emplace_back(parameter.values.size()));
    if (points > 0x1p63) throw Error("{}: the grid has more than the limit of 2**63 points", parameter.origin);
  }
  GridWalk(problem).visit(0, 0, places_);
  if (places_.empty()) throw Error("{}: no candidate meets all the conditions", problem.conditions.front().origin());
}

Choice Candidates::at(std::size_t number) const {
  Choice choice(counts_.size());
  std::uint64_t place = places_[number];
  for (std::size_t index = choice.size(); index-- > 0; place /= counts_[index]) choice[index] = place % counts_[index];
  return choice;
}

std::optional<std::size_t> Candidates::number_of(const Choice& choice) const {
  std::uint64_t place = 0;
  for (std::size_t index = 0; index < choice.size(); ++index) place = place * counts_[index] + choice[index];
  const auto found = std::ranges::lower_bound(places_, place);
  if (found == places_.end() || *found != place) return std::nullopt;
  return found - places_.begin();
}

}  // namespace triveni::tune
