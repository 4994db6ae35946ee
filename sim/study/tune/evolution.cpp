#include "sim/study/tune/evolution.hpp"

#include <algorithm>
#include <numeric>
#include <pagmo/algorithms/sga.hpp>
#include <pagmo/population.hpp>
#include <pagmo/utils/multi_objective.hpp>

namespace triveni::tune {
namespace {

// pagmo asks for the fitness of one child at a time. This only notes the children, so that they can run side by side.
struct Nursery {
  Choice counts;
  std::vector<Choice>* children = nullptr;

  pagmo::vector_double fitness(const pagmo::vector_double& genes) const {
    children->emplace_back(genes.begin(), genes.end());
    return {0};
  }

  std::pair<pagmo::vector_double, pagmo::vector_double> get_bounds() const {
    pagmo::vector_double last(counts.begin(), counts.end());
    for (double& bound : last) --bound;
    return {pagmo::vector_double(counts.size()), last};
  }

  std::size_t get_nix() const { return counts.size(); }  // All genes are whole numbers.
};

}  // namespace

std::vector<std::size_t> order_of_merit(const std::vector<Scores>& scores) {
  if (scores.size() > 1 && scores.front().size() > 1) return pagmo::sort_population_mo(scores);
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t place) { return std::pair(scores[place], place); });
  return order;
}

std::vector<Choice> breed(const std::vector<Choice>& parents, const Choice& counts, unsigned seed) {
  constexpr double crossover_rate = 0.5;
  constexpr unsigned tournament_size = 2;
  std::vector<Choice> children;
  pagmo::population population(pagmo::problem(Nursery{counts, &children}), 0, seed);
  for (const Choice& parent : parents) {
    population.push_back({parent.begin(), parent.end()}, {static_cast<double>(population.size())});
  }
  const auto free_genes = std::ranges::count_if(counts, [](std::size_t count) { return count > 1; });
  const double mutation_rate = 1.0 / static_cast<double>(std::max<std::ptrdiff_t>(free_genes, 1));
  pagmo::sga(1, crossover_rate, 1, mutation_rate, 1, tournament_size, "binomial", "uniform", "tournament", seed)
      .evolve(population);
  return children;
}

}  // namespace triveni::tune
