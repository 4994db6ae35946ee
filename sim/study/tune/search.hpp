// Chooses which candidates to try.
#pragma once

#include "sim/study/tune/candidates.hpp"
#include "sim/study/tune/trial.hpp"

namespace triveni::tune {

// Tries some candidates at once. Returning fewer trials than that ends the search.
using Evaluator = std::function<std::vector<Trial>(const std::vector<Choice>&)>;

// The most candidates that a search will try.
std::size_t budget_of(const Search& search, const Candidates& candidates);

// No candidate is tried twice. The same seed gives the same trials in the same order.
std::vector<Trial> run_search(const Search& search, const Candidates& candidates, const Evaluator& evaluate);

// The correct trials that no other beats or equals in every objective, by rising first objective. Of equals, the
// earliest.
std::vector<const Trial*> pareto_front(const std::vector<Trial>& trials);

}  // namespace triveni::tune
