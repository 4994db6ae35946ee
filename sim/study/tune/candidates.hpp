// The points of a problem's grid that meet its conditions, numbered in the grid's order.
#pragma once

#include "sim/study/tune/problem.hpp"

namespace triveni::tune {

class Candidates {
public:
  // Refuses a problem that has none, or too many to list.
  explicit Candidates(const Problem& problem);

  std::size_t size() const { return places_.size(); }
  const Choice& counts() const { return counts_; }  // of each parameter's values
  Choice at(std::size_t number) const;
  std::optional<std::size_t> number_of(const Choice& choice) const;

private:
  Choice counts_;
  std::vector<std::uint64_t> places_;  // in the whole grid
};

}  // namespace triveni::tune
