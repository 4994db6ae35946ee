// The trials of a search, for people, spreadsheets and other tuners.
#pragma once

#include "sim/study/tune/search.hpp"

namespace triveni::tune {

std::string t4_results(const Problem& problem, const std::vector<Trial>& trials);
std::string csv_results(const Problem& problem, const std::vector<Trial>& trials);
// The winner or the Pareto front, and how many candidates had each verdict.
std::string summary_of(const Problem& problem, const std::vector<Trial>& trials);

// Looks candidates up in T4 results, and refuses one that is not there. The trials have no scores yet.
Evaluator replay_of(const Problem& problem, const std::filesystem::path& file);

}  // namespace triveni::tune
