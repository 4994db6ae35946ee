// What changed from one run to another, and which counters explain it.
#pragma once

#include "sim/report/results.hpp"

namespace triveni::report {

struct ComparisonOptions {
  std::size_t rows = 8;  // at most, in each ranked table
  std::string kernel;    // if not empty, only the launches of this name count
};

std::string compare(const Results& before, const Results& after, const ComparisonOptions& options);

}  // namespace triveni::report
