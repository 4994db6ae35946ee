// The genetic operators, from pagmo.
#pragma once

#include <cstddef>
#include <vector>

namespace triveni::tune {

using Choice = std::vector<std::size_t>;  // for each parameter, the place of a value in its list
using Scores = std::vector<double>;       // one for each objective; less is better

// The places of the scores, best first. With several objectives that is NSGA-II's order: by front, then by crowding.
std::vector<std::size_t> order_of_merit(const std::vector<Scores>& scores);

// One generation of children, by tournament, crossover and mutation. There are at least two parents, best first.
// `counts` has the number of each parameter's values.
std::vector<Choice> breed(const std::vector<Choice>& parents, const Choice& counts, unsigned seed);

}  // namespace triveni::tune
